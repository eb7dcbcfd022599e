import { Document, type ParentNode, Text } from "domhandler";
import { decodeHTMLStrict } from "entities/decode";
import type * as Htmlparser2 from "htmlparser2";
import { adapter } from "parse5-htmlparser2-tree-adapter";
import { lazyPackage } from "../../engine/lazy.ts";
import { parseQuickly } from "./fast-path.ts";
import type { XmlBase } from "./feeds.ts";
import { MAX_DEPTH, SourceElement, tooDeep, type Tree } from "./nodes.ts";
import { TreeBuilder } from "./tree-builder.ts";

const htmlparser2 = lazyPackage<typeof Htmlparser2>("htmlparser2");

/** The tree that a browser builds. With a context, that of a fragment inside an element of that name. */
export function parseHtml(source: string, context?: string): Tree {
  return parseQuickly(source, context) ?? new TreeBuilder(source, context).readPlainly();
}

/** Parses a piece of a page in the context that it needs, so that a bare `<td>` survives. */
export function parseFragment(source: string): Tree {
  if (/^\s*(<!--[^]*?-->\s*)?<(!doctype|html|head|body)[\s>]/i.test(source.slice(0, 2000))) return parseHtml(source);
  const firstTablePart =
    /<(table|caption|colgroup|col|thead|tbody|tfoot|tr|td|th)[\s/>]/i.exec(source)?.[1]?.toLowerCase() ?? "table";
  return parseHtml(source, firstTablePart === "table" ? "div" : "table");
}

/** A doctype in which a document declares entities of its own. */
const OWN_DECLARATIONS = /(<!DOCTYPE\s[^<>[]*)\[[^]*?\]\s*>/;
const ENTITY = /<!ENTITY\s+([\w.-]+)\s+(?:"([^"]{0,200})"|'([^']{0,200})')/g;

export function looksLikeXml(text: string, contentType: string): boolean {
  const head = text
    .slice(0, 4000)
    .replace(/<!--[^]*?(?:-->|$)/g, "")
    .replace(OWN_DECLARATIONS, "$1>");
  const root = /^\s*(?:<[?!][^>]*>\s*)*<([\w:.-]+)/.exec(head)?.[1];
  if (root === undefined || /^html$/i.test(root) || /<!doctype\s+html/i.test(head)) return false;
  return /^[^;]*[/+]xml\b/i.test(contentType)
    ? !contentType.includes("xhtml")
    : /^\s*<\?xml\s/.test(head) || /^(rss|feed|urlset|sitemapindex|rdf:RDF)$/.test(root);
}

/** A document's own entities are short and are replaced once, so they cannot blow it up, and none names a file. */
function decoderFor(declarations: string): (text: string) => string {
  const own = new Map(
    Array.from(declarations.matchAll(ENTITY), ([, name, double, single]) => [`&${name};`, double ?? single]),
  );
  const expand = (text: string): string => (own.size ? text.replace(/&[\w.-]+;/g, (all) => own.get(all) ?? all) : text);
  return (text) => (text.includes("&") ? decodeHTMLStrict(expand(text)) : text);
}

/** Forgiving, as feeds need: it knows HTML's entities. CDATA becomes text, and namespaces are only part of names. */
export function parseXml(source: string, outerBase?: XmlBase): Tree {
  const decode = decoderFor(OWN_DECLARATIONS.exec(source.slice(0, 4000))?.[0] ?? "");
  let isInCdata = false;
  const root = new Document([]);
  const open: ParentNode[] = [root];
  const current = (): ParentNode => open.at(-1) ?? root;
  const parser: Htmlparser2.Parser = new (htmlparser2().Parser)(
    {
      onopentag(name, attributes) {
        const element = new SourceElement(name, Object.create(null) as typeof attributes);
        for (const [attribute, value] of Object.entries(attributes)) element.attribs[attribute] = decode(value);
        const [href, outer] = [element.attribs["xml:base"], (current() as SourceElement).xmlBase ?? outerBase];
        const base = href ? { href, outer } : outer;
        if (base) element.xmlBase = base;
        // Its constructor takes these two names for HTML's.
        element.type = "tag" as typeof element.type;
        element.outerStart = parser.startIndex;
        element.innerStart = parser.endIndex + 1;
        adapter.appendChild(current(), element);
        if (open.push(element) > MAX_DEPTH + 1) throw tooDeep();
      },
      onclosetag(_name, isImplied) {
        const element = open.pop() as SourceElement;
        element.innerEnd = Math.max(element.innerStart, parser.startIndex);
        element.outerEnd = isImplied ? element.innerEnd : parser.endIndex + 1;
      },
      oncdatastart: () => (isInCdata = true),
      oncdataend: () => (isInCdata = false),
      ontext(written) {
        const text = isInCdata ? written : decode(written);
        const last = current().children.at(-1);
        if (last instanceof Text) last.data += text;
        else adapter.appendChild(current(), new Text(text));
      },
      oncomment: (text) => adapter.appendChild(current(), adapter.createCommentNode(text)),
    },
    { xmlMode: true, decodeEntities: false },
  );
  parser.end(source);
  return { root, source, isXml: true };
}
