import { type Http1Head, parseHead } from "./response-head.ts";

const MAX_HEAD_BYTES = 256 * 1024;
const [LF, CR] = [0x0a, 0x0d];

export interface ResponseListener {
  onHead(head: Http1Head): void;
  onBody(bytes: Buffer): void;
  /** `isClean`: nothing stray followed, so the connection can carry another request. */
  onEnd(isClean: boolean): void;
}

type State = "head" | "body" | "chunk size" | "chunk" | "chunk end" | "trailers" | "done";

/** Takes one HTTP/1 response out of a connection's bytes (RFC 9112 §6 and §7). Its methods throw if that is broken. */
export class ResponseReader {
  #state: State = "head";
  /** Of the body or the chunk. */
  #left = 0;
  /** The start of a head or a line whose end has not come yet. */
  #pending: Buffer | undefined;

  constructor(
    private readonly listener: ResponseListener,
    private readonly isForHead = false,
  ) {}

  push(received: Buffer): void {
    const searched = this.#pending?.length ?? 0;
    const bytes = this.#pending ? Buffer.concat([this.#pending, received]) : received;
    this.#pending = undefined;
    let at = 0;
    while (at < bytes.length && this.#state !== "done") {
      if (this.#state === "body" || this.#state === "chunk") {
        at = this.#readBody(bytes, at);
        continue;
      }
      const end =
        this.#state === "head" ? endOfHead(bytes, at, searched) : bytes.indexOf(LF, Math.max(at, searched)) + 1;
      if ((end || bytes.length) - at > MAX_HEAD_BYTES) throw new Error("the response's headers are over 256 KB");
      if (end === 0) return void (this.#pending = bytes.subarray(at));
      const text = bytes.toString("latin1", at, end);
      this.#state = this.#state === "head" ? this.#readHead(text) : this.#readLine(text.trim());
      at = end;
    }
    if (this.#state === "done") this.listener.onEnd(at === bytes.length);
  }

  /** The server has closed the connection in good order. */
  end(): void {
    if (this.#left === Infinity || this.#state === "trailers") return this.listener.onEnd(false);
    const message =
      this.#state === "head" ? "the server closed the connection without an answer" : "the response is cut short";
    throw Object.assign(new Error(message), { code: "ECONNRESET" });
  }

  #readHead(text: string): State {
    const head = parseHead(text);
    const { statusCode, framing } = head;
    if (statusCode < 200) return "head";
    this.listener.onHead(head);
    if (this.isForHead || statusCode === 204 || statusCode === 304 || framing === 0) return "done";
    if (framing === "chunked") return "chunk size";
    this.#left = framing === "close" ? Infinity : framing;
    return "body";
  }

  #readBody(bytes: Buffer, at: number): number {
    const end = Math.min(bytes.length, at + this.#left);
    this.#left -= end - at;
    if (this.#left === 0) this.#state = this.#state === "body" ? "done" : "chunk end";
    this.listener.onBody(bytes.subarray(at, end));
    return end;
  }

  #readLine(line: string): State {
    if (this.#state === "trailers") return line ? "trailers" : "done";
    if (this.#state === "chunk end" && !line) return "chunk size";
    if (this.#state === "chunk end" || !/^[\da-f]{1,16}\s*(;|$)/i.test(line))
      throw new Error("the response has a broken chunk");
    this.#left = parseInt(line, 16);
    return this.#left > 0 ? "chunk" : "trailers";
  }
}

/** Just past the empty line, or 0 if it has not come. Empty lines before the status line do not count. */
function endOfHead(bytes: Buffer, start: number, searched: number): number {
  while (bytes[start] === CR || bytes[start] === LF) start++;
  for (let at = bytes.indexOf(LF, Math.max(start, searched - 2)); at >= 0; at = bytes.indexOf(LF, at + 1)) {
    if (bytes[at + 1] === LF) return at + 2;
    if (bytes[at + 1] === CR && bytes[at + 2] === LF) return at + 3;
  }
  return 0;
}
