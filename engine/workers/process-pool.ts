import { type ChildProcess, fork } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";
import { ConflictError, SluiceError, UsageError } from "../errors.ts";
import { formatDuration } from "../time.ts";
import { type Order, type Outcome, unpack } from "./process-protocol.ts";

const MAX_PROCESSES = 3;
const MAX_WAITING = 32;
const IDLE_MS = 10 * 60_000;
/** Someone who types cancels call after call, so a process gets the chance to stop by itself and stay warm. */
const GRACE_MS = 3000;

export interface CallOptions {
  /** Counted from the call's turn. */
  timeoutMs: number;
  signal?: AbortSignal;
}

/**
 * Does slow or untrusted work in child processes, one call at a time in each, and keeps them warm. A thread would not
 * do: ending one by force leaves its browser running, and can take the process down if it is inside SQLite.
 */
export class ProcessPool {
  /** With a promise of each one's end. */
  readonly #all = new Map<ChildProcess, Promise<void>>();
  readonly #idle = new Map<ChildProcess, NodeJS.Timeout>();
  readonly #waiting: (() => void)[] = [];
  #busy = 0;
  #isClosed = false;

  /** The script, given these arguments, calls `answerPool`. */
  constructor(
    private readonly script: string,
    private readonly args: string[] = [],
  ) {}

  async call(request: unknown, { timeoutMs, signal }: CallOptions): Promise<unknown> {
    if (this.#waiting.length >= MAX_WAITING)
      throw new ConflictError("busy", "too many trials are waiting for their turn; try again in a moment");
    if (this.#busy < MAX_PROCESSES) this.#busy++;
    else await new Promise<void>((take) => this.#waiting.push(take));
    try {
      signal?.throwIfAborted();
      if (this.#isClosed) throw new SluiceError("stopping", "the server is stopping");
      const child = this.#take();
      const outcome = await ask(child, request, { timeoutMs, signal });
      if (!child.killed) this.#idle.set(child, setTimeout(() => this.#retire(child), IDLE_MS).unref());
      signal?.throwIfAborted();
      if ("error" in outcome) throw unpack(outcome.error);
      return outcome.result;
    } finally {
      const next = this.#waiting.shift();
      if (next) next();
      else this.#busy--;
    }
  }

  async close(): Promise<void> {
    this.#isClosed = true;
    for (const child of this.#all.keys()) this.#retire(child);
    await Promise.all(this.#all.values());
  }

  /** The one that was used last is the warmest. */
  #take(): ChildProcess {
    const child = [...this.#idle.keys()].at(-1) ?? this.#start();
    this.#wake(child);
    return child;
  }

  #wake(child: ChildProcess): void {
    clearTimeout(this.#idle.get(child));
    this.#idle.delete(child);
  }

  #retire(child: ChildProcess): void {
    this.#wake(child);
    child.kill("SIGKILL");
  }

  #start(): ChildProcess {
    // A process that is killed cannot clear away its temporary files, so it gets a folder that goes with it.
    const scratch = mkdtempSync(path.join(tmpdir(), "sluice-"));
    const child = fork(this.script, this.args, {
      serialization: "advanced",
      stdio: ["ignore", "ignore", "inherit", "ipc"],
      execArgv: [],
      env: { ...process.env, TMPDIR: scratch, TEMP: scratch },
    });
    const ended = new Promise((resolve) => child.on("exit", resolve).on("error", resolve)).then(() => {
      this.#retire(child);
      this.#all.delete(child);
      rmSync(scratch, { recursive: true, force: true, maxRetries: 3 });
    });
    this.#all.set(
      child,
      ended.catch(() => undefined),
    );
    return child;
  }
}

function ask(child: ChildProcess, request: unknown, { timeoutMs, signal }: CallOptions): Promise<Outcome> {
  const timers: NodeJS.Timeout[] = [];
  const settled = new AbortController();
  const send = (order: Order): void => void child.send(order, () => undefined);
  return new Promise<Outcome>((resolve, reject) => {
    const giveUp = (error: Error): void => {
      child.kill("SIGKILL");
      reject(error);
    };
    const onEnd = (): void =>
      giveUp(new SluiceError("crash", "the process that did the work ended early; a plug-in may have ended it"));
    const onAbort = (): void => {
      send({ kind: "cancel" });
      timers.push(setTimeout(() => giveUp(signal?.reason as Error), GRACE_MS));
    };
    const late = `it took longer than ${formatDuration(timeoutMs)}; try fewer pages, or look for a slow regex or plug-in`;
    timers.push(setTimeout(() => giveUp(new UsageError("time-limit", late)), timeoutMs));
    child.on("message", resolve).on("exit", onEnd).on("error", onEnd);
    settled.signal.onabort = () => child.off("message", resolve).off("exit", onEnd).off("error", onEnd);
    signal?.addEventListener("abort", onAbort, { signal: settled.signal });
    send({ kind: "call", request });
  }).finally(() => {
    timers.forEach(clearTimeout);
    settled.abort();
  });
}
