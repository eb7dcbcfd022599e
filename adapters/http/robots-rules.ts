import { lazyPackage } from "../../engine/lazy.ts";

interface Parsed {
  isDisallowed(url: string, agent: string): boolean | undefined;
  getCrawlDelay(agent: string): number | undefined;
}

export interface RobotsRules {
  forbids(url: URL): boolean;
  crawlDelayMs: number;
}

const robotsParser = lazyPackage<(url: string, text: string) => Parsed>("robots-parser");
const RECORD = /^\s*(user-agent|allow|disallow|crawl-delay)\s*:\s*([^#]*)/i;

/**
 * Reads a robots.txt by RFC 9309. The parser compares text as it stands, and lets any line end a group. So it is given
 * only the lines of groups (§2.2.4), with patterns and addresses in one spelling (§2.2.2).
 */
export function parseRobots(origin: string, text: string, userAgent: string): RobotsRules {
  // A browser-like user agent names its crawler after "compatible;".
  const agent = productToken(/compatible;\s*(\S+)/i.exec(userAgent)?.[1] ?? userAgent);
  const lines = text.split(/[\r\n]/).flatMap((line) => {
    const [, name, value = ""] = RECORD.exec(line) ?? [];
    if (!name) return [];
    return `${name}:${/allow/i.test(name) ? spellPattern(value.trim()) : /agent/i.test(name) ? productToken(value) : value}`;
  });
  const parsed = robotsParser()(`${origin}/robots.txt`, lines.join("\n"));
  return {
    forbids: ({ pathname, search }) =>
      pathname !== "/robots.txt" && parsed.isDisallowed(origin + spell(pathname + search), agent) === true,
    crawlDelayMs: (parsed.getCrawlDelay(agent) ?? 0) * 1000,
  };
}

/** §2.2.1: `MyBot/2.0 (+http://…)` is `MyBot`. */
function productToken(text: string): string {
  return /^\s*\*(?=\s|$)|[^\s/;()*]+/.exec(text)?.[0].trim() ?? "";
}

function spellPattern(pattern: string): string {
  const anchor = pattern.endsWith("$") ? "$" : "";
  const parts = pattern.slice(0, pattern.length - anchor.length).split("*");
  return parts.map(spell).join("*") + anchor;
}

/** Unreserved characters are plain and delimiters stay as they are. All else is escaped, `*` and `$` too (§2.2.3). */
function spell(text: string): string {
  return text.replace(/%[\da-f]{2}|[^\w.~/?&=+,;:@-]/giu, (found) => {
    if (found.length < 3) return Buffer.from(found).toString("hex").toUpperCase().replace(/../g, "%$&");
    const character = String.fromCharCode(parseInt(found.slice(1), 16));
    return /[\w.~-]/.test(character) ? character : found.toUpperCase();
  });
}
