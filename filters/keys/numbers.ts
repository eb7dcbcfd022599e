import { asciiDigits, withoutInvisible } from "../../dates/spelling.ts";
import { fitsDouble } from "../../engine/exact-numbers.ts";
import { readScale } from "./number-scales.ts";
import { hasCurrency, isBracketed, isNegative, type SignContext } from "./number-signs.ts";
import { lowered, raised } from "./raised-digits.ts";

export type DecimalMark = "." | ",";
/** What the other numbers of a column say of its decimal mark. */
export type ColumnMark = DecimalMark | "both" | undefined;

export interface NumberContext extends SignContext {
  /** The mark that the rule names. */
  decimal?: DecimalMark;
  /** What the column and the page say. It is asked only about a number that needs it. */
  settleMark?: () => ColumnMark;
}

/** `none` is a text without a number, `mark` one that contradicts the rule's decimal mark. */
export type NumberRefusal = "none" | "mark" | "ambiguous" | "malformed" | "raised" | "scale" | "sign";
/** A number too long for a double is text, to keep its digits. */
export type NumberReading = { value: number | string } | { value?: undefined; refusal: NumberRefusal };

const PLAIN = /^-?(?:0|[1-9]\d{0,11})(?:\.\d\d?)?$/;
const DIGITS = /\d{1,3}(?:['’ ]\d{3}(?!\d))+(?:[.,]\d+)?|\d+(?:[.,]\d+)*|(?<![\p{L}\d.])\.\d+/u;
const WELL_FORMED = {
  ".": /^(?:[1-9]\d{0,2}(?:(?:,\d\d)*,\d{3}|(?:[,'’ ]\d{3})+)|\d*)(?:\.\d+)?$/,
  ",": /^(?:[1-9]\d{0,2}(?:[.'’ ]\d{3})+|\d+)(?:,\d+)?$/,
};
/** Those who write these currencies put a point between thousands. */
const COMMA_CURRENCY = /^ ?(?:€|kr|zł|Kč|₫|đ|TL|₺)|(?:R\$|Rp\.?|₺) ?$/;

/** NFKC as a whole would make 5½ into 51 and 10² into 102. */
function plainSpelling(text: string): string {
  if (!/[^ -~]/.test(text)) return text;
  return asciiDigits(withoutInvisible(text))
    .replace(/，(?!\d{3}(?!\d))/g, ";")
    .replace(/[\uff01-\uff5e\uffe0-\uffe6\ufe63\u00a0\u2000-\u200a\u202f]/g, (character) => character.normalize("NFKC"))
    .replace(/[−–‐‑‒]/g, "-")
    .replace(/[٬ʼ]/g, "'")
    .replace(/٫(\d+)/g, ".$10")
    .replace(/(?<=\.)\s+(?=\d\d(?!\d))(?<=\d\.\s*\n\s*)/g, "");
}

/** As in ".75". The digits end where a double's would, so that a third stays a number. */
const decimalsOf = (part: number, of: number): string => String(Number((part / of).toFixed(10))).slice(1);

/** 5½, 1 1/2, the French 19€99 and the German 1.234,–. */
function withDecimalFractions(text: string): string {
  return text
    .replace(/(?<![\d.,])(\d*) ?([¼-¾⅐-⅞])/, (_, whole: string, sign: string) => {
      const [part, of] = sign.normalize("NFKD").split("⁄");
      return (whole || "0") + decimalsOf(Number(part), Number(of));
    })
    .replace(/(?<=\d[.,])[-—]{1,2}(?!\d)/, "00")
    .replace(/^(\D*\d+) (\d\d?)[/⁄]([248]|16|32)(?![\d/])/, (all, whole: string, part: string, of: string) =>
      Number(part) < Number(of) ? whole + decimalsOf(Number(part), Number(of)) : all,
    )
    .replace(/(?<=\d)€(\d\d)(?![\d.,]?\d| ?[€%])/, (_, cents: string) => `${raised(cents)}€`);
}

/** The decimal marks with which some digits make sense. */
const marksOf = (digits: string): DecimalMark[] =>
  ([".", ","] as const).filter((mark) => WELL_FORMED[mark].test(digits));

/** The decimal mark that the numbers of a column show. */
export function markOfTexts(texts: Iterable<string>): ColumnMark {
  const shown = new Set<DecimalMark>();
  for (const text of texts) {
    const [mark, other] = marksOf(DIGITS.exec(plainSpelling(text))?.[0] ?? "0");
    if (mark && !other) shown.add(mark);
  }
  return shown.size > 1 ? "both" : [...shown][0];
}

export function bracketsOfTexts(texts: string[]): "some" | "all" | undefined {
  const numbers = texts.map(plainSpelling).filter((text) => /\d/.test(text));
  return !numbers.every(isBracketed) ? "some" : numbers.length > 2 ? "all" : undefined;
}

function chooseMark(
  digits: string,
  before: string,
  after: string,
  context: NumberContext,
): DecimalMark | NumberRefusal {
  const marks = marksOf(digits);
  const [only, other] = marks;
  if (!only) return "malformed";
  if (context.decimal) return marks.includes(context.decimal) ? context.decimal : "mark";
  if (!/[.,]/.test(digits)) return only;
  if (!other) {
    // Chinese may set off four digits: 1,2345.
    const isOdd =
      only === "," &&
      !digits.includes(".") &&
      /^\d{1,4},\d{4}$/.test(digits) &&
      /^(?:zh|ja)/.test(context.language ?? "");
    return isOdd ? "ambiguous" : only;
  }
  const isDoubtful = digits.includes(".") && (COMMA_CURRENCY.test(before) || COMMA_CURRENCY.test(after));
  const mark = context.settleMark?.() ?? (isDoubtful ? "both" : ".");
  return mark === "both" ? "ambiguous" : mark;
}

/** Moves the point of a number, without the rounding of a multiplication. */
function shifted(plain: string, power: number): number | string {
  if (fitsDouble(plain) && (power === 0 || Math.abs(Number(`${plain}e${power}`)) < 1e15))
    return Number(`${plain}e${power}`) + 0;
  const [, sign = "", whole = "", fraction = ""] = /^(-?)(\d*)\.?(\d*)$/.exec(plain) ?? [];
  const point = whole.length + power;
  const digits = "0".repeat(Math.max(0, 1 - point)) + (whole + fraction).padEnd(point, "0");
  const at = Math.max(1, point);
  const text = sign + `${digits.slice(0, at)}.${digits.slice(at)}`.replace(/^0+(?=\d)|\.$/g, "");
  return fitsDouble(plain) && (fitsDouble(text) || power > 15) ? Number(text) : text;
}

/** The first number in a text. */
export function readNumber(written: string, context: NumberContext = {}): NumberReading {
  if (context.decimal !== "," && PLAIN.test(written)) return { value: Number(written) + 0 };
  const text = withDecimalFractions(plainSpelling(written));
  const match = DIGITS.exec(text);
  // A spreadsheet's #DIV/0! is no zero.
  if (!match || text.startsWith("#DIV/0")) return { refusal: "none" };
  const before = text.slice(Math.max(0, match.index - 40), match.index);
  let after = text.slice(match.index + match[0].length, match.index + match[0].length + 60);
  const [centsText, point, cents] = /^([.,])? ?([⁰¹²³⁴-⁹]{2})(?![⁰¹²³⁴-⁹])/.exec(after) ?? [];
  let plain: string;
  if (cents && !/[.,]\d\d?$/.test(match[0])) {
    // Without a currency they may be an exponent or a footnote.
    after = after.slice(centsText?.length);
    if (!point && !hasCurrency(before, after)) return { refusal: "raised" };
    plain = `${match[0].replace(/\D/g, "")}.${lowered(cents)}`;
  } else {
    const mark = chooseMark(match[0], before, after, context);
    if (mark !== "." && mark !== ",") return { refusal: mark };
    plain = match[0].replace(mark === "." ? /[^\d.]/g : /[^\d,]/g, "").replace(",", ".");
  }
  const [exponentText = "", exponent, superscript] =
    /^(?:[eE]([-+]?\d{1,3})(?!\w)| ?[×x*] ?10(?:\^([-+]?\d{1,3})|(⁻?[⁰¹²³⁴-⁹]{1,3})))/.exec(after)?.filter(Boolean) ??
    [];
  after = after.slice(exponentText.length);
  const scale = readScale(plain, before, after, context.language);
  if (!scale) return { refusal: "scale" };
  const negative = isNegative(plain, before, after.slice(scale.length), context);
  if (negative === undefined) return { refusal: "sign" };
  const written10 = superscript ?? exponent ?? "0";
  const power = Number(/\d/.test(written10) ? written10 : lowered(written10)) + scale.power;
  const size = scale.rest ? Number(`${plain}e${power}`) + scale.rest : shifted(plain, power);
  if (typeof size === "string") return { value: negative ? `-${size}` : size };
  return Number.isFinite(size) ? { value: negative ? 0 - size : size } : { refusal: "malformed" };
}

/** A number that a person typed or a rule gave, with nothing around it to help. */
export function toNumber(written: string, decimal?: DecimalMark): number | string | null {
  return readNumber(written, { decimal }).value ?? null;
}
