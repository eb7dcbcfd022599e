import type { Element, ParentNode } from "domhandler";
import { memoize } from "../../engine/lazy.ts";
import { withoutFragment } from "../../engine/web/address.ts";
import { isElement, isText, walk } from "../html/nodes.ts";
import { BLOCKS, UNSEEN } from "../html/text.ts";
import { Topic } from "./topic.ts";

export interface ScoredPage {
  /** From 0 to 1, for each of the links. */
  scores: number[];
  isAbout: boolean;
}

interface Page {
  root: ParentNode;
  url: string;
  resolve(link: string): string | null;
}

/** Where a link stands in the page's text. */
interface Anchor {
  element: Element;
  start: number;
  end: number;
}

const WEIGHTS = { text: 0.4, address: 0.15, context: 0.1, page: 0.35 };
/** The characters on either side of a link, within its block, that are its context. */
const CONTEXT = 120;
const MAX_TEXT = 200_000;
const LEAST_RELEVANCE = 0.15;

const topicOf = memoize((keywords) => new Topic(keywords.split("\n")));

/** Judges how much a page is about a topic, and how much each of its links promises to be. */
export function scorePage(keywords: string[], page: Page, links: string[]): ScoredPage {
  const topic = topicOf(keywords.join("\n"));
  const { text, headline, anchors } = readText(page.root);
  const [named, discussed] = [topic.named(headline), topic.discussed(text.slice(0, MAX_TEXT))];
  const relevance = 0.4 * named + 0.6 * discussed;

  const promises = new Map(links.map((url) => [url, 0]));
  for (const { element, start, end } of anchors) {
    const url = withoutFragment(page.resolve(element.attribs.href ?? "") ?? "");
    const known = promises.get(url);
    if (known === undefined) continue;
    const own = `${text.slice(start, Math.min(end, start + 500))} ${element.attribs.title ?? ""}`;
    const before = text.slice(Math.max(0, start - CONTEXT), start).replace(/^[^]*\n/, "");
    const after = text.slice(end, end + CONTEXT).replace(/\n[^]*/, "");
    const promise = WEIGHTS.text * topic.named(own) + WEIGHTS.context * topic.named(`${before} ${own} ${after}`);
    promises.set(url, Math.max(known, promise));
  }
  const scores = links.map((url) => {
    const score = (promises.get(url) ?? 0) + WEIGHTS.address * topic.named(wordsIn(url)) + WEIGHTS.page * relevance;
    return Math.round(score * 1000) / 1000;
  });
  return { scores, isAbout: relevance >= LEAST_RELEVANCE };
}

/** The visible text with a line break at the edges of blocks, what the page calls itself, and its links. */
function readText(root: ParentNode): { text: string; headline: string; anchors: Anchor[] } {
  let text = "";
  const anchors: Anchor[] = [];
  const headings = new Map<string, [start: number, end: number]>();
  const starts = new Map<Element, number>();
  walk(
    root,
    (node) => {
      if (isText(node)) text += node.data.replace(/\s+/g, " ");
      if (!isElement(node) || UNSEEN.has(node.name)) return false;
      if (BLOCKS.has(node.name)) text += "\n";
      if (/^(a|area|title|h1)$/.test(node.name)) starts.set(node, text.length);
      text += /^(img|area|td|th)$/.test(node.name) ? ` ${node.attribs.alt ?? ""} ` : "";
      return true;
    },
    (element) => {
      const start = starts.get(element);
      if (start !== undefined && element.name.startsWith("a")) anchors.push({ element, start, end: text.length });
      else if (start !== undefined && !headings.has(element.name)) headings.set(element.name, [start, text.length]);
      if (BLOCKS.has(element.name)) text += "\n";
    },
  );
  const headline = [...headings.values()].map(([start, end]) => text.slice(start, end)).join("\n");
  return { text, headline, anchors };
}

function wordsIn(url: string): string {
  const path = url.replace(/^\w+:\/\/[^/]*/, "");
  try {
    return decodeURIComponent(path);
  } catch {
    return path;
  }
}
