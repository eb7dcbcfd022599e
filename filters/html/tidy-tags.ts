// The start tags that do no more than open an element (WHATWG HTML §13.2.6.4.7), and the surroundings in which they do.
import { html } from "parse5";

// Surroundings, as bits. One that is set needlessly costs only time, as the tag then goes to parse5.
/** Anywhere but in the head, the body or a cell, or while a formatting element waits to be reopened. */
export const UNTIDY = 1;
export const IN_HEAD = 2;
export const IN_LINK = 4;
const IN_PARAGRAPH = 8;
const IN_HEADING = 16;
const IN_ITEM = 32;
const IN_DEFINITION = 64;
const IN_BUTTON = 128;
// These four are exact, since a part of a table needs one of them.
export const IN_TABLE = 256;
const IN_ROW_GROUP = 512;
const IN_ROW = 1024;
const IN_COLUMN_GROUP = 2048;
export const BETWEEN_CELLS = IN_TABLE | IN_ROW_GROUP | IN_ROW | IN_COLUMN_GROUP;
/** Added for each open formatting element. Too many of them push one another off the list (the Noah's Ark clause). */
export const FORMATTING = 4096;
export const MAX_FORMATTING = 2;

export interface TidyTag {
  content: "markup" | "raw text" | "none";
  /** The surroundings in which the tag would close or move something. */
  conflicts: number;
  /** For a part of a table, the surroundings that it belongs in. */
  needs: number;
  isFormatting: boolean;
}

const idsOf = (names: string): html.TAG_ID[] => names.split(" ").map(html.getTagID);
const ID_COUNT = Object.keys(html.TAG_ID).length;

/** By parse5's tag id. */
export const TIDY_TAGS = new Array<TidyTag | undefined>(ID_COUNT).fill(undefined);

function define(names: string, content: TidyTag["content"], conflicts: number, needs = 0): void {
  const isFormatting = conflicts >= FORMATTING;
  const tag = { content, conflicts: conflicts | UNTIDY | (needs ? 0 : BETWEEN_CELLS), needs, isFormatting };
  for (const id of idsOf(names)) TIDY_TAGS[id] = tag;
}

const BLOCK = IN_HEAD | IN_PARAGRAPH;
define("any-unknown-name span label sub sup var", "markup", IN_HEAD);
define("b big code em font i s small strike strong tt u", "markup", IN_HEAD | (MAX_FORMATTING * FORMATTING));
define("a", "markup", IN_HEAD | IN_LINK | (MAX_FORMATTING * FORMATTING));
define("address article aside blockquote center details dir div dl fieldset figcaption figure", "markup", BLOCK);
define("footer header hgroup main menu nav ol p section summary ul", "markup", BLOCK);
define("pre table", "markup", BLOCK);
define("colgroup tbody tfoot thead", "markup", 0, IN_TABLE);
define("col", "none", 0, IN_COLUMN_GROUP);
define("tr", "markup", 0, IN_TABLE | IN_ROW_GROUP);
define("td th", "markup", 0, IN_ROW);
define("h1 h2 h3 h4 h5 h6", "markup", BLOCK | IN_HEADING);
define("li", "markup", BLOCK | IN_ITEM);
define("dd dt", "markup", BLOCK | IN_DEFINITION);
define("button", "markup", IN_HEAD | IN_BUTTON);
define("hr", "none", BLOCK);
define("area br embed img input param source track wbr", "none", IN_HEAD);
define("link meta", "none", 0);
define("iframe", "raw text", IN_HEAD);
define("noscript script style", "raw text", 0);

const sets = new Int32Array(ID_COUNT);
const clears = new Int32Array(ID_COUNT);
for (const id of html.SPECIAL_ELEMENTS[html.NS.HTML]) clears[id] = IN_ITEM | IN_DEFINITION;
for (const id of idsOf("address div p")) clears[id] = 0;
for (const id of idsOf("button table")) clears[id] = IN_ITEM | IN_DEFINITION | IN_PARAGRAPH;
for (const id of idsOf("colgroup tbody tfoot thead tr")) clears[id] = BETWEEN_CELLS;
// A cell begins afresh, also as to formatting elements.
for (const id of idsOf("td th")) clears[id] = -1;
for (const [names, bit] of [
  ["table", IN_TABLE],
  ["tbody tfoot thead", IN_ROW_GROUP],
  ["colgroup", IN_COLUMN_GROUP],
  ["tr", IN_ROW],
  ["p", IN_PARAGRAPH],
  ["h1 h2 h3 h4 h5 h6", IN_HEADING],
  ["li", IN_ITEM],
  ["dd dt", IN_DEFINITION],
  ["button", IN_BUTTON],
] as const)
  for (const id of idsOf(names)) sets[id] = bit;

/** The surroundings inside an HTML element, but for the bits that formatting elements add. */
export function surroundingsIn(id: html.TAG_ID, outside: number): number {
  return (outside & ~(clears[id] ?? 0)) | (sets[id] ?? 0);
}
