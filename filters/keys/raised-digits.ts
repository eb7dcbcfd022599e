// Digits that markup sets apart from a number, as cents, an exponent or a footnote.

const RAISED = "⁰¹²³⁴⁵⁶⁷⁸⁹";

export const raised = (digits: string): string => Array.from(digits, (digit) => RAISED[Number(digit)] ?? "⁻").join("");

export const lowered = (signs: string): string =>
  Array.from(signs, (sign) => (sign === "⁻" ? "-" : RAISED.indexOf(sign))).join("");

const INNER_TAGS = String.raw`\s*(?:<\/?(?!sup\b)\w+(?:\s[^<>]*)?>\s*){0,4}`;
const CURRENCY = String.raw`(\p{Sc}|&euro;)?`;
const SUPERSCRIPT = new RegExp(
  String.raw`<sup\b[^<>]*>${INNER_TAGS}${CURRENCY}([.,]?)(-?\d{1,3})(?: |&nbsp;)?${CURRENCY}${INNER_TAGS}<\/sup>`,
  "giu",
);
const NAMED_CENTS =
  /[.,]?((?:\s*<\/?\w+(?:\s[^<>]*)?>[.,]?){0,4}?)\s*<(\w+)\s[^<>]*(?:cents?\b|fraction|decimals?\b|\bsup(?:er(?:script)?)?\b)[^<>]*>\s*[.,]?(\d\d)\s*<\/\2>/gi;
/** Two digits that touch a whole number, end it, and have a style of their own. */
const STYLED_END =
  /(?<=(?<![.,]\d?)\d(?:<\/(?:span|b|strong|em|i)>){0,3})(<(small|sub|(?:span|b|em|i)(?=\s))[^<>]*>)(\d\d)(?=<\/\2>(?!(?:<[^<>]*>){0,6}[.,]?\d))/gi;

/** Writes such digits as raised characters, so that they are not taken for more of the number. */
export function withRaisedDigits(markup: string): string {
  const marked = markup.replace(
    SUPERSCRIPT,
    (...[, first, point = "", digits = "", last]: (string | undefined)[]) =>
      point + raised(digits) + (first ?? last ?? ""),
  );
  const named = /cent|fraction|decimal|sup/i.test(marked)
    ? marked.replace(NAMED_CENTS, (whole, tags: string, _, digits: string, at: number) =>
        /\d(?<![.,]\d\d?)$/.test(marked.slice(Math.max(0, at - 3), at))
          ? `.${raised(digits)}${tags.replace(/(?<=>)[.,]/g, "")}`
          : whole,
      )
    : marked;
  return named.replace(STYLED_END, (_, tag: string, __, digits: string) => tag + raised(digits));
}
