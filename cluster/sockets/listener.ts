import { once } from "node:events";
import type { AddressInfo, Server, Socket } from "node:net";
import { codeOf, messageOf, UsageError } from "../../engine/errors.ts";
import { reachableAddress, splitAddress } from "./address.ts";
import { Channel } from "./channel.ts";
import { createServer, type Security } from "./security.ts";

/** Beyond this many unproven connections the oldest is closed, so that idle ones cannot keep a node out. */
const MAX_STRANGERS = 256;

const LISTEN_ADVICE: Record<string, string> = {
  EADDRINUSE: "another program listens there; stop it, or choose another port",
  EADDRNOTAVAIL: "this machine has no such address; name one of its own, and put the public one in --advertise",
  EACCES: "permission is denied; choose a port above 1023",
};

export interface Responder {
  answer(request: Record<string, unknown>): Promise<unknown>;
  /** A connection was closed for what it sent. */
  onRefusal(host: string, reason: Error): void;
}

/** Answers the requests of other nodes and programs, each as soon as it is ready. */
export class Listener {
  readonly #server: Server;
  readonly #sockets = new Set<Socket>();
  readonly #channels = new Set<Channel>();

  constructor(
    private readonly security: Security,
    private readonly responder: Responder,
  ) {
    this.#server = createServer(security, (socket) => this.#accept(socket));
    this.#server.on("connection", (socket: Socket) => {
      this.#sockets.add(socket.on("close", () => this.#sockets.delete(socket)));
    });
  }

  /** Gives the address at which others reach it. */
  async listen(address: string): Promise<string> {
    await once(this.#server.listen(splitAddress(address)), "listening").catch((error: unknown) => {
      const advice = LISTEN_ADVICE[codeOf(error)] ?? messageOf(error);
      throw new UsageError("listen", `cannot listen on ${address}: ${advice}`, { cause: error });
    });
    this.#server.on("error", (error) => this.responder.onRefusal("anyone", error));
    return reachableAddress(address, (this.#server.address() as AddressInfo).port);
  }

  async close(): Promise<void> {
    if (!this.#server.listening) return;
    const closed = once(this.#server.close(), "close");
    for (const socket of this.#sockets) socket.destroy();
    await closed;
  }

  #accept(socket: Socket): void {
    const host = socket.remoteAddress ?? "";
    const strangers = [...this.#channels].filter(({ isOpen }) => !isOpen);
    if (strangers.length >= MAX_STRANGERS) strangers[0]?.close(new Error("too many connections wait"));
    const channel: Channel = new Channel(socket, "server", this.security.secret, {
      onMessage: (request) => void this.#reply(channel, request),
      onClose: (reason) => {
        this.#channels.delete(channel);
        if (reason.name === "ProtocolError") this.responder.onRefusal(host, reason);
      },
    });
    this.#channels.add(channel);
  }

  async #reply(channel: Channel, request: Record<string, unknown>): Promise<void> {
    const id = typeof request.id === "number" || typeof request.id === "string" ? request.id : null;
    try {
      channel.send({ id, result: (await this.responder.answer(request)) ?? null });
    } catch (error) {
      const { position, hint } = error as { position?: number; hint?: string };
      try {
        channel.send({ id, error: { code: codeOf(error) || "failed", message: messageOf(error), position, hint } });
      } catch (failure) {
        channel.close(failure as Error);
      }
    }
  }
}
