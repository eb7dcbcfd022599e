import type { AnyNode, Element } from "domhandler";
import { isElement, walk } from "../html/nodes.ts";
import { parseFragment, parseHtml } from "../html/parse.ts";
import { BLOCKS, textOfMarkup, textOfNode, UNSEEN } from "../html/text.ts";
import { readCells } from "../keys/csv.ts";
import { type Column, columnsOf, countLabels, textOfRow } from "./columns.ts";
import { fold } from "./fold.ts";
import { pattern } from "./spans.ts";

/** A paragraph, a line or a table row: what may be one comment. */
export interface Passage {
  text: string;
  isHeading: boolean;
  /** True for the cells of a table row, which make a comment by themselves. */
  isRow: boolean;
}

const FURNITURE = new Set(["head", "title", "nav", "footer", "button", "select", "textarea"]);
const TAG = /<[a-z!/][^<>]*>/i;
const MARKUP = /<[a-z!/][^<>]*>|&#?\w+;/i;
const HEADER_LINES = 10;
const BARE_LABEL = pattern`^${"股票 证券 个股 最新 投资"}?${"代码 名称 简称 点评 评级 评论 股评 内容 正文 [A-Z]+"}$`;

const childrenOf = (element: Element): Element[] => element.children.filter(isElement);
const isFurniture = (node: AnyNode): boolean =>
  isElement(node) && (UNSEEN.has(node.name) || FURNITURE.has(node.name) || "hidden" in node.attribs);

/** The cells of a row of data. A row that lays out a page, with a table or an article in a cell, gives none. */
function cellsOf(row: Element): string[] | undefined {
  let hasTable = false;
  walk(row, (node) => !(hasTable ||= isElement(node) && node.name === "table"));
  if (hasTable) return undefined;
  const cells = childrenOf(row).map((cell) => textOfNode(cell, isFurniture));
  const isLayout = cells.some((cell) => cell.includes("\n") && (cells.length < 2 || cell.split("\n").length > 3));
  return isLayout ? undefined : cells.map((cell) => cell.replaceAll("\n", " "));
}

function isHeader(row: Element, cells: string[]): boolean {
  return childrenOf(row).every(({ name }) => name === "th") || (countLabels(cells) > 1 && !row.prev?.prev);
}

/** A comment a line, or the rows of a CSV file with a header. */
function passagesOfText(source: string): Passage[] {
  const lines = source.split(/\r\n?|\n/).filter((line) => /[^\s,;]/.test(line));
  const isHeaderRow = (cells: string[]): boolean =>
    countLabels(cells) > 1 || (countLabels(cells) === 1 && columnsOf(cells).includes("ignored"));
  const labels = lines
    .slice(0, HEADER_LINES)
    .map((line) => line.replaceAll('"', "").split(/[,;\t]/))
    // 股票涨了,建议持有 is a comment.
    .find((cells) => isHeaderRow(cells) && cells.some((cell) => BARE_LABEL.test(fold(cell.trim()))));
  const rows = labels ? readCells(source, labels) : [];
  const header = rows.findIndex(isHeaderRow);
  const columns = columnsOf(rows[header] ?? []);
  const texts = header < 0 ? lines : rows.slice(header + 1).map((cells) => textOfRow(cells, columns));
  return texts
    .map((text) => (MARKUP.test(text) ? textOfMarkup(text) : text).replace(/[\r\n]+/g, " ").trim())
    .filter(Boolean)
    .map((text) => ({ text, isHeading: false, isRow: header >= 0 }));
}

export const isWholePage = (source: string): boolean => /<(?:!doctype|html|head|body)\b/i.test(source.slice(0, 4000));

/** The passages of a page, of a piece of markup or of plain text, in reading order. */
export function passagesOf(source: string, isTextFile: boolean): Passage[] {
  if (!isWholePage(source) && (isTextFile || !TAG.test(source))) return passagesOfText(source);
  const passages: Passage[] = [];
  const add = (text: string, isHeading = false, isRow = false): void => {
    if (text) passages.push({ text, isHeading, isRow });
  };
  let line = "";
  let columns: Column[] = [];
  const endLine = (name: string): void => {
    add(line.replace(/\s+/g, " ").trim(), /^(?:h[1-6]|dt)$/.test(name));
    line = "";
  };
  const enter = (node: AnyNode): boolean => {
    if (node.nodeType === 3) line += node.data;
    if (!isElement(node) || isFurniture(node)) return false;
    if (BLOCKS.has(node.name) || node.name === "td") endLine("");
    if (node.name === "table") columns = [];
    const cells = node.name === "tr" ? cellsOf(node) : undefined;
    if (!cells) return true;
    if (isHeader(node, cells)) columns = columnsOf(cells);
    else add(textOfRow(cells, columns.length === cells.length ? columns : []), false, true);
    return false;
  };
  walk((isWholePage(source) ? parseHtml(source) : parseFragment(source)).root, enter, ({ name }) => {
    if (BLOCKS.has(name)) endLine(name);
  });
  endLine("");
  return passages;
}
