import { isIP } from "node:net";
import { proxyAuthorization } from "../proxy.ts";
import { type Call, type Endpoint, endpointOf, nameOf, type WireRequest } from "./call.ts";
import { Dialer, type DialerOptions } from "./dialer.ts";
import { Http1Client } from "./http1.ts";
import type { Http2Connection } from "./http2.ts";

const MAX_KNOWN_ORIGINS = 10_000;

/** Sends one request over a connection that is ready for it. */
export type Sender = (request: WireRequest) => Call;

/** One way to servers, direct or through a proxy, with its open connections. HTTPS uses HTTP/2 where it is offered. */
export class Route {
  readonly #dialer: Dialer;
  readonly #plain: Http1Client;
  readonly #secure: Http1Client;
  /** These are all by the endpoint's name. */
  readonly #http1 = new Set<string>();
  readonly #http2 = new Map<string, Http2Connection>();
  readonly #negotiations = new Map<string, Promise<void>>();

  constructor(private readonly options: DialerOptions) {
    const dialer = (this.#dialer = new Dialer(options));
    const forwarder = this.#forwarder;
    this.#plain = new Http1Client((endpoint) => (forwarder ? dialer.toProxy(forwarder) : dialer.plain(endpoint)));
    this.#secure = new Http1Client((endpoint) => dialer.secure(endpoint, ["http/1.1"]));
  }

  /** Gives a promise if it must first ask the server which protocol it speaks. */
  senderFor({ url, headers }: WireRequest): Sender | Promise<Sender> {
    const endpoint = endpointOf(url);
    const path = url.href.slice(url.origin.length);
    if (url.protocol === "http:") {
      const proxy = this.#forwarder;
      if (!proxy) return (request) => this.#plain.send(request, endpoint, path);
      return (request) =>
        this.#plain.send(
          { ...request, headers: { ...headers, ...proxyAuthorization(proxy) } },
          endpointOf(proxy),
          url.href,
        );
    }
    endpoint.servername = serverNameOf(headers.host?.replace(/:\d+$/, "") ?? url.hostname);
    const name = nameOf(endpoint);
    const sender: Sender = (request) => {
      const connection = this.#http2.get(name);
      return connection?.isOpen ? connection.send(request) : this.#secure.send(request, endpoint, path);
    };
    const connection = this.#http2.get(name);
    if (this.#http1.has(name) || connection?.isOpen || connection?.needsHttp1) return sender;
    let negotiation = this.#negotiations.get(name);
    if (!negotiation) {
      negotiation = this.#negotiate(url.origin, endpoint, name).finally(() => this.#negotiations.delete(name));
      this.#negotiations.set(name, negotiation);
    }
    return negotiation.then(() => sender);
  }

  close(): void {
    for (const connection of this.#http2.values()) connection.destroy();
    this.#dialer.close();
  }

  /** An HTTP proxy takes plain requests itself, with their whole address, in place of a tunnel. */
  get #forwarder(): URL | undefined {
    const { proxy } = this.options;
    return proxy?.protocol.startsWith("http") ? proxy : undefined;
  }

  async #negotiate(origin: string, endpoint: Endpoint, name: string): Promise<void> {
    const socket = await this.#dialer.secure(endpoint, ["h2", "http/1.1"]);
    if (socket.alpnProtocol !== "h2") {
      this.#secure.idle.add(name, socket);
      return this.#keepToHttp1(name);
    }
    const { Http2Connection } = await import("./http2.ts");
    const connection = new Http2Connection(origin, socket, () => {
      if (connection.needsHttp1) this.#keepToHttp1(name);
      if (this.#http2.get(name) === connection) this.#http2.delete(name);
    });
    this.#http2.set(name, connection);
  }

  #keepToHttp1(name: string): void {
    if (this.#http1.size >= MAX_KNOWN_ORIGINS) this.#http1.clear();
    this.#http1.add(name);
  }
}

/** RFC 6066 §3: a name without its last dot, and never an address. */
function serverNameOf(hostname: string): string {
  return hostname.startsWith("[") || isIP(hostname) ? "" : hostname.replace(/\.$/, "");
}
