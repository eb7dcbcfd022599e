import { decodeHTMLAttribute } from "entities/decode";
import { decodeBytes, detectCharset } from "../../engine/web/charset.ts";

const MAX_VISIBLE_CHARACTERS = 200;
/** An entity is the most bytes that one character takes, so with this many bytes of text the page is a real one. */
const SURELY_VISIBLE_BYTES = MAX_VISIBLE_CHARACTERS * 8;
const MAX_REDIRECT_PAGE_BYTES = 64 * 1024;
const HIDDEN = /<!--[^]*?(?:-->|$)|<(script|style|noscript|title)\b[^]*?(?:<\/\1[^>]*>|$)|<[a-z/!?][^>]*>?/gi;
const ASSIGNMENT =
  /(?<![\w$.])(?:(?:window|document|top|self|parent)\s*\.\s*)*location\s*(?:(?:\.\s*href\s*)?=\s*(["'])([^"'\n]+)\1(?!\s*\+)|\.\s*(?:replace|assign)\s*\(\s*(["'])([^"'\n]+)\3\s*\))/;

/** Where a page sends the browser by a meta refresh or a plain script, if it has next to nothing of its own to show. */
export function softRedirectOf(
  bytes: Buffer,
  contentType: string,
  override: string | undefined,
): { link: string; charset: string } | undefined {
  if (bytes.length > MAX_REDIRECT_PAGE_BYTES || (contentType && !/html|text\/plain/i.test(contentType)))
    return undefined;
  // This runs on the main thread for every page, so most must be turned away without being decoded.
  const rough = bytes.toString("latin1");
  if (!/refresh|location/i.test(rough) || !/^\W*</.test(rough) || visibleText(rough).length > SURELY_VISIBLE_BYTES)
    return undefined;
  const charset = detectCharset(bytes, contentType, override);
  const html = decodeBytes(bytes, charset);
  if (Array.from(decodeHTMLAttribute(visibleText(html))).length >= MAX_VISIBLE_CHARACTERS) return undefined;
  const scripts: string[] = [];
  const markup = html.replace(
    /<!--[^]*?(?:-->|$)|<script\b[^>]*>([^]*?)(?:<\/script|$)/gi,
    (_, code?: string) => (scripts.push(code ?? ""), ""),
  );
  const onload = /<body\s[^>]*onload\s*=\s*(?:"([^"]*)"|'([^']*)')/i.exec(markup);
  const link = metaRefresh(markup) ?? [...scripts, onload?.[1] ?? onload?.[2] ?? ""].map(scriptTarget).find(Boolean);
  return link ? { link, charset } : undefined;
}

function visibleText(html: string): string {
  return html.replace(HIDDEN, "").replace(/\s+/g, " ").trim();
}

function metaRefresh(markup: string): string | undefined {
  const tag = markup.match(/<meta\s[^>]*>/gi)?.find((meta) => /http-equiv\s*=\s*["']?\s*refresh/i.test(meta));
  const [, ...quoted] = /\scontent\s*=\s*(?:"([^"]*)"|'([^']*)'|([^\s>]+))/i.exec(tag ?? "") ?? [];
  return refreshTarget(decodeHTMLAttribute(quoted.find(Boolean) ?? ""));
}

/** WHATWG HTML §7.7, for the `Refresh` header too. */
export function refreshTarget(content: string): string | undefined {
  return /^\s*[\d.]*\s*[;,\s]\s*(?:url\s*=\s*)?(["']?)(.+?)\1?\s*$/i.exec(content)?.[2]?.trim();
}

/** Only an assignment that is sure to run: not under a condition, in a handler, or in a function that nothing calls. */
function scriptTarget(script: string): string | undefined {
  const code = script.replace(/\/\*[^]*?\*\/|(?<![:"'\\])\/\/.*|<!--/g, "");
  const match = ASSIGNMENT.exec(code);
  if (!match) return undefined;
  let before = code.slice(0, match.index).replace(/"[^"\n]*"|'[^'\n]*'/g, "");
  // Blocks that ended earlier have no say.
  for (let shorter; (shorter = before.replace(/\{[^{}]*\}/g, ";")) !== before;) before = shorter;
  const enclosing = before.split("{").map((part) => part.slice(part.lastIndexOf(";") + 1));
  const isSure = (opening: string): boolean => {
    const name = /function\s+([\w$]+)/.exec(opening)?.[1];
    if (name) return code.split(name).length > 2;
    if (/\b(if|else|case|catch|while)\b|[?&|]/.test(opening)) return false;
    return (
      !/function|=>/.test(opening) || /setTimeout|onload|\$\(\s*function|ready\(|^\s*[(!]\s*function/.test(opening)
    );
  };
  return enclosing.every(isSure) ? (match[2] ?? match[4])?.replaceAll("\\/", "/") : undefined;
}
