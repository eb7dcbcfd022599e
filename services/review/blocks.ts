// Divides content into the parts that a person may cut out: paragraphs, list items, table rows and images.
import type { AnyNode, Element, ParentNode } from "domhandler";
import { UsageError } from "../../engine/errors.ts";
import { isElement, isText, type SourceElement, walk } from "../../filters/html/nodes.ts";
import { parseFragment } from "../../filters/html/parse.ts";
import { BLOCKS, textOfMarkup } from "../../filters/html/text.ts";
import type { KeyType } from "../../rdf/plan.ts";
import type { Block } from "./types.ts";

/** Longer content is neither divided nor searched for links, since a server does that between two requests. */
export const MAX_CONTENT_LENGTH = 500_000;
const MEDIA = new Set(["img", "picture", "video", "audio", "iframe", "embed", "object", "svg", "hr"]);
/** Never divided: what is left of one would mean something else. */
const WHOLE = new Set([...MEDIA, "tr", "pre"]);
const HAS_MEDIA = new RegExp(`<(${[...MEDIA].join("|")})[\\s/>]`, "i");

interface Span {
  start: number;
  end: number;
}

interface Division {
  blocks: Span[];
  /** The elements around blocks, which go with the last of them. */
  containers: Span[];
}

export function blocksOf(content: string, type: KeyType): Block[] {
  return divide(content, type).blocks.map(({ start, end }) => {
    const part = content.slice(start, end);
    return isMarkup(content, type) ? { text: textOfMarkup(part), html: part } : { text: part.trim() };
  });
}

/** The content without some of its blocks, numbered from 1. The rest stays exactly as it is. */
export function cutBlocks(content: string, type: KeyType, numbers: number[]): string | null {
  const { blocks, containers } = divide(content, type);
  const cut = new Set(numbers);
  const wrong = numbers.find((number) => !blocks[number - 1]);
  if (wrong !== undefined)
    throw new UsageError("unknown-block", `there is no block ${wrong}; the field has ${blocks.length}`);
  const [gone, kept] = [true, false].map((is) => blocks.filter((_, index) => cut.has(index + 1) === is));
  const holds = (outer: Span, spans: Span[] = []): boolean =>
    spans.some(({ start, end }) => start >= outer.start && end <= outer.end);
  const emptied = containers.filter((container) => holds(container, gone) && !holds(container, kept));
  let [rest, position] = ["", 0];
  for (const { start, end } of [...(gone ?? []), ...emptied].sort((a, b) => a.start - b.start)) {
    rest += content.slice(position, Math.max(position, start));
    position = Math.max(position, end);
  }
  return (rest + content.slice(position)).trim() || null;
}

function isMarkup(content: string, type: KeyType): boolean {
  return type === "html" || (type === "raw" && /<[a-z][^<>]*>/i.test(content));
}

function divide(content: string, type: KeyType): Division {
  if (content.length > MAX_CONTENT_LENGTH) return { blocks: [], containers: [] };
  if (isMarkup(content, type)) return divideMarkup(content);
  // Markdown has a block for each paragraph or fenced code, and text one for each line.
  const pattern = type === "markdown" ? /```[^]*?\n```\s*|(?:[^\n]*\S[^\n]*(?:\n|$))+\s*/g : /\S[^\n]*\s*/g;
  const blocks = Array.from(content.matchAll(pattern), ({ index, 0: { length } }) => ({
    start: index,
    end: index + length,
  }));
  return { blocks, containers: [] };
}

function divideMarkup(html: string): Division {
  const { root } = parseFragment(html);
  const [blocks, containers, divided] = [[] as Span[], [] as Span[], dividedElements(root)];
  /** Where the loose text and inline elements that are in no block yet begin. */
  let position = 0;
  const takeUpTo = (end: number): void => {
    const part = html.slice(position, end);
    if (end > position && (HAS_MEDIA.test(part) || textOfMarkup(part))) blocks.push({ start: position, end });
    position = Math.max(position, end);
  };
  walk(
    root,
    (node) => {
      if (!isElement(node)) return false;
      const { name, outerStart, innerStart, outerEnd } = node as SourceElement;
      if (outerStart < 0) return true;
      if (divided.has(node)) {
        takeUpTo(outerStart);
        position = Math.max(position, innerStart);
        containers.push({ start: outerStart, end: outerEnd });
        return true;
      }
      // A line break ends its line's block.
      if (name !== "br" && standsAlone(node)) takeUpTo(outerStart);
      if (standsAlone(node)) takeUpTo(outerEnd);
      return false;
    },
    (element) => {
      const { outerStart, innerEnd, outerEnd } = element as SourceElement;
      if (outerStart < 0) return;
      takeUpTo(innerEnd);
      position = Math.max(position, outerEnd);
    },
  );
  takeUpTo(html.length);
  return { blocks, containers };
}

/** A link around nothing but an image counts as the image. */
function standsAlone(node: AnyNode): boolean {
  if (!isElement(node)) return false;
  if (BLOCKS.has(node.name) || MEDIA.has(node.name)) return true;
  const [only, other] = partsOf(node);
  return only !== undefined && !other && isElement(only) && MEDIA.has(only.name);
}

const partsOf = ({ children }: Element): AnyNode[] => children.filter((child) => !isText(child) || child.data.trim());

/** Those that hold more than one block. */
function dividedElements(root: ParentNode): Set<AnyNode> {
  const divided = new Set<AnyNode>();
  const leave = (element: Element): void => {
    const parts = partsOf(element);
    const isMixed = parts.length > 1 && parts.some(standsAlone);
    // An element that the parser made up, such as a tbody, has no tags to keep.
    const hasDivided = parts.some((part) => divided.has(part) || BLOCKS.has((part as Element).name));
    if (isMixed || hasDivided) divided.add(element);
  };
  walk(root, (node) => isElement(node) && !WHOLE.has(node.name), leave);
  return divided;
}
