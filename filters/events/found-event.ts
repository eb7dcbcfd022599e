import type { DayNumber } from "../../dates/calendar.ts";
import type { PlaceChoice } from "./place.ts";

export type EventStatus = "cancelled" | "postponed";

/** An event as a stage finds it. Times are minutes from midnight on the venue's clock. */
export interface FoundEvent extends PlaceChoice {
  name: string;
  day: DayNumber;
  time?: number;
  endDay?: DayNumber;
  endTime?: number;
  /** How many minutes the venue's clock is ahead of UTC at the start and the end, where the page's data says so. */
  offset?: number;
  endOffset?: number;
  /** Its day was counted from the clock. */
  isRelative?: boolean;
  status?: EventStatus;
  url?: string;
  found: "list" | "pattern" | "labels" | "schema";
}
