import { fold } from "./fold.ts";
import { pattern } from "./spans.ts";

/** How the cells of a table's column are read. */
export type Column = "code" | "ignored" | "text";

const SUBJECT_COLUMN = pattern`${"代码 名称 简称 股票 个股 点评 建议 评级 评论 股评 观点 诊断"}|^${"内容 正文 CODE SYMBOL NAME STOCK TEXT COMMENT CONTENT RATING"}$`;
const CODE_COLUMN = pattern`代码$|^${"CODE SYMBOL"}$`;
/** Columns whose cells would be misread: a broker is a stock too, and an earlier rating is no advice. */
const IGNORED_COLUMN = pattern`^${"序号 编号 排名 相关.* 链接 ID DATE TIME AUTHOR SOURCE BROKER URL"}$|${"机构 券商 来源 作者 分析师 研究员 日期 时间 价格? 幅 量 额 市值 行业 板块 变动 变化"}(?:名称|简称)?(?:\(.*\))?$|${"上次 前次 上期 原评级"}`;
const LONGEST_LABEL = 10;

/** How many of a row's cells name a column of comments. A row with anything but labels has none. */
export function countLabels(cells: string[]): number {
  const areLabels = cells.length > 1 && cells.every((cell) => cell.length <= LONGEST_LABEL && !/\d{4}/.test(cell));
  return areLabels ? cells.filter((cell) => SUBJECT_COLUMN.test(fold(cell.trim()))).length : 0;
}

export function columnsOf(header: string[]): Column[] {
  return header
    .map((cell) => fold(cell.trim()))
    .map((label) => (IGNORED_COLUMN.test(label) ? "ignored" : CODE_COLUMN.test(label) ? "code" : "text"));
}

/** A row as one comment. */
export function textOfRow(cells: string[], columns: Column[]): string {
  return cells
    .map((cell, at) => (columns[at] === "ignored" ? "" : columns[at] === "code" ? (codeIn(cell) ?? cell) : cell).trim())
    .filter(Boolean)
    .join(" ");
}

/** A cell that is only a number, with the leading zeros that a spreadsheet dropped. Hong Kong's codes have five digits. */
export function codeIn(cell: string): string | undefined {
  const digits = /^[\s='"]*(\d{1,6})(?:\.0+)?[\s"]*$/.exec(fold(cell))?.[1];
  return digits?.padStart(/^0\d{4}$/.test(digits) ? 5 : 6, "0");
}
