import { readFileSync } from "node:fs";
import { diskError, messageOf, UsageError } from "../../engine/errors.ts";
import { decodeText } from "../../engine/web/charset.ts";
import { fold } from "./fold.ts";

export type LexiconName = "features" | "combinations" | "advice";

const FORMAT_VERSION = 1;
const TRENDS = ["up", "down", "flat", "none"];
const WORDS: Record<LexiconName, { labels: string[]; marks: string[]; example: string }> = {
  features: { labels: TRENDS, marks: ["weak"], example: "up: 涨停 金叉" },
  combinations: { labels: TRENDS, marks: ["weak"], example: "down: 跌破 失守 + 均线 平台" },
  advice: {
    labels: ["buy", "hold", "sell", "watch", "none"],
    marks: ["cued", "weak", "rating"],
    example: "buy: 逢低吸纳 建仓",
  },
};

export const LEXICON_NAMES = Object.keys(WORDS) as LexiconName[];

/** A line of a lexicon, with its terms folded. Only a combination has `seconds`. */
export interface LexiconLine {
  label: string;
  marks: string[];
  terms: string[];
  seconds: string[];
}

/** The text of a file that a person saved, in any charset. */
export function readTextFile(file: string): string {
  try {
    return decodeText(readFileSync(file));
  } catch (error) {
    throw new UsageError("file", diskError(error, file)?.message ?? `${file}: ${messageOf(error)}`);
  }
}

/** The label may stand anywhere in its line, so that rows saved by a spreadsheet (`涨停,up`) read as well. */
export function parseLexicon(name: LexiconName, text: string, file: string): LexiconLine[] {
  const { labels, marks, example } = WORDS[name];
  const lines: LexiconLine[] = [];
  for (const [index, line] of text.split(/\r\n?|\n/).entries()) {
    const refuse = (problem: string): UsageError => new UsageError("lexicon", `${file}:${index + 1}: ${problem}`);
    const words: string[] =
      fold(line)
        .replace(/#.*/, "")
        .match(/\+|[^\s,;:|、"'“”+]+/g) ?? [];
    if (words.length === 0 || words[0] === "SEP=") continue;
    if (words[0] === "VERSION") {
      if (Number(words[1]) === FORMAT_VERSION) continue;
      throw refuse(`only version ${FORMAT_VERSION} of the lexicon format can be read; update Sluicebox`);
    }
    const among = (known: string[]): string[] => known.filter((word) => words.includes(word.toUpperCase()));
    const [label, secondLabel] = among(labels);
    const isHeader = lines.length === 0 && !label && /^(?:TERMS?|FIRST|LABEL)$/.test(words[0] ?? "");
    if (isHeader) continue;
    if (!label || secondLabel) throw refuse(`a line needs one label of ${labels.join(", ")}, as in "${example}"`);

    const terms = words.filter((word) => word.toLowerCase() !== label && !marks.includes(word.toLowerCase()));
    const isPair = name === "combinations";
    if (isPair && terms.length === 2 && !terms.includes("+")) terms.splice(1, 0, "+");
    const sides = terms.join(" ").split("+");
    if (sides.length !== (isPair ? 2 : 1) || sides.some((side) => !side.trim()))
      throw refuse(`write ${isPair ? "terms on both sides of one +" : "terms, and no +"}, as in "${example}"`);
    const [firsts = [], seconds = []] = sides.map((side) => side.trim().split(" "));
    lines.push({ label, marks: among(marks), terms: firsts, seconds });
  }
  return lines;
}
