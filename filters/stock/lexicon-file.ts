import { UsageError } from "../../engine/errors.ts";
import { fold } from "./fold.ts";

export type LexiconName = "features" | "combinations" | "advice";

const FORMAT_VERSION = 1;
const HEADER_LINES = 10;
const DELIMITER = /[,;\t]/;
const TERM_COLUMN = /^(?:TERMS?|WORDS?|(?:FIRST|SECOND)(?: TERM)?|[前后]?词[语条汇]?|术语) ?\d?$/;
const TRENDS = ["up", "down", "flat", "none"];
const WORDS: Record<LexiconName, { labels: string[]; marks: string[]; example: string }> = {
  features: { labels: TRENDS, marks: ["weak", "ignored"], example: "up: 涨停 金叉" },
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

export function checkVersion(written: string | undefined, refuse: (problem: string) => UsageError): void {
  if (Number(written) !== FORMAT_VERSION)
    throw refuse(`only version ${FORMAT_VERSION} of the lexicon format can be read; update Sluicebox`);
}

/** Of a table with a header, blanks the header, any titles above it, and the cells that are neither terms nor `labels`. */
function withoutTableFrame(lines: string[], labels: string[]): string[] {
  const isTermColumn = (cell: string): boolean => TERM_COLUMN.test(fold(cell).replaceAll('"', "").trim());
  const header = lines.slice(0, HEADER_LINES).findIndex((line) => line.split(DELIMITER).some(isTermColumn));
  const delimiter = DELIMITER.exec(lines[header] ?? "")?.[0];
  if (!delimiter) return lines;
  const holdsTerms = (lines[header] ?? "").split(delimiter).map(isTermColumn);
  const isLabel = (cell: string): boolean =>
    (
      fold(cell)
        .toLowerCase()
        .match(/[^\s"]+/g) ?? []
    ).every((word) => labels.includes(word));
  return lines.map((line, index) => {
    if (index <= header || line.startsWith("#")) return "";
    return line
      .split(delimiter)
      .filter((cell, at) => holdsTerms[at] || isLabel(cell))
      .join(" ");
  });
}

/** The label may stand anywhere in its line, so that rows saved by a spreadsheet (`涨停,up`) read as well. */
export function parseLexicon(name: LexiconName, text: string, file: string): LexiconLine[] {
  const { labels, marks, example } = WORDS[name];
  const lines: LexiconLine[] = [];
  for (const [index, line] of withoutTableFrame(text.split(/\r\n?|\n/), [...labels, ...marks]).entries()) {
    const refuse = (problem: string): UsageError => new UsageError("lexicon", `${file}:${index + 1}: ${problem}`);
    const words: string[] =
      fold(line)
        .replace(/#.*/, "")
        .match(/\+|[^\s,;:|、"'“”+]+/g) ?? [];
    if (words.length === 0 || words[0] === "SEP=") continue;
    if (words[0] === "VERSION") {
      checkVersion(words[1], refuse);
      continue;
    }
    const among = (known: string[]): string[] => known.filter((word) => words.includes(word.toUpperCase()));
    const [label, secondLabel] = among(labels);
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
