// Whether an amount is negative: a minus on either side of its currency, or an accountant's brackets.
import { LETTER } from "../../dates/spelling.ts";
import { once } from "../../engine/lazy.ts";

const SYMBOL = String.raw`[A-Z]{0,3}[$¢£¤¥֏؋৳฿៛₠-⃀﷼](?:[A-Z]{2}\b)?`;
const WORDS = String.raw`(?:kr|zł|Kč|Ft|lei|лв|щ\.д|руб|грн|Rs|Rp|RM|RMB|Fr|TL|R|S/|元|円|원|[ء-ي]\.[ء-ي])\.?`;

const patterns = once(() => {
  const currency = `(?:${SYMBOL}|${WORDS}|${Intl.supportedValuesOf("currency").join("|")})`;
  const wordStart = `(?<![${LETTER}A-ZÀ-Þ\\d])`;
  return {
    before: new RegExp(String.raw`(?:${SYMBOL}|${wordStart}${currency})[ (+-]*$`),
    after: new RegExp(String.raw`^[ )]*${currency}(?![A-Za-z])`),
    // A hyphen right after a letter or a digit joins, as in SKU-42.
    minus: new RegExp(
      String.raw`(?:${wordStart}-(?:${currency} ?)?|${wordStart}${currency} ?- ?|^- ?${currency} ?|^-[^\d\s]{1,4} ?|负|負|零下|^[Mm]inus (?:${currency} ?)?)$`,
    ),
    opens: new RegExp(String.raw`^(?:${currency} ?)?\( ?(?:${currency} ?)?$|${wordStart}${currency}\($`),
    closes: new RegExp(String.raw`^ ?(?:${currency}|%)? ?\)`),
    bare: new RegExp(String.raw`^ ?(?:${currency}|%)?$`),
  };
});

export const hasCurrency = (before: string, after: string): boolean =>
  patterns().before.test(before) || patterns().after.test(after);

export const isBracketed = (text: string): boolean => /^\D{0,5}\(.*\d.*\)\D{0,5}$/.test(text);

export interface SignContext {
  /** The page's language tag. */
  language?: string;
  /** The text is a table's cell. */
  isCell?: boolean;
  /** Whether the column has numbers without brackets, or several that all have them. */
  columnBrackets?: () => "some" | "all" | undefined;
}

/** Undefined where it cannot be told. */
export function isNegative(
  plain: string,
  before: string,
  after: string,
  { isCell = false, language, columnBrackets }: SignContext,
): boolean | undefined {
  // Before a count, an arrow is a button for votes.
  if (/[▼▽↓] ?$/.test(before) && /^ ?%/.test(after)) return true;
  // Japanese accounts mark a loss with a triangle, which elsewhere marks a rise.
  if (/[▲△] ?$/.test(before) && language?.startsWith("ja")) return undefined;
  if (!/[-(负負下]|inus /.test(before) && after !== "-") return false;
  const { minus, opens, closes, bare } = patterns();
  if (minus.test(before) || (before === "- " && bare.test(after))) return true;
  // Ledgers put the minus last, but outside a table "100-" may be an open range.
  if (after === "-") return isCell || plain.includes(".") || undefined;
  if (!opens.test(before) || !closes.test(after)) return false;
  // No count has a fraction, and no rating is so large.
  if (hasCurrency(before, after) || after === ")%" || (after === ")" && /\d{3}\.\d/.test(plain))) return true;
  // A count of reviews stands in brackets too, and then every one of them does.
  const column = after.endsWith(")") || after.endsWith("%") ? columnBrackets?.() : "all";
  return column === "some" || (column === undefined && /\.\d\d$/.test(plain) && !after.includes("%"));
}
