import { readComment, type StockRow } from "./comment.ts";
import { fold } from "./fold.ts";
import { isWholePage, passagesOf } from "./passages.ts";
import type { Resources } from "./resources.ts";
import { pattern } from "./spans.ts";

/** A title that names one stock, and the lines below it that name no other. */
interface Section {
  code: string | null;
  title: string;
  lines: string[];
  hasGivenRow: boolean;
}

const SMALL_PRINT = pattern`^[【([]?${"免责 声明 风险提示 郑重声明 版权 股市有风险 投资有风险"}|${"关注.{0,8}(?:公众号|微信|微博) 扫码 扫描二维码"}`;
/** A line with at most this many letters besides its stock is the title of what follows. */
const TITLE_SLACK = 8;
const MOST_LINES = 20;

const hasStock = ({ code, name }: StockRow): boolean => code !== null || name !== null;
const saysSomething = ({ action, features }: StockRow): boolean => action !== null || features.length > 0;

/** The rows of the comments in a page, or in the text of a key. */
export function readSource(source: string, isTextFile: boolean, resources: Resources): StockRow[] {
  const passages = passagesOf(source, isTextFile);
  const isPage = isWholePage(source);
  const [only] = passages;
  // The text of a key is a comment whatever it says.
  if (!isPage && only && passages.length === 1) return readComment(only.text, resources);

  const rows: StockRow[] = [];
  let section: Section | undefined;
  const endComment = (): void => {
    if (!section || (section.hasGivenRow && section.lines.length === 0)) return;
    rows.push(...readComment([section.title, ...section.lines].join("\n"), resources).filter(saysSomething));
    Object.assign(section, { lines: [], hasGivenRow: true });
  };

  for (const { text, isHeading, isRow } of passages) {
    const found = readComment(text, resources);
    const [first] = found as [StockRow];
    if (!hasStock(first) && SMALL_PRINT.test(fold(text))) continue;
    const isSameStock = found.length === 1 && first.code !== null && first.code === section?.code && !isRow;
    if (section && !isHeading && (!hasStock(first) || isSameStock)) {
      if (saysSomething(first)) section.lines.push(text);
      // Advice closes a comment. The next line under the same title starts another.
      if (first.action || section.lines.length >= MOST_LINES) endComment();
      continue;
    }
    endComment();
    const slack = text.replace(first.name ?? "", "").replace(/\P{L}/gu, "").length;
    const isBareName = slack <= TITLE_SLACK && !saysSomething(first);
    const isTitle = found.length === 1 && hasStock(first) && !first.action && (isHeading || isBareName);
    section = isTitle ? { code: first.code, title: text, lines: [], hasGivenRow: false } : undefined;
    if (isTitle) continue;
    if (hasStock(first)) rows.push(...found.filter(saysSomething));
    // Without a stock, only the full shape of a comment tells it from the rest of a page.
    else if (isPage ? first.action && first.features.length > 0 : saysSomething(first)) rows.push(first);
  }
  endComment();
  return rows;
}
