import http from "node:http";
import type { Socket } from "node:net";
import type { Duplex } from "node:stream";
import got, { type Method, type RequestFunction } from "got";
import { codeOf } from "../../../engine/errors.ts";
import type { Call, Endpoint, WireRequest } from "./call.ts";
import { MAX_HEAD_BYTES, tidyNextHead } from "./response-head.ts";

export const IDLE_MS = 15_000;

// The chain does all of these itself: got's own lose cookies, re-send bodies and put no cap on decompression.
const client = got.extend({ followRedirect: false, retry: { limit: 0 }, decompress: false, throwHttpErrors: false });

/** Speaks HTTP/1.1 over the sockets that `connect` makes, and keeps them for the next request. */
export class Http1Agent extends http.Agent {
  constructor(private readonly connect: (endpoint: Endpoint) => Promise<Socket>) {
    super({ keepAlive: true, timeout: IDLE_MS });
  }

  /** `path` is the request's target: a whole address, if the endpoint is a proxy. */
  send({ method, url, headers, body, onSent }: WireRequest, { host, port, servername }: Endpoint, path: string): Call {
    // got's own options for Node are some thirty, nearly all unset, and Node would copy them over and over.
    const request: RequestFunction = (_url, { headers: added }) => {
      const options = {
        agent: this,
        host,
        port,
        servername,
        method,
        path,
        headers: { host: url.host, ...(added as http.OutgoingHttpHeaders), ...headers },
        // Old servers send malformed headers, and some sites huge ones. Browsers put up with both.
        insecureHTTPParser: true,
        maxHeaderSize: MAX_HEAD_BYTES,
      };
      const native = http.request(options).on("socket", tidyNextHead).on("response", ignoreJunkAfter);
      return onSent ? native.once("finish", onSent) : native;
    };
    // Without a body, got.stream waits for one to be written.
    return client.stream(
      url,
      method === "GET" && !body
        ? { request }
        : { request, method: method as Method, body: method === "HEAD" ? undefined : (body ?? ""), allowGetBody: true },
    );
  }

  override getName(options?: http.ClientRequestArgs): string {
    const { host, port, servername } = options as Endpoint;
    return `${host} ${port} ${servername}`;
  }

  override createConnection(
    options: http.ClientRequestArgs,
    done?: (error: Error | null, socket: Duplex) => void,
  ): undefined {
    this.connect(options as Endpoint).then(
      (socket) => done?.(null, socket),
      (error: unknown) => done?.(error as Error, undefined as never),
    );
  }
}

/** Node takes bytes after a whole response for a broken next one, and fails the request. Other errors stand. */
function ignoreJunkAfter(this: http.ClientRequest, response: http.IncomingMessage): void {
  const listeners = this.listeners("error") as ((error: Error) => void)[];
  this.removeAllListeners("error").on("error", (error) => {
    if (!(response.complete && codeOf(error).startsWith("HPE_"))) for (const listener of listeners) listener(error);
  });
}
