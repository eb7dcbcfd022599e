import type { Fetcher } from "../../engine/contracts/fetcher.ts";
import type { RecordSink, Target } from "../../engine/contracts/target.ts";
import { once } from "../../engine/lazy.ts";
import type { KnownBlock, KnownPlan } from "../../engine/records/block-past.ts";
import type { Lineage } from "../../engine/records/rows.ts";
import type { Route } from "../../engine/publish/delivery.ts";
import type { Dependencies } from "../../engine/run/dependencies.ts";
import type { Json } from "../../engine/values.ts";
import type { PageResult, Source } from "../../engine/workers/protocol.ts";

/** A task's fetcher, databases and sinks outside a run. Each is opened when it is first needed. */
export class TaskResources {
  readonly #targets = new Map<string, Promise<Target>>();
  readonly #opened: { close(): Promise<void> }[] = [];

  constructor(
    readonly plan: KnownPlan,
    private readonly world: Dependencies,
    readonly signal: AbortSignal,
  ) {}

  /** With the task's login, politeness and address guard. */
  readonly fetcher = once(async (): Promise<Fetcher> => {
    const fetcher = await this.world.createFetcher(this.signal);
    this.#opened.push(fetcher);
    await fetcher.open();
    return fetcher;
  });

  readonly #sinks = once(async (): Promise<RecordSink[]> => {
    const sinks = await this.world.openSinks();
    this.#opened.push(...sinks);
    return sinks;
  });

  /** Where a block's records go. Only the first block's reach the sinks. */
  async route(block: KnownBlock, store: Route["store"]): Promise<Route> {
    const sinks = block === this.plan.blocks[0] ? await this.#sinks() : [];
    return { store, sinks, target: block.connection && (await this.#target(block)) };
  }

  #target(block: KnownBlock): Promise<Target> {
    const target = this.#targets.get(block.id) ?? this.#openTarget(block);
    this.#targets.set(block.id, target);
    return target;
  }

  /** Runs a filter, and those that read its text, on a worker. */
  async extract(filter: string, source: Source, above: Lineage, now: number, data?: Json): Promise<PageResult> {
    const ancestors = Object.fromEntries(above.map((row) => [row.filter, row.values]));
    const extraction = { filters: [filter], source, now, ancestors, state: {}, data };
    return JSON.parse(await this.world.workers.extract(this.plan, extraction)) as PageResult;
  }

  async close(): Promise<void> {
    await Promise.allSettled(this.#opened.map((each) => each.close()));
  }

  async #openTarget(block: KnownBlock): Promise<Target> {
    const target = await this.world.createTarget(block);
    this.#opened.push(target);
    await target.connect();
    await target.prepare(block.past);
    return target;
  }
}
