import { PageError } from "../../engine/errors.ts";
import { lazyPackage } from "../../engine/lazy.ts";
import { ForbiddenError, isSuccess, type Middleware, type Send } from "./exchange.ts";

interface Rules {
  isDisallowed(url: string, agent: string): boolean | undefined;
  getCrawlDelay(agent: string): number | undefined;
}

const robotsParser = lazyPackage<(url: string, text: string) => Rules>("robots-parser");
/** RFC 9309 §2.4 and §2.5 */
const FRESH_FOR_MS = 24 * 3_600_000;
const MAX_BYTES = 512 * 1024;
/** A server in trouble is asked again soon, so that one bad moment does not cost the whole run. */
const TROUBLE_FRESH_FOR_MS = 10_000;
const MAX_ORIGINS = 5000;
/** What is wrong with these is the file's own matter, and means that there is none (§2.3.1.2). */
const UNAVAILABLE = new Set(["redirects", "maxsize"]);

/** Obeys robots.txt (RFC 9309) and its Crawl-delay. `send` fetches the file itself. */
export function withRobots(userAgent: string, send: Send): Middleware {
  const origins = new Map<string, { rules: Promise<Rules | undefined>; staleAt: number }>();
  // A browser-like user agent names its crawler after "compatible;".
  const agent = /compatible;\s*([\w-]+)/i.exec(userAgent)?.[1] ?? userAgent;

  const load = async (origin: string): Promise<Rules | undefined> => {
    const url = new URL("/robots.txt", origin);
    const reply = await send({ method: "GET", url, headers: {}, purpose: "robots" }).catch((error: unknown) => {
      const isRedirectedAway =
        error instanceof PageError && error.code === "private-address" && !error.message.startsWith(url.host);
      if (isRedirectedAway || (error instanceof PageError && UNAVAILABLE.has(error.code))) return undefined;
      throw error;
    });
    if (reply && reply.status >= 500)
      throw new ForbiddenError(
        `robots.txt answers HTTP ${reply.status}, which forbids the whole site; see <http robots>`,
      );
    return reply && isSuccess(reply)
      ? robotsParser()(url.href, reply.bytes.toString("utf8", 0, MAX_BYTES).replace(/^\ufeff/, ""))
      : undefined;
  };

  return async (exchange, next) => {
    if (exchange.purpose !== "page" && exchange.purpose !== "file") return next(exchange);
    const { origin, href } = exchange.url;
    let known = origins.get(origin);
    if (!known || known.staleAt < Date.now()) {
      if (origins.size >= MAX_ORIGINS) origins.delete(origins.keys().next().value ?? "");
      const entry = (known = { rules: load(origin), staleAt: Date.now() + FRESH_FOR_MS });
      entry.rules.catch(() => (entry.staleAt = Date.now() + TROUBLE_FRESH_FOR_MS));
      origins.set(origin, entry);
    }
    const rules = await known.rules;
    if (!rules) return next(exchange);
    if (rules.isDisallowed(href, agent)) throw new ForbiddenError("robots.txt forbids it; see <http robots>");
    return next({ ...exchange, crawlDelayMs: (rules.getCrawlDelay(agent) ?? 0) * 1000 });
  };
}
