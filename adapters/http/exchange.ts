// One request and its reply, as they pass through the chain of middleware.
import type { IncomingHttpHeaders } from "node:http";
import { PageError } from "../../engine/errors.ts";

export interface Exchange {
  method: string;
  url: URL;
  /** Names in lower case. */
  headers: Record<string, string>;
  body?: Buffer;
  /** The charset that the rule gives the response. */
  charset?: string;
  expect?: string;
  /** `page`s are checked for soft redirects and block pages; the others are taken as they come. */
  purpose: "page" | "login" | "file" | "robots" | "resource";
  /** Takes a successful body in place of memory, and gives the path where it was stored. */
  save?: (body: AsyncIterable<Buffer>, reply: Reply) => Promise<string>;
  /** Sees the reply at each hop of a redirect, the last included. */
  onHop?: (reply: Reply) => void;
  /** What robots.txt asks for. */
  crawlDelayMs?: number;
}

export interface Reply {
  status: number;
  headers: IncomingHttpHeaders;
  /** After redirects, without credentials. */
  url: URL;
  /** Decompressed. */
  bytes: Buffer;
  savedAt?: string;
  /** Where permanent redirects, and only those, led from the address that was asked for. */
  movedTo?: URL;
}

export type Send = (exchange: Exchange) => Promise<Reply>;
export type Middleware = (exchange: Exchange, next: Send) => Promise<Reply>;

/** The first middleware is the outermost. */
export function chain(middleware: Middleware[], last: Send): Send {
  return middleware.reduceRight<Send>((next, step) => (exchange) => step(exchange, next), last);
}

/** A failure that may not happen again. */
export class TransientError extends PageError {}

/** robots.txt does not allow the address. */
export class ForbiddenError extends PageError {
  constructor(reason: string) {
    super("forbidden", reason);
  }
}

export const isSuccess = ({ status }: Reply): boolean => status >= 200 && status < 300;
