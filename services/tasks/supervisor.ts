import type { Logger } from "pino";
import type { StateAddress } from "../../adapters/state/state-folder.ts";
import type { Leadership } from "../../cluster/leadership.ts";
import type { ServedTask } from "../../engine/contracts/rule-version.ts";
import type { RunStore, StoredRun } from "../../engine/contracts/run-store.ts";
import { type RunSummary, summarize } from "../../engine/run/summary.ts";
import { Loop } from "../loop.ts";
import { afterFailure, hasRoom, isGivenUp, nextStep, type RunResult, type Setback } from "./run-decisions.ts";
import { type RunOrder, RunProcess, type RunTimeouts } from "./run-process.ts";
import type { RunRequest, RunRequests } from "./run-requests.ts";

const LOOK_INTERVAL_MS = 400;

export interface RunEnd {
  task: string;
  summary?: RunSummary;
  error?: string;
}

export interface SupervisorOptions {
  state: StateAddress;
  requests: RunRequests;
  store: RunStore;
  leadership: Leadership;
  log: Logger;
  /** Whether other nodes work on the same runs. */
  isShared: boolean;
  maxRuns: number;
  timeouts: RunTimeouts;
  find(task: string): ServedTask | undefined;
  /** The task in a version that this node's folder does not have, if the cluster keeps it. */
  findVersion?(task: string, version: string): ServedTask | "loading" | undefined;
  /** Of all the nodes, one is told of each request's end. */
  onEnd(end: RunEnd): void;
  onCrash(task: string): void;
}

interface Attempt {
  request: RunRequest;
  process: RunProcess;
  result?: RunResult;
}

/** Gives each open request a process on this node, and sees it through crashes to its end. */
export class Supervisor {
  readonly #loop: Loop;
  /** By task. */
  readonly #attempts = new Map<string, Attempt>();
  /** By request. */
  readonly #setbacks = new Map<number, Setback>();
  #isStopping = false;

  constructor(private readonly options: SupervisorOptions) {
    const look = (): Promise<void> => this.#look();
    this.#loop = new Loop("the supervisor of runs", options.log, look, () => LOOK_INTERVAL_MS);
    options.leadership.onChange(this.#loop.wake);
  }

  start(): void {
    this.#loop.start();
  }

  wake(): void {
    this.#loop.wake();
  }

  /** The tasks that have a process here. */
  running(): string[] {
    return [...this.#attempts].filter(([, { result }]) => !result).map(([task]) => task);
  }

  setbackOf(request: RunRequest): Setback | undefined {
    return this.#setbacks.get(request.id);
  }

  /** Stops this node's processes. Their requests stay open, for other nodes or the next start. */
  async stop(): Promise<void> {
    this.#isStopping = true;
    const processes = [...this.#attempts.values()].map(({ process }) => process);
    for (const process of processes) process.stop();
    await Promise.all([this.#loop.stop(), ...processes.map(({ ended }) => ended)]);
  }

  async #look(): Promise<void> {
    const { requests, leadership } = this.options;
    for (const attempt of this.#attempts.values()) {
      if (attempt.result) await this.#conclude(attempt, attempt.result);
      else if (leadership.isDraining || !this.options.find(attempt.request.task)) attempt.process.stop();
    }
    const open = await requests.open();
    const isOpen = (request: number): boolean => open.some(({ id }) => id === request);
    for (const { request, process } of this.#attempts.values()) if (!isOpen(request.id)) process.stop();
    for (const request of this.#setbacks.keys()) if (!isOpen(request)) this.#setbacks.delete(request);
    for (const request of open) {
      const attempt = this.#attempts.get(request.task);
      const run = attempt?.request.id === request.id ? attempt.process.progress?.run : undefined;
      if (!attempt) await this.#attend(request);
      else if (run !== undefined && request.run === null) await requests.update(attempt.request, { run });
    }
  }

  async #attend(request: RunRequest): Promise<void> {
    const { state, requests, store, leadership, isShared, maxRuns } = this.options;
    const current = this.options.find(request.task);
    if (!current) return;
    const isLeased = await store.isLeased(request.task);
    const own = await this.#runOf(request);
    const [last] = await store.runs({ task: request.task, limit: 1 });
    const step = nextStep(request, { own, last, isLeased, isShared });
    if (own && step.kind === "close") return this.#close(request, { summary: summarize(own) });
    if (step.kind === "adopt") return this.#change(request, { run: step.run });
    if (step.kind !== "launch") return;

    const setback = this.#setbacks.get(request.id);
    if (setback && isGivenUp(setback, { isLeased, isShared }, Date.now())) {
      const summary = own && summarize({ ...own, status: "interrupted" });
      return this.#close(request, { summary, error: setback.error });
    }
    const isCurrent = !isShared || current.version === request.version;
    const task = isCurrent ? current : this.options.findVersion?.(request.task, request.version);
    // Nobody is working with the old version, and perhaps nobody has it any more.
    if (!task && leadership.isLeader && !isLeased) await this.#change(request, { version: current.version });
    if (!task || task === "loading") return;
    const idleTimesMs = [...this.#attempts.values()].map(({ process }) => process.idleMs);
    if (leadership.isDraining || (setback?.retryAt ?? 0) > Date.now() || !hasRoom(idleTimesMs, maxRuns)) return;
    // A retry has no run of its own to be known by, so one node opens it and the others join.
    if (isShared && step.mode === "retry" && !(await requests.claim(request, Date.now()))) return;
    if (!this.#isStopping) this.#launch(request, { state, task, trigger: request.trigger, mode: step.mode });
  }

  #launch(request: RunRequest, order: RunOrder): void {
    const log = this.options.log.child({ task: request.task });
    log.info({ by: request.requestedBy, mode: order.mode }, "a run is starting");
    const process = new RunProcess(order, this.options.timeouts, log, this.#loop.wake);
    const attempt: Attempt = { request, process };
    this.#attempts.set(request.task, attempt);
    void process.ended.then((result) => {
      attempt.result = result;
      this.#loop.wake();
    });
  }

  /** The attempt is forgotten last, so that one which the database could not be told of is concluded again. */
  async #conclude({ request, process }: Attempt, result: RunResult): Promise<void> {
    const { log } = this.options;
    const { task } = request;
    if (result.kind === "summary" && result.summary.status !== "interrupted")
      await this.#close(request, { summary: result.summary });
    else if (process.wasStopped) log.info({ task }, "a run was stopped, and can be resumed");
    else if (result.kind !== "error" || !(await this.#isHarmless(request, result.code))) {
      const { message: error, isLasting } =
        result.kind === "error" ? result : { message: "its process was stopped by a signal", isLasting: false };
      const failure = { error, isLasting, hasProgressed: process.hasProgressed };
      const setback = afterFailure(this.#setbacks.get(request.id), failure, Date.now());
      this.#setbacks.set(request.id, setback);
      if (!isLasting) this.options.onCrash(task);
      const retryAt = setback.isFinal ? undefined : new Date(setback.retryAt).toISOString();
      log.warn({ task, attempts: setback.attempts, retryAt }, `a run was cut short: ${error}`);
    }
    this.#attempts.delete(task);
  }

  /** It is no failure that another process got there first, or that an edit has made the open run useless. */
  async #isHarmless(request: RunRequest, code: string): Promise<boolean> {
    if (code !== "nothing-to-join") return code === "already-running";
    if ((await this.#runOf(request))?.status !== "running") return true;
    if (await this.options.store.isLeased(request.task)) return false;
    await this.options.requests.renew(request);
    return true;
  }

  async #runOf({ task, run, trigger }: RunRequest): Promise<StoredRun | undefined> {
    const { store } = this.options;
    return run === null ? (await store.runs({ task, trigger, limit: 1 }))[0] : store.run(run);
  }

  async #change(request: RunRequest, change: Partial<RunRequest>): Promise<void> {
    await this.options.requests.update(request, change);
    this.wake();
  }

  async #close(request: RunRequest, { summary, error }: Omit<RunEnd, "task">): Promise<void> {
    const change = {
      status: error === undefined ? "done" : "failed",
      error,
      run: summary?.run,
      closedAt: Date.now(),
    } as const;
    if (await this.options.requests.update(request, change)) this.options.onEnd({ task: request.task, summary, error });
  }
}
