import { type MessagePort, Worker } from "node:worker_threads";
import { type BirpcReturn, createBirpc } from "birpc";
import { SearchError } from "./errors.ts";

/** The methods of an object as another thread calls them. */
export type Remote<Local> = {
  [Name in keyof Local]: Local[Name] extends (...args: infer Args) => infer Result
    ? (...args: Args) => Promise<Awaited<Result>>
    : never;
};

type Call = (method: string, args: unknown[]) => Promise<unknown>;
type Calls = BirpcReturn<{ call: Call }, { call: Call }>;
/** An error would lose its class and its code on the way. */
type Failure = { message: string; code?: string; position?: number; hint?: string; isSearchError: boolean };

/** Calls in both directions between two threads. `own` gives the object whose methods the other thread may call. */
export function openCalls(port: MessagePort | Worker, own: () => object | Promise<object>): Calls {
  const call: Call = async (method, args) =>
    ((await own()) as Record<string, (...args: unknown[]) => unknown>)[method]?.(...args);
  return createBirpc<{ call: Call }, { call: Call }>(
    { call },
    {
      post: (message) => port.postMessage(message),
      on: (listener) => void port.on("message", listener),
      timeout: -1,
      // birpc carries a call's error as `e`.
      serialize: (message: { e?: unknown }) => (message.e ? { ...message, e: pack(message.e) } : message),
      deserialize: (message: { e?: Failure }) => (message.e ? { ...message, e: unpack(message.e) } : message),
    },
  );
}

function pack(error: unknown): Failure {
  const { message, code, position, hint } = error as Failure;
  return { message, code, position, hint, isSearchError: error instanceof SearchError };
}

function unpack({ message, isSearchError, ...details }: Failure): Error {
  return Object.assign(isSearchError ? new SearchError("", message) : new Error(message), details);
}

/** A thread that is started when needed, and again if it dies. */
export class Thread {
  #running: { worker: Worker; calls: Calls } | undefined;
  #isClosed = false;

  constructor(
    private readonly file: URL,
    private readonly workerData: object,
    private readonly own: object = {},
  ) {}

  call(method: string, args: unknown[]): Promise<unknown> {
    if (this.#isClosed) return Promise.reject(new Error("the search index was closed"));
    return (this.#running ??= this.#start()).calls.call(method, args);
  }

  async close(): Promise<void> {
    this.#isClosed = true;
    await this.#running?.worker.terminate();
  }

  #start(): { worker: Worker; calls: Calls } {
    let cause: unknown = new Error("the search index was closed");
    const worker = new Worker(this.file, { workerData: this.workerData, execArgv: [] });
    const calls = openCalls(worker, () => this.own);
    worker.on("error", (error) => (cause = error));
    worker.on("exit", () => {
      this.#running = undefined;
      void calls.$rejectPendingCalls(({ reject }) => reject(cause));
    });
    return { worker, calls };
  }
}

/** An object that turns each call of a method into one of `call`. */
export function remote<Local>(call: Call): Remote<Local> {
  return new Proxy({} as Remote<Local>, {
    // With a `then` it would be taken for a promise.
    get: (_, method) => (method === "then" ? undefined : (...args: unknown[]) => call(String(method), args)),
  });
}
