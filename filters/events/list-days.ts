import { resolveDay } from "../../dates/calendar.ts";
import { holds } from "../outline/boxes.ts";
import { type LeafBox, commonBox, sizeOf } from "../outline/leaves.ts";
import { groupBy, type PageRecord } from "../outline/runs.ts";
import type { Clue } from "./clue.ts";
import type { EventPage } from "./page.ts";
import { best, share, widthOf } from "./text.ts";
import type { TimeMention } from "./time-reader.ts";
import { dayRank, startDayOf } from "./when.ts";

export interface DatedRecord extends PageRecord<Clue> {
  clues: Clue[];
  dayClue: Clue;
  /** False if the day comes from a heading or from the record before. */
  isOwn: boolean;
}

export interface Showing {
  dayClue: Clue;
  clues: Clue[];
  time?: TimeMention;
}

const MAX_SCHEDULE_GAP = 3;
const MAX_HEADING_DISTANCE = 12;
const MAX_HEADING_WIDTH = 30;
export const MAX_NOTICE_DAYS = 120;

const hasTime = (clues: Clue[]): boolean => clues.some(({ times, isProse }) => times.length > 0 && !isProse);

/** Finds each record's day, in itself or above it. Records without one, such as promotions, are left out. */
export function dateRecords({ clues: all, today }: EventPage, records: PageRecord<Clue>[]): DatedRecord[] {
  const own = records.map((record) => {
    const clues = all.slice(record.first, record.end);
    const rank = (clue: Clue): number =>
      dayRank(clue) - (clue === record.anchor ? 1 : 0) + (holds(record.box, clue.index) ? 0.5 : 0);
    return { record, clues, dayClue: best(clues.filter(startDayOf), rank) };
  });
  // A list of notices shows when each was posted, and their titles say when it takes place.
  const announces = ({ record: { anchor }, dayClue }: (typeof own)[number]): boolean => {
    const [named, beside] = [startDayOf(anchor), dayClue && startDayOf(dayClue)];
    if (!named || !dayClue || !beside || dayClue.field === "when" || dayClue.times.length > 0 || beside.until)
      return false;
    const posted = resolveDay(beside, today);
    return resolveDay(named, posted) > posted && resolveDay(named, posted) < posted + MAX_NOTICE_DAYS;
  };
  if (share(own, announces) > 0.5) for (const each of own.filter(announces)) each.dayClue = each.record.anchor;
  const isMostlyOwn =
    share(own, ({ dayClue, record }) => dayClue && !dayClue.isProse && holds(record.box, dayClue.index)) > 0.7;
  const dated: DatedRecord[] = [];
  let heading: { clue: Clue; scope: LeafBox } | undefined;
  let previousEnd = 0;
  for (const { record, clues, dayClue } of own) {
    const { box, anchor } = record;
    const gap = all.slice(Math.max(previousEnd, box.first - MAX_HEADING_DISTANCE), box.first);
    const above = gap.findLast((clue) => startDayOf(clue) && widthOf(clue.rest) < MAX_HEADING_WIDTH && !clue.isChrome);
    if (above) heading = { clue: above, scope: commonBox(anchor, above.index) };
    previousEnd = box.end;
    const isUnderHeading = heading && holds(heading.scope, anchor.index);
    // Under a day heading, a date in the description or the name is about something else.
    const isOwn =
      dayClue &&
      !(
        isUnderHeading &&
        !isMostlyOwn &&
        widthOf(dayClue.rest) > (dayClue === anchor ? 8 : MAX_HEADING_WIDTH) &&
        dayClue.field !== "when"
      );
    const isUndated = clues.every(({ days }) => days.length === 0);
    // A record that labels its own date, though it be "to be announced", takes no other.
    const isOpen = clues.some(
      ({ field, label, times }) => field === "when" && times.length === 0 && /^dat/i.test(label),
    );
    const mayInherit =
      !isMostlyOwn || (isUndated && (hasTime(clues) || above !== undefined || dated.at(-1)?.dayClue === heading?.clue));
    const clue = isOwn ? dayClue : isUnderHeading && mayInherit && !isOpen ? heading?.clue : undefined;
    // Tables often give a day only in its first row.
    const opensDay = dayClue && dayClue.index < anchor.index && !dayClue.rest && holds(box, dayClue.index);
    const before = dated.at(-1);
    const carried =
      !dayClue &&
      before &&
      before.box.parent === box.parent &&
      before.dayClue.index < before.anchor.index &&
      hasTime(clues) &&
      isUndated;
    if (opensDay) heading = undefined;
    const found = clue ?? (carried ? before.dayClue : undefined);
    if (found) dated.push({ ...record, clues, dayClue: found, isOwn: found === dayClue });
  }
  return dated;
}

/** The days of a schedule that lists nothing else, from one of them on. */
export function scheduleFrom(dayClue: Clue, clues: Clue[]): Clue[] {
  const days: Clue[] = [];
  for (const clue of clues) {
    if (clue.index - (days.at(-1) ?? dayClue).index > MAX_SCHEDULE_GAP) break;
    const isBare = widthOf(clue.rest) < 12 && !clue.label && isTwin(clue, dayClue);
    if (isBare && startDayOf(clue)) days.push(clue);
  }
  return days.length > 2 ? days : [];
}

function isTwin(clue: Clue, other: Clue): boolean {
  return (
    clue.box.path === other.box.path &&
    clue.box.attributes.class === other.box.attributes.class &&
    clue.label === other.label
  );
}

/** A record is several events if it repeats a slot with days and times, or with times alone. */
export function showingsOf({ dayClue, clues }: Pick<DatedRecord, "dayClue" | "clues">): Showing[] {
  const days = clues.filter((clue) => startDayOf(clue) && !clue.isProse && isTwin(clue, dayClue));
  const offset = clues[0]?.index ?? 0;
  const showings = days.map((clue, at) => ({
    dayClue: clue,
    clues: clues.slice(clue.index - offset, Math.min(days[at + 1]?.index ?? Infinity, clue.index + 6) - offset),
  }));
  if (showings.length > 1 && showings.every((showing) => hasTime(showing.clues))) return showings;
  const buttons = clues.filter(
    (clue) =>
      clue.times.length === 1 &&
      !clue.rest &&
      !clue.times[0]?.role &&
      /^(?:a|li|button)$/.test(clue.box.tag) &&
      sizeOf(clue.box) === 1,
  );
  const times = [...groupBy(buttons, ({ box }) => box.path).values()].find(({ length }) => length > 1);
  return times ? times.map((clue) => ({ dayClue, clues: [clue] })) : [{ dayClue, clues }];
}
