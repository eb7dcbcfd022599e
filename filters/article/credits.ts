import type { Element } from "domhandler";
import { isElement } from "../html/nodes.ts";
import { textOfNode } from "../html/text.ts";
import { withValues } from "./byline.ts";
import { namesOf, wordsOfNames } from "../outline/hints.ts";
import { type LineBox, CONTROLS, type Line } from "../outline/lines.ts";

export const HAN = /\p{sc=Han}/u;
const LABELS =
  "(?:文章|信息|稿件|本文|内容|资料)?[来來]源|作者|(?:责任|責任)?[编編][辑輯]|责编|审核|校对|摄影|供稿|(?:发布|发表|更新|添加)(?:时间|日期|者|人|机构|单位|于)|时间|日期|浏览|点击|阅读|访问|人气|字号|字体|分享|打印|评论|收藏|举报";
/** Where the value of one field of a Chinese by-line ends. */
const FIELD_END = new RegExp(
  `(?<=^|\\s)(?:${LABELS})|(?:${LABELS})(?:次?数|量)?\\s?[:：\\d]|(?<=^|\\s)\\p{sc=Han}{1,5}\\s?[:：/]|\\d{4}\\s?[-/.年]|\\d\\d-\\d\\d|\\d+\\s?(?:分钟|小时|天)前|[|｜丨【】[\\]，,。；]`,
  "u",
);
/** The endings of names of news outlets. */
export const OUTLET = /^\p{sc=Han}{2,10}(?:[社网網报報台]|新闻|在线|客户端|财经|周刊|杂志|新媒体)$/u;

/** A text up to where the next field of a by-line starts. */
export const firstField = (text: string): string => (text.split(FIELD_END, 1)[0] ?? "").trim();

/** The values that follow a label in some lines. */
export function labelled(lines: Line[], label: RegExp): string[] {
  return withValues(lines).flatMap((text) => {
    const match = label.exec(text);
    if (!match) return [];
    const rest = text.slice(match.index + match[0].length).trim();
    const value = firstField(rest);
    return /[（(]/.test(value) && /[）)]/.test(value) ? value : (value.split(/[（()）]/, 1)[0] ?? "").trim();
  });
}

/** The innermost elements whose names or attributes say that they hold some field. */
export function namedBoxes(boxes: LineBox[], field: RegExp): LineBox[] {
  const matches = boxes.filter(({ node, size }) => {
    const { rel = "", itemprop = "", href = "", "data-testid": testId = "" } = (node as Element).attribs;
    const path = /\/(?:authors?|autor(?:en)?|auteurs?)\//.test(href) ? "author" : "";
    return size > 0 && field.test(wordsOfNames(`${namesOf(node as Element)} ${rel} ${itemprop} ${testId} ${path}`));
  });
  return matches.filter(
    (box, i) => !((matches[i + 1]?.index ?? Infinity) < box.endIndex && (matches[i + 1]?.index ?? 0) > box.index),
  );
}

/** Without its buttons, such as "Follow". */
export const textOfBox = ({ node }: LineBox): string =>
  textOfNode(node, (inner) => isElement(inner) && CONTROLS.has(inner.name));

export const named = (boxes: LineBox[], field: RegExp): string[] => namedBoxes(boxes, field).map(textOfBox);
