import { PageError } from "../../engine/errors.ts";
import { lazyPackage } from "../../engine/lazy.ts";
import { formatDuration } from "../../engine/time.ts";
import { decodeText } from "../../engine/web/charset.ts";
import { ForbiddenError, isSuccess, type Middleware, type Reply, type Send } from "./exchange.ts";
import { MAX_WAIT_MS } from "./host-gate.ts";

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
/** These mean that there is no file (§2.3.1.2). If the site itself is a private address, its page is refused next. */
const UNAVAILABLE = new Set(["redirects", "maxsize", "private-address"]);

/** Obeys robots.txt (RFC 9309) and its Crawl-delay. `send` fetches the file itself. */
export function withRobots(userAgent: string, send: Send, loginUrl: string | undefined): Middleware {
  const origins = new Map<string, { rules: Promise<Rules | undefined>; staleAt: number }>();
  // A browser-like user agent names its crawler after "compatible;".
  const agent = (/compatible;\s*([\w-]+)/i.exec(userAgent) ?? /([\w-]+)/.exec(userAgent))?.[1] ?? userAgent;
  const login = loginUrl === undefined ? undefined : new URL(loginUrl);

  const rulesOf = (origin: string): Promise<Rules | undefined> => {
    const known = origins.get(origin);
    if (known && known.staleAt > Date.now()) return known.rules;
    if (origins.size >= MAX_ORIGINS) origins.delete(origins.keys().next().value ?? "");
    const entry = { rules: load(origin, send), staleAt: Date.now() + FRESH_FOR_MS };
    entry.rules.catch(() => (entry.staleAt = Date.now() + TROUBLE_FRESH_FOR_MS));
    origins.set(origin, entry);
    return entry.rules;
  };

  return async (exchange, next) => {
    if (exchange.purpose === "api") return next(exchange);
    const { origin, pathname, href } = exchange.url;
    const rules = await rulesOf(origin);
    if (!rules) return next(exchange);
    // Most sites forbid their login page. A redirect to it must still be seen as the end of the session.
    const isLoginPage = origin === login?.origin && pathname === login.pathname && href.includes(login.search.slice(1));
    if (!isLoginPage && rules.isDisallowed(unescapeUnreserved(href), agent))
      throw new ForbiddenError("robots.txt forbids it; see <http robots>");
    const crawlDelayMs = (rules.getCrawlDelay(agent) ?? 0) * 1000;
    if (crawlDelayMs > MAX_WAIT_MS)
      throw new PageError(
        "crawl-delay",
        `robots.txt asks for a Crawl-delay of over ${formatDuration(MAX_WAIT_MS)}, too long to wait; see <http robots>`,
      );
    return next(crawlDelayMs > 0 ? { ...exchange, crawlDelayMs } : exchange);
  };
}

async function load(origin: string, send: Send): Promise<Rules | undefined> {
  const url = new URL("/robots.txt", origin);
  let reply: Reply;
  try {
    reply = await send({ method: "GET", url, headers: {}, purpose: "robots" });
  } catch (error) {
    if (!(error instanceof PageError)) throw error;
    if (UNAVAILABLE.has(error.code)) return undefined;
    throw new PageError(error.code, `${error.message}, while asking for robots.txt (<http robots>)`, { cause: error });
  }
  if (reply.status >= 500)
    throw new ForbiddenError(
      `robots.txt answers HTTP ${reply.status}, which forbids the whole site; see <http robots>`,
    );
  if (!isSuccess(reply)) return undefined;
  return robotsParser()(url.href, unescapeUnreserved(decodeText(reply.bytes.subarray(0, MAX_BYTES))));
}

/** §2.2.2: `%7E` and `~` are the same character. */
function unescapeUnreserved(text: string): string {
  return text.replace(/%[2-7][\da-f]/gi, (escape) => {
    const character = decodeURIComponent(escape);
    return /[\w.~-]/.test(character) ? character : escape;
  });
}
