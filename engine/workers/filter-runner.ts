import { availableParallelism } from "node:os";
import { setTimeout as sleep } from "node:timers/promises";
import type { Worker } from "node:worker_threads";
import { Piscina } from "piscina";
import type { Plan } from "../../rdf/plan.ts";
import { codeOf, messageOf, PageError } from "../errors.ts";
import { release } from "../release.ts";
import { formatDuration } from "../time.ts";
import { digestOf } from "../values.ts";
import { PageSlots } from "./page-slots.ts";
import { ProgressBoard } from "./progress-board.ts";
import type { Extraction, WorkerData, WorkerJob, WorkerPlan, WorkerReply } from "./protocol.ts";

const WATCHDOG_INTERVAL_MS = 100;
/** Two at least, so that a filter that spins does not hold up every other page. */
const MIN_THREADS = 2;
const MAX_THREADS = 8;
/** A thread has its next pages at hand, so it works on while the main thread commits. */
const JOBS_PER_THREAD = 6;
const MAX_BACKLOG_BYTES = 64 * 1024 * 1024;
/** For a job that keeps losing its thread before its turn, as when no thread can start. */
const START_WAIT_MS = 10_000;
const MAX_ATTEMPTS = 20;
const NO_BYTES = new Uint8Array();

/** Runs filters on worker threads, one page a job. Several tasks may share one. */
export class FilterRunner {
  readonly #pool: Piscina<WorkerJob, WorkerReply>;
  readonly #board: ProgressBoard;
  readonly #pages: PageSlots;
  readonly #plans = new WeakMap<Plan, WorkerJob["plan"]>();
  readonly #freeSlots: number[];
  readonly #waitingForSlot: ((slot: number) => void)[] = [];
  readonly #watchdog = setInterval(() => this.#stopOverdue(), WATCHDOG_INTERVAL_MS).unref();
  readonly #starts = new WeakMap<Worker, Promise<unknown>>();
  #backlogBytes = 0;

  constructor(workerFile: string) {
    const maxThreads = Math.min(MAX_THREADS, Math.max(MIN_THREADS, availableParallelism()));
    this.#freeSlots = Array.from({ length: maxThreads * JOBS_PER_THREAD }, (_, slot) => slot);
    this.#board = ProgressBoard.withSlots(this.#freeSlots.length);
    this.#pages = PageSlots.withSlots(this.#freeSlots.length);
    this.#pool = new Piscina({
      filename: workerFile,
      workerData: { progress: this.#board.memory, pages: this.#pages.memory } satisfies WorkerData,
      minThreads: MIN_THREADS,
      maxThreads,
      concurrentTasksPerWorker: JOBS_PER_THREAD,
      idleTimeout: 60_000,
      recordTiming: false,
      // A page's tree dies young only if the young generation is large enough to hold it.
      // V8 lets a heap swell further between collections the higher its limit is.
      resourceLimits: { maxYoungGenerationSizeMb: 24, maxOldGenerationSizeMb: 1024 },
    });
    // A plug-in's stray exception between jobs costs a thread, which the pool replaces.
    this.#pool.on("error", () => undefined);
    this.#pool.on("workerDestroy", () => setImmediate(() => this.#watchStarts()));
    this.#watchStarts();
  }

  /** True while so many pages wait for a thread that fetching should pause. */
  get isBacklogged(): boolean {
    return this.#backlogBytes > MAX_BACKLOG_BYTES;
  }

  /** Gives a PageResult as JSON. A page's bytes are used up. */
  async extract(plan: Plan, extraction: Extraction, isUrgent = false): Promise<string> {
    const size = extraction.source.kind === "page" ? extraction.source.bytes.length : 0;
    this.#backlogBytes += size;
    const slot =
      this.#freeSlots.pop() ??
      (await new Promise<number>((take) => this.#waitingForSlot[isUrgent ? "unshift" : "push"](take)));
    try {
      const reply = await this.#run(plan, extraction, slot);
      if (typeof reply !== "string") throw new PageError(reply.code, reply.message);
      return reply;
    } finally {
      this.#backlogBytes -= size;
      this.#board.clear(slot);
      const next = this.#waitingForSlot.shift();
      if (next) next(slot);
      else this.#freeSlots.push(slot);
    }
  }

  async close(): Promise<void> {
    clearInterval(this.#watchdog);
    // Node aborts the whole process if a thread is ended while it requires an ES module, as Piscina's do at their start.
    await Promise.all(this.#pool.threads.flatMap((thread) => this.#starts.get(thread) ?? []));
    await this.#pool.destroy();
  }

  /** A thread's first message says that it is ready. */
  #watchStarts(): void {
    for (const thread of this.#pool.threads.filter((each) => !this.#starts.has(each))) {
      const started = new Promise((done) => thread.once("message", done).once("exit", done).on("error", done));
      this.#starts.set(thread, Promise.race([started, sleep(START_WAIT_MS, undefined, { ref: false })]));
    }
  }

  /** A thread that is lost takes all its jobs with it. The one that was running fails, and the others are run again. */
  async #run(
    plan: Plan,
    { filters, source, now, ancestors, state, data, inspect }: Extraction,
    slot: number,
  ): Promise<WorkerReply> {
    const job: WorkerJob = { filters, source, now, ancestors, state, data, inspect, plan: this.#share(plan), slot };
    if (source.kind === "page" && this.#pages.put(slot, source.bytes)) {
      job.bytesInSlot = source.bytes.length;
      job.source = { ...source, bytes: NO_BYTES };
      release(source.bytes);
    }
    for (let attempt = 1; ; attempt++) {
      try {
        const reply = this.#pool.run(job);
        this.#watchStarts();
        return await reply;
      } catch (error) {
        const turn = this.#board.turnIn(slot);
        if (!turn && attempt < MAX_ATTEMPTS) continue;
        const { id = filters.join(), timeoutMs = 0 } = plan.filters[turn?.filter ?? -1] ?? {};
        if (turn && turn.deadline < Date.now())
          return {
            code: "filter-timeout",
            message: `filter "${id}" ran past its timeout of ${formatDuration(timeoutMs)}`,
          };
        const what =
          codeOf(error) === "ERR_WORKER_OUT_OF_MEMORY" ? "ran out of memory" : `ended its thread: ${messageOf(error)}`;
        return { code: "filter-crash", message: `filter "${id}" ${what}` };
      }
    }
  }

  /** Piscina's own abort signal would count a job's time in the queue, and give each job a thread to itself. */
  #stopOverdue(): void {
    for (const id of this.#board.overdueThreads())
      void this.#pool.threads.find(({ threadId }) => threadId === id)?.terminate();
  }

  #share(plan: Plan): WorkerJob["plan"] {
    let shared = this.#plans.get(plan);
    if (!shared) {
      const { directory, timezone, filters } = plan;
      const text = JSON.stringify({
        directory,
        timezone,
        filters,
        http: { maxBytes: plan.http.maxBytes },
      } satisfies WorkerPlan);
      const json = new Uint8Array(new SharedArrayBuffer(Buffer.byteLength(text)));
      json.set(Buffer.from(text));
      this.#plans.set(plan, (shared = { id: digestOf(text), json }));
    }
    return shared;
  }
}
