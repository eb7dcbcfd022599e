// Names for fields that neither a label nor the markup explains, from how their values read.
import { shareOf } from "../samples.ts";
import type { Field, Replacement } from "./draft.ts";
import { present, varietyOf } from "./values.ts";

interface Reading {
  name: string;
  pattern: RegExp;
  /** What is no part of the value. */
  strip?: string;
  /** Its values recur from row to row. */
  recurs?: boolean;
}

const READINGS: Reading[] = [
  { name: "author", pattern: /^(?:by|von|文\s*[/／])\s*\S.{0,40}$/i, strip: String.raw`(?i)^(by\b|von\b|文\s*[/／])` },
  { name: "reviews", pattern: /^[(（]?[\d,.]+\s*(?:reviews?|ratings?|[条人]?评价)[)）]?$/i },
  { name: "comments", pattern: /^[(（]?[\d,.]+\s*(?:comments?|repl(?:y|ies)|条?(?:评论|回复))[)）]?$/i },
  { name: "views", pattern: /^[(（]?[\d,.]+[k万]?\s*(?:views?|reads?|[次人]?(?:浏览|阅读|播放))[)）]?$/i },
  {
    name: "status",
    pattern: /^(?:(?:in|out of|low) stock|sold out|(?:un)?available|[有缺无]货|售罄|已[结截售].|[进报].中)$/i,
  },
  { name: "category", pattern: /^[[【].{1,12}[\]】]$/, strip: String.raw`^[\[【]|[\]】]$`, recurs: true },
];

export function readValues(field: Field): { name: string; replace: Replacement[] } | undefined {
  const texts = field.kind === "text" && !field.label ? present(field.values) : [];
  const fits = ({ pattern, recurs }: Reading): boolean =>
    texts.length > 0 && shareOf(texts, (text) => pattern.test(text)) >= 0.8 && (!recurs || varietyOf(field) < 1);
  const reading = READINGS.find(fits);
  return reading && { name: reading.name, replace: reading.strip ? [{ regex: reading.strip, with: "" }] : [] };
}
