import { readDate } from "../../dates/read-date.ts";
import type { Clock } from "../../engine/time.ts";
import type { Fields } from "../../search/document.ts";
import { periodOf } from "../../search/text/dates.ts";
import { textOfMarkup } from "../html/text.ts";

const MARKUP = /<\/[a-z][\w:-]*>|<(?:br|p|img|hr|li)\b[^<>]*>|<!(?:--|\[CDATA\[)|&(?:[a-z]{2,8}|#\d+|#x[\da-f]+);/i;

/** Strips markup, but leaves alone a text that merely has `a<b` or `List<String>` in it. */
export function plainText(source: string): string {
  return MARKUP.test(source) ? textOfMarkup(source) : source;
}

/** Respells the date year first, as the index needs it. Gives false for one that cannot be read, which stays as it is. */
export function withIsoDate(fields: { date?: Fields[string] }, clock: Clock): boolean {
  if (!fields.date || (/^\d{4}/.test(fields.date) && periodOf(fields.date))) return true;
  const { value } = readDate(fields.date, clock);
  if (value !== undefined) fields.date = value;
  return value !== undefined;
}
