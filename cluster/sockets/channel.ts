import type { Socket } from "node:net";
import { Framer, MAX_FRAME_BYTES, ProtocolError, type Side } from "./frames.ts";

const HANDSHAKE_MS = 3000;
const KEEP_ALIVE_MS = 10_000;

export interface ChannelListener {
  onMessage(message: Record<string, unknown>): void;
  onClose(reason: Error): void;
}

/** JSON objects over one authenticated connection. Whatever goes wrong closes it. */
export class Channel {
  readonly #framer: Framer;
  readonly #handshake: NodeJS.Timeout;
  #unsent: Buffer[] = [];
  #isClosed = false;

  constructor(
    private readonly socket: Socket,
    side: Side,
    secret: string,
    private readonly listener: ChannelListener,
  ) {
    this.#framer = new Framer(side, secret, (bytes) => socket.write(bytes));
    this.#handshake = setTimeout(() => this.close(new Error("it did not answer in time")), HANDSHAKE_MS);
    socket.setNoDelay(true).setKeepAlive(true, KEEP_ALIVE_MS);
    socket.on("data", (chunk: Buffer) => this.#receive(chunk));
    socket.on("error", (error) => this.close(error));
    socket.on("close", () => this.close(new Error(this.#whyClosed(side))));
  }

  get isOpen(): boolean {
    return this.#framer.isOpen;
  }

  /** Throws if the message is too large. */
  send(message: object): void {
    if (this.#isClosed) return;
    const body = Buffer.from(JSON.stringify(message));
    if (this.socket.writableLength > 2 * MAX_FRAME_BYTES) this.close(new Error("it does not read what it is sent"));
    else if (this.isOpen) this.#framer.send(body);
    else this.#unsent.push(body);
  }

  close(reason: Error): void {
    if (this.#isClosed) return;
    this.#isClosed = true;
    clearTimeout(this.#handshake);
    this.socket.destroy();
    this.listener.onClose(reason);
  }

  #receive(chunk: Buffer): void {
    try {
      const bodies = this.#framer.receive(chunk);
      if (!this.isOpen) return;
      clearTimeout(this.#handshake);
      for (const body of this.#unsent.splice(0)) this.#framer.send(body);
      for (const body of bodies) if (!this.#isClosed) this.listener.onMessage(objectIn(body));
    } catch (error) {
      this.close(error as Error);
    }
  }

  #whyClosed(side: Side): string {
    if (this.isOpen || side === "server") return "it closed the connection";
    return this.#framer.isGreeted
      ? "it refused this node; check that all nodes have the same SLUICE_CLUSTER_SECRET"
      : "it closed the connection at once; check that this is a node's --listen address, and that both or neither use TLS";
  }
}

function objectIn(body: Buffer): Record<string, unknown> {
  try {
    const value: unknown = JSON.parse(body.toString());
    if (typeof value === "object" && value !== null && !Array.isArray(value)) return value as Record<string, unknown>;
  } catch {
    // Reported below.
  }
  throw new ProtocolError("bad-frame", "a message is not a JSON object");
}
