// What a line's characters say about it, whatever its language.
import type { Line } from "../../outline/lines.ts";

export const PRICE = /[$€£¥￥₹₩₽]\s?\d|\d\s?(?:[€元円₽]|zł|kr\b|USD|EUR|GBP|CHF)|\b(?:USD|EUR|GBP|CHF|RMB|Rs\.?)\s?\d/;
/** A date or a time of day, written out or as a distance from now. */
export const STAMP =
  /\d[-/.年]\d\d?[-/.月]\d|\d:\d\d|\d月\d|\p{L}{3}\.? \d\d?(?:st|nd|rd|th)?,? ['’]?\d\d|\d\.? \p{L}{3,9}\.?,? (?:19|20)\d\d|\bago\b|(?:秒|分钟|小?时|天|周|月|年)前|[昨前]天|\bvor \d/u;
const MAX_STAMP_LENGTH = 120;
const SLOTS = 1 << 14;

export const hasPrice = ({ text }: Line): boolean => text.length < 200 && PRICE.test(text);
export const hasStamp = ({ text }: Line): boolean => text.length < MAX_STAMP_LENGTH && STAMP.test(text);

/** A text's words, as small numbers, and counts of its kinds of character. */
export interface Letters {
  words: number[];
  digits: number;
  capitals: number;
  stops: number;
  commas: number;
  symbols: number;
}

const STOPS = new Set(Array.from(".!?。！？।؟", (mark) => mark.charCodeAt(0)));
const COMMAS = new Set(Array.from(",;，；、،", (mark) => mark.charCodeAt(0)));

/** Short words are left out, since most are grammar. In Chinese, each pair of characters stands for a word. */
export function lettersOf(text: string): Letters {
  const letters: Letters = { words: [], digits: 0, capitals: 0, stops: 0, commas: 0, symbols: 0 };
  let [hash, length, lastHan] = [0, 0, 0];
  for (let i = 0; i <= text.length; i++) {
    const code = i < text.length ? text.charCodeAt(i) : 32;
    const lower = code | 32;
    if ((lower >= 97 && lower <= 122) || (code >= 0xc0 && code < 0x2000)) {
      if (code <= 90) letters.capitals++;
      // Only the first letters count, so that a word's forms agree.
      if (length++ < 6) hash = (hash * 31 + lower) % 1_000_003;
      continue;
    }
    if (length > 3) letters.words.push(hash % SLOTS);
    hash = length = 0;
    const isHan = code >= 0x3040 && code < 0xd7b0;
    if (isHan && lastHan) letters.words.push((lastHan * 8191 + code) % SLOTS);
    lastHan = isHan ? code : 0;
    if (isHan || code === 32) continue;
    if (code >= 48 && code <= 57) letters.digits++;
    else if (STOPS.has(code)) letters.stops++;
    else if (COMMAS.has(code)) letters.commas++;
    else letters.symbols++;
  }
  return letters;
}

/** How often each word occurs in some texts. */
export function vocabularyOf(texts: Letters[]): Uint16Array {
  const counts = new Uint16Array(SLOTS);
  for (const { words } of texts) for (const word of words) counts[word] = (counts[word] ?? 0) + 1;
  return counts;
}

/** The share of a text's words that a vocabulary has at least so many times, or -1 if it has no words. */
export function shareIn({ words }: Letters, vocabulary: Uint16Array, least = 1): number {
  let found = 0;
  for (const word of words) if ((vocabulary[word] ?? 0) >= least) found++;
  return words.length > 0 ? found / words.length : -1;
}

const ENDINGS = [/[.。।]["”’)]?$/, /[!！]$/, /[?？]$/, /[:：]$/, /(?:…|\.\.\.)\]?$/, /[>»›→]$/, /\d\)?$/];

export const endingOf = ({ text }: Line): number => {
  const end = text.slice(-4);
  return ENDINGS.findIndex((ending) => ending.test(end));
};
