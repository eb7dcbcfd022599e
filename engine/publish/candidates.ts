import type { Alias, OutboxRecord, RunState, RunStore } from "../contracts/run-store.ts";
import type { KnownBlock } from "../records/block-past.ts";
import {
  aliasOf,
  type Candidate,
  freeHashcodes,
  identify,
  knownKeys,
  type Probe,
  probesOf,
} from "../records/identity.ts";
import { type Layout, nameOf, type RecordView } from "../records/record-view.ts";
import { noChanges } from "./changes.ts";
import { digestOf, type Json } from "../values.ts";
import { viewOfStored } from "./versions.ts";

const SPACE = "aliases 1";
const PAGE_SIZE = 500;
const MOST_WITH_ONE_ALIAS = 50;

/** How far a block's records have been given the aliases by which one set of keys finds them. */
interface Indexed {
  position: number;
  probes: Probe[];
}

/**
 * Finds the stored records that a reading may belong to. Nearly always that is the one with its hashcode. Aliases are
 * written only when a reading has none, and only for the records that were published since the last time.
 */
export class Candidates {
  readonly #hasRecords = new Map<string, Promise<boolean>>();
  readonly #probes = new Map<string, Promise<Probe[]>>();

  constructor(
    private readonly store: RunStore,
    private readonly state: RunState,
    private readonly layout: Layout,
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

  hasRecords(block: KnownBlock): Promise<boolean> {
    const ask = async (): Promise<boolean> =>
      (await this.store.latest(this.layout.task, block.id, undefined, 1)).length > 0 ||
      (block.review !== undefined && (await this.store.held(this.layout.task, block.id, 0, 1)).length > 0);
    if (!this.#hasRecords.has(block.id)) this.#hasRecords.set(block.id, ask());
    return this.#hasRecords.get(block.id) as Promise<boolean>;
  }

  /** Under review the site's version is the held one, since people edit what is published. */
  async #stored(block: KnownBlock, hashcodes: string[]): Promise<Candidate[]> {
    return (await Promise.all(hashcodes.map((hashcode) => this.state.versions(hashcode)))).flatMap((versions) => {
      const version = (block.review && versions.find(({ isHeld }) => isHeld)) ?? versions.find(({ isHeld }) => !isHeld);
      return version ? { record: viewOfStored(this.layout, block, version), isMet: version.isMet } : [];
    });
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
    if (!this.#probes.has(name)) this.#probes.set(name, this.#index(block, known, name));
    return this.#probes.get(name) as Promise<Probe[]>;
  }

  async #index(block: KnownBlock, known: Probe["keys"], name: string): Promise<Probe[]> {
    const { store, state, layout } = this;
    const before = ((await state.recall(SPACE))[name] ?? { position: 0, probes: [] }) as unknown as Indexed;
    const probes = new Map(before.probes.map((probe) => [digestOf(probe), probe]));
    const add = async (records: OutboxRecord[]): Promise<void> => {
      const aliases = records.flatMap((stored): Alias[] => {
        const record = viewOfStored(layout, block, stored);
        return probesOf(record, known).map((probe) => {
          probes.set(digestOf(probe), probe);
          return {
            alias: aliasOf(record, probe, record.payload.constants),
            hashcode: record.hashcode,
            rank: record.payload.now,
          };
        });
      });
      if (aliases.length > 0) await state.commit({ ...noChanges(), aliases });
    };
    let { position } = before;
    for (let below: number | undefined; ;) {
      const page = await store.latest(layout.task, block.id, below, PAGE_SIZE);
      const fresh = page.filter((record) => record.position > before.position);
      await add(fresh);
      position = Math.max(position, fresh[0]?.position ?? 0);
      below = fresh.at(-1)?.position;
      if (fresh.length < PAGE_SIZE) break;
    }
    for (
      let afterId = 0, page;
      block.review && (page = await store.held(layout.task, block.id, afterId, PAGE_SIZE)).length > 0;
    ) {
      await add(page);
      afterId = page.at(-1)?.id ?? 0;
    }
    const value = { position, probes: [...probes.values()] } satisfies Indexed as unknown as Json;
    await state.commit({ ...noChanges(), memory: [{ space: SPACE, key: name, value }] });
    return [...probes.values()];
  }
}
