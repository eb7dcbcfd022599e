import { setMaxListeners } from "node:events";
import type { BlockPlan, Plan } from "../../rdf/plan.ts";
import type { Fetcher } from "../contracts/fetcher.ts";
import type { Changes, Counts, Problem, RunState, RunStore, StoredRun, TaskLease } from "../contracts/run-store.ts";
import type { RecordSink, Target } from "../contracts/target.ts";
import { SluiceError } from "../errors.ts";
import { RecordCursor } from "../records/stored.ts";
import { redactor } from "../redact.ts";
import { bind } from "../templates.ts";
import type { Values } from "../values.ts";
import type { FilterRunner } from "../workers/filter-runner.ts";
import { count } from "./changes.ts";
import type { RunContext, RunEvent } from "./context.ts";
import { dispatch } from "./dispatcher.ts";
import { Journal } from "./journal.ts";
import { type OpenOptions, openRun } from "./open-run.ts";
import { Performer } from "./performer.ts";
import { Publisher } from "./publisher.ts";
import { Doorbell } from "./signals.ts";
import { findUnmatched, type RunSummary, summarize } from "./summary.ts";
import { Topology } from "./topology.ts";
import type { Work } from "./work.ts";

const MAX_WARNINGS = 50;
const SEEDED = "seeded";

/** The outside world of a run. */
export interface Surroundings {
  store: RunStore;
  workers: FilterRunner;
  createFetcher(signal: AbortSignal): Promise<Fetcher>;
  createTarget(block: BlockPlan): Promise<Target>;
  /** They follow the task's first database. */
  openSinks(): Promise<RecordSink[]>;
}

export interface TaskRunOptions extends OpenOptions {
  signal?: AbortSignal;
  onEvent?: (event: RunEvent) => void;
}

/** One run of one task, from taking its lease to its summary. */
export class TaskRun {
  /** Resolves when the run has ended or was stopped by its signal, and rejects if it could not go on. */
  readonly done: Promise<RunSummary>;
  readonly #stop = new AbortController();
  readonly #redact: (message: string) => string;
  readonly #warnings = new Set<string>();
  readonly #readers = new Set<Doorbell>();
  #run: StoredRun | undefined;
  #isOver = false;

  constructor(
    private readonly plan: Plan,
    private readonly world: Surroundings,
    private readonly options: TaskRunOptions,
  ) {
    this.#redact = redactor(plan);
    setMaxListeners(0, this.#stop.signal);
    this.done = this.#withLease().finally(() => {
      this.#isOver = true;
      for (const reader of this.#readers) reader.ring();
    });
  }

  /** Nothing until the run has begun. */
  get progress(): RunSummary | undefined {
    return this.#run && summarize(this.#run);
  }

  /** Each distinct record that the run extracts, as it comes. Those from before an interruption come first. */
  async *records(store = this.world.store): AsyncGenerator<Values> {
    const doorbell = new Doorbell();
    this.#readers.add(doorbell);
    try {
      let cursor: RecordCursor | undefined;
      for (let isLast = false; !isLast; await (isLast || doorbell.wait(1000))) {
        isLast = this.#isOver;
        const run = this.#run;
        cursor ??=
          run &&
          new RecordCursor(run.layout, (after, limit) => store.extracted(run.id, run.layout.output, after, limit));
        if (cursor) yield* cursor;
      }
    } finally {
      this.#readers.delete(doorbell);
    }
  }

  async #withLease(): Promise<RunSummary> {
    const { signal } = this.options;
    const stop = (): void => this.#stop.abort(signal?.reason);
    const lease = await this.world.store.lease(this.plan.id);
    const closers: { close(): Promise<void> }[] = [];
    signal?.addEventListener("abort", stop);
    try {
      signal?.throwIfAborted();
      return await this.#work(await this.#open(lease, closers));
    } catch (error) {
      if (signal?.aborted && error === signal.reason && this.#run) return summarize(this.#run, "interrupted");
      if (error instanceof SluiceError) error.message = this.#redact(error.message);
      throw error;
    } finally {
      signal?.removeEventListener("abort", stop);
      await Promise.allSettled(closers.map((closer) => closer.close()));
      await lease.release();
    }
  }

  async #open(lease: TaskLease, closers: { close(): Promise<void> }[]): Promise<RunContext> {
    const { plan, world } = this;
    const notice = (message: string): void =>
      this.options.onEvent?.({ kind: "notice", message: this.#redact(message) });
    const fetcher = await world.createFetcher(this.#stop.signal);
    closers.push(fetcher);
    const targets = new Map<string, Target>();
    for (const block of plan.blocks.filter(({ connection }) => connection)) {
      const target = await world.createTarget(block);
      closers.push(target);
      targets.set(block.id, target);
      await target.connect();
    }
    const sinks = await world.openSinks();
    closers.push(...sinks);
    await fetcher.open();
    const { state, unfinishedListPages } = await openRun(plan, world.store, lease, this.options, notice);
    this.#run = { ...state.run, counts: await state.counts() };
    for (const problem of await world.store.problems(state.run.id))
      this.options.onEvent?.({ kind: "problem", problem });
    return {
      plan,
      topology: new Topology(plan),
      layout: state.run.layout,
      clock: { now: state.run.startedAt, timezone: plan.timezone },
      state,
      journal: new Journal(state, (changes) => this.#onCommit(changes)),
      fetcher,
      workers: world.workers,
      targets,
      sinks,
      signal: this.#stop.signal,
      unfinishedListPages,
      redact: this.#redact,
      notice,
      warn: this.#warn,
    };
  }

  #publishers: Publisher[] = [];

  async #work(context: RunContext): Promise<RunSummary> {
    const { plan, state, journal, workers } = context;
    const performer = new Performer(context);
    await setUp(context, performer);
    const publishers = plan.blocks.map(
      (block, index) => new Publisher(context, block, index === 0 ? context.sinks : [], (done) => this.#tally(done)),
    );
    this.#publishers = publishers;
    const publishing = Promise.all(
      publishers.map((publisher) => publisher.run().catch((error: unknown) => this.#stop.abort(error))),
    );
    try {
      await dispatch({
        state,
        journal,
        concurrency: plan.http.concurrency,
        stop: this.#stop,
        perform: (job) => performer.perform(job),
        isHeldBack: () => workers.isBacklogged || publishers.some((publisher) => publisher.isBacklogged),
      });
    } finally {
      for (const publisher of publishers) publisher.finish();
      await publishing;
    }
    this.#stop.signal.throwIfAborted();
    // Last, so that a newer extraction of the same record has had its chance to replace it.
    await state.requeueRefused(false);
    for (const publisher of publishers) await publisher.drain();
    return this.#end(context);
  }

  async #end({ state, journal, layout }: RunContext): Promise<RunSummary> {
    const stranded = await countStranded(state, this.plan);
    const before = await state.counts();
    const unmatched = findUnmatched(layout, before);
    if (unmatched && !before.unmatched)
      journal.add({ problems: [{ kind: "page", url: "", code: "no-match", ...unmatched }], counts: { unmatched: 1 } });
    // The difference, in case a kill comes between this commit and the end of the run.
    const newlyStranded = stranded - (before.stranded ?? 0);
    journal.add({ counts: { stranded: newlyStranded, "failed records": newlyStranded } });
    await journal.commit();
    const counts = await state.counts();
    const status = unmatched || counts["failed pages"] || counts["failed records"] ? "failed" : "ok";
    await state.end(status);
    this.#run = { ...state.run, counts, status, endedAt: Date.now() };
    return summarize(this.#run);
  }

  #onCommit(changes: Changes): void {
    this.#tally(changes);
    if (changes.records.length === 0) return;
    for (const publisher of this.#publishers)
      publisher.expect(changes.records.filter(({ block }) => block === publisher.block.id).length);
    for (const reader of this.#readers) reader.ring();
  }

  #tally({ counts, problems }: { counts: Counts; problems: Problem[] }): void {
    for (const [name, amount] of Object.entries(counts)) count(this.#run?.counts ?? {}, name, amount);
    for (const problem of problems) this.options.onEvent?.({ kind: "problem", problem });
  }

  readonly #warn = (message: string): void => {
    if (this.#warnings.has(message) || this.#warnings.size > MAX_WARNINGS) return;
    this.#warnings.add(message);
    const shown = this.#warnings.size > MAX_WARNINGS ? "further warnings are not shown" : this.#redact(message);
    this.options.onEvent?.({ kind: "warning", message: shown });
  };
}

/** Each step is marked when done, so that a resumed run repeats none. */
async function setUp({ plan, state, targets, clock, journal }: RunContext, performer: Performer): Promise<void> {
  const isSeeded = (await state.marked([SEEDED])).size > 0;
  for (const block of plan.blocks) {
    const mark = `setup ${block.id}`;
    if (!isSeeded && block.setup.length > 0 && (await state.marked([mark])).size === 0) {
      await targets
        .get(block.id)
        ?.execute(block.setup.map((statement) => bind(statement, { clock })))
        .catch((error: unknown) => {
          const isSql = error instanceof SluiceError && error.code === "sql";
          throw isSql
            ? new SluiceError("setup", `the <setup> of database "${block.id}" failed: ${error.message}`)
            : error;
        });
      journal.add({ marks: [mark] });
      await journal.commit();
    }
  }
  for (const target of targets.values()) await target.prepare();
  if (isSeeded) return;
  journal.add(await performer.seed());
  journal.add({ marks: [SEEDED] });
  await journal.commit();
}

/** The records that were not published because a page that they need failed. */
async function countStranded(state: RunState, plan: Plan): Promise<number> {
  let stranded = 0;
  for await (const json of state.stranded()) {
    const work = JSON.parse(json) as Work;
    if (work.kind === "record" && plan.blocks.some(({ id, connection }) => id === work.block && connection)) stranded++;
  }
  return stranded;
}
