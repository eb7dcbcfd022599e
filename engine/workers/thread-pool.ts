import { setTimeout as sleep } from "node:timers/promises";
import type { Worker } from "node:worker_threads";
import { Piscina } from "piscina";
import type { WorkerData, WorkerJob, WorkerReply } from "./protocol.ts";

/** A thread has its next pages at hand, so it works on while the main thread commits. */
export const JOBS_PER_THREAD = 12;
const START_WAIT_MS = 10_000;

export interface ThreadPoolOptions {
  workerFile: string;
  workerData: WorkerData;
  minThreads: number;
  maxThreads: number;
  /** Where its slots begin in the shared memory. */
  firstSlot: number;
}

/** Worker threads, and a slot for each job that they can have at hand. */
export class ThreadPool {
  readonly #piscina: Piscina<WorkerJob, WorkerReply>;
  readonly #freeSlots: number[];
  readonly #starts = new WeakMap<Worker, Promise<unknown>>();

  constructor({ workerFile, workerData, minThreads, maxThreads, firstSlot }: ThreadPoolOptions) {
    this.#freeSlots = Array.from({ length: maxThreads * JOBS_PER_THREAD }, (_, index) => firstSlot + index);
    this.#piscina = new Piscina({
      filename: workerFile,
      workerData,
      minThreads,
      maxThreads,
      concurrentTasksPerWorker: JOBS_PER_THREAD,
      idleTimeout: 60_000,
      recordTiming: false,
      // A page's tree dies young only if the young generation is large enough to hold it.
      // V8 lets a heap swell further between collections the higher its limit is.
      resourceLimits: { maxYoungGenerationSizeMb: 24, maxOldGenerationSizeMb: 1024 },
    });
    // A plug-in's stray exception between jobs costs a thread, which the pool replaces.
    this.#piscina.on("error", () => undefined);
    this.#piscina.on("workerDestroy", () => setImmediate(() => this.#watchStarts()));
    this.#watchStarts();
  }

  get jobsPerThread(): number {
    return JOBS_PER_THREAD - this.#freeSlots.length / this.#piscina.maxThreads;
  }

  takeSlot(): number | undefined {
    return this.#freeSlots.pop();
  }

  freeSlot(slot: number): void {
    this.#freeSlots.push(slot);
  }

  run(job: WorkerJob): Promise<WorkerReply> {
    const reply = this.#piscina.run(job);
    this.#watchStarts();
    return reply;
  }

  /** Does nothing if the thread is another pool's. */
  endThread(id: number): void {
    void this.#piscina.threads.find(({ threadId }) => threadId === id)?.terminate();
  }

  async close(): Promise<void> {
    // Node aborts the whole process if a thread is ended while it requires an ES module, as Piscina's do at their start.
    await Promise.all(this.#piscina.threads.flatMap((thread) => this.#starts.get(thread) ?? []));
    await this.#piscina.destroy();
  }

  /** A thread's first message says that it is ready. */
  #watchStarts(): void {
    for (const thread of this.#piscina.threads.filter((each) => !this.#starts.has(each))) {
      const started = new Promise((done) => thread.once("message", done).once("exit", done).on("error", done));
      this.#starts.set(thread, Promise.race([started, sleep(START_WAIT_MS, undefined, { ref: false })]));
    }
  }
}
