import { dropAllOf, holdOnThread } from "../../engine/workers/held-bodies.ts";
import { passesChecks } from "./content-checks.ts";
import { type Exchange, isSuccess } from "./exchange.ts";
import { softTarget } from "./redirects.ts";
import { Transport, type TransportSettings } from "./transport.ts";
import type { Sender, SentExchange, SentReply } from "./worker-transport.ts";
// So that it has loaded by the time of the first request.
import "./wire/route.ts";

/** Sends a task's requests on a worker, and keeps the bodies in which the main thread would find nothing to act on. */
export class WorkerSender implements Sender {
  readonly #stop = new AbortController();
  readonly #transport: Transport;

  constructor(settings: TransportSettings, busyMs: () => number) {
    this.#transport = new Transport(settings, this.#stop.signal, busyMs);
  }

  async send(sent: SentExchange): Promise<SentReply> {
    const exchange: Exchange = { ...sent, method: "GET", url: new URL(sent.url) };
    const reply = await this.#transport.send(exchange);
    const { status, headers, bytes, held } = reply;
    if (held) return { status, headers, held };
    if (sent.mayHold && isSuccess(reply) && passesChecks(exchange, () => reply) && !softTarget(exchange, reply))
      return { status, headers, held: holdOnThread(this, bytes) };
    // A view would take its whole buffer along.
    return { status, headers, bytes: new Uint8Array(bytes) };
  }

  close(): void {
    this.#stop.abort();
    dropAllOf(this);
  }
}
