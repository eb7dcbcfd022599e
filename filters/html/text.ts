import type { AnyNode, ParentNode } from "domhandler";
import { hides, isHidden, MAY_HIDE } from "./hidden.ts";
import { isElement, isText, walk } from "./nodes.ts";
import { parseFragment } from "./parse.ts";
import { decodeEntities, parseAttributes, Scanner } from "./scanner.ts";

const words = (list: string): Set<string> => new Set(list.split(" "));

export const BLOCKS = words(
  "address article aside blockquote body br caption center dd details dialog dir div dl dt fieldset figcaption figure footer form " +
    "h1 h2 h3 h4 h5 h6 header hgroup hr html legend li main menu nav ol option p pre section summary table tbody tfoot thead title tr ul",
);
/** Elements whose content a reader never sees as text. */
export const UNSEEN = words("script style noscript template iframe noembed noframes");
export const VOID = words("area br col embed hr img input param source track wbr");
const TEXT_ONLY = words("title textarea xmp");
// Single spaces, by far the commonest white space, are left alone.
const LOOSE_SPACE = /\s{2,}|[^\S ]/g;

/** Gathers text into lines, with white space collapsed. */
class Lines {
  #done = "";
  #line = "";

  add(text: string): void {
    this.#line += text;
  }

  /** At the start or the end of an element. */
  addEdge(name: string): void {
    if (BLOCKS.has(name)) this.finish();
    else if (name === "td" || name === "th") this.#line += " ";
  }

  /** Ends the line, and gives all so far. */
  finish(): string {
    const line = this.#line.trim().replace(LOOSE_SPACE, " ");
    this.#line = "";
    if (line) this.#done = this.#done ? `${this.#done}\n${line}` : line;
    return this.#done;
  }
}

/** What a reader sees: white space collapsed, a line break between blocks and a space between cells. The root counts even if it is hidden. */
export function textOfNode(root: ParentNode, isLeftOut?: (node: AnyNode) => boolean): string {
  const lines = new Lines();
  walk(
    root,
    (node) => {
      if (isText(node)) lines.add(node.data);
      if (!isElement(node) || UNSEEN.has(node.name) || isHidden(node)) return false;
      lines.addEdge(node.name);
      return !isLeftOut?.(node);
    },
    (element) => lines.addEdge(element.name),
  );
  return lines.finish();
}

/** The same for a piece of source. It builds a tree only if a hidden element has no end tag. */
export function textOfMarkup(markup: string): string {
  const source = markup.includes("<![CDATA[") ? markup.replace(/<!\[CDATA\[([^]*?)(?:\]\]>|$)/g, "$1") : markup;
  const scanner = new Scanner(source);
  const lines = new Lines();
  const mayHide = MAY_HIDE.test(source);
  /** The hidden element that is open, and how many of its name are. */
  let hidden: { name: string; depth: number } | undefined;
  const addText = (): void => lines.add(hidden ? "" : decodeEntities(scanner.text));
  while (scanner.next()) {
    const { kind, name } = scanner;
    if (mayHide && !hidden && kind === "start" && isHiddenTag(scanner)) {
      if (VOID.has(name)) continue;
      hidden = { name, depth: 0 };
    }
    if (kind === "text") addText();
    else if (hidden) {
      if (name === hidden.name && (kind === "start" || kind === "end")) hidden.depth += kind === "start" ? 1 : -1;
      if (hidden.depth === 0) hidden = undefined;
    } else if (kind === "start" || kind === "end") lines.addEdge(name);
    // "a<b" in a short value is more likely text than the start of a tag.
    else if (scanner.isCutOff && !/^<!|=/.test(source.slice(scanner.start))) addText();
    if (kind === "start" && (UNSEEN.has(name) || TEXT_ONLY.has(name)) && !(scanner.selfClosing && name !== "script")) {
      scanner.nextRawText();
      if (TEXT_ONLY.has(name)) addText();
    }
  }
  return hidden ? textOfNode(parseFragment(source).root) : lines.finish();
}

function isHiddenTag({ name, inner }: Scanner): boolean {
  return MAY_HIDE.test(inner) && hides(name, parseAttributes(inner));
}
