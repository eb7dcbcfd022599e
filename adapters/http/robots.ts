import { PageError } from "../../engine/errors.ts";
import { formatDuration } from "../../engine/time.ts";
import { decodeText } from "../../engine/web/charset.ts";
import { DEFAULT_MAX_BYTES } from "../../rdf/plan.ts";
import { ForbiddenError, isSuccess, type Middleware, type Reply, type Send } from "./exchange.ts";
import { type HostMemory, LONGEST_KEPT_MS } from "./host-memory.ts";
import { MAX_WAIT_MS } from "./host-throttle.ts";
import { isRetriable } from "./retries.ts";
import { parseRobots, type RobotsRules } from "./robots-rules.ts";

/** RFC 9309 §2.4 and §2.5 */
const FRESH_FOR_MS = 24 * 3_600_000;
const MAX_BYTES = 512 * 1024;
/** A server in trouble is asked again soon, so that one bad moment does not cost the whole run. */
const TROUBLE_FRESH_FOR_MS = 10_000;
const COPY_FRESH_FOR_MS = 10 * 60_000;
const MAX_ORIGINS = 5000;
/** These mean that there is no file (§2.3.1.2). If the site itself is a private address, its page is refused next. */
const UNAVAILABLE = new Set(["redirects", "private-address"]);

export interface RobotsOptions {
  userAgent: string;
  /** Fetches the file itself. */
  send: Send;
  loginUrl: string | undefined;
  /** Has the last good copy of each file. */
  memory: HostMemory | undefined;
}

interface Entry {
  rules: Promise<RobotsRules | undefined>;
  staleAt: number;
}

/** Obeys robots.txt (RFC 9309) and its Crawl-delay. While the file cannot be read, its last good copy holds. */
export function withRobots({ userAgent, send, loginUrl, memory }: RobotsOptions): Middleware {
  const origins = new Map<string, Entry>();
  const login = loginUrl === undefined ? undefined : new URL(loginUrl);

  const load = (origin: string): Entry => {
    const remember = (text: string | undefined): string | undefined => {
      if (text !== undefined || memory?.get("robots", origin))
        memory?.set("robots", origin, text === undefined ? 0 : LONGEST_KEPT_MS, text);
      return text;
    };
    const recall = (error: unknown): string => {
      const copy = error instanceof PageError ? memory?.get("robots", origin) : undefined;
      entry.staleAt = Date.now() + (copy ? COPY_FRESH_FOR_MS : TROUBLE_FRESH_FOR_MS);
      if (!copy) throw error;
      return copy.text;
    };
    const entry: Entry = {
      rules: fetchRobots(origin, send)
        .then(remember, recall)
        .then((text) => (text ? parseRobots(origin, text, userAgent) : undefined)),
      staleAt: Date.now() + FRESH_FOR_MS,
    };
    return entry;
  };

  const rulesOf = (origin: string): Entry["rules"] => {
    let entry = origins.get(origin);
    if (entry && entry.staleAt > Date.now()) return entry.rules;
    if (origins.size >= MAX_ORIGINS) origins.delete(origins.keys().next().value ?? "");
    origins.set(origin, (entry = load(origin)));
    return entry.rules;
  };

  return async (exchange, next) => {
    if (exchange.purpose === "api") return next(exchange);
    const { origin, pathname, href } = exchange.url;
    const rules = await rulesOf(origin);
    if (!rules) return next(exchange);
    // Most sites forbid their login page. A redirect to it must still be seen as the end of the session.
    const isLoginPage = origin === login?.origin && pathname === login.pathname && href.includes(login.search.slice(1));
    if (!isLoginPage && rules.forbids(exchange.url))
      throw new ForbiddenError("robots.txt forbids it; see <http robots>");
    const { crawlDelayMs } = rules;
    if (crawlDelayMs > MAX_WAIT_MS)
      throw new PageError(
        "crawl-delay",
        `robots.txt asks for a Crawl-delay of over ${formatDuration(MAX_WAIT_MS)}, too long to wait; see <http robots>`,
      );
    return next(crawlDelayMs > 0 ? { ...exchange, crawlDelayMs } : exchange);
  };
}

/** Gives nothing if the site has no such file, and throws a PageError if that cannot be told. */
async function fetchRobots(origin: string, send: Send): Promise<string | undefined> {
  const url = new URL("/robots.txt", origin);
  let reply: Reply;
  try {
    reply = await send({ method: "GET", url, headers: {}, purpose: "robots", maxBytes: DEFAULT_MAX_BYTES });
  } catch (error) {
    if (!(error instanceof PageError)) throw error;
    if (UNAVAILABLE.has(error.code)) return undefined;
    throw new PageError(error.code, `${error.message}, while asking for robots.txt (<http robots>)`, { cause: error });
  }
  const { status, bytes } = reply;
  if (isRetriable(reply))
    throw new PageError(
      "robots",
      `robots.txt answers HTTP ${status}, so it is not known whether the page may be read; try later with "sluice retry", or see <http robots>`,
    );
  if (!isSuccess(reply)) return undefined;
  // Half a line would be a wider rule than the whole.
  return decodeText(bytes.length > MAX_BYTES ? bytes.subarray(0, bytes.lastIndexOf("\n", MAX_BYTES) + 1) : bytes);
}
