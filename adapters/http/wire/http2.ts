import http2, { type ClientHttp2Session, type ClientHttp2Stream } from "node:http2";
import { Readable } from "node:stream";
import type { TLSSocket } from "node:tls";
import { codeOf } from "../../../engine/errors.ts";
import type { Call, ResponseHead, WireRequest } from "./call.ts";
import { IDLE_MS } from "./idle-sockets.ts";

const { NGHTTP2_CANCEL, NGHTTP2_REFUSED_STREAM, NGHTTP2_PROTOCOL_ERROR, NGHTTP2_HTTP_1_1_REQUIRED } = http2.constants;
/** RFC 9113 §8.2.2 */
const HOP_BY_HOP = /^(?:host|connection|keep-alive|proxy-connection|te|transfer-encoding|upgrade|http2-settings)$/;
/** With the protocol's own 64 KB, a download would wait for a round trip at every step. */
const WINDOW_BYTES = 4 * 1024 * 1024;

/** One connection that carries all requests to an origin. */
export class Http2Connection {
  /** The server offers HTTP/2, but does not speak it well enough. */
  needsHttp1 = false;
  readonly #session: ClientHttp2Session;
  #hasAnswered = false;

  constructor(origin: string, socket: TLSSocket, onClose: () => void) {
    const session = http2.connect(origin, {
      createConnection: () => socket,
      settings: { enablePush: false, initialWindowSize: WINDOW_BYTES },
      maxHeaderListPairs: 2000,
      maxSessionMemory: 64,
    });
    this.#session = session;
    session.setTimeout(IDLE_MS, () => session.close());
    session.once("connect", () => session.destroyed || session.setLocalWindowSize(4 * WINDOW_BYTES));
    session.once("close", onClose).on("error", (error) => {
      this.needsHttp1 ||= !this.#hasAnswered && codeOf(error).startsWith("ERR_HTTP2");
    });
  }

  get isOpen(): boolean {
    return !this.#session.closed && !this.#session.destroyed && !this.needsHttp1;
  }

  send({ method, url, headers, body, onSent }: WireRequest): Call {
    const fields: http2.OutgoingHttpHeaders = {
      ":method": method,
      ":authority": headers.host ?? url.host,
      ":path": url.href.slice(url.origin.length),
    };
    for (const [name, value] of Object.entries(headers)) if (!HOP_BY_HOP.test(name)) fields[name] = value;
    if (body || /^P/.test(method)) fields["content-length"] = body?.length ?? 0;
    const stream = this.#session.request(fields, { endStream: !body });
    if (body) stream.end(body);
    onSent?.();
    const call = new Http2Call(stream, method, this.#hasAnswered);
    stream.once("response", () => (this.#hasAnswered = true));
    stream.prependOnceListener("close", () => {
      this.needsHttp1 ||= stream.rstCode === NGHTTP2_HTTP_1_1_REQUIRED || stream.rstCode === NGHTTP2_PROTOCOL_ERROR;
      // A connection that died in silence would time out every later request too.
      if (this.needsHttp1 || codeOf(call.errored) === "timeout") this.#session.close();
    });
    return call;
  }

  destroy(): void {
    this.#session.destroy();
  }
}

/** Node ends a stream that was cut short as it ends a whole one. This one fails. */
class Http2Call extends Readable implements Call {
  response: ResponseHead | undefined;

  constructor(
    private readonly stream: ClientHttp2Stream,
    method: string,
    readonly reusedSocket: boolean,
  ) {
    super();
    let size = 0;
    let failure: Error | undefined;
    stream.once("response", ({ ":status": statusCode = 0, ...headers }) => {
      this.emit("response", (this.response = { statusCode, headers }));
    });
    stream.on("data", (chunk: Buffer) => {
      size += chunk.length;
      if (!this.push(chunk)) stream.pause();
    });
    stream.on("error", (error: Error) => (failure = error));
    stream.once("close", () => {
      const { response } = this;
      const length =
        method === "HEAD" || response?.statusCode === 304 ? undefined : response?.headers["content-length"];
      if (response && (length === undefined ? !failure && !stream.rstCode : size === Number(length))) this.push(null);
      else this.destroy(errorOf(stream, failure));
    });
  }

  override _read(): void {
    this.stream.resume();
  }

  override _destroy(error: Error | null, done: (error: Error | null) => void): void {
    this.stream.close(NGHTTP2_CANCEL);
    this.stream.resume();
    done(error);
  }
}

function errorOf({ rstCode }: ClientHttp2Stream, failure: Error | undefined): Error {
  // §8.7: the server has done nothing with such a request.
  const isUnprocessed = rstCode === NGHTTP2_REFUSED_STREAM || rstCode === NGHTTP2_HTTP_1_1_REQUIRED;
  const message = failure?.message ?? "the server broke off its response";
  return Object.assign(new Error(message), { code: isUnprocessed ? "EREFUSEDSTREAM" : "ECONNRESET" });
}
