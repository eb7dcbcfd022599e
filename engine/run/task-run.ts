import { setMaxListeners } from "node:events";
import type { Plan } from "../../rdf/plan.ts";
import type { Alerts } from "../alerts/alerts.ts";
import type { Changes, RunState, StoredRun, TaskLease } from "../contracts/run-store.ts";
import { codeOf, messageOf } from "../errors.ts";
import { count } from "../publish/changes.ts";
import type { Tally } from "../publish/writer.ts";
import { layoutOf } from "../records/record-view.ts";
import { RecordCursor } from "../records/stored.ts";
import { dispatch } from "../schedule/dispatcher.ts";
import { Performer } from "../schedule/performer.ts";
import type { ExportedRecord } from "../values.ts";
import { Notifier } from "../waiting.ts";
import { connectRun } from "./connect-run.ts";
import type { RunContext, RunEvent } from "./context.ts";
import type { Dependencies } from "./dependencies.ts";
import { endRun } from "./end-run.ts";
import { callFinishHooks } from "./finish.ts";
import { alone } from "./lock.ts";
import type { OpenOptions } from "./open-run.ts";
import { Reporter } from "./reporter.ts";
import { versionOf } from "./rule-digests.ts";
import { setUp } from "./set-up.ts";
import { type RunSummary, summarize } from "./summary.ts";

const READER_POLL_MS = 1000;
const SHARED_PROGRESS_MS = 1000;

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
  #run: StoredRun | undefined;
  #isOver = false;
  #hasEndedIt = false;
  #isFollowing = false;

  constructor(
    private readonly plan: Plan,
    private readonly world: Dependencies,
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

  #open(lease: TaskLease): Promise<RunContext> {
    const { plan, world, options } = this;
    return connectRun(plan, world, lease, options, {
      reporter: this.#reporter,
      stop: this.#stop,
      resources: this.#resources,
      onRun: (run) => (this.#run = run),
      onCommit: (changes) => this.#onCommit(changes),
      onPublished: (tally) => this.#tally(tally),
    });
  }

  /** Performs jobs and publishes their records side by side, until neither is left. */
  async #work(context: RunContext): Promise<void> {
    const { plan, state, journal, readers, writer } = context;
    const performer = new Performer(context);
    // Under ondrift="hold" records stay in the outbox until the run can be judged.
    const isLive = plan.onDrift !== "hold";
    // What was finished before an interruption is stored first, so that the records to come are compared with it.
    const catchUp = (): Promise<void> => (isLive ? writer.drain() : Promise.resolve());
    await setUp(context, () => catchUp().then(() => performer.seed()));
    if (context.resumedAt !== undefined) await catchUp();
    const publishing = isLive && writer.publishLive().catch((error: unknown) => this.#stop.abort(error));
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
        claim: (...values) => writer.claim(...values),
        isHeldBack: () => readers.isBacklogged,
      });
    } finally {
      clearInterval(following);
      await Promise.allSettled([writer.finish(), publishing]);
    }
    this.#stop.signal.throwIfAborted();
  }

  /** Of a run's processes the first ends it, and the others take its word. */
  async #end(context: RunContext): Promise<StoredRun> {
    const { shared } = context.state;
    const before = await shared?.outcome();
    if (before) return before;
    const ended = await endRun(context, this.options.mode === "retry");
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
    if (changes.records.length > 0) for (const reader of this.#readers) reader.notify();
  }

  #tally({ counts, problems }: Tally): void {
    for (const [name, amount] of Object.entries(counts)) count(this.#run?.counts ?? {}, name, amount);
    this.#reporter.problems(problems);
  }
}
