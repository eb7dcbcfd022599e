import { type MessagePort, Worker } from "node:worker_threads";
import { SearchError } from "./errors.ts";

/** The methods of an object as another thread calls them. */
export type Remote<Local> = {
  [Name in keyof Local]: Local[Name] extends (...args: infer Args) => infer Result
    ? (...args: Args) => Promise<Awaited<Result>>
    : never;
};

type Call = { id: number; method: string; args: unknown[] };
type Failure = { message: string; code?: string; position?: number; hint?: string; isSearchError: boolean };
type Answer = { id: number; result?: unknown; error?: Failure };

/** Calls in both directions between two threads. */
export class Calls {
  readonly #waiting = new Map<number, { resolve(result: unknown): void; reject(error: unknown): void }>();
  #lastId = 0;

  /** `own` gives the object whose methods the other thread may call. */
  constructor(
    private readonly port: MessagePort | Worker,
    private readonly own: () => object | Promise<object>,
  ) {
    port.on("message", (message: Call | Answer) => {
      if ("method" in message) void this.#answer(message).then((answer) => port.postMessage(answer));
      else this.#settle(message);
    });
  }

  call(method: string, args: unknown[]): Promise<unknown> {
    return new Promise((resolve, reject) => {
      this.port.postMessage({ id: ++this.#lastId, method, args });
      this.#waiting.set(this.#lastId, { resolve, reject });
    });
  }

  failAll(cause: unknown): void {
    for (const caller of this.#waiting.values()) caller.reject(cause);
    this.#waiting.clear();
  }

  async #answer({ id, method, args }: Call): Promise<Answer> {
    try {
      const own = (await this.own()) as Record<string, (...args: unknown[]) => unknown>;
      return { id, result: await own[method]?.(...args) };
    } catch (error) {
      const { message, code, position, hint } = error as Failure;
      return { id, error: { message, code, position, hint, isSearchError: error instanceof SearchError } };
    }
  }

  #settle({ id, result, error }: Answer): void {
    const caller = this.#waiting.get(id);
    this.#waiting.delete(id);
    if (!error) return caller?.resolve(result);
    const { message, isSearchError, ...details } = error;
    caller?.reject(Object.assign(isSearchError ? new SearchError("", message) : new Error(message), details));
  }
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
    const calls = new Calls(worker, () => this.own);
    worker.on("error", (error) => (cause = error));
    worker.on("exit", () => {
      this.#running = undefined;
      calls.failAll(cause);
    });
    return { worker, calls };
  }
}

/** An object that turns each call of a method into one of `call`. */
export function remote<Local>(call: (method: string, args: unknown[]) => Promise<unknown>): Remote<Local> {
  return new Proxy({} as Remote<Local>, {
    // With a `then` it would be taken for a promise.
    get: (_, method) => (method === "then" ? undefined : (...args: unknown[]) => call(String(method), args)),
  });
}
