// What feeds and other XML add to their markup: base addresses, and text that is HTML.
import type { Element } from "domhandler";
import { resolveAddress } from "../../engine/web/address.ts";
import { parseAttributes } from "./scanner.ts";

type Resolve = (link: string) => string | null;

/** An `xml:base`, which may be relative to the one around it. */
export interface XmlBase {
  href: string;
  outer?: XmlBase | undefined;
  /** Once it is known. It is null for one that is no web address. */
  absolute?: string | null;
}

/** Resolves links by a base. `onPage` resolves them by the page's address. */
export function resolverFor(base: XmlBase | undefined, onPage: Resolve): Resolve {
  if (!base) return onPage;
  const within = (outer: XmlBase | undefined, link: string): string | null =>
    outer?.absolute ? resolveAddress(link, outer.absolute) : onPage(link);
  const unknown: XmlBase[] = [];
  for (let each: XmlBase | undefined = base; each && each.absolute === undefined; each = each.outer) unknown.push(each);
  for (const each of unknown.reverse()) each.absolute = within(each.outer, each.href);
  return (link) => within(base, link);
}

/** The base of a document's root element. */
export function baseOfRoot(source: string): XmlBase | undefined {
  const head = source.slice(0, 8000).replace(/<!--[^]*?(?:-->|$)/g, "");
  const href = head.includes("xml:base") ? parseAttributes(/<[\w:.-]+([^>]*)>/.exec(head)?.[1] ?? "")["xml:base"] : "";
  return href ? { href } : undefined;
}

/** The elements of Atom, RSS and Media RSS that hold words for people. */
const WORDS = /^(\w+:)?(title|subtitle|tagline|summary|content|rights|description|encoded)$/;
const HTML_TAG = /<\/[a-z][a-z\d]*\s*>|<(br|img|p|hr)\b[^<>]*>/i;
const HTML_ENTITY = /&(?:#\d+|#x[\da-f]+|[a-z][a-z\d]{1,31});/i;
const HTML_ONLY_ENTITY = /&(?!(?:lt|gt|amp);)(?:#\d+|#x[\da-f]+|[a-z][a-z\d]{1,31});/i;

/** What an element's `type` says that it holds (RFC 4287 §3.1). */
export function declaredType({ name, attribs }: Element): "text" | "html" | "xhtml" | undefined {
  if (!WORDS.test(name)) return undefined;
  const type = attribs.type?.toLowerCase() ?? "";
  if (/^(text|plain|text\/plain)$/.test(type)) return "text";
  if (type === "html" || type === "text/html") return "html";
  return type === "xhtml" || type === "application/xhtml+xml" ? "xhtml" : undefined;
}

/**
 * How to read the text of an XML element. Where no type is declared it is often HTML that was escaped or put in CDATA,
 * which its tags give away, or text whose entities were escaped twice.
 */
export function natureOf(text: string, holder: Element | undefined): "text" | "html" | "entities" {
  const declared = holder && declaredType(holder);
  if (declared) return declared === "html" ? "html" : "text";
  // Atom's default is text. Its publishers keep to that in titles, and often do not in summaries.
  const isAtomTitle = holder?.name === "title" && /^(entry|feed)$/.test((holder.parent as Element | null)?.name ?? "");
  if (!isAtomTitle && HTML_TAG.test(text)) return "html";
  return (holder && WORDS.test(holder.name) ? HTML_ENTITY : HTML_ONLY_ENTITY).test(text) ? "entities" : "text";
}

/** XHTML as an HTML parser needs it: without prefixes, CDATA or elements that close themselves. */
export function htmlOfXhtml(source: string): string {
  return source.replace(
    /<!\[CDATA\[([^]*?)(?:\]\]>|$)|<(\/?)(?:[\w.-]+:)?([\w.-]+)([^<>]*)>/g,
    (_, data: string | undefined, slash: string, name: string, rest: string) => {
      if (data !== undefined) return data.replaceAll("&", "&amp;").replaceAll("<", "&lt;");
      return rest.endsWith("/") && name !== "br"
        ? `<${name}${rest.slice(0, -1)}></${name}>`
        : `<${slash}${name}${rest}>`;
    },
  );
}
