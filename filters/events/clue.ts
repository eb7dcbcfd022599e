import { closest } from "../outline/boxes.ts";
import type { LeafBox, Leaf } from "../outline/leaves.ts";
import type { DayMention, WrittenMonth } from "./day-reader.ts";
import type { TimeMention } from "./time-reader.ts";
import type { Field } from "./words.ts";

/** A leaf, with what it says about events. */
export interface Clue extends Leaf {
  /** What its label or column header calls it. */
  field: Field | undefined;
  label: string;
  /** Its text without a label. Empty if it is only a label. */
  value: string;
  /** The value without days and times. */
  rest: string;
  days: DayMention[];
  times: TimeMention[];
  month?: WrittenMonth;
  bareDay?: { day: number; weekday?: number };
  /** Its day is "Today" or "Tomorrow". */
  isRelative?: boolean;
  /** A sentence or more, in which a date may be about anything. */
  isProse: boolean;
  /** In the site's navigation or footer. */
  isChrome: boolean;
  /** The class names close around it. */
  hints: string;
}

export const headingOf = ({ box }: Clue): LeafBox | undefined => closest(box, ({ tag }) => /^h[1-6]$/.test(tag), 3);
export const linkOf = ({ box }: Clue): LeafBox | undefined =>
  closest(box, ({ tag, attributes }) => tag === "a" && "href" in attributes, 8);
