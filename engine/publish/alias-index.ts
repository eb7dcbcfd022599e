import type { Alias, OutboxRecord, RunState, RunStore } from "../contracts/run-store.ts";
import type { KnownBlock } from "../records/block-past.ts";
import { aliasOf, type Probe, probesOf } from "../records/identity.ts";
import { digestOf, type Json } from "../values.ts";
import type { AliasLookup } from "./candidates.ts";
import { noChanges } from "./changes.ts";
import { viewOfStored } from "./versions.ts";

const SPACE = "aliases 1";
const PAGE_SIZE = 500;

/** How far a block's records have been given the aliases by which one set of keys finds them. */
interface Indexed {
  position: number;
  probes: Probe[];
}

/** Gives stored records their aliases: when a reading first needs them, and only to those published since the last time. */
export class AliasIndex implements AliasLookup {
  readonly #hasRecords = new Map<string, Promise<boolean>>();
  readonly #probes = new Map<string, Promise<Probe[]>>();

  constructor(
    private readonly store: RunStore,
    private readonly state: RunState,
    private readonly blocks: KnownBlock[],
  ) {}

  hasRecords(id: string): Promise<boolean> {
    const { task } = this.state.run;
    const ask = async (): Promise<boolean> =>
      (await this.store.latest(task, id, undefined, 1)).length > 0 ||
      (await Promise.all(this.#unpublished(this.#block(id)).map((read) => read(0, 1)))).flat().length > 0;
    if (!this.#hasRecords.has(id)) this.#hasRecords.set(id, ask());
    return this.#hasRecords.get(id) as Promise<boolean>;
  }

  probes(id: string, known: Probe["keys"], name: string): Promise<Probe[]> {
    if (!this.#probes.has(name)) this.#probes.set(name, this.#index(this.#block(id), known, name));
    return this.#probes.get(name) as Promise<Probe[]>;
  }

  #block(id: string): KnownBlock {
    return this.blocks.find((block) => block.id === id) as KnownBlock;
  }

  /** A version that may yet be published must be found too, or an edit would give its record a second hashcode. */
  #unpublished({ id, review }: KnownBlock): ((afterId: number, limit: number) => Promise<OutboxRecord[]>)[] {
    const states = review ? (["refused", "held"] as const) : (["refused"] as const);
    return states.map((state) => (afterId, limit) => this.store[state](this.state.run.task, id, afterId, limit));
  }

  async #index(block: KnownBlock, known: Probe["keys"], name: string): Promise<Probe[]> {
    const { store, state } = this;
    const { layout } = state.run;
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
    for (const read of this.#unpublished(block))
      for (let afterId = 0, page; (page = await read(afterId, PAGE_SIZE)).length > 0; afterId = page.at(-1)?.id ?? 0)
        await add(page);
    const value = { position, probes: [...probes.values()] } satisfies Indexed as unknown as Json;
    await state.commit({ ...noChanges(), memory: [{ space: SPACE, key: name, value }] });
    return [...probes.values()];
  }
}
