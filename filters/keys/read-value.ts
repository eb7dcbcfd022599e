// Reads a key's text as a date or a number, with what the page and the column know, and says why if it cannot.
import { type DateContext, readDate, type Refusal } from "../../dates/read-date.ts";
import type { Clock } from "../../engine/time.ts";
import type { KeyPlan } from "../../rdf/plan.ts";
import type { Column } from "./column.ts";
import { readByFormat } from "./date-format.ts";
import { markOfLanguage } from "./number-scales.ts";
import { type NumberContext, type NumberRefusal, readNumber } from "./numbers.ts";

/** What a key needs to know of the page that it reads. */
export interface ValueContext {
  clock: Clock;
  resolve: (link: string) => string | null;
  /** Says something about the key at hand. `topic` keeps one remark from being made for every row. */
  warn: (topic: string, message: string) => void;
  /** Told that the value at hand is some time before or after the clock's, as `3 hours ago` is. */
  onRelative?: () => void;
  language?: () => string;
  column?: Column;
  /** The row is a line of a table. */
  isCell?: boolean;
  /** A date or a number is given as the text that it would be read from. */
  keepsText?: boolean;
}

const DATE_REASONS: Record<Exclude<Refusal, "blank">, string> = {
  order: 'since the order of day, month and year is ambiguous; set format, such as format="dd/MM/yyyy"',
  calendar: "whose year is not of the common calendar; use <replace>",
  language: "whose words mean different dates in different languages; use <replace>",
  time: "whose time cannot be read, or may belong to something else; take the date out with regex",
  zone: "whose time zone is unknown or ambiguous; set timezone on the task, or <replace> the zone by its offset",
  unread: "which is no date that it can read; set format",
};

const NUMBER_REASONS: Record<Exclude<NumberRefusal, "none" | "mark">, string> = {
  ambiguous: 'whose mark may set off thousands or decimals; set decimal="." or decimal=","',
  malformed: "whose points and commas make no number; take the number out with regex",
  raised: "whose raised digits may be cents, an exponent or a footnote; use remove or <replace>",
  scale: "whose word or letter may or may not mean thousands or millions; use <replace>",
  sign: "whose closing hyphen or triangle may be a minus; use <replace>",
};

export function warnOfNull(around: ValueContext, topic: string, text: string, reason: string): null {
  around.warn(topic, `is null for ${JSON.stringify(text.slice(0, 40))}, ${reason}`);
  return null;
}

export function dateOf(text: string, format: string | undefined, around: ValueContext): string | null {
  const { clock, column, isCell } = around;
  const context: DateContext = {
    ...clock,
    isCell,
    language: around.language?.(),
    hasSerialTimes: column?.hasSerialTimes,
    columnOrders: column?.orders,
  };
  const reading = format ? readByFormat(text, format, context) : readDate(text, context);
  if (reading.value !== undefined) {
    if (reading.isElapsed) around.onRelative?.();
    return reading.value;
  }
  const { refusal } = reading;
  // "n/a" and "TBD" say that there is no date.
  if (refusal === "blank" || (refusal === "unread" && !/\p{Nd}|\p{L}{4}|[一-鿿]{3}/u.test(text))) return null;
  const reason = format && refusal === "unread" ? `which is no date in the format ${format}` : DATE_REASONS[refusal];
  return warnOfNull(around, `date ${refusal}`, text, reason);
}

/** `isShown` is false for an attribute or a JSON string, which is written for programs in any language. */
export function numberOf(
  text: string,
  decimal: KeyPlan["decimal"],
  isShown: boolean,
  around: ValueContext,
): number | string | null {
  const { column } = around;
  const language = isShown ? around.language?.() : undefined;
  const context: NumberContext = {
    decimal,
    language,
    // A point among the page's other numbers says little, since ratings and coordinates have one everywhere.
    settleMark: () => column?.mark() ?? (isShown && column?.pageMark() === "," ? "," : markOfLanguage(language ?? "")),
    isCell: around.isCell,
    columnBrackets: column?.brackets,
  };
  const reading = readNumber(text, context);
  if (reading.value !== undefined) return reading.value;
  const { refusal } = reading;
  if (refusal === "none") return null;
  const other = `whose decimal mark is not "${decimal}"; set decimal="${decimal === "," ? "." : ","}"`;
  return warnOfNull(around, `number ${refusal}`, text, refusal === "mark" ? other : NUMBER_REASONS[refusal]);
}
