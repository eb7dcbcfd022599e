import type { AnyNode, ParentNode } from "domhandler";
import { decodeHTML } from "entities/decode";
import { isElement, isText, walk } from "./nodes.ts";
import { Scanner } from "./scanner.ts";

const words = (list: string): Set<string> => new Set(list.split(" "));

export const BLOCKS = words(
  "address article aside blockquote body br caption center dd details dialog dir div dl dt fieldset figcaption figure footer form " +
    "h1 h2 h3 h4 h5 h6 header hgroup hr html legend li main menu nav ol option p pre section summary table tbody tfoot thead title tr ul",
);
/** Elements whose content a reader never sees as text. */
export const UNSEEN = words("script style noscript template iframe noembed noframes");
const CELLS = words("td th");
const TEXT_ONLY = words("title textarea xmp");
// No page has this noncharacter, so it can mark the edges of blocks until white space is collapsed.
const EDGE = "\uffff";
// Single spaces, by far the commonest white space, are left alone.
const LOOSE_SPACE = /[\s\uffff]{2,}|[^\S ]|\uffff/g;

function collapse(text: string): string {
  return text.replace(LOOSE_SPACE, (run) => (run.includes(EDGE) ? "\n" : " ")).trim();
}

function separator(name: string): string {
  return BLOCKS.has(name) ? EDGE : CELLS.has(name) ? " " : "";
}

/** What a reader sees: white space collapsed, a line break between blocks and a space between cells. */
export function textOfNode(root: ParentNode, isLeftOut?: (node: AnyNode) => boolean): string {
  let text = "";
  walk(
    root,
    (node) => {
      if (isText(node)) text += node.data;
      if (!isElement(node) || UNSEEN.has(node.name)) return false;
      text += separator(node.name);
      return !isLeftOut?.(node);
    },
    (element) => (text += separator(element.name)),
  );
  return collapse(text);
}

/** The same for a piece of source, without building a tree. */
export function textOfMarkup(markup: string): string {
  const source = markup.includes("<![CDATA[") ? markup.replace(/<!\[CDATA\[([^]*?)(?:\]\]>|$)/g, "$1") : markup;
  const scanner = new Scanner(source);
  let text = "";
  const addText = (): void => {
    const raw = source.slice(scanner.start, scanner.end);
    text += raw.includes("&") ? decodeHTML(raw) : raw;
  };
  while (scanner.next()) {
    const { kind, name } = scanner;
    if (kind === "text") addText();
    else if (kind === "start" || kind === "end") text += separator(name);
    // "a<b" in a short value is more likely text than the start of a tag.
    else if (scanner.isCutOff && !/^<!|=/.test(source.slice(scanner.start))) addText();
    if (kind === "start" && (UNSEEN.has(name) || TEXT_ONLY.has(name)) && !(scanner.selfClosing && name !== "script")) {
      scanner.nextRawText();
      if (TEXT_ONLY.has(name)) addText();
    }
  }
  return collapse(text);
}
