import { constants } from "node:crypto";
import net, { type LookupFunction, type Socket } from "node:net";
import tls, { type ConnectionOptions, type TLSSocket } from "node:tls";
import { codeOf } from "../../../engine/errors.ts";
import { once } from "../../../engine/lazy.ts";
import { type Endpoint, endpointOf, nameOf } from "./call.ts";
import { LACKS_ISSUER, ProxyError } from "./network-errors.ts";

const MAX_TLS_SESSIONS = 200;

/** Like browsers, it accepts a server from before RFC 5746, which OpenSSL 3 would refuse. */
const contextOf = (ca?: string[]): tls.SecureContext =>
  tls.createSecureContext({ ca, secureOptions: constants.SSL_OP_LEGACY_SERVER_CONNECT });
const defaultContext = once(contextOf);

export interface DialerOptions {
  proxy?: URL;
  lookup?: LookupFunction;
  timeoutMs: number;
  /** Fetches a certificate that a server has left out. */
  fetchIssuer: (url: URL) => Promise<Buffer>;
}

/** Makes connections, directly or through one proxy. */
export class Dialer {
  readonly #sockets = new Set<Socket>();
  readonly #sessions = new Map<string, Buffer>();
  /** For the servers that send only a part of their chain. */
  readonly #mended = new Map<string, Promise<tls.SecureContext | undefined>>();
  #isClosed = false;

  constructor(private readonly options: DialerOptions) {}

  /** A connection that carries bytes to the endpoint as they are. */
  async plain(endpoint: Endpoint): Promise<Socket> {
    const { proxy, timeoutMs } = this.options;
    if (!proxy) return this.#tcp(endpoint);
    const { tunnel } = await import("./tunnel.ts");
    const socket = await this.toProxy(proxy);
    return tunnel(socket, proxy, endpoint, timeoutMs).catch((error: unknown) => {
      socket.destroy();
      throw error;
    });
  }

  secure(endpoint: Endpoint, protocols: string[]): Promise<TLSSocket> {
    return this.#tls(endpoint, protocols, () => this.plain(endpoint));
  }

  async toProxy(proxy: URL): Promise<Socket> {
    const endpoint = endpointOf(proxy);
    const connect = (): Promise<Socket> => this.#tcp(endpoint);
    const servername = net.isIP(endpoint.host) ? "" : endpoint.host;
    try {
      return await (proxy.protocol === "https:"
        ? this.#tls({ ...endpoint, servername }, ["http/1.1"], connect)
        : connect());
    } catch (error) {
      throw new ProxyError("it cannot be reached", { cause: error });
    }
  }

  close(): void {
    this.#isClosed = true;
    for (const socket of this.#sockets) socket.destroy();
  }

  #tcp({ host, port }: Endpoint): Promise<Socket> {
    const { lookup } = this.options;
    const socket = net.connect({ host, port, lookup, noDelay: true, keepAlive: true, keepAliveInitialDelay: 30_000 });
    return this.#when(socket, "connect");
  }

  async #tls(endpoint: Endpoint, protocols: string[], connect: () => Promise<Socket>): Promise<TLSSocket> {
    const { host, servername } = endpoint;
    const name = nameOf(endpoint);
    const shakeHands = async (options: ConnectionOptions): Promise<TLSSocket> =>
      tls.connect({ host, servername, socket: await connect(), ALPNProtocols: protocols, ...options });
    const verified = async (secureContext = defaultContext()): Promise<TLSSocket> => {
      const socket = await shakeHands({ secureContext, session: this.#sessions.get(name) });
      socket.on("session", (session: Buffer) => this.#keepSession(name, session));
      return this.#when(socket, "secureConnect");
    };
    const mend = async (): Promise<tls.SecureContext | undefined> => {
      const { completeChain } = await import("./certificate-chain.ts");
      // This connection only shows the certificates. Nothing is sent over it.
      const probe = await shakeHands({ secureContext: defaultContext(), rejectUnauthorized: false });
      const presented = (await this.#when(probe, "secureConnect")).getPeerCertificate(true);
      probe.destroy();
      const chain = await completeChain(presented, this.options.fetchIssuer);
      return chain && contextOf(chain);
    };
    try {
      return await verified(await this.#mended.get(name));
    } catch (error) {
      this.#sessions.delete(name);
      if (!LACKS_ISSUER.test(codeOf(error))) throw error;
      const mending = mend().catch(() => undefined);
      this.#mended.set(name, mending);
      const context = await mending;
      if (!context) throw error;
      return verified(context);
    }
  }

  #keepSession(name: string, session: Buffer): void {
    if (this.#sessions.size >= MAX_TLS_SESSIONS) this.#sessions.delete(this.#sessions.keys().next().value ?? "");
    this.#sessions.set(name, session);
  }

  #when<Made extends Socket>(socket: Made, event: "connect" | "secureConnect"): Promise<Made> {
    return new Promise((resolve, reject) => {
      const late = (): void => void socket.destroy(new Error("no connection in time"));
      const deadline = setTimeout(late, this.options.timeoutMs);
      this.#sockets.add(socket);
      socket.on("error", reject).once("close", () => {
        clearTimeout(deadline);
        this.#sockets.delete(socket);
        reject(new Error("the connection was closed"));
      });
      socket.once(event, () => {
        clearTimeout(deadline);
        resolve(socket);
      });
      if (this.#isClosed) socket.destroy();
    });
  }
}
