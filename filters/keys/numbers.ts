import { fitsDouble } from "../../engine/exact-numbers.ts";

const MULTIPLIERS: Record<string, number> = {
  万亿: 12,
  萬億: 12,
  亿: 8,
  億: 8,
  千万: 7,
  千萬: 7,
  百万: 6,
  百萬: 6,
  万: 4,
  萬: 4,
  千: 3,
  w: 4,
  k: 3,
  K: 3,
  thousand: 3,
  million: 6,
  billion: 9,
  trillion: 12,
};
const MULTIPLIER = String.raw`(?:\s?(万亿|萬億|[千百][万萬]|[亿億万萬]|千(?![克米瓦卡焦帕]))|([wkK]| (?:thousand|[mb]illion|trillion))(?![A-Za-z]))?`;

function patternFor(group: string, point: string): RegExp {
  const digits = String.raw`\d{1,3}(?:,\d\d)*(?:${group}\d{3}(?!\d))+(?:${point}\d+)?|\d+(?:${point}\d+)?|(?<![\p{L}\d.])${point}\d+`;
  // A hyphen right after a letter or a digit joins; it is not a minus.
  return new RegExp(
    String.raw`((?<![A-Za-z\d])[-−–](?:(?:[A-Z]{0,2}\p{Sc}) ?)?)?(${digits})([eE][-+]?\d{1,3}(?!\w))?${MULTIPLIER}`,
    "u",
  );
}

const PATTERNS = { ".": patternFor("[,'’ ]", String.raw`\.`), ",": patternFor("[.'’ ]", ",") };

/** Full-width characters and unusual spaces as ASCII. NFKC as a whole would make 5½ into 51 and 10² into 102. */
function toAscii(text: string): string {
  return text.replace(/[\uff01-\uff5e\uffe0-\uffe6\u00a0\u2009\u202f]/g, (character) => character.normalize("NFKC"));
}

/** The first number in a text. One too long for a double stays text, to keep its digits. */
export function toNumber(written: string, decimal: "." | "," = "."): number | string | null {
  const text = toAscii(written);
  const match = PATTERNS[decimal].exec(text);
  // A spreadsheet's #DIV/0! is no zero.
  if (!match || text.startsWith("#DIV/0")) return null;
  const [whole, minus, digits = "", exponent = "e0", hanUnit, latinUnit] = match;
  const plain = (minus ? "-" : "") + digits.replace(decimal === "." ? /[^\d.]/g : /[^\d,]/g, "").replace(",", ".");
  const power = Number(exponent.slice(1)) + (MULTIPLIERS[hanUnit ?? latinUnit?.trim() ?? ""] ?? 0);
  if (power === 0 && !fitsDouble(plain)) return plain;
  // Shifting the exponent is exact, where 1.1 * 10000 is not.
  let value = Number(`${plain}e${power}`);
  // 1亿2000万 and 1万2千 go on with a smaller unit.
  const goesOn = hanUnit !== undefined && !plain.includes(".");
  const rest = goesOn ? /^\d{1,4}(?!\d)[万萬千]?/.exec(text.slice(match.index + whole.length))?.[0] : undefined;
  if (rest) value += Math.sign(value) * (rest.length === 1 ? Number(rest) * 10 ** (power - 1) : Number(toNumber(rest)));
  return Number.isFinite(value) ? value + 0 : null;
}

const WITH_OTHER_MARK = {
  ".": /^(?:\d{1,3}(?:[. ]\d{3})+,\d+|\d+,(?:\d\d?|\d{4,})|0,\d+|\d{1,3}(?:\.\d{3}){2,})$/,
  ",": /^(?:\d{1,3}(?:[, ]\d{3})+\.\d+|\d+\.(?:\d\d?|\d{4,})|0\.\d+|\d{1,3}(?:,\d{3}){2,})$/,
};

/** Whether the commas and points of a number make no sense with the given decimal mark, as in `1.234,5` or `12,5`. */
export function hasOtherDecimalMark(written: string, decimal: "." | ","): boolean {
  // A full-width comma ends a clause.
  const text = toAscii(written.replaceAll("，", ";"));
  return WITH_OTHER_MARK[decimal].test(/\d+(?:[.,]\d+| \d{3}(?!\d))*/.exec(text)?.[0] ?? "");
}
