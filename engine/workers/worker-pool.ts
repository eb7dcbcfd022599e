import { availableParallelism } from "node:os";
import { performance } from "node:perf_hooks";
import type { Plan } from "../../rdf/plan.ts";
import { codeOf, messageOf, PageError } from "../errors.ts";
import { release } from "../release.ts";
import { maskResult } from "../secrets/results.ts";
import { secretsOf } from "../secrets/secrets.ts";
import { formatDuration } from "../time.ts";
import { digestOf } from "../values.ts";
import { PageSlots } from "./page-slots.ts";
import { ProgressBoard } from "./progress-board.ts";
import type { Extraction, WorkerJob, WorkerPlan, WorkerReply } from "./protocol.ts";
import { JOBS_PER_THREAD, ThreadPool } from "./thread-pool.ts";

const WATCHDOG_INTERVAL_MS = 100;
const MAX_THREADS = 8;
/** The spare thread is called in after this many checks in a row at which pages waited and the main thread idled. */
const IDLE_CHECKS = 3;
const MAX_BACKLOG_BYTES = 64 * 1024 * 1024;
/** For a job that keeps losing its thread before its turn, as when no thread can start. */
const MAX_ATTEMPTS = 20;
const NO_BYTES = new Uint8Array();

interface Seat {
  pool: ThreadPool;
  slot: number;
}

/**
 * Runs filters on worker threads, one page a job. Several tasks may share one.
 *
 * One core is left to the main thread, since each further thread has to load and optimise the same code again. A spare
 * thread takes that core when the filters are slow, or one spins.
 */
export class WorkerPool {
  readonly #regular: ThreadPool;
  readonly #openSpare: () => ThreadPool;
  #spare: ThreadPool | undefined;
  readonly #board: ProgressBoard;
  readonly #pages: PageSlots;
  readonly #plans = new WeakMap<Plan, WorkerJob["plan"]>();
  readonly #waitingForSeat: ((seat: Seat) => void)[] = [];
  readonly #watchdog = setInterval(() => this.#check(), WATCHDOG_INTERVAL_MS).unref();
  #lastUse = performance.eventLoopUtilization();
  #idleChecks = 0;
  #backlogBytes = 0;

  constructor(workerFile: string) {
    const maxThreads = Math.max(1, Math.min(MAX_THREADS, availableParallelism()) - 1);
    const regularSlots = maxThreads * JOBS_PER_THREAD;
    this.#board = ProgressBoard.withSlots(regularSlots + JOBS_PER_THREAD);
    this.#pages = PageSlots.withSlots(regularSlots + JOBS_PER_THREAD);
    const common = { workerFile, workerData: { progress: this.#board.memory, pages: this.#pages.memory } };
    this.#regular = new ThreadPool({ ...common, minThreads: Math.min(2, maxThreads), maxThreads, firstSlot: 0 });
    this.#openSpare = () => new ThreadPool({ ...common, minThreads: 1, maxThreads: 1, firstSlot: regularSlots });
  }

  /** True while so many pages wait for a thread that fetching should pause. */
  get isBacklogged(): boolean {
    return this.#backlogBytes > MAX_BACKLOG_BYTES;
  }

  /** Gives a PageResult as JSON. A page's bytes are used up. */
  async extract(plan: Plan, extraction: Extraction, isUrgent = false): Promise<string> {
    const size = extraction.source.kind === "page" ? extraction.source.bytes.length : 0;
    this.#backlogBytes += size;
    const seat =
      this.#takeSeat() ??
      (await new Promise<Seat>((take) => this.#waitingForSeat[isUrgent ? "unshift" : "push"](take)));
    try {
      const reply = await this.#run(plan, extraction, seat);
      if (typeof reply !== "string") throw new PageError(reply.code, reply.message);
      return maskResult(secretsOf(plan), extraction.filters, reply);
    } finally {
      this.#backlogBytes -= size;
      this.#board.clear(seat.slot);
      seat.pool.freeSlot(seat.slot);
      this.#seatWaiting();
    }
  }

  async close(): Promise<void> {
    clearInterval(this.#watchdog);
    await Promise.all([this.#regular.close(), this.#spare?.close()]);
  }

  #takeSeat(): Seat | undefined {
    const spare = this.#spare;
    const pool = spare && spare.jobsPerThread < this.#regular.jobsPerThread ? spare : this.#regular;
    const slot = pool.takeSlot();
    return slot === undefined ? undefined : { pool, slot };
  }

  #seatWaiting(): void {
    for (let seat; this.#waitingForSeat.length > 0 && (seat = this.#takeSeat());) this.#waitingForSeat.shift()?.(seat);
  }

  /** A thread that is lost takes all its jobs with it. The one that was running fails, and the others are run again. */
  async #run(plan: Plan, extraction: Extraction, { pool, slot }: Seat): Promise<WorkerReply> {
    const { source } = extraction;
    const job: WorkerJob = { ...extraction, plan: this.#share(plan), slot };
    if (source.kind === "page" && this.#pages.put(slot, source.bytes)) {
      job.bytesInSlot = source.bytes.length;
      job.source = { ...source, bytes: NO_BYTES };
      release(source.bytes);
    }
    for (let attempt = 1; ; attempt++) {
      try {
        return await pool.run(job);
      } catch (error) {
        const turn = this.#board.turnIn(slot);
        if (!turn && attempt < MAX_ATTEMPTS) continue;
        const { id = extraction.filters.join(), timeoutMs = 0 } = plan.filters[turn?.filter ?? -1] ?? {};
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

  #check(): void {
    // Piscina's own abort signal would count a job's time in the queue, and give each job a thread to itself.
    for (const id of this.#board.overdueThreads()) for (const pool of [this.#regular, this.#spare]) pool?.endThread(id);
    if (this.#spare) return;
    const isIdle = performance.eventLoopUtilization(this.#lastUse).utilization < 0.5;
    this.#lastUse = performance.eventLoopUtilization();
    this.#idleChecks = isIdle && this.#regular.jobsPerThread > 1 ? this.#idleChecks + 1 : 0;
    if (this.#idleChecks < IDLE_CHECKS) return;
    this.#spare = this.#openSpare();
    this.#seatWaiting();
  }

  #share(plan: Plan): WorkerJob["plan"] {
    let shared = this.#plans.get(plan);
    if (!shared) {
      const { directory, timezone, localZone, filters } = plan;
      const text = JSON.stringify({
        directory,
        timezone,
        localZone,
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
