// Pages that load their pictures late show a placeholder, and keep the real address in another attribute or in a <noscript>.
import type { AnyNode, Element } from "domhandler";
import { textContent } from "domutils";
import { selectCss } from "./css.ts";
import { isHidden } from "./hidden.ts";
import { isElement, isText, SourceElement, type Tree } from "./nodes.ts";
import { parseFragment } from "./parse.ts";

const MEDIA = new Set(["img", "source", "video", "audio", "iframe"]);
const LAZY_SOURCES =
  "data-src data-original data-lazy-src data-lazyload data-actualsrc data-original-src data-echo data-url _src zoomfile file".split(
    " ",
  );
const LAZY_SETS = ["data-srcset", "data-lazy-srcset", "data-original-set"];
const PLACEHOLDER =
  /^\s*(data:|about:|#|$)|\b(blank|spacer|pixel|transparent|placeholder|loading|lazy|gr[ae]y|1x1)\w*\.(gif|png|svg)\b/i;
/** How far from a placeholder its `<noscript>` may end. */
const NEAR = 8000;
/** An address in a `srcset`, which may hold commas but not end in one, and its size. */
export const CANDIDATE = /([^\s,](?:\S*[^\s,])?)([^,]*)/g;

const isAddress = (text = ""): boolean => /[./]/.test(text) && !/^\s*data:/i.test(text);
const isLazy = ({ attribs }: Element): boolean =>
  [...LAZY_SOURCES, ...LAZY_SETS].some((name) => isAddress(attribs[name]));

/** An element's attributes as they are once the page's script has loaded it. */
export function loadedAttributes({ name, attribs, parent }: Element): Record<string, string> {
  if (!MEDIA.has(name)) return attribs;
  const [source, set] = [LAZY_SOURCES, LAZY_SETS].map((names) => names.find((each) => isAddress(attribs[each])));
  const isReplaced = (each: string): boolean =>
    each === source || each === set || (each === "srcset" && source !== undefined && !isAddress(attribs.srcset));
  const loaded = Object.fromEntries(Object.entries(attribs).filter(([each]) => !isReplaced(each)));
  if (set) loaded.srcset = attribs[set] ?? "";
  if (source) loaded.src = attribs[source] ?? "";
  else if (name === "img" && isAddress(loaded.srcset) && (set || PLACEHOLDER.test(attribs.src ?? "")))
    loaded.src = largestIn(loaded.srcset ?? "");
  else if (name === "img" && PLACEHOLDER.test(attribs.src ?? "")) {
    const offered = setInPicture(parent);
    if (offered) loaded.src = largestIn(offered);
  }
  return loaded;
}

/** What the last `<source>` of a `<picture>` offers, which is the one that most browsers can show. */
function setInPicture(parent: AnyNode | null): string | undefined {
  if (!parent || !isElement(parent) || parent.name !== "picture") return undefined;
  const sources = parent.children.filter(isElement).filter(({ name }) => name === "source");
  return sources.map((source) => loadedAttributes(source).srcset).findLast(isAddress);
}

function largestIn(srcset: string): string {
  const candidates = Array.from(srcset.matchAll(CANDIDATE), ([, url = "", size = ""]) => ({
    url,
    size: parseFloat(size) || 1,
  }));
  return candidates.reduce((largest, each) => (each.size > largest.size ? each : largest)).url;
}

/** The address of what an element shows. */
export function sourceOf(element: Element, tree: Tree): string | undefined {
  if (!isPlaceholder(element) || !(element instanceof SourceElement)) return loadedAttributes(element).src;
  // A pruned tree lacks the element's neighbours, so they are looked for in the source.
  const slice = (start: number, end: number): string =>
    tree.undecoded?.roughSlice(start, end) ?? tree.source.slice(start, end);
  const after = slice(element.outerEnd, element.outerEnd + NEAR);
  const before = slice(Math.max(0, element.outerStart - NEAR), element.outerStart);
  const markup =
    /^\s*<noscript[^>]*>([^]*?)<\/noscript/i.exec(after)?.[1] ??
    /<noscript[^>]*>([^<]*<img[^<]*)<\/noscript>\s*$/i.exec(before)?.[1] ??
    /<picture\b[^<]*(?:<source\b[^<]*)+$/i.exec(before)?.[0].concat("<img >");
  return loadedAttributes(picturesIn(markup ?? "")[0] ?? element).src;
}

/** The pictures that only a `<noscript>` has: most repeat the lazy image beside them, perhaps in another size. */
export function picturesOnlyIn(noscript: Element): Element[] {
  const pictures = picturesIn(textContent(noscript));
  const images = besides(noscript, "img");
  if (pictures.length !== 1 || images.some(isPlaceholder)) return pictures;
  return images.some((image) => isLazy(image) || image.attribs.src === pictures[0]?.attribs.src) ? [] : pictures;
}

/** Whether an image only keeps the place of one in the `<noscript>` beside it. */
export function givesWay(element: Element): boolean {
  return (
    isPlaceholder(element) &&
    besides(element, "noscript").some((noscript) => picturesIn(textContent(noscript)).length > 0)
  );
}

function isPlaceholder(element: Element): boolean {
  return element.name === "img" && PLACEHOLDER.test(loadedAttributes(element).src ?? "");
}

/** What a `<noscript>` holds is text to the parser. Counters of visits, which are hidden or a pixel wide, are no pictures. */
function picturesIn(markup: string): Element[] {
  if (!/<img\s/i.test(markup)) return [];
  return selectCss("img", parseFragment(markup).root, false).filter(
    (image) => !isHidden(image) && !(parseInt(image.attribs.width ?? "", 10) <= 1) && !isPlaceholder(image),
  );
}

function besides(element: Element, name: string): Element[] {
  return [neighbour(element, "next"), neighbour(element, "prev")].filter(
    (node): node is Element => node !== null && isElement(node) && node.name === name,
  );
}

function neighbour(element: Element, way: "prev" | "next"): AnyNode | null {
  let node = element[way];
  while (node && !isElement(node) && !(isText(node) && node.data.trim())) node = node[way];
  return node;
}
