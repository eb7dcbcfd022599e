import type { AnyNode, Element, ParentNode } from "domhandler";
import { escapeAttribute, escapeText } from "entities/escape";
import { isElement, walk } from "./nodes.ts";

const DROPPED = new Set("script noscript noembed noframes template base meta link style animate set".split(" "));
const VOID = new Set("area br col embed hr img input param source track wbr".split(" "));
const ADDRESSES = new Set("href src poster data action formaction cite background xlink:href".split(" "));
const LAZY_SOURCES =
  "data-src data-original data-lazy-src data-lazyload data-actualsrc data-original-src data-echo data-url _src zoomfile".split(
    " ",
  );
const HARMLESS = /^(mailto:|tel:|data:image\/(?!svg))/i;
/** An address in a `srcset`, which may hold commas but not end in one, and its size. */
const CANDIDATE = /([^\s,](?:\S*[^\s,])?)([^,]*)/g;

type Resolve = (link: string) => string | null;

/** The markup inside a node, with links made absolute, lazy images given their real source, and no script left. */
export function cleanHtml(root: ParentNode, resolve: Resolve, isLeftOut?: (node: AnyNode) => boolean): string {
  let html = "";
  walk(
    root,
    (node) => {
      if (node.nodeType === 3) html += escapeText(node.data);
      if (!isElement(node) || DROPPED.has(node.name) || isLeftOut?.(node)) return false;
      html += `<${node.name}${cleanAttributes(node, resolve)}>`;
      return true;
    },
    ({ name }) => (html += VOID.has(name) ? "" : `</${name}>`),
  );
  return html.trim();
}

function cleanAttributes({ name: tag, attribs }: Element, resolve: Resolve): string {
  const isMedia = tag === "img" || tag === "source" || tag === "video" || tag === "audio" || tag === "iframe";
  const lazy = isMedia
    ? LAZY_SOURCES.find((name) => /[./]/.test(attribs[name] ?? "") && !attribs[name]?.startsWith("data:"))
    : undefined;
  const attributes = { ...attribs };
  if (lazy) attributes.src = attribs[lazy] ?? "";
  else if (tag === "img" && !attribs.src)
    attributes.src = (attribs.srcset ?? attribs["data-srcset"] ?? "").trim().split(/,?\s/)[0] ?? "";
  let html = "";
  for (const [name, written] of Object.entries(attributes)) {
    if (name.startsWith("on") || name === "srcdoc" || name === lazy || /[^\w:.-]/.test(name)) continue;
    let value: string | null = written;
    if (ADDRESSES.has(name)) value = written.trim() ? address(written.trim(), resolve) : null;
    else if (name === "srcset")
      value = written.replace(CANDIDATE, (_, url: string, size: string) => (address(url, resolve) ?? "") + size);
    if (value !== null) html += ` ${name}="${escapeAttribute(value).replaceAll("<", "&lt;").replaceAll(">", "&gt;")}"`;
  }
  return html;
}

function address(link: string, resolve: Resolve): string | null {
  // A relative link of a local page has nothing to be made absolute by, and stays as it is.
  return resolve(link) ?? (HARMLESS.test(link) || !link.includes(":") ? link : null);
}
