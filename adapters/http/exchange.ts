// One request and its reply, as they pass through the chain of middleware.
import type { IncomingHttpHeaders } from "node:http";
import type { HeldBody, Rendering, Validators } from "../../engine/contracts/fetcher.ts";
import { PageError } from "../../engine/errors.ts";
import type { Grant } from "../../engine/secrets/secrets.ts";

/** The texts by which a site turns a request away. */
export interface Refusals {
  blocked: string[];
  loggedOut: string | undefined;
}

export interface Exchange {
  method: string;
  url: URL;
  /** Names in lower case. */
  headers: Record<string, string>;
  body?: Buffer;
  /** The charset that the rule gives the response. */
  charset?: string;
  expect?: string;
  validators?: Validators;
  /** In place of the task's `maxsize`. */
  maxBytes?: number;
  /** Set if a browser reads the reply. */
  render?: Rendering & { fragment: string };
  /** A `resource` is what a rendered page asks for. */
  purpose: "page" | "api" | "login" | "file" | "robots" | "resource";
  /** Takes a successful body in place of memory, and gives the path where it was stored. */
  save?: (body: AsyncIterable<Buffer>, reply: Reply) => Promise<string>;
  /** A successful body that has none of these texts, and is as expected, may be `held`. */
  mayHold?: Refusals;
  /** Sees the reply at each hop of a redirect, the last included, and throws to refuse it. */
  inspect?: (reply: Reply) => void;
  /** If the body is a secret, the origins that a redirect may take it to. */
  bodyOrigins?: string[];
  grant?: Grant;
  /** These three are the PageRequest's, for an archive. */
  knownAs?: URL;
  now?: number;
  givesToken?: boolean;
  /** A redirect has taken it to another origin. */
  hasLeftOrigin?: boolean;
  /** Called when the request has left, which on a new connection is well after it was let through. */
  onSent?: () => void;
  /** When the share of the host under which it was let through runs out, by `performance.now()`. */
  sendBy?: number;
  /** Cancels this request alone. */
  signal?: AbortSignal;
  isUrgent?: boolean;
  /** What robots.txt asks for. */
  crawlDelayMs?: number;
}

export interface Reply {
  status: number;
  headers: IncomingHttpHeaders;
  /** After redirects, without credentials. */
  url: URL;
  /** Decompressed. Empty if they are `held`. */
  bytes: Buffer;
  /** The body was checked where it was read, and neither redirects nor turns the request away. */
  held?: HeldBody;
  /** Set when it is beyond doubt. */
  charset?: string;
  savedAt?: string;
  /** Where permanent redirects, and only those, led from the address that was asked for. */
  movedTo?: URL;
  /** The secrets that its origin was not sent. */
  withheld?: string[];
  capturedAt?: number;
}

export type Send = (exchange: Exchange) => Promise<Reply>;
export type Middleware = (exchange: Exchange, next: Send) => Promise<Reply>;

/** Keeps responses, or gives those that were kept. */
export interface Archive {
  /** Stands before everything that a single hop goes through. */
  hops: Middleware;
  /** Stands before the browser. */
  renderings: Middleware;
  close(): Promise<void>;
}

/** The first middleware is the outermost. */
export function chain(middleware: Middleware[], last: Send): Send {
  return middleware.reduceRight<Send>((next, step) => (exchange) => step(exchange, next), last);
}

/** robots.txt does not allow the address. */
export class ForbiddenError extends PageError {
  constructor(reason: string) {
    super("forbidden", reason);
  }
}

/** It reaches the user only if logging in again did not help. */
export class LoggedOutError extends PageError {
  constructor(sign: string) {
    super("logged-out", `${sign} even after logging in again`);
  }
}

/** Without its fragment, and without credentials: those of a start address go as a header, and must not spread. */
export function bareUrl(address: string): URL {
  const url = new URL(address);
  if (url.username || url.password) url.username = url.password = "";
  if (address.includes("#")) url.hash = "";
  return url;
}

export const isSuccess = ({ status }: Reply): boolean => status >= 200 && status < 300;

/** A request was held up past its `sendBy`, so other processes may have its place at the host. */
export class ShareLapsedError extends Error {}
