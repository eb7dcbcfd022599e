import http from "node:http";
import { isIPv6, type Socket } from "node:net";
import { unescape } from "node:querystring";
import { messageOf } from "../../../engine/errors.ts";
import { proxyAuthorization } from "../proxy.ts";
import type { Endpoint } from "./call.ts";
import { ProxyError, WRONG_PASSWORD } from "./network-errors.ts";

/** Has a proxy pass a connection on to an endpoint, whose name the proxy resolves. */
export async function tunnel(socket: Socket, proxy: URL, endpoint: Endpoint, timeoutMs: number): Promise<Socket> {
  const deadline = setTimeout(() => socket.destroy(new Error("no answer in time")), timeoutMs);
  try {
    return await (proxy.protocol.startsWith("socks") ? socks5 : connect)(socket, proxy, endpoint);
  } finally {
    clearTimeout(deadline);
  }
}

/** RFC 9110 §9.3.6 */
function connect(socket: Socket, proxy: URL, { host, port }: Endpoint): Promise<Socket> {
  const path = `${isIPv6(host) ? `[${host}]` : host}:${port}`;
  const headers = { host: path, connection: "keep-alive", ...proxyAuthorization(proxy) };
  return new Promise((resolve, reject) => {
    http
      .request({ method: "CONNECT", path, headers, createConnection: () => socket, insecureHTTPParser: true })
      .on("error", (error) => reject(new ProxyError("it opens no tunnel", { cause: error })))
      .once("connect", ({ statusCode = 0 }) => {
        if (statusCode < 300) resolve(socket);
        else if (statusCode === 407 || statusCode === 401) reject(new ProxyError(WRONG_PASSWORD));
        else reject(new Error(`the proxy answers HTTP ${statusCode}`));
      })
      .end();
  });
}

async function socks5(socket: Socket, proxy: URL, { host, port }: Endpoint): Promise<Socket> {
  const { SocksClient } = await import("socks");
  const [userId, password] = [proxy.username, proxy.password].map((part) => unescape(part));
  try {
    await SocksClient.createConnection({
      command: "connect",
      proxy: { type: 5, host: proxy.hostname, port: socket.remotePort ?? 0, userId, password },
      destination: { host, port },
      existing_socket: socket,
    });
    return socket;
  } catch (error) {
    // The library's error holds the password, so only its message goes on.
    const reason = messageOf(error);
    if (/authentication/i.test(reason)) throw new ProxyError(WRONG_PASSWORD);
    throw /rejected connection/.test(reason) ? new Error(reason) : new ProxyError(`it opens no tunnel (${reason})`);
  }
}
