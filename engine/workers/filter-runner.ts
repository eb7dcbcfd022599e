import { availableParallelism } from "node:os";
import { Piscina } from "piscina";
import type { Plan } from "../../rdf/plan.ts";
import { codeOf, messageOf, PageError } from "../errors.ts";
import { formatDuration } from "../time.ts";
import { digestOf } from "../values.ts";
import type { Extraction, WorkerJob, WorkerPlan, WorkerReply } from "./protocol.ts";

const WATCHDOG_INTERVAL_MS = 100;
const MAX_THREADS = 8;
const MAX_BACKLOG_BYTES = 64 * 1024 * 1024;

interface Running {
  progress: Float64Array;
  abort: AbortController;
}

/** Runs filters on worker threads, one page a job. Several tasks may share one. */
export class FilterRunner {
  readonly #pool: Piscina<WorkerJob, WorkerReply>;
  readonly #plans = new WeakMap<Plan, WorkerJob["plan"]>();
  readonly #running = new Set<Running>();
  readonly #spareProgress: Float64Array[] = [];
  readonly #watchdog = setInterval(() => this.#stopOverdue(), WATCHDOG_INTERVAL_MS).unref();
  #backlogBytes = 0;

  constructor(workerFile: string) {
    this.#pool = new Piscina({
      filename: workerFile,
      minThreads: 1,
      // Two at least, so that a filter that spins does not hold up every other page.
      maxThreads: Math.min(MAX_THREADS, Math.max(2, availableParallelism())),
      idleTimeout: 60_000,
      recordTiming: false,
      // A page's tree dies young only if the young generation is large enough to hold it.
      resourceLimits: { maxYoungGenerationSizeMb: 24, maxOldGenerationSizeMb: 3072 },
    });
    // A plug-in's stray exception between jobs costs a thread, which the pool replaces.
    this.#pool.on("error", () => undefined);
  }

  /** True while so many pages wait for a thread that fetching should pause. */
  get isBacklogged(): boolean {
    return this.#backlogBytes > MAX_BACKLOG_BYTES;
  }

  /** Gives a PageResult as JSON. The source's bytes are handed over, and unusable afterwards. */
  async extract(plan: Plan, extraction: Extraction): Promise<string> {
    const progress = this.#spareProgress.pop()?.fill(0) ?? new Float64Array(new SharedArrayBuffer(16));
    const running = { progress, abort: new AbortController() };
    const source =
      extraction.source.kind === "page"
        ? { ...extraction.source, bytes: owned(extraction.source.bytes) }
        : extraction.source;
    const size = source.kind === "page" ? source.bytes.length : 0;
    const transferList = source.kind === "page" ? [source.bytes.buffer as ArrayBuffer] : [];
    this.#running.add(running);
    this.#backlogBytes += size;
    let reply: WorkerReply;
    try {
      const job = { ...extraction, source, plan: this.#share(plan), progress };
      reply = await this.#pool.run(job, { transferList: transferList as never, signal: running.abort.signal });
      this.#spareProgress.push(progress);
    } catch (error) {
      const filter = plan.filters[progress[0] ?? 0];
      if (running.abort.signal.aborted && filter)
        throw new PageError(
          "filter-timeout",
          `filter "${filter.id}" ran past its timeout of ${formatDuration(filter.timeoutMs)}`,
        );
      const what =
        codeOf(error) === "ERR_WORKER_OUT_OF_MEMORY" ? "ran out of memory" : `ended its thread: ${messageOf(error)}`;
      throw new PageError("filter-crash", `filter "${filter?.id}" ${what}`, { cause: error });
    } finally {
      this.#running.delete(running);
      this.#backlogBytes -= size;
    }
    if (typeof reply !== "string") throw new PageError(reply.code, reply.message);
    return reply;
  }

  async close(): Promise<void> {
    clearInterval(this.#watchdog);
    await this.#pool.destroy();
  }

  /** A timer on the job would also count its time in the pool's queue, so the worker sets the deadline itself. */
  #stopOverdue(): void {
    const now = Date.now();
    for (const { progress, abort } of this.#running) if (progress[1] && progress[1] < now) abort.abort();
  }

  #share(plan: Plan): WorkerJob["plan"] {
    let shared = this.#plans.get(plan);
    if (!shared) {
      const { directory, timezone, filters } = plan;
      const text = JSON.stringify({ directory, timezone, filters } satisfies WorkerPlan);
      const json = new Uint8Array(new SharedArrayBuffer(Buffer.byteLength(text)));
      json.set(Buffer.from(text));
      this.#plans.set(plan, (shared = { id: digestOf(text), json }));
    }
    return shared;
  }
}

/** Small Buffers are slices of a pool, which cannot be transferred. */
function owned(bytes: Uint8Array): Uint8Array {
  return bytes.byteLength === bytes.buffer.byteLength && bytes.byteLength > 0 ? bytes : new Uint8Array(bytes);
}
