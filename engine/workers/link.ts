// Calls between the main thread and another, to objects that the main thread has opened there.
import type { MessagePort, Worker } from "node:worker_threads";
import type { BirpcReturn } from "birpc";
import { openChannel } from "../processes/channel.ts";

/** An object on the other thread. Arguments and results are copied. */
export type Remote<Service> = {
  [Name in keyof Service]: Service[Name] extends (...values: infer Values) => infer Result
    ? (...values: Values) => Promise<Awaited<Result>>
    : never;
};

export interface Opened<Service> {
  id: number;
  remote: Remote<Service>;
  ready: Promise<void>;
  /** Calls the object's own `close`, if it has one. */
  close(): Promise<void>;
}

/** Makes an object from its settings. `opener` is what the main thread offers it in return. */
export type Factory = (settings: never, opener: never) => object | Promise<object>;

type Methods = Partial<Record<string, (...values: unknown[]) => unknown>>;

interface Functions {
  open(id: number, kind: string, settings: unknown): Promise<void>;
  call(id: number, method: string, values: unknown[]): Promise<unknown>;
  close(id: number): Promise<void>;
}

let lastId = 0;

/** One end of a link. The calls of one turn of the event loop travel as one message, which is most of their cost. */
export class Link {
  readonly #channel: BirpcReturn<Functions, Functions>;
  readonly #objects = new Map<number, object | Promise<object>>();
  #outgoing: object[] = [];
  #failure: Error | undefined;

  constructor(
    private readonly port: MessagePort | Worker,
    factories: Record<string, Factory> = {},
  ) {
    const functions: Functions = {
      open: async (id, kind, settings) => {
        const made = (async () => (factories[kind] as Factory)(settings as never, this.#remote(id) as never))();
        this.#objects.set(id, made);
        await made;
      },
      call: async (id, method, values) => ((await this.#objects.get(id)) as Methods | undefined)?.[method]?.(...values),
      close: async (id) => {
        await functions.call(id, "close", []).finally(() => this.#objects.delete(id));
      },
    };
    this.#channel = openChannel<Functions, Functions>(functions, {
      post: (message) => void (this.#outgoing.push(message) === 1 && setImmediate(this.flush)),
      on: (listener) => void port.on("message", (messages: unknown[]) => messages.forEach((each) => listener(each))),
    });
  }

  /** Its calls may follow at once. They are served in order. */
  open<Service>(kind: string, settings: unknown, offered: object = {}): Opened<Service> {
    const id = ++lastId;
    this.#objects.set(id, offered);
    const ready = this.#failure ? Promise.reject(this.#failure) : this.#channel.open(id, kind, settings);
    // Each call meets the same error.
    ready.catch(() => undefined);
    const close = async (): Promise<void> => {
      await this.#channel.close(id).catch(() => undefined);
      this.#objects.delete(id);
    };
    return { id, remote: this.#remote(id), ready, close };
  }

  /** An object that the other end has opened here. */
  async object<Service>(id: number): Promise<Service> {
    return (await this.#objects.get(id)) as Service;
  }

  /** For a thread that is about to be busy. */
  readonly flush = (): void => {
    if (this.#outgoing.length > 0) this.port.postMessage(this.#outgoing);
    this.#outgoing = [];
  };

  /** Fails the calls under way, and all later ones. */
  fail(error: Error): void {
    this.#channel.$close((this.#failure ??= error));
  }

  #remote<Service>(id: number): Remote<Service> {
    const methodOf =
      (method: string) =>
      (...values: unknown[]): Promise<unknown> =>
        this.#failure ? Promise.reject(this.#failure) : this.#channel.call(id, method, values);
    // Without `then`, awaiting it gives the object itself.
    const get = (_: object, name: string): unknown => (name === "then" ? undefined : methodOf(name));
    return new Proxy({}, { get }) as Remote<Service>;
  }
}
