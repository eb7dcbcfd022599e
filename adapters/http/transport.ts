import http from "node:http";
import https from "node:https";
import { Readable } from "node:stream";
import got, { type Method, type Request, type RequestFunction } from "got";
import type * as Hpagent from "hpagent";
import { codeOf, messageOf, PageError, SluiceError } from "../../engine/errors.ts";
import { lazyPackage } from "../../engine/lazy.ts";
import { release } from "../../engine/release.ts";
import { formatDuration } from "../../engine/time.ts";
import type { HttpPlan } from "../../rdf/plan.ts";
import { guardLookup, isNamedInRule, isPlainlyPrivate, PRIVATE_ADDRESS, refusal } from "./address-guard.ts";
import { decompress, tooLarge } from "./decompress.ts";
import { type Exchange, isSuccess, type Reply, TransientError } from "./exchange.ts";
import { basicAuthorization, proxyChooser } from "./proxy.ts";

const hpagent = lazyPackage<typeof Hpagent>("hpagent");
// The chain does all of these itself: got's own lose cookies, re-send bodies and put no cap on decompression.
const client = got.extend({ followRedirect: false, retry: { limit: 0 }, decompress: false, throwHttpErrors: false });
const KEEP_ALIVE = { keepAlive: true, timeout: 15_000 };
const MAX_HEADER_BYTES = 256 * 1024;
const CERTIFICATE = /CERT|SELF_SIGNED|UNABLE_TO_VERIFY/;

interface Agents {
  http: http.Agent;
  https: https.Agent;
}

/** Sends one request over the network, to an address that the guard permits, and reads the whole reply in time. */
export class Transport {
  readonly #named: Agents = { http: new http.Agent(KEEP_ALIVE), https: new https.Agent(KEEP_ALIVE) };
  readonly #guarded: Agents = {
    http: new http.Agent({ ...KEEP_ALIVE, lookup: guardLookup() }),
    https: new https.Agent({ ...KEEP_ALIVE, lookup: guardLookup() }),
  };
  readonly #open = new Set<Request>();
  readonly #proxyFor: (url: URL) => URL | undefined;
  #tunnel: https.Agent | undefined;

  constructor(
    private readonly settings: HttpPlan,
    private readonly signal: AbortSignal,
  ) {
    this.#proxyFor = proxyChooser(settings.proxy, process.env);
    signal.addEventListener("abort", () => this.close(), { once: true });
  }

  readonly send = async (exchange: Exchange): Promise<Reply> => {
    const { timeoutMs, allowedHosts } = this.settings;
    this.signal.throwIfAborted();
    const isNamed = isNamedInRule(exchange.url, allowedHosts);
    if (!isNamed && isPlainlyPrivate(exchange.url)) throw refusal(exchange.url);
    const stream = this.#request(exchange, isNamed);
    const late = (): void =>
      void stream.destroy(
        new TransientError("timeout", `no whole response within ${formatDuration(timeoutMs)}; see <http timeout>`),
      );
    const deadline = setTimeout(late, timeoutMs);
    const cancel = (): void => void stream.destroy(new Error("cancelled"));
    exchange.signal?.addEventListener("abort", cancel);
    this.#open.add(stream);
    try {
      return await this.#read(stream, exchange);
    } catch (error) {
      stream.destroy();
      this.signal.throwIfAborted();
      exchange.signal?.throwIfAborted();
      // The server may close an idle connection just as it is used again, which says nothing about the page.
      if (stream.reusedSocket && !stream.response && /^(ECONNRESET|EPIPE)$/.test(codeOf(error)))
        return await this.send(exchange);
      throw this.#explain(error, exchange.url);
    } finally {
      clearTimeout(deadline);
      exchange.signal?.removeEventListener("abort", cancel);
      this.#open.delete(stream);
    }
  };

  close(): void {
    for (const stream of this.#open) stream.destroy(new Error("stopped"));
    for (const agent of [this.#named.http, this.#named.https, this.#guarded.http, this.#guarded.https, this.#tunnel])
      agent?.destroy();
  }

  #request(exchange: Exchange, isNamed: boolean): Request {
    const { method, url, body, onSent } = exchange;
    const request: RequestFunction = (_url, { headers: added }) => {
      const native = this.#connect(exchange, isNamed, added as http.OutgoingHttpHeaders);
      return onSent ? native.once("finish", onSent) : native;
    };
    // Without a body, got.stream waits for one to be written.
    const stream = client.stream(
      url,
      method === "GET" && !body
        ? { request }
        : { request, method: method as Method, body: method === "HEAD" ? undefined : (body ?? ""), allowGetBody: true },
    );
    // got would build some thirty options, nearly all unset, which it and Node then copy over and over. That took
    // more time than the request itself.
    stream.options.createNativeRequestOptions = () => ({ headers: stream.options.headers }) as never;
    return stream;
  }

  #connect(
    { method, url, headers: own }: Exchange,
    isNamed: boolean,
    added: http.OutgoingHttpHeaders,
  ): http.ClientRequest {
    const headers = { ...added, ...own };
    const proxy = this.#proxyFor(url);
    const path = url.href.slice(url.origin.length);
    if (!proxy) return send(url, { method, path, headers }, isNamed ? this.#named : this.#guarded);
    if (url.protocol === "https:") {
      this.#tunnel ??= new (hpagent().HttpsProxyAgent)({ ...KEEP_ALIVE, proxy });
      return send(url, { method, path, headers }, { ...this.#named, https: this.#tunnel });
    }
    headers.host ??= url.host;
    if (proxy.username) headers["proxy-authorization"] = basicAuthorization(`${proxy.username}:${proxy.password}`);
    return send(proxy, { method, path: url.href, headers }, this.#named);
  }

  async #read(stream: Request, { url, save, maxBytes = this.settings.maxBytes }: Exchange): Promise<Reply> {
    const { statusCode: status = 0, headers } = await new Promise<http.IncomingMessage>((resolve, reject) =>
      stream.once("response", resolve).on("error", reject),
    );
    const reply: Reply = { status, headers, url, bytes: Buffer.alloc(0) };
    const encoding = headers["content-encoding"];
    if (Number(headers["content-length"]) > maxBytes && status !== 304) throw tooLarge(maxBytes);
    if (save && isSuccess(reply) && !encoding)
      return { ...reply, savedAt: await save(limited(stream, maxBytes), reply) };
    const bytes = await collect(stream, maxBytes);
    if (!encoding) reply.bytes = bytes;
    else if (isSuccess(reply)) reply.bytes = await decompress(bytes, encoding, maxBytes);
    // An error page is read only for its `blocked` or `loggedout` text, so a broken one must not hide the status.
    else reply.bytes = await decompress(bytes, encoding, maxBytes).catch(() => bytes);
    if (save && isSuccess(reply)) reply.savedAt = await save(Readable.from([reply.bytes]), reply);
    return reply;
  }

  #explain(error: unknown, url: URL): unknown {
    const own = [error, (error as Error).cause].find((candidate) => candidate instanceof SluiceError);
    if (own) return own;
    const [code, reason] = [codeOf(error), messageOf(error) || codeOf(error)];
    if (code === PRIVATE_ADDRESS) return refusal(url);
    if (CERTIFICATE.test(code))
      return new PageError(
        "certificate",
        `the certificate of ${url.host} is not trusted (${reason}); for a private authority, set NODE_EXTRA_CA_CERTS to its PEM file`,
      );
    if (code === "ERR_INVALID_CHAR") return new PageError("header", `${reason}; check the <header>`);
    const proxy = this.#proxyFor(url);
    if (proxy && reason.includes("Bad response: 407"))
      return new PageError(
        "http-407",
        `the proxy ${proxy.host} answers HTTP 407; put the user and password in its address`,
      );
    return new TransientError("network", `network error${proxy ? ` through the proxy ${proxy.host}` : ""}: ${reason}`, {
      cause: error,
    });
  }
}

function send(server: URL, { method, path, headers }: http.RequestOptions, agents: Agents): http.ClientRequest {
  const [host, port] = [server.hostname.replace(/^\[|\]$/g, ""), server.port];
  // Old servers send malformed headers, and some sites huge ones. Browsers put up with both.
  const options = { host, port, method, path, headers, insecureHTTPParser: true, maxHeaderSize: MAX_HEADER_BYTES };
  const request =
    server.protocol === "https:"
      ? https.request({ ...options, agent: agents.https })
      : http.request({ ...options, agent: agents.http });
  return request.once("response", (response) => ignoreJunkAfter(response, request));
}

/** Node takes bytes after a whole response for a broken next one, and fails the request. Other errors stand. */
function ignoreJunkAfter(response: http.IncomingMessage, request: http.ClientRequest): void {
  const listeners = request.listeners("error") as ((error: Error) => void)[];
  request.removeAllListeners("error").on("error", (error) => {
    if (!(response.complete && codeOf(error).startsWith("HPE_"))) for (const listener of listeners) listener(error);
  });
}

function collect(stream: Request, maxBytes: number): Promise<Buffer> {
  return new Promise((resolve, reject) => {
    const chunks: Buffer[] = [];
    let size = 0;
    if (stream.errored) reject(stream.errored);
    stream.on("error", reject).on("end", () => {
      if (chunks.length === 1) return resolve(chunks[0] as Buffer);
      resolve(Buffer.concat(chunks, size));
      chunks.forEach(release);
    });
    stream.on("data", (chunk: Buffer) => {
      chunks.push(chunk);
      if ((size += chunk.length) > maxBytes) reject(tooLarge(maxBytes));
    });
  });
}

async function* limited(stream: AsyncIterable<Buffer>, maxBytes: number): AsyncGenerator<Buffer> {
  let size = 0;
  for await (const chunk of stream) {
    if ((size += chunk.length) > maxBytes) throw tooLarge(maxBytes);
    yield chunk;
  }
}
