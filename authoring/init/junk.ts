// Fields that recur in every row or page, and yet say nothing about the record.
import { shareOf } from "../samples.ts";
import type { Field } from "./draft.ts";
import { present } from "./values.ts";

/** The labels of a page's controls, advertisements and small print. */
const FURNITURE =
  /^(?:[上下]一[篇条页]|.*位置$|字[号体]|分享|打印|关闭|扫一扫|版权|技术支持|备案|网站标识|操作$|温馨提示|注意?$|免责|(?:广告|推广)$|(?:advert(?:isement)?|sponsored)$|(?:prev(?:ious)?|next|share|print|follow us|copyright|powered by|font size|text size|actions?|note|you are here|page generated|skip to)\b)/i;
/** The words on a link or a button that does something. */
const ACTION =
  /^\P{L}*(?:(?:add|save|share|remove|compare|buy|book|read|view|see|show|learn|download|edit|delete|reply|apply|details?|more)\b|(?:点击|立即)?(?:查看|详[细情]|收藏|分享|编辑|删除|下载|预览|购买|加入|报名|阅读|更多|回复))/iu;
const RANK = /rank|place|排名|名次|排行/i;

/** A row's number changes whenever the list gains a row, and with it would every record. */
function countsRows({ values, label = "", hints }: Field): boolean {
  const numbers = values.map((value) =>
    Number(/^[^\p{L}\p{Sc}\d]*(\d{1,4})[^\p{L}\p{Sc}\d]*$/u.exec(value ?? "")?.[1]),
  );
  const isRun = numbers.length >= 3 && numbers.every((number, at) => number === at + 1);
  return isRun && !/^(?:id|编号)$/i.test(label) && ![label, ...hints].some((name) => RANK.test(name) || name === "id");
}

function isControl({ kind, elements = [], values, prominence }: Field): boolean {
  const isClickable = shareOf(elements.filter(Boolean), (element) => /^(?:a|button)$/.test(element?.name ?? "")) >= 0.8;
  return (
    kind === "text" && isClickable && prominence <= 0.4 && shareOf(present(values), (text) => ACTION.test(text)) >= 0.8
  );
}

export function isJunk(field: Field): boolean {
  // A member of some data is there on purpose, whatever it is called.
  if (!field.elements) return false;
  return FURNITURE.test(field.label ?? "") || countsRows(field) || isControl(field);
}
