import type { DayNumber } from "./days.ts";

/** An event as a stage finds it. Times are minutes from midnight on the venue's clock. */
export interface FoundEvent {
  name: string;
  day: DayNumber;
  time?: number;
  endDay?: DayNumber;
  endTime?: number;
  place?: string;
  url?: string;
  found: "list" | "pattern" | "labels" | "schema";
}
