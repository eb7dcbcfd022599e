import type { AnyNode, Element } from "domhandler";
import { isElement, walk } from "../html/nodes.ts";
import { parseFragment, parseHtml } from "../html/parse.ts";
import { BLOCKS, textOfNode, UNSEEN } from "../html/text.ts";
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
const MARKUP = /<[a-z!/][^<>]*>|&#?\w+;/i;
const SUBJECT_COLUMN = pattern`${"代码 名称 简称 股票 个股 点评 建议 评级 评论 股评 观点 诊断"}`;
/** Columns whose cells would be misread: a broker is a stock too, and an earlier rating is no advice. */
const IGNORED_COLUMN = pattern`^${"序号 排名 相关.* 链接"}$|${"机构 券商 来源 作者 分析师 研究员 日期 时间 价格? 幅 量 额 市值 行业 板块 变动 变化"}(?:名称|简称)?(?:\(.*\))?$|${"上次 前次 上期 原评级"}`;
const LONGEST_LABEL = 10;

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
  const areLabels = cells.length > 1 && cells.every((cell) => cell.length <= LONGEST_LABEL && !/\d{4}/.test(cell));
  const known = cells.filter((cell) => SUBJECT_COLUMN.test(fold(cell))).length;
  return childrenOf(row).every(({ name }) => name === "th") || (areLabels && known > 1 && !row.prev?.prev);
}

export const isWholePage = (source: string): boolean => /<(?:!doctype|html|head|body)\b/i.test(source.slice(0, 4000));

/** The passages of a page, of a piece of markup or of plain text, in reading order. */
export function passagesOf(source: string): Passage[] {
  const passages: Passage[] = [];
  const add = (text: string, isHeading = false, isRow = false): void => {
    if (text) passages.push({ text, isHeading, isRow });
  };
  if (!MARKUP.test(source)) {
    for (const line of source.split(/\r\n?|\n/)) add(line.trim());
    return passages;
  }

  let line = "";
  let ignored: boolean[] = [];
  const endLine = (name: string): void => {
    add(line.replace(/\s+/g, " ").trim(), /^(?:h[1-6]|dt)$/.test(name));
    line = "";
  };
  const enter = (node: AnyNode): boolean => {
    if (node.nodeType === 3) line += node.data;
    if (!isElement(node) || isFurniture(node)) return false;
    if (BLOCKS.has(node.name) || node.name === "td") endLine("");
    if (node.name === "table") ignored = [];
    const cells = node.name === "tr" ? cellsOf(node) : undefined;
    if (!cells) return true;
    if (isHeader(node, cells)) ignored = cells.map((cell) => IGNORED_COLUMN.test(fold(cell)));
    else
      add(cells.filter((cell, at) => cell && !(ignored.length === cells.length && ignored[at])).join(" "), false, true);
    return false;
  };
  walk((isWholePage(source) ? parseHtml(source) : parseFragment(source)).root, enter, ({ name }) => {
    if (BLOCKS.has(name)) endLine(name);
  });
  endLine("");
  return passages;
}
