import net from "node:net";
import tls from "node:tls";
import { splitAddress } from "./address.ts";

export interface Security {
  secret: string;
  /** PEM. Without `ca`, all nodes share the one certificate. */
  tls?: { cert: Buffer; key: Buffer; ca?: Buffer };
}

const TLS_HANDSHAKE_MS = 3000;

export function connect(address: string, { tls: files }: Security): net.Socket {
  if (!files) return net.connect(splitAddress(address));
  if (files.ca) return tls.connect({ ...splitAddress(address), ca: files.ca });
  // Nothing but that certificate is trusted, so the names in it do not matter.
  return tls.connect({ ...splitAddress(address), ca: files.cert, checkServerIdentity: () => undefined });
}

/** Clients prove themselves by the secret, and need no certificate. */
export function createServer({ tls: files }: Security, onSocket: (socket: net.Socket) => void): net.Server {
  if (!files) return net.createServer(onSocket);
  const server = tls.createServer({ cert: files.cert, key: files.key, handshakeTimeout: TLS_HANDSHAKE_MS }, onSocket);
  return server.on("tlsClientError", (_error, socket) => socket.destroy());
}
