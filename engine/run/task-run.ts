import { setMaxListeners } from "node:events";
import type { BlockPlan, Plan } from "../../rdf/plan.ts";
import type { FinishHook } from "../contracts/run-summary.ts";
import type { Alerts } from "../alerts/alerts.ts";
import type { Caller } from "../contracts/caller.ts";
import type { Fetcher } from "../contracts/fetcher.ts";
import type { ReviewDesk } from "../contracts/review-desk.ts";
import type { Changes, Collision, RunState, RunStore, StoredRun, TaskLease } from "../contracts/run-store.ts";
import type { SharedTask } from "../contracts/sharing.ts";
import type { RecordSink, Target } from "../contracts/target.ts";
import { UnreadPages } from "../coverage/unread-pages.ts";
import { BASELINE_SPACE, noteStop } from "../drift/memory.ts";
import { codeOf, messageOf } from "../errors.ts";
import { Candidates } from "../publish/candidates.ts";
import { describeCollision } from "../publish/collisions.ts";
import { memoryOf, recognizeBlocks } from "../publish/known-blocks.ts";
import type { KnownPlan } from "../records/block-past.ts";
import { layoutOf } from "../records/record-view.ts";
import { RecordCursor } from "../records/stored.ts";
import { SuspectWatch } from "../suspects/watch.ts";
import type { ExportedRecord } from "../values.ts";
import type { WorkerPool } from "../workers/worker-pool.ts";
import { count } from "../publish/changes.ts";
import type { RunContext, RunEvent } from "./context.ts";
import { dispatch } from "../schedule/dispatcher.ts";
import { endRun } from "./end-run.ts";
import { callFinishHooks } from "./finish.ts";
import { Journal } from "../publish/journal.ts";
import { type OpenOptions, openRun, recordFailedLogin } from "./open-run.ts";
import { PageKeeper } from "../schedule/page-keeper.ts";
import { Performer } from "../schedule/performer.ts";
import { Publisher } from "../publish/publisher.ts";
import { Reporter } from "./reporter.ts";
import { versionOf } from "./rule-digests.ts";
import { setUp } from "./set-up.ts";
import { Notifier } from "../waiting.ts";
import { type RunSummary, summarize } from "./summary.ts";
import { Topology } from "../read/topology.ts";
import { alone } from "./lock.ts";

const READER_POLL_MS = 1000;
const SHARED_PROGRESS_MS = 1000;
const SCRUBBED_SPACE = "scrubbed 1";

export interface Sharing {
  shared: SharedTask;
  warn: (message: string) => void;
}

/** The outside world of a run. */
export interface Surroundings {
  store: RunStore;
  workers: WorkerPool;
  /** The most requests that the process has in flight. */
  maxRequests?: number;
  /** Throws if the task's records in the store are another rule file's. */
  checkOwner(): Promise<void>;
  /** Takes the task's secrets out of what 0.1.0 stored. */
  scrub?(plan: KnownPlan, warn: (message: string) => void): Promise<void>;
  createFetcher(signal: AbortSignal, sharing?: Sharing): Promise<Fetcher>;
  createTarget(block: BlockPlan, signal?: AbortSignal): Promise<Target>;
  /** Those of the filters' classes. */
  loadFinishHooks?(): Promise<FinishHook[]>;
  /** For alerts. */
  call: Caller;
  /** They follow the task's first database. */
  openSinks(): Promise<RecordSink[]>;
  /** Called only for a task whose records may have to wait for a person. */
  openDesk?(plan: KnownPlan, signal: AbortSignal, warn: (message: string) => void): Promise<ReviewDesk>;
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
  readonly #readers = new Set<Notifier>();
  readonly #resources: { close(): Promise<void> }[] = [];
  readonly #collided = new Set<string>();
  #publishers: Publisher[] = [];
  #run: StoredRun | undefined;
  #isOver = false;
  #hasEndedIt = false;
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
      for (const reader of this.#readers) reader.notify();
    });
  }

  /** Nothing until the run has begun. */
  get progress(): RunSummary | undefined {
    return this.#run && summarize(this.#run);
  }

  /** Each distinct record that the run extracts, as it comes. Those from before an interruption come first. */
  async *records(store = this.world.store): AsyncGenerator<ExportedRecord> {
    const notifier = new Notifier();
    this.#readers.add(notifier);
    try {
      while (!this.#run && !this.#isOver) await notifier.wait(READER_POLL_MS);
      if (!this.#run) return;
      const { id, layout } = this.#run;
      const cursor = new RecordCursor(layout, (afterId, limit) => store.extracted(id, layout.output, afterId, limit));
      while (!this.#isOver) {
        yield* cursor;
        await notifier.wait(READER_POLL_MS);
      }
      yield* cursor;
    } finally {
      this.#readers.delete(notifier);
    }
  }

  async #withLease(): Promise<RunSummary> {
    const { signal } = this.options;
    const stop = (): void => this.#stop.abort(signal?.reason);
    let lease: TaskLease | undefined;
    let alerts: Alerts | undefined;
    signal?.addEventListener("abort", stop);
    try {
      signal?.throwIfAborted();
      const { plan } = this;
      const { notice } = this.#reporter;
      lease = await this.world.store.lease(plan.id, { version: versionOf(plan), signal: this.#stop.signal, notice });
      alerts = await this.#openAlerts();
      const context = await this.#open(lease);
      if (alerts) await alone(lease, async () => alerts?.begin(context.plan));
      await this.#work(context);
      this.#run = await alone(context.state, () => this.#end(context));
      if (alerts) await alone(lease, async () => alerts?.send());
      if (this.#hasEndedIt) await this.#finish(context, summarize(this.#run));
      // Other processes met some of them.
      if (lease.shared) this.#reporter.problems(await this.world.store.problems(this.#run.id), { onlyUntold: true });
      return summarize(this.#run);
    } catch (error) {
      if (signal?.aborted && (error === signal.reason || !this.#run)) return this.#interrupted();
      // What ended the run may well be the state itself, and is the error to report.
      if (lease && alerts) await this.#alertOfBreak(lease, alerts, error).catch(() => undefined);
      if (error instanceof Error)
        Object.defineProperty(error, "message", { value: this.#reporter.redact(error.message) });
      throw error;
    } finally {
      signal?.removeEventListener("abort", stop);
      await Promise.allSettled(this.#resources.map((resource) => resource.close()));
      await lease?.release();
    }
  }

  async #openAlerts(): Promise<Alerts | undefined> {
    const { plan, world, options } = this;
    if (![plan, ...plan.blocks].some(({ alerts }) => alerts)) return undefined;
    const { Alerts } = await import("../alerts/alerts.ts");
    // An error that stops the run must not stop the alert which tells of it.
    const signal = options.signal ?? new AbortController().signal;
    const alerts = new Alerts(plan, { store: world.store, call: world.call, signal, warn: this.#reporter.warn });
    await alerts.begin();
    return alerts;
  }

  async #alertOfBreak(lease: TaskLease, alerts: Alerts, error: unknown): Promise<void> {
    if (codeOf(error) === "nothing-to-join" || codeOf(error) === "other-version") return;
    await alone(lease, async () => {
      if (this.#run?.status !== "failed")
        await alerts.noteBreak(this.#run?.id ?? null, this.#reporter.redact(messageOf(error)));
      await alerts.send();
    });
  }

  /** Connects first, so that a database that fails leaves no run behind, and a login that fails spoils none. */
  async #open(lease: TaskLease): Promise<RunContext> {
    const { plan: written, world, options } = this;
    const { store } = world;
    const { notice, warn, redact } = this.#reporter;
    await world.checkOwner();
    const fetcher = await world.createFetcher(this.#stop.signal, lease.shared && { shared: lease.shared, warn });
    this.#resources.push(fetcher);
    const targets = new Map<string, Target>();
    for (const block of written.blocks.filter(({ connection }) => connection)) {
      const target = await world.createTarget(block, this.#stop.signal);
      this.#resources.push(target);
      targets.set(block.id, target);
      await target.connect();
    }
    const sinks = await world.openSinks();
    this.#resources.push(...sinks);
    const knownSince = await recognizeBlocks(written, options.source.params, store, targets);
    const layout = layoutOf(knownSince(Date.now()));
    await fetcher.open().catch(async (error: unknown) => {
      if (codeOf(error) === "login") {
        const [url, message] = [redact(written.login?.url ?? ""), redact(messageOf(error))];
        const problem = { kind: "page" as const, filter: "login", url, code: "login", message };
        this.#run = await recordFailedLogin(written, store, lease, { ...options, layout }, problem);
      }
      throw error;
    });
    const { state, ...timeline } = await openRun(written, store, lease, { ...options, layout }, notice);
    const plan = knownSince(state.run.startedAt);
    this.#run = { ...state.run, counts: await state.counts() };
    this.#reporter.problems(await store.problems(state.run.id));
    const journal: Journal = new Journal(state, (changes, collisions) => {
      this.#onCommit(changes);
      for (const collision of collisions) this.#onCollision(plan, journal, collision);
    });
    const isUpgraded = plan.secrets.length > 0 && plan.blocks.some(({ past }) => past.upgradedAt !== undefined);
    if (isUpgraded && !(await state.recall(SCRUBBED_SPACE)).isDone) {
      await world.scrub?.(plan, warn);
      journal.add({ memory: [{ space: SCRUBBED_SPACE, key: "isDone", value: true }] });
    }
    journal.add({ memory: memoryOf(plan) });
    if (timeline.resumedAt !== undefined) journal.add({ memory: await noteStop(state) });
    await journal.commit();
    const mayHold = plan.onDrift === "hold" || plan.blocks.some(({ review }) => review);
    const desk = mayHold ? await world.openDesk?.(plan, this.#stop.signal, warn) : undefined;
    if (desk) this.#resources.push(desk);
    const topology = new Topology(plan);
    return {
      ...timeline,
      plan,
      topology,
      layout: state.run.layout,
      clock: { now: plan.replayAt ?? state.run.startedAt, timezone: plan.timezone },
      store,
      state,
      journal,
      fetcher,
      workers: world.workers,
      targets,
      sinks,
      desk,
      keeper: new PageKeeper(plan, state.run, journal),
      signal: this.#stop.signal,
      candidates: new Candidates(store, state, state.run.layout),
      suspects: await SuspectWatch.open(state, journal, topology),
      unread: await UnreadPages.open(state),
      acceptsDrift: Object.keys(await state.recall(BASELINE_SPACE)).length === 0,
      redact,
      notice,
      warn,
    };
  }

  /** Performs jobs and publishes their records side by side, until neither is left. */
  async #work(context: RunContext): Promise<void> {
    const { plan, state, journal, workers } = context;
    const performer = new Performer(context);
    const publishers = plan.blocks.map(
      (block, index) => new Publisher(context, block, index === 0 ? context.sinks : [], (done) => this.#tally(done)),
    );
    this.#publishers = publishers;
    // Under ondrift="hold" records stay in the outbox until the run can be judged.
    const live = plan.onDrift === "hold" ? [] : publishers;
    // What was finished before an interruption is stored first, so that the records to come are compared with it.
    const catchUp = async (): Promise<void> => {
      for (const publisher of live) await publisher.drain();
    };
    await setUp(context, () => catchUp().then(() => performer.seed()));
    if (context.resumedAt !== undefined) await catchUp();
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
    const ended = await endRun(context, this.#publishers, this.options.mode === "retry");
    this.#hasEndedIt = true;
    return (await shared?.outcome()) ?? ended;
  }

  async #finish({ targets, signal }: RunContext, summary: RunSummary): Promise<void> {
    const ofDatabases = [...targets.values()].flatMap(({ finishHook }) => finishHook ?? []);
    await callFinishHooks([...((await this.world.loadFinishHooks?.()) ?? []), ...ofDatabases], summary, signal);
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
    for (const reader of this.#readers) reader.notify();
  }

  /** One pair is shown for each block. */
  #onCollision(plan: KnownPlan, journal: Journal, collision: Collision): void {
    const block = plan.blocks.find(({ id }) => id === collision.dropped.block);
    journal.add({ counts: { [`duplicate ${collision.dropped.block}`]: 1 } });
    if (!block?.connection || this.#collided.has(block.id)) return;
    this.#collided.add(block.id);
    this.#reporter.warn(describeCollision(layoutOf(plan), block, collision));
  }

  #tally({ counts, problems }: Pick<Changes, "counts" | "problems">): void {
    for (const [name, amount] of Object.entries(counts)) count(this.#run?.counts ?? {}, name, amount);
    this.#reporter.problems(problems);
  }
}
