import { isIP } from "node:net";
import type { FastifyRequest } from "fastify";
import { UsageError } from "../../engine/errors.ts";
import { ForbiddenError } from "../../services/users/errors.ts";

/** On every answer. A route that serves a page loosens what it must. */
export const SAFE_HEADERS = {
  "cache-control": "no-store",
  "content-security-policy": "default-src 'none'; frame-ancestors 'none'; sandbox",
  "cross-origin-opener-policy": "same-origin",
  "cross-origin-resource-policy": "same-origin",
  "referrer-policy": "same-origin",
  "x-content-type-options": "nosniff",
  "x-frame-options": "SAMEORIGIN",
};

/** The names under which the server may be reached. */
export class Addresses {
  constructor(
    private readonly listeningOn: string,
    private readonly publicUrls: URL[],
  ) {}

  /** DNS rebinding needs a name that the attacker owns, so an IP address or `localhost` is always safe. */
  checkHost(request: FastifyRequest): void {
    const name = hostnameOf(request);
    if (isIP(name.replace(/^\[|\]$/g, "")) || name === "localhost" || name === this.listeningOn.toLowerCase()) return;
    if (this.publicUrls.some(({ hostname }) => hostname === name)) return;
    throw new ForbiddenError("unknown-host", `the server does not answer as "${name}"; name it with --public-url`);
  }

  /** Browsers say where a request comes from, and no page can make them lie. Scripts say nothing, and pass. */
  checkSameOrigin({ method, headers }: FastifyRequest): void {
    if (method === "GET" || method === "HEAD") return;
    const { origin, "sec-fetch-site": site, host = "" } = headers;
    const own = [`http://${host}`, `https://${host}`, ...this.publicUrls.map((url) => url.origin)];
    const isOwnSite = site === undefined || site === "same-origin" || site === "none";
    // Under a strict referrer policy a browser hides even a page's own origin.
    const isOwnOrigin = origin === undefined || own.includes(origin) || (origin === "null" && site === "same-origin");
    if (!isOwnSite || !isOwnOrigin)
      throw new ForbiddenError("cross-site", "a page from elsewhere may not do this; behind a proxy, set --public-url");
  }

  /** For links that others will follow. A proxy may have replaced the Host header with our own address. */
  originOf(request: FastifyRequest): string {
    const named = this.publicUrls.find(({ hostname }) => hostname === hostnameOf(request)) ?? this.publicUrls[0];
    return named?.origin ?? `http://${request.headers.host ?? ""}`;
  }

  /** Whether the browser is at an https address, and will therefore keep a `Secure` cookie. */
  isSecure(request: FastifyRequest): boolean {
    return (request.headers.origin ?? this.originOf(request)).startsWith("https:");
  }
}

function hostnameOf({ headers: { host = "" } }: FastifyRequest): string {
  return /^(\[[\da-f:.]+\]|[\w.-]+?)\.?(:\d+)?$/i.exec(host)?.[1]?.toLowerCase() ?? "";
}

/** No parameter of a path may lead out of a folder, whatever its route does with it. */
export function checkPath({ params }: FastifyRequest): void {
  if (Object.values(params as Record<string, string>).some((value) => /(^|[/\\])\.\.([/\\]|$)|\0/.test(value)))
    throw new UsageError("bad-path", 'a path may hold neither ".." nor a NUL character');
}
