// The main thread's side of a request that a worker sends. worker-sender.ts is the worker's.
import type { Link, Opened } from "../../engine/workers/link.ts";
import type { WorkerPool } from "../../engine/workers/worker-pool.ts";
import { LostThreadError } from "../../engine/workers/worker-thread.ts";
import type { Exchange, Reply } from "./exchange.ts";
import { Transport, type TransportSettings } from "./transport.ts";

export type SentExchange = Pick<Exchange, "headers" | "purpose" | "charset" | "expect" | "maxBytes" | "mayHold"> & {
  url: string;
};
export type SentReply = Pick<Reply, "status" | "headers" | "held"> & { bytes?: Uint8Array };

export interface Sender {
  send(exchange: SentExchange): Promise<SentReply>;
}

const NO_BYTES = Buffer.alloc(0);

/** Has workers send a task's requests, so that a page's bytes arrive on the thread that reads them. */
export class WorkerTransport {
  readonly #own: Transport;
  readonly #senders = new Map<Link, Opened<Sender>>();

  constructor(
    private readonly settings: TransportSettings,
    private readonly signal: AbortSignal,
    private readonly workers: WorkerPool,
  ) {
    this.#own = new Transport(settings, signal);
    signal.addEventListener("abort", () => this.close(), { once: true });
    // The thread loads its side while the run connects.
    const first = workers.threadFor("");
    if (first) this.#senderOn(first.link);
  }

  readonly send = async (exchange: Exchange): Promise<Reply> => {
    const { method, url, body, headers, purpose, charset, expect, maxBytes, mayHold } = exchange;
    // A worker may be lost with a request that is not safe to repeat, and may be too busy to keep a delay.
    const staysHere = method !== "GET" || body || exchange.onSent || exchange.save || exchange.signal;
    const thread = staysHere ? undefined : this.workers.threadFor(url.host);
    if (!thread) return this.#own.send(exchange);
    this.signal.throwIfAborted();
    thread.requests++;
    try {
      const sent = { url: url.href, headers, purpose, charset, expect, maxBytes, mayHold };
      const { status, headers: given, held, bytes } = await this.#senderOn(thread.link).send(sent);
      return { status, headers: given, url, held, bytes: bytes ? Buffer.from(bytes.buffer) : NO_BYTES };
    } catch (error) {
      this.signal.throwIfAborted();
      if (!(error instanceof LostThreadError)) throw error;
    } finally {
      thread.requests--;
    }
    return this.#own.send(exchange);
  };

  close(): void {
    this.#own.close();
    for (const sender of this.#senders.values()) void sender.close();
    this.#senders.clear();
  }

  #senderOn(link: Link): Sender {
    const { allowedHosts, timeoutMs, maxBytes, proxies } = this.settings;
    let sender = this.#senders.get(link);
    if (!sender)
      this.#senders.set(link, (sender = link.open("sender", { allowedHosts, timeoutMs, maxBytes, proxies })));
    return sender.remote;
  }
}
