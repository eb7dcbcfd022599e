import { setImmediate as nextTurn, setTimeout as sleep } from "node:timers/promises";
import { MessageChannel } from "node:worker_threads";
import { Piscina } from "piscina";
import { unpack } from "../processes/channel.ts";
import { Link } from "./link.ts";
import type { WorkerJob, WorkerReply, WorkerTask } from "./protocol.ts";
import { type Turn, TurnBoard } from "./turn-board.ts";

const START_WAIT_MS = 10_000;
/** Requests and pages should not queue behind a filter that has run for this long. */
const STALLED_MS = 200;

/** A thread ended, and took with it the jobs, requests and bodies that it had. */
export class LostThreadError extends Error {
  /** @param turn Set for the job that was running a filter. */
  constructor(
    cause?: unknown,
    readonly turn?: Turn,
  ) {
    super("a worker thread ended", { cause });
  }
}

/** What lasts as long as one thread does. */
interface Life {
  link: Link;
  board: TurnBoard;
  started: Promise<void>;
  isUp: boolean;
  /** The jobs that will leave together at the end of this turn of the event loop. */
  batch?: { jobs: WorkerJob[]; replies: Promise<WorkerReply[]> };
}

/** A worker, and any that replaces it. Each has a Piscina of its own, since a page is read on the thread that fetched it. */
export class WorkerThread {
  /** The jobs and the requests that it has in hand. */
  jobs = 0;
  requests = 0;
  /** Those of its jobs that another thread could have done. */
  looseJobs = 0;
  readonly #piscina: Piscina<WorkerTask, WorkerReply[]>;
  #life: Life | undefined;
  #lastJob = 0;

  constructor(workerFile: string) {
    this.#piscina = new Piscina({
      filename: workerFile,
      minThreads: 1,
      maxThreads: 1,
      concurrentTasksPerWorker: 1_000_000,
      recordTiming: false,
      // Waiting on shared memory for the next job would keep the thread from its sockets.
      atomics: "disabled",
      // A large body's temporary file outlives the thread that fetched it.
      trackUnmanagedFds: false,
      // A page's tree dies young only if the young generation is large enough to hold it.
      // V8 lets a heap swell further between collections the higher its limit is.
      resourceLimits: { maxYoungGenerationSizeMb: 48, maxOldGenerationSizeMb: 1024 },
    });
    // A plug-in's stray exception between jobs costs a thread, which Piscina replaces.
    this.#piscina.on("error", () => undefined);
    this.#piscina.on("workerDestroy", () => {
      this.#life?.link.fail(new LostThreadError());
      this.#life = undefined;
    });
    this.#connect();
  }

  get link(): Link {
    return this.#connect().link;
  }

  get threadId(): number | undefined {
    return this.#life && this.#piscina.threads[0]?.threadId;
  }

  get load(): number {
    return this.jobs + this.requests;
  }

  get isStalled(): boolean {
    return Date.now() - (this.#life?.board.turn?.startedAt ?? Infinity) > STALLED_MS;
  }

  get isBehind(): boolean {
    return this.#life?.isUp === true && (this.jobs > 1 || this.isStalled);
  }

  /**
   * `prepare` gives the job, once what it needs is open on the thread. Quick jobs share a task, and so its messages.
   * Throws the job's error, or a LostThreadError.
   */
  async run<Result>(prepare: (link: Link) => Promise<Omit<WorkerJob, "id">>, isQuick: boolean): Promise<Result> {
    const [life, id] = [this.#connect(), ++this.#lastJob];
    let reply: WorkerReply;
    this.jobs++;
    try {
      const job = await prepare(life.link);
      if (!life.isUp) await life.started;
      if (life !== this.#life) throw new LostThreadError();
      reply = await this.#send(life, { id, ...job }, isQuick && !job.isUrgent).catch((cause: unknown) => {
        const { turn } = life.board;
        throw new LostThreadError(cause, turn?.job === id ? turn : undefined);
      });
    } finally {
      this.jobs--;
    }
    if ("error" in reply) throw unpack(reply.error);
    return reply.result as Result;
  }

  /** Piscina's own abort signal would count a job's time in the queue, and give each job a thread to itself. */
  endIfOverdue(): void {
    if ((this.#life?.board.turn?.deadline ?? Infinity) < Date.now()) void this.#piscina.threads[0]?.terminate();
  }

  async close(): Promise<void> {
    // Node aborts the whole process if a thread is ended while it requires an ES module, as Piscina's do at their start.
    await Promise.race([this.#connect().started, sleep(START_WAIT_MS, undefined, { ref: false })]);
    await this.#piscina.destroy();
  }

  async #send(life: Life, job: WorkerJob, mayShare: boolean): Promise<WorkerReply> {
    if (!mayShare) return (await this.#piscina.run([job]))[0] as WorkerReply;
    if (!life.batch) {
      const jobs: WorkerJob[] = [];
      const leave = (): Promise<WorkerReply[]> => {
        life.batch = undefined;
        return life === this.#life ? this.#piscina.run(jobs) : Promise.reject(new LostThreadError());
      };
      life.batch = { jobs, replies: nextTurn().then(leave) };
    }
    const index = life.batch.jobs.push(job) - 1;
    return (await life.batch.replies)[index] as WorkerReply;
  }

  #connect(): Life {
    if (this.#life) return this.#life;
    const { port1, port2 } = new MessageChannel();
    const [link, board] = [new Link(port1), new TurnBoard()];
    const started = this.#piscina.run({ port: port2, board: board.memory }, { transferList: [port2] as never }).then(
      () => void (life.isUp = true),
      (cause: unknown) => link.fail(new LostThreadError(cause)),
    );
    const life: Life = (this.#life = { link, board, started, isUp: false });
    return life;
  }
}
