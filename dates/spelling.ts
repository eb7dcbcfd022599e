// Different ways to type the same text, brought to one.

/** The letters of the scripts that put spaces between words, for a regex class. `\p{L}` is slow to compile. */
export const LETTER = "a-zà-öø-ɏͰ-ԯա-ևא-תء-ٟٮ-ۓऀ-ॣঀ-ৣஂ-௡ḁ-ỹ";

/** Each script's ten digits are consecutive, and so some runs hold several sets of ten. */
export function asciiDigits(text: string): string {
  return text.replace(/(?![0-9])\p{Nd}/gu, (digit) => {
    const code = digit.codePointAt(0) ?? 0;
    let zero = code;
    while (/\p{Nd}/u.test(String.fromCodePoint(zero - 1))) zero--;
    return String((code - zero) % 10);
  });
}

export const withoutInvisible = (text: string): string => text.replace(/[\p{Cf}\p{DI}]/gu, "");

/** Without invisible marks, and with plain digits, spaces, commas and hyphens. */
export function plainSpelling(text: string): string {
  const plain = /[^ -~]/.test(text)
    ? asciiDigits(withoutInvisible(text).normalize("NFKC"))
        .replace(/[‐‑−]/g, "-")
        .replaceAll("،", ",")
        .replaceAll("∶", ":")
    : text;
  return plain.replace(/\s+/g, " ").trim();
}

/** Puts back the space that is lost between two elements: "PublishedDec 19, 20254:34 AM". */
export function unglued(text: string): string {
  return text.replace(
    /(?<=[a-z]{2}|\d ?[AP]M)(?=[A-Z][a-z]{2})|(?<=[a-z,] (?:19|20)\d\d)(?=\d\d?(?::\d\d| [A-Z][a-z]{2}))/g,
    " ",
  );
}

const HAN_NUMBER =
  /(?<![期周週拜])[〇○零O一二两兩三四五六七八九十廿卅百]+(?=[年月日号號时時点點分秒天周週个個小刻]|星期|[钟鐘]头)/g;

/** 二〇二六年三月十五日 becomes 2026年3月15日. */
export function arabicNumerals(text: string): string {
  const digit = (han: string): number => Math.max("〇一二三四五六七八九".indexOf(han), "两兩".includes(han) ? 2 : 0);
  return text.replace(HAN_NUMBER, (written) => {
    const number = written.replace("廿", "二十").replace("卅", "三十");
    if (!/[十百]/.test(number)) return Array.from(number, digit).join("");
    let sum = 0;
    for (const [, count, unit, ones] of number.matchAll(/([^十百])?([十百])|(.)/g))
      sum += ones ? digit(ones) : (count ? digit(count) : 1) * (unit === "百" ? 100 : 10);
    return String(sum);
  });
}

/** A regex source for any of some phrases, the longest first, each as whole words. */
export function anyOf(phrases: Iterable<string>): string {
  const escaped = [...phrases].sort((a, b) => b.length - a.length).map(escapeRegex);
  // Hebrew joins its "in" to the word.
  return `(?<![${LETTER}](?<! ב))(?:${escaped.join("|") || "(?!)"})(?![${LETTER}])`;
}

export const escapeRegex = (text: string): string => text.replace(/[.*+?^${}()|[\]\\]/g, "\\$&");

/** Stands for text that has been read, so that no other pattern reads it again. */
export const READ = "\0";

export interface Span {
  from: number;
  to: number;
}

export const mask = (text: string, { from, to }: Span): string =>
  text.slice(0, from) + READ.repeat(to - from) + text.slice(to);
