import { messageOf, SluiceError, UnavailableError } from "../../engine/errors.ts";
import { Channel } from "./channel.ts";
import { connect, type Security } from "./security.ts";

/** A link that brings nothing for this long while an answer is due has broken, though TCP may take minutes to say so. */
const STALL_MS = 3000;

interface Link {
  channel: Channel;
  waiting: Map<unknown, { resolve(result: unknown): void; reject(error: Error): void }>;
  heardAt: number;
}

/** This node's connections to others. Each is made when it is first needed, and again after it has broken. */
export class Links {
  readonly #links = new Map<string, Link>();
  #lastId = 0;
  #isClosed = false;

  constructor(
    private readonly security: Security,
    private readonly onBreak: (address: string, reason: Error) => void = () => undefined,
  ) {}

  /** Rejects with an UnavailableError if no answer comes in time, and otherwise with the other node's error. */
  async request(address: string, request: object, timeoutMs: number): Promise<unknown> {
    if (this.#isClosed) throw new UnavailableError("unreachable", "this node is stopping");
    const link = this.#links.get(address) ?? this.#open(address);
    const id = ++this.#lastId;
    let timer: NodeJS.Timeout | undefined;
    try {
      return await new Promise((resolve, reject) => {
        link.waiting.set(id, { resolve, reject });
        const giveUp = (): void => {
          if (!link.waiting.has(id)) return;
          const late = new UnavailableError("late", `${address} did not answer in time`);
          reject(late);
          if (timeoutMs >= STALL_MS && performance.now() - link.heardAt >= STALL_MS) link.channel.close(late);
        };
        // If this process was the slow one, the answer is already there: read the sockets first.
        timer = setTimeout(() => setImmediate(giveUp), timeoutMs);
        link.channel.send({ ...request, id });
      });
    } finally {
      clearTimeout(timer);
      link.waiting.delete(id);
    }
  }

  /** For a message that may be lost. Its receipt only shows that the link works. */
  tell(address: string, message: object, onRefusal: (error: Error) => void): void {
    this.request(address, message, STALL_MS).catch((error: unknown) => {
      if (!(error instanceof UnavailableError)) onRefusal(error as Error);
    });
  }

  close(): void {
    this.#isClosed = true;
    for (const { channel } of this.#links.values()) channel.close(new Error("this node is stopping"));
  }

  #open(address: string): Link {
    const channel = new Channel(connect(address, this.security), "client", this.security.secret, {
      onMessage: ({ id, result, error }) => {
        link.heardAt = performance.now();
        const waiter = link.waiting.get(id);
        link.waiting.delete(id);
        if (error === undefined) waiter?.resolve(result);
        else waiter?.reject(errorIn(error));
      },
      onClose: (reason) => {
        this.#links.delete(address);
        const error = new UnavailableError("unreachable", `cannot reach ${address}: ${messageOf(reason)}`);
        for (const waiter of link.waiting.values()) waiter.reject(error);
        if (!this.#isClosed) this.onBreak(address, reason);
      },
    });
    const link: Link = { channel, waiting: new Map(), heardAt: -Infinity };
    this.#links.set(address, link);
    return link;
  }
}

function errorIn(answer: unknown): SluiceError {
  const { code, message } = (answer ?? {}) as Record<string, unknown>;
  if (typeof code === "string" && typeof message === "string") return new SluiceError(code, message);
  return new SluiceError("bad-answer", "the other node's error has no code or no message");
}
