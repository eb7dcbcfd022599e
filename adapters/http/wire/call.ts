import type { IncomingHttpHeaders } from "node:http";
import type { Readable } from "node:stream";

/** Where a connection leads. */
export interface Endpoint {
  /** An IPv6 address has no brackets here. */
  host: string;
  port: number;
  /** The name that TLS asks for and checks, or "" for an address. */
  servername?: string;
}

export interface WireRequest {
  method: string;
  url: URL;
  headers: Record<string, string>;
  body?: Buffer;
  onSent?: () => void;
  /** Set for a download, whose body goes to disk as it comes. */
  save?: unknown;
}

export interface ResponseHead {
  statusCode: number;
  headers: IncomingHttpHeaders;
}

/** A request under way. It emits "response" with a ResponseHead, and then gives the body as it was sent. */
export interface Call extends Readable {
  /** Whether it went over a connection that had been idle. */
  readonly reusedSocket?: boolean;
  readonly response?: unknown;
}

export const nameOf = ({ host, port, servername = "" }: Endpoint): string => `${host} ${port} ${servername}`;

export function endpointOf({ hostname, port, protocol }: URL): Endpoint {
  const defaultPort = protocol === "https:" ? 443 : protocol === "http:" ? 80 : 1080;
  return { host: hostname.replace(/^\[|\]$/g, ""), port: Number(port || defaultPort) };
}
