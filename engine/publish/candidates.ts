import type { RunState } from "../contracts/run-store.ts";
import type { KnownBlock } from "../records/block-past.ts";
import { aliasOf, type Candidate, freeHashcodes, identify, knownKeys, type Probe } from "../records/identity.ts";
import { type Layout, nameOf, type RecordView } from "../records/record-view.ts";
import type { SharedTexts } from "../records/shared-texts.ts";
import { digestOf } from "../values.ts";
import { viewOfPacked } from "./versions.ts";

const MOST_WITH_ONE_ALIAS = 50;

/** Its answers stay the same throughout a run. */
export interface AliasLookup {
  hasRecords(block: string): Promise<boolean>;
  /** The ways in which a block's records can be found by a set of keys, which `name` stands for. */
  probes(block: string, known: Probe["keys"], name: string): Promise<Probe[]>;
}

/** Finds the stored records that a reading may belong to. Nearly always that is the one with its hashcode. */
export class Candidates {
  readonly #hasRecords = new Map<string, Promise<boolean>>();
  readonly #probes = new Map<string, Promise<Probe[]>>();

  constructor(
    private readonly layout: Layout,
    private readonly state: AliasLookup & Pick<RunState, "versions" | "aliased">,
    private readonly texts: SharedTexts,
  ) {}

  /** The most recently read come first. Gives nothing for a block that has no records yet. */
  async of(block: KnownBlock, read: RecordView): Promise<Candidate[] | undefined> {
    if (!(await this.hasRecords(block))) return undefined;
    const own = await this.#stored(block, [read.hashcode]);
    if (own.length > 0 && identify(read, own, true)) return own;
    const spellings = new Set([read.constants, undefined]);
    const aliases = (await this.#probesFor(block, read)).flatMap((probe) =>
      [...spellings].map((constants) => aliasOf(read, probe, constants)),
    );
    const found = await Promise.all(aliases.map((alias) => this.state.aliased(alias, MOST_WITH_ONE_ALIAS)));
    const others = new Set([...found.flat(), ...(own.length > 0 ? freeHashcodes(read) : [])]);
    others.delete(read.hashcode);
    const all = [...own, ...(await this.#stored(block, [...others]))];
    return all.sort((a, b) => b.record.payload.now - a.record.payload.now);
  }

  hasRecords({ id }: KnownBlock): Promise<boolean> {
    if (!this.#hasRecords.has(id)) this.#hasRecords.set(id, this.state.hasRecords(id));
    return this.#hasRecords.get(id) as Promise<boolean>;
  }

  /** Under review the site's version is the held one, since people edit what is published. */
  async #stored(block: KnownBlock, hashcodes: string[]): Promise<Candidate[]> {
    const candidates: Candidate[] = [];
    for (const versions of await Promise.all(hashcodes.map((hashcode) => this.state.versions(hashcode)))) {
      const version =
        (block.review && versions.find(({ isHeld }) => isHeld)) ??
        versions.find(({ isHeld, isRefused }) => !isHeld && !isRefused) ??
        versions.find(({ isRefused }) => isRefused);
      if (!version) continue;
      const { isMet, isRefused } = version;
      candidates.push({ record: await viewOfPacked(this.texts, this.layout, block, version), isMet, isRefused });
    }
    return candidates;
  }

  #probesFor(block: KnownBlock, read: RecordView): Promise<Probe[]> {
    const known = knownKeys(read);
    const { keys, identity, formerHashcodes } = block.past;
    const times = known.map((key) => [
      nameOf(key),
      key.all,
      keys[nameOf(key)]?.usedSince,
      keys[nameOf(key)]?.readSince,
    ]);
    const name = digestOf([block.id, block.hashcodeIsDefault, identity.length, formerHashcodes, times]);
    if (!this.#probes.has(name)) this.#probes.set(name, this.state.probes(block.id, known, name));
    return this.#probes.get(name) as Promise<Probe[]>;
  }
}
