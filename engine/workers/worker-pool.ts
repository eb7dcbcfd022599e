import { closeSync } from "node:fs";
import { availableParallelism } from "node:os";
import type { Plan } from "../../rdf/plan.ts";
import type { HeldBody } from "../contracts/fetcher.ts";
import { codeOf, messageOf, PageError } from "../errors.ts";
import { once } from "../lazy.ts";
import { maskResult } from "../secrets/results.ts";
import { secretsOf } from "../secrets/secrets.ts";
import { formatDuration } from "../time.ts";
import { bytesOf } from "./held-bodies.ts";
import type { Link, Opened } from "./link.ts";
import { type Extraction, type HeldBodies, type WorkerJob, workerPlanOf } from "./protocol.ts";
import { watchSpareCores } from "./spare-cores.ts";
import { LostThreadError, WorkerThread } from "./worker-thread.ts";

const WATCHDOG_INTERVAL_MS = 100;
const MAX_THREADS = 8;
/** A thread is added after this many checks in a row at which all were behind, and a core had little to do. */
const CHECKS_TO_GROW = 3;
const SPARE_CORES = 0.6;
const MAX_BACKLOG_BYTES = 64 * 1024 * 1024;
/** For a job that keeps losing its thread before its turn, as when no thread can start. */
const MAX_ATTEMPTS = 20;
/** Of the jobs that any thread could do. The others wait here, and so not behind a slow filter. */
const MOST_LOOSE_JOBS = 8;
const MOST_HOSTS = 10_000;

/** A page's bytes were in the memory of a thread that has ended. */
export class LostBodyError extends Error {}

/**
 * The worker threads. Several tasks may share them. There is one at first, since each has to load and optimise the same
 * code again, and up to one for each core as the work asks for it.
 */
export class WorkerPool {
  readonly #threads: WorkerThread[];
  readonly #byHost = new Map<string, WorkerThread>();
  readonly #bodies = new WeakMap<Link, Opened<HeldBodies>>();
  readonly #plans = new WeakMap<Plan, string>();
  readonly #watchdog = setInterval(() => this.#check(), WATCHDOG_INTERVAL_MS).unref();
  readonly #cores = once(availableParallelism);
  readonly #waiting: ((thread: WorkerThread) => void)[] = [];
  #behind: { checks: number; spareCores: () => number } | undefined;
  #backlogBytes = 0;

  constructor(private readonly workerFile: string) {
    this.#threads = [new WorkerThread(workerFile)];
  }

  /** True while so many pages wait for a thread that fetching should pause. */
  get isBacklogged(): boolean {
    return this.#backlogBytes > MAX_BACKLOG_BYTES;
  }

  /** The thread to send a request. A host stays with the one that has its connections, unless another has less to do. */
  threadFor(host: string): WorkerThread | undefined {
    const [best, last] = [leastBusy(this.#threads), this.#byHost.get(host)];
    if (last && last.load <= best.load + 1 && !last.isStalled) return last;
    if (this.#byHost.size >= MOST_HOSTS) this.#byHost.clear();
    this.#byHost.set(host, best);
    return best.isStalled ? undefined : best;
  }

  /** Runs filters on a source, apart from any run. Gives a PageResult as JSON. */
  async extract(plan: Plan, extraction: Extraction): Promise<string> {
    if (!this.#plans.has(plan)) this.#plans.set(plan, JSON.stringify(workerPlanOf(plan)));
    const job = { to: this.#plans.get(plan) as string, order: extraction };
    const json = await this.run<string>(plan, { extraction }, () => Promise.resolve(job));
    return maskResult(secretsOf(plan), extraction.filters, json);
  }

  /** A thread that is lost takes all its jobs with it. The one that was running fails, and the others are run again. */
  async run<Result>(
    plan: Plan,
    { extraction, isUrgent }: { extraction?: Extraction; isUrgent?: boolean },
    prepare: (link: Link) => Promise<Omit<WorkerJob, "id">>,
  ): Promise<Result> {
    const page = extraction?.source.kind === "page" ? extraction.source : undefined;
    const size = page?.held?.size ?? page?.bytes.length ?? 0;
    this.#backlogBytes += size;
    try {
      for (let attempt = 1; ; attempt++) {
        const holder = page?.held && "thread" in page.held ? this.#holderOf(page.held) : undefined;
        const thread = holder ?? (await this.#threadWithRoom(isUrgent));
        try {
          return await thread.run<Result>(prepare, holder !== undefined);
        } catch (error) {
          if (!(error instanceof LostThreadError)) throw error;
          if (error.turn || attempt >= MAX_ATTEMPTS) throw explain(error, plan, extraction?.filters ?? []);
        } finally {
          if (!holder) thread.looseJobs--;
          this.#handOut();
        }
      }
    } finally {
      this.#backlogBytes -= size;
    }
  }

  /** Brings a body to this thread. It stays held. */
  async bytesOf(held: HeldBody): Promise<Uint8Array> {
    if (!("thread" in held)) return bytesOf(held);
    const { link } = this.#holderOf(held);
    if (!this.#bodies.has(link)) this.#bodies.set(link, link.open("bodies", undefined));
    return (this.#bodies.get(link) as Opened<HeldBodies>).remote.read(held).catch((error: unknown) => {
      throw error instanceof LostThreadError ? new LostBodyError() : error;
    });
  }

  /** A body in memory goes when its filters have read it, or with its run. */
  release(held: HeldBody): void {
    if ("fd" in held) closeSync(held.fd);
  }

  async close(): Promise<void> {
    clearInterval(this.#watchdog);
    await Promise.all(this.#threads.map((thread) => thread.close()));
  }

  #holderOf(held: { thread: number }): WorkerThread {
    const holder = this.#threads.find(({ threadId }) => threadId === held.thread);
    if (!holder) throw new LostBodyError();
    return holder;
  }

  #threadWithRoom(isUrgent = false): Promise<WorkerThread> {
    return new Promise((resolve) => {
      this.#waiting[isUrgent ? "unshift" : "push"](resolve);
      this.#handOut();
    });
  }

  #handOut(): void {
    while (this.#waiting.length > 0) {
      const withRoom = this.#threads.filter(({ looseJobs, isStalled }) => looseJobs < MOST_LOOSE_JOBS && !isStalled);
      if (withRoom.length === 0) return;
      const thread = leastBusy(withRoom);
      thread.looseJobs++;
      this.#waiting.shift()?.(thread);
    }
  }

  #check(): void {
    const threads = this.#threads;
    for (const thread of threads) thread.endIfOverdue();
    this.#handOut();
    // Even one core needs a second thread, for the other pages while a filter spins.
    const most = Math.max(2, Math.min(MAX_THREADS, this.#cores()));
    if (threads.length >= most || !threads.every(({ isBehind }) => isBehind)) return (this.#behind = undefined);
    const behind = (this.#behind ??= { checks: 0, spareCores: watchSpareCores() });
    if (behind.checks++ < CHECKS_TO_GROW) return;
    this.#behind = undefined;
    const spare = behind.spareCores();
    const wanted = spare >= SPARE_CORES ? Math.ceil(spare / 2) : Number(threads.every(({ isStalled }) => isStalled));
    for (let count = Math.min(wanted, most - threads.length); count > 0; count--)
      threads.push(new WorkerThread(this.workerFile));
  }
}

function leastBusy(threads: WorkerThread[]): WorkerThread {
  const loadOf = (thread: WorkerThread): number => thread.load + (thread.isStalled ? 1e6 : 0);
  return threads.reduce((best, thread) => (loadOf(thread) < loadOf(best) ? thread : best));
}

function explain({ turn, cause }: LostThreadError, plan: Plan, filters: string[]): PageError {
  const { id = filters.join(), timeoutMs = 0 } = plan.filters[turn?.filter ?? -1] ?? {};
  if (turn && turn.deadline < Date.now())
    return new PageError("filter-timeout", `filter "${id}" ran past its timeout of ${formatDuration(timeoutMs)}`);
  const what =
    codeOf(cause) === "ERR_WORKER_OUT_OF_MEMORY" ? "ran out of memory" : `ended its thread: ${messageOf(cause)}`;
  return new PageError("filter-crash", `filter "${id}" ${what}`);
}
