// A number whose digits a double cannot hold is kept as text, from the page to the export.
import type { Json } from "./values.ts";

// The closing quote is optional, so that an unclosed string is scanned once and not from every start.
const STRING_OR_NUMBER = /"[^"\\]*(?:\\[^][^"\\]*)*"?|-?\d[\d.eE+-]*/g;

const significantDigits = (number: string): string => number.replace(/e.*|\D/gi, "").replace(/^0+|0+$/g, "");

/** Whether a number such as `-12.5` or `1e3` comes back from a double with every digit. */
export function fitsDouble(written: string): boolean {
  const value = Number(written);
  if (/^-?\d+$/.test(written)) return Number.isSafeInteger(value);
  if (written.length < 16) return Number.isFinite(value);
  const digits = significantDigits(written);
  // Some programs print every double with 17 digits, so that 0.1 is 0.10000000000000001.
  const shortest = significantDigits(String(value));
  return shortest === digits || (shortest.length < 12 && significantDigits(value.toPrecision(17)) === digits);
}

/** `JSON.parse`, except that a number too long for a double becomes a string: `prefix` and its digits. */
export function parseKeepingDigits(text: string, prefix = ""): Json {
  const keepDigits = (token: string): string =>
    token.length > 15 && /^-?\d+(?:\.\d+)?(?:e[-+]?\d+)?$/i.test(token) && !fitsDouble(token)
      ? `"${prefix}${token}"`
      : token;
  return JSON.parse(/[\d.]{16}/.test(text) ? text.replace(STRING_OR_NUMBER, keepDigits) : text) as Json;
}
