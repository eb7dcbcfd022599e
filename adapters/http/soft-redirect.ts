import { decodeHTMLAttribute } from "entities/decode";
import { resolveAddress } from "../../engine/web/address.ts";
import { decodeBytes, detectCharset } from "../../engine/web/charset.ts";
import { MAX_REDIRECT_DELAY_MS, scriptTarget } from "./script-redirect.ts";
import { hasVisibleBytes } from "./visible-bytes.ts";

export interface Landing {
  bytes: Buffer;
  url: string;
  contentType: string;
  /** The rule's. */
  charset?: string;
  /** The `Refresh` header. */
  refresh?: string;
}

const MAX_VISIBLE_CHARACTERS = 200;
/** An entity is the most bytes that one character takes, so with this many bytes of text the page is a real one. */
const SURELY_VISIBLE_BYTES = MAX_VISIBLE_CHARACTERS * 8;
const HINT = /efresh|EFRESH|location/;
const MAX_PAGE_BYTES = 1024 * 1024;
/** A comment, an element whose content is not shown, or a tag. Each may run to the end, so none is ever tried twice. */
const MARKUP =
  /<!--[^]*?(?:-->|$)|<(script|style|noscript|title|template)\b([^>]*)>?([^]*?)(?:<\/\1[^>]*>?|$)|<[a-z/!?](?:=\s*"[^"]*"?|[^>])*>?/gi;

/** Where a page sends the browser by a refresh or a plain script, if it has next to nothing of its own to show. */
export function softRedirectOf({ bytes, url, contentType, charset: override, refresh }: Landing): string | null {
  if (bytes.length > MAX_PAGE_BYTES || (contentType && !/html|text\/plain/i.test(contentType))) return null;
  // This runs for every page, so most must be turned away without being decoded.
  const isWide = bytes[2] === 0 || bytes[3] === 0;
  if (!isWide && hasVisibleBytes(bytes, SURELY_VISIBLE_BYTES)) return null;
  const rough = isWide ? bytes.toString("latin1").replaceAll("\0", "") : bytes.toString("latin1");
  const isMarkup = /html/i.test(contentType) ? !/^\s*(?:[[{]|[\w$.]+\()/.test(rough) : /^\W*</.test(rough);
  if (!refresh && !(isMarkup && HINT.test(rough))) return null;
  if (visibleText(rough).length > SURELY_VISIBLE_BYTES) return null;

  const charset = detectCharset(bytes, contentType, override);
  const html = decodeBytes(bytes, charset);
  if (Array.from(decodeHTMLAttribute(visibleText(html))).length >= MAX_VISIBLE_CHARACTERS) return null;
  const { tags, scripts } = partsOf(html);
  const find = (name: string): string[] => tags.filter((tag) => tag.toLowerCase().startsWith(`<${name}`));
  const refreshes = find("meta").filter((tag) => attribute(tag, "http-equiv").trim().toLowerCase() === "refresh");
  const link =
    [refresh ?? "", ...refreshes.map((tag) => attribute(tag, "content"))].map(refreshTarget).find(Boolean) ??
    scriptTarget([...scripts, attribute(find("body")[0] ?? "", "onload")]);
  const base = resolveAddress(attribute(find("base")[0] ?? "", "href"), url) ?? url;
  return link ? resolveAddress(link, base, charset) : null;
}

/** Stops as soon as there is surely too much of it. */
function visibleText(html: string): string {
  let text = "";
  let from = 0;
  const add = (to: number): void => {
    const run = html.slice(from, to);
    if (/\S/.test(run)) text += run.replace(/\s+/g, " ");
  };
  for (const { 0: markup, index } of html.matchAll(MARKUP)) {
    if (index > from) add(index);
    if (text.length > SURELY_VISIBLE_BYTES) return text;
    from = index + markup.length;
  }
  add(html.length);
  return text.replace(/ +/g, " ").trim();
}

function partsOf(html: string): { tags: string[]; scripts: string[] } {
  const tags: string[] = [];
  const scripts: string[] = [];
  for (const [whole, name, attributes = "", content = ""] of html.replace(/<\/?noscript\b/gi, "<p").matchAll(MARKUP)) {
    if (!name) tags.push(whole);
    else if (name.toLowerCase() === "script" && /^$|script$|^module$/i.test(attribute(attributes, "type")))
      scripts.push(content);
  }
  return { tags, scripts };
}

function attribute(tag: string, wanted: string): string {
  for (const [, name, double, single, bare] of tag.matchAll(
    /([^\s=/<>]+)(?:\s*=\s*(?:"([^"]*)"?|'([^']*)'?|([^\s>]*)))?/g,
  ))
    if (name?.toLowerCase() === wanted) return decodeHTMLAttribute(double ?? single ?? bare ?? "");
  return "";
}

/** The "shared declarative refresh steps" of WHATWG HTML, except that the delay may be missing. */
function refreshTarget(content: string): string | undefined {
  const rest = content.trim().replace(/^[\d.]*\s*[;,]?\s*(?:url\s*=\s*)?/i, "");
  if (rest === content.trim() || parseInt(content, 10) * 1000 > MAX_REDIRECT_DELAY_MS) return undefined;
  const quote = /^["']/.exec(rest)?.[0];
  return (quote ? rest.split(quote)[1] : rest)?.trim() || undefined;
}
