import { setMaxListeners } from "node:events";
import type { BlockPlan, Plan } from "../../rdf/plan.ts";
import type { Fetcher } from "../contracts/fetcher.ts";
import type { ReviewDesk } from "../contracts/review-desk.ts";
import type { Changes, RunState, RunStore, StoredRun, TaskLease } from "../contracts/run-store.ts";
import type { SharedTask } from "../contracts/sharing.ts";
import type { RecordSink, Target } from "../contracts/target.ts";
import { layoutOf } from "../records/record-view.ts";
import { RecordCursor } from "../records/stored.ts";
import type { ExportedRecord } from "../values.ts";
import type { FilterRunner } from "../workers/filter-runner.ts";
import { count } from "./changes.ts";
import type { RunContext, RunEvent } from "./context.ts";
import { dispatch } from "./dispatcher.ts";
import { endRun, judgeDrift } from "./end-run.ts";
import { Journal } from "./journal.ts";
import { type OpenOptions, openRun } from "./open-run.ts";
import { PageKeeper } from "./page-keeper.ts";
import { Performer } from "./performer.ts";
import { Publisher } from "./publisher.ts";
import { Reporter } from "./reporter.ts";
import { versionOf } from "./rule-digests.ts";
import { setUp } from "./set-up.ts";
import { Doorbell } from "./signals.ts";
import { type RunSummary, summarize } from "./summary.ts";
import { Topology } from "./topology.ts";
import { alone } from "./turns.ts";

const READER_POLL_MS = 1000;
const SHARED_PROGRESS_MS = 1000;

export interface Sharing {
  shared: SharedTask;
  warn: (message: string) => void;
}

/** The outside world of a run. */
export interface Surroundings {
  store: RunStore;
  workers: FilterRunner;
  /** The most requests that the process has in flight. */
  maxRequests?: number;
  createFetcher(signal: AbortSignal, sharing?: Sharing): Promise<Fetcher>;
  createTarget(block: BlockPlan): Promise<Target>;
  /** They follow the task's first database. */
  openSinks(): Promise<RecordSink[]>;
  /** Called only for a task whose records may have to wait for a person. */
  openDesk?(signal: AbortSignal, warn: (message: string) => void): Promise<ReviewDesk>;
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
  readonly #reporter: Reporter;
  readonly #readers = new Set<Doorbell>();
  readonly #resources: { close(): Promise<void> }[] = [];
  #publishers: Publisher[] = [];
  #run: StoredRun | undefined;
  #isOver = false;
  #isFollowing = false;

  constructor(
    private readonly plan: Plan,
    private readonly world: Surroundings,
    private readonly options: TaskRunOptions,
  ) {
    this.#reporter = new Reporter(plan, options.onEvent);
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
  async *records(store = this.world.store): AsyncGenerator<ExportedRecord> {
    const doorbell = new Doorbell();
    this.#readers.add(doorbell);
    try {
      while (!this.#run && !this.#isOver) await doorbell.wait(READER_POLL_MS);
      if (!this.#run) return;
      const { id, layout } = this.#run;
      const cursor = new RecordCursor(layout, (afterId, limit) => store.extracted(id, layout.output, afterId, limit));
      while (!this.#isOver) {
        yield* cursor;
        await doorbell.wait(READER_POLL_MS);
      }
      yield* cursor;
    } finally {
      this.#readers.delete(doorbell);
    }
  }

  async #withLease(): Promise<RunSummary> {
    const { signal } = this.options;
    const stop = (): void => this.#stop.abort(signal?.reason);
    let lease: TaskLease | undefined;
    signal?.addEventListener("abort", stop);
    try {
      signal?.throwIfAborted();
      const { plan } = this;
      const { notice } = this.#reporter;
      lease = await this.world.store.lease(plan.id, { version: versionOf(plan), signal: this.#stop.signal, notice });
      const context = await this.#open(lease);
      await this.#work(context);
      this.#run = await alone(context.state, () => this.#end(context));
      // Other processes met some of them.
      if (lease.shared) this.#reporter.problems(await this.world.store.problems(this.#run.id), { onlyUntold: true });
      return summarize(this.#run);
    } catch (error) {
      if (signal?.aborted && (error === signal.reason || !this.#run)) return this.#interrupted();
      if (error instanceof Error)
        Object.defineProperty(error, "message", { value: this.#reporter.redact(error.message) });
      throw error;
    } finally {
      signal?.removeEventListener("abort", stop);
      await Promise.allSettled(this.#resources.map((resource) => resource.close()));
      await lease?.release();
    }
  }

  /** Connects first, so that a database or a login that fails leaves no run behind. */
  async #open(lease: TaskLease): Promise<RunContext> {
    const { plan, world } = this;
    const { notice, warn, redact } = this.#reporter;
    const fetcher = await world.createFetcher(this.#stop.signal, lease.shared && { shared: lease.shared, warn });
    this.#resources.push(fetcher);
    const targets = new Map<string, Target>();
    for (const block of plan.blocks.filter(({ connection }) => connection)) {
      const target = await world.createTarget(block);
      this.#resources.push(target);
      targets.set(block.id, target);
      await target.connect();
    }
    const sinks = await world.openSinks();
    this.#resources.push(...sinks);
    const mayHold = plan.onDrift === "hold" || plan.blocks.some(({ review }) => review);
    const desk = mayHold ? await world.openDesk?.(this.#stop.signal, warn) : undefined;
    if (desk) this.#resources.push(desk);
    await fetcher.open();
    const { state, unfinishedListPages } = await openRun(plan, world.store, lease, this.options, notice);
    this.#run = { ...state.run, counts: await state.counts() };
    this.#reporter.problems(await world.store.problems(state.run.id));
    const journal = new Journal(state, (changes) => this.#onCommit(changes));
    return {
      plan,
      topology: new Topology(plan),
      layout: state.run.layout,
      clock: { now: state.run.startedAt, timezone: plan.timezone },
      state,
      journal,
      fetcher,
      workers: world.workers,
      targets,
      sinks,
      desk,
      keeper: new PageKeeper(plan, state.run, journal),
      signal: this.#stop.signal,
      unfinishedListPages,
      redact,
      notice,
      warn,
    };
  }

  /** Performs jobs and publishes their records side by side, until neither is left. */
  async #work(context: RunContext): Promise<void> {
    const { plan, state, journal, workers } = context;
    const performer = new Performer(context);
    await setUp(context, () => performer.seed());
    const publishers = plan.blocks.map(
      (block, index) => new Publisher(context, block, index === 0 ? context.sinks : [], (done) => this.#tally(done)),
    );
    this.#publishers = publishers;
    // Under ondrift="hold" records stay in the outbox until the run can be judged.
    const live = plan.onDrift === "hold" ? [] : publishers;
    const publishing = Promise.all(
      live.map((publisher) => publisher.run().catch((error: unknown) => this.#stop.abort(error))),
    );
    const following = state.shared && setInterval(() => void this.#followOthers(state), SHARED_PROGRESS_MS);
    try {
      await dispatch({
        state,
        journal,
        concurrency: plan.http.concurrency,
        maxRequests: this.world.maxRequests,
        stop: this.#stop,
        perform: (job) => performer.perform(job),
        isUrgent: (job) => performer.isUrgent(job),
        isHeldBack: () =>
          workers.isBacklogged ||
          live.some((publisher) => publisher.isBacklogged) ||
          (live.length > 0 && (state.shared?.isBacklogged() ?? false)),
      });
    } finally {
      clearInterval(following);
      for (const publisher of publishers) publisher.finish();
      await publishing;
    }
    this.#stop.signal.throwIfAborted();
  }

  /** Of a run's processes the first ends it, and the others take its word. */
  async #end(context: RunContext): Promise<StoredRun> {
    const { shared } = context.state;
    const before = await shared?.outcome();
    if (before) return before;
    await this.#publishTheRest(context);
    const ended = await endRun(context);
    return (await shared?.outcome()) ?? ended;
  }

  async #publishTheRest(context: RunContext): Promise<void> {
    const { plan, state } = context;
    const publishers = this.#publishers;
    if (plan.onDrift === "hold") {
      const { drift } = await judgeDrift(context);
      for (const publisher of publishers) {
        publisher.hasDrifted = drift.length > 0;
        await publisher.drain();
      }
    }
    await context.desk?.catchUp();
    // A retry began with the refused records. Any other run takes them last, so that a newer extraction can replace them.
    if (this.options.mode === "retry") return;
    await state.requeueRefused(false);
    for (const publisher of publishers) await publisher.drain();
  }

  /** The progress of a shared run is that of all its processes. */
  async #followOthers(state: RunState): Promise<void> {
    const run = this.#run;
    if (this.#isFollowing) return;
    this.#isFollowing = true;
    const counts = await state.counts().catch(() => undefined);
    this.#isFollowing = false;
    if (run && counts) run.counts = counts;
  }

  #interrupted(): RunSummary {
    const { plan } = this;
    const unbegun = { id: 0, task: plan.id, layout: layoutOf(plan), startedAt: Date.now(), counts: {} };
    return summarize({ ...(this.#run ?? unbegun), status: "interrupted" });
  }

  #onCommit(changes: Changes): void {
    this.#tally(changes);
    if (changes.records.length === 0) return;
    for (const publisher of this.#publishers)
      publisher.expect(changes.records.filter(({ block }) => block === publisher.block.id).length);
    for (const reader of this.#readers) reader.ring();
  }

  #tally({ counts, problems }: Pick<Changes, "counts" | "problems">): void {
    for (const [name, amount] of Object.entries(counts)) count(this.#run?.counts ?? {}, name, amount);
    this.#reporter.problems(problems);
  }
}
