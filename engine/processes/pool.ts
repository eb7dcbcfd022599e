import { mkdtempSync } from "node:fs";
import { rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import path from "node:path";
import { ConflictError, SluiceError, UsageError } from "../errors.ts";
import { formatDuration } from "../time.ts";
import { Child } from "./child.ts";

const MAX_PROCESSES = 3;
const MAX_WAITING = 32;
const IDLE_MS = 10 * 60_000;
/** Someone who types cancels call after call, so a process gets the chance to stop by itself and stay warm. */
const GRACE_MS = 3000;

export interface CallOptions {
  /** Counted from when the call gets a process. */
  timeoutMs: number;
  signal?: AbortSignal;
  /** A process cannot load a plug-in twice, so it is used again only for the same versions of them. */
  pluginVersions?: string;
}

/** The operations of a module, as the pool's processes perform them. */
export type Remote<Module> = {
  [Name in keyof Module]: Module[Name] extends (input: infer Input, signal: AbortSignal) => infer Result
    ? (input: Input, options: CallOptions) => Promise<Awaited<Result>>
    : never;
};

/** Keeps child processes warm, and gives each one call at a time. `Modules` are those that they serve. */
export class ProcessPool<Modules extends Record<string, () => Promise<object>>> {
  /** With a promise of each one's end. */
  readonly #all = new Map<Child, Promise<void>>();
  readonly #idle = new Map<Child, { timer: NodeJS.Timeout; pluginVersions?: string }>();
  readonly #waiting: (() => void)[] = [];
  #busy = 0;
  #isClosed = false;

  constructor(private readonly script?: string) {}

  module<Name extends keyof Modules & string>(module: Name): Remote<Awaited<ReturnType<Modules[Name]>>> {
    const operation = (name: string) => (input: unknown, options: CallOptions) =>
      this.#call(module, name, input, options);
    // It must not look like a promise.
    return new Proxy({} as never, { get: (_, name: string) => (name === "then" ? undefined : operation(name)) });
  }

  async close(): Promise<void> {
    this.#isClosed = true;
    for (const child of this.#all.keys()) this.#retire(child);
    await Promise.all(this.#all.values());
  }

  async #call(module: string, name: string, input: unknown, options: CallOptions): Promise<unknown> {
    const { signal, pluginVersions } = options;
    if (this.#waiting.length >= MAX_WAITING)
      throw new ConflictError("busy", "too many trials are waiting for their turn; try again in a moment");
    if (this.#busy < MAX_PROCESSES) this.#busy++;
    else await new Promise<void>((take) => this.#waiting.push(take));
    try {
      signal?.throwIfAborted();
      if (this.#isClosed) throw new SluiceError("stopping", "the server is stopping");
      const child = this.#take(pluginVersions);
      return await withinLimits(child, child.call(module, name, input), options).finally(() => {
        if (child.isAlive)
          this.#idle.set(child, { pluginVersions, timer: setTimeout(() => this.#retire(child), IDLE_MS).unref() });
        signal?.throwIfAborted();
      });
    } finally {
      const next = this.#waiting.shift();
      if (next) next();
      else this.#busy--;
    }
  }

  /** The one that was used last is the warmest. */
  #take(pluginVersions: string | undefined): Child {
    for (const [child, idle] of this.#idle)
      if (!child.isAlive || idle.pluginVersions !== pluginVersions) this.#retire(child);
    const child = [...this.#idle.keys()].at(-1) ?? this.#start();
    this.#wake(child);
    return child;
  }

  #wake(child: Child): void {
    clearTimeout(this.#idle.get(child)?.timer);
    this.#idle.delete(child);
  }

  #retire(child: Child): void {
    this.#wake(child);
    child.kill();
  }

  #start(): Child {
    // A process that is killed cannot clear away its temporary files, so it gets a folder that goes with it.
    const scratch = mkdtempSync(path.join(tmpdir(), "sluice-"));
    const child = new Child({ script: this.script, env: { TMPDIR: scratch, TEMP: scratch } });
    const cleared = child.ended.then(async () => {
      await rm(scratch, { recursive: true, force: true, maxRetries: 3 }).catch(() => undefined);
      this.#all.delete(child);
    });
    this.#all.set(child, cleared);
    return child;
  }
}

/** Ends a process that overruns its time, or that does not heed a cancellation. */
function withinLimits(child: Child, answer: Promise<unknown>, { timeoutMs, signal }: CallOptions): Promise<unknown> {
  const timers: NodeJS.Timeout[] = [];
  const cancel = (): void => {
    child.cancel();
    timers.push(setTimeout(() => child.kill(), GRACE_MS));
  };
  signal?.addEventListener("abort", cancel);
  return new Promise((resolve, reject) => {
    const giveUp = (): void => {
      child.kill();
      const late = `it took longer than ${formatDuration(timeoutMs)}; try fewer pages, or look for a slow regex or plug-in`;
      reject(new UsageError("time-limit", late));
    };
    timers.push(setTimeout(giveUp, timeoutMs));
    answer.then(resolve, reject);
  }).finally(() => {
    timers.forEach(clearTimeout);
    signal?.removeEventListener("abort", cancel);
  });
}
