import { type ClientRequest, validateHeaderName, validateHeaderValue } from "node:http";
import type { Socket } from "node:net";
import { Readable, Writable } from "node:stream";
import got, { type Method } from "got";
import { release } from "../../../engine/release.ts";
import { type Call, type Endpoint, nameOf, type WireRequest } from "./call.ts";
import { IDLE_MS, IdleSockets } from "./idle-sockets.ts";
import type { Http1Head } from "./response-head.ts";
import { type ResponseListener, ResponseReader } from "./response-reader.ts";

// The chain does all of these itself: got's own lose cookies, re-send bodies and put no cap on decompression.
const client = got.extend({
  isStream: true,
  followRedirect: false,
  retry: { limit: 0 },
  decompress: false,
  throwHttpErrors: false,
  // got spreads these unused options into a new object for each request. Once one is deleted, V8 does that far faster.
  hooks: { beforeRequest: [({ cacheOptions }) => void delete cacheOptions.shared] },
});
/** So that a request does not leave just as the server closes the connection. */
const IDLE_MARGIN_MS = 1000;
/** A body of a known length up to this is passed on in one piece, since each piece costs much on its way through got. */
const MOST_GATHERED = 1024 * 1024;

/** Speaks HTTP/1.1 over the sockets that `connect` makes, and keeps them for the next request. */
export class Http1Client {
  readonly idle = new IdleSockets();

  constructor(readonly connect: (endpoint: Endpoint) => Promise<Socket>) {}

  /** `target` is a path or, if the endpoint is a proxy, a whole address. */
  send(wire: WireRequest, endpoint: Endpoint, target: string): Call {
    const { method, url, body } = wire;
    const request = (): ClientRequest => new Http1Request(this, wire, endpoint, target) as unknown as ClientRequest;
    // Without a body, got waits for one to be written.
    const options =
      method === "GET" && !body
        ? { request }
        : { request, method: method as Method, body: method === "HEAD" ? undefined : (body ?? ""), allowGetBody: true };
    return client(url, options as typeof options & { isStream: true });
  }
}

/** What got's `request` option gives in place of Node's ClientRequest, which costs more and accepts less. */
class Http1Request extends Writable implements ResponseListener {
  reusedSocket = false;
  readonly #reader: ResponseReader;
  readonly #head: string;
  readonly #body: Buffer[] = [];
  #socket: Socket | undefined;
  #response: Readable | undefined;
  #idleMs = 0;
  #gathered: { size: number; at: number; bytes?: Buffer } | undefined;

  constructor(
    private readonly client: Http1Client,
    private readonly wire: WireRequest,
    private readonly endpoint: Endpoint,
    target: string,
  ) {
    super({ autoDestroy: false });
    this.#reader = new ResponseReader(this, wire.method === "HEAD");
    this.#head = headOf(wire, target);
  }

  override _write(chunk: Buffer, _encoding: string, done: () => void): void {
    this.#body.push(chunk);
    done();
  }

  override _final(done: () => void): void {
    const idle = this.client.idle.take(nameOf(this.endpoint));
    this.reusedSocket = idle !== undefined && idle.bytesRead > 0;
    if (idle) this.#sendOver(idle);
    else this.client.connect(this.endpoint).then((socket) => this.#sendOver(socket), this.#fail);
    done();
  }

  override _destroy(error: Error | null, done: (error: Error | null) => void): void {
    this.#letGo()?.destroy();
    done(error);
  }

  onHead({ statusCode, headers, keepsAlive, framing }: Http1Head): void {
    if (typeof framing === "number" && framing <= MOST_GATHERED && !this.wire.save)
      this.#gathered = { size: framing, at: 0 };
    const hintMs = Number(/timeout=(\d+)/.exec(String(headers["keep-alive"]))?.[1] ?? Infinity) * 1000;
    const mayStay = keepsAlive && !/close/i.test(this.wire.headers.connection ?? "");
    this.#idleMs = mayStay ? Math.min(IDLE_MS, hintMs - IDLE_MARGIN_MS) : 0;
    this.#response = Object.assign(new Readable({ read: () => this.#socket?.resume() }), { statusCode, headers });
    this.emit("response", this.#response);
  }

  onBody(bytes: Buffer): void {
    const gathered = this.#gathered;
    if (gathered && bytes.length < gathered.size) {
      (gathered.bytes ??= Buffer.allocUnsafeSlow(gathered.size)).set(bytes, gathered.at);
      if ((gathered.at += bytes.length) === gathered.size) this.#response?.push(gathered.bytes);
    } else if (!this.#response?.push(bytes)) this.#socket?.pause();
  }

  onEnd(isClean: boolean): void {
    const socket = this.#letGo();
    if (socket && isClean && this.#idleMs > 0 && socket.writableLength === 0)
      this.client.idle.add(nameOf(this.endpoint), socket, this.#idleMs);
    else socket?.destroy();
    this.#response?.push(null);
  }

  #sendOver(socket: Socket): void {
    if (this.destroyed) return void socket.destroy();
    this.#socket = socket
      .on("data", this.#receive)
      .on("end", this.#receive)
      .on("error", this.#fail)
      .on("close", this.#onClose)
      .resume();
    const { onSent } = this.wire;
    if (this.#body.length === 0) socket.write(this.#head, "latin1", onSent);
    else socket.write(Buffer.concat([Buffer.from(this.#head, "latin1"), ...this.#body]), onSent);
  }

  #letGo(): Socket | undefined {
    const socket = this.#socket;
    this.#socket = undefined;
    return socket
      ?.off("data", this.#receive)
      .off("end", this.#receive)
      .off("error", this.#fail)
      .off("close", this.#onClose);
  }

  /** No bytes stand for the connection's end. */
  readonly #receive = (bytes?: Buffer): void => {
    try {
      if (bytes) this.#reader.push(bytes);
      else this.#reader.end();
      if (bytes && this.#gathered?.bytes) release(bytes);
    } catch (error) {
      this.#fail(error);
    }
  };

  readonly #onClose = (): void =>
    this.#fail(Object.assign(new Error("the connection was closed"), { code: "ECONNRESET" }));

  readonly #fail = (error: unknown): void => {
    this.#letGo()?.destroy();
    (this.#response ?? this).destroy(error as Error);
  };
}

function headOf({ method, url, headers, body }: WireRequest, target: string): string {
  let head = `${method} ${target} HTTP/1.1\r\nHost: ${headers.host ?? url.host}\r\n`;
  for (const name in headers) {
    validateHeaderName(name);
    validateHeaderValue(name, headers[name] ?? "");
    if (name !== "host" && name !== "content-length" && name !== "transfer-encoding")
      head += `${name}: ${headers[name]}\r\n`;
  }
  if (body || method.startsWith("P")) head += `content-length: ${body?.length ?? 0}\r\n`;
  return `${head}${headers.connection ? "" : "Connection: keep-alive\r\n"}\r\n`;
}
