import type { Span } from "../outline/boxes.ts";
import { groupBy, type PageRecord, RunFinder, seededLeaves } from "../outline/runs.ts";
import { type Clue, headingOf } from "./clue.ts";
import { type DatedRecord, dateRecords, showingsOf } from "./list-days.ts";
import { areEvents } from "./list-evidence.ts";
import { placesOfRecords } from "./list-places.ts";
import { mayBeName, nameAt, nameScore, type NameSeeds, urlOf, withoutPlace } from "./names.ts";
import type { FoundEvent } from "./found-event.ts";
import type { EventPage } from "./page.ts";
import { STATED } from "./place.ts";
import type { Places } from "./places.ts";
import { statusIn } from "./status.ts";
import { lookOf, withStragglers } from "./stragglers.ts";
import { share, weigh } from "./text.ts";
import { startDayOf, whenOf } from "./when.ts";
import { SECTION_NAME } from "./words.ts";

/** A run of records that are events. */
export interface EventList {
  records: DatedRecord[];
  events: FoundEvent[];
  /** How sure its names are: see `nameScore`. */
  quality: number;
}

interface Candidate {
  records: DatedRecord[];
  quality: number;
  score: number;
}

const MAX_SHARED_DISTANCE = 50;
const MIN_QUALITY = 1.5;
/** That of texts which differ from each other, and have nothing else to show. */
const PLAIN_QUALITY = 3;
export const SURE_QUALITY = 4;

function timeKind(clue: Clue): string | undefined {
  return clue.isProse || clue.isChrome
    ? undefined
    : clue.days.length > 0
      ? "day"
      : clue.times.length > 0
        ? "time"
        : undefined;
}

/** Stage 1. Every slot that repeats among the seeds is tried as the name, and the best claim their records first. */
export function findLists(page: EventPage, places: Places, seeds: NameSeeds): EventList[] {
  const { clues } = page;
  const seeded = seededLeaves(
    clues,
    (clue) => timeKind(clue) ?? (!clue.isChrome && places.score(clue) >= STATED ? "venue" : undefined),
  );
  const finder = new RunFinder(clues, timeKind);
  const candidates = finder.anchorSets(seeded.filter(mayBeName)).flatMap((anchors): Candidate[] => {
    const quality = nameScore(anchors, places, seeds);
    return quality < MIN_QUALITY ? [] : judge(page, finder.recordsAround(anchors), anchors.length, quality);
  });
  const claimed = new Uint8Array(clues.length);
  const isFree = ({ first, end }: Span): boolean => !claimed.subarray(first, end).includes(1);
  const claim = (records: DatedRecord[]): DatedRecord[] => {
    for (const { first, end, dayClue } of records) claimed.fill(1, first, end)[dayClue.index] = 1;
    return records;
  };
  const lookalikes = groupBy(clues.filter(mayBeName), lookOf);
  const lists: EventList[] = [];
  for (const { records, quality } of withoutSections(candidates, clues.length).sort((a, b) => b.score - a.score)) {
    // Two runs may share a day heading, but not from afar.
    const mayShare = ({ first, dayClue }: DatedRecord): boolean =>
      quality >= SURE_QUALITY && first - dayClue.index < MAX_SHARED_DISTANCE;
    const free = records.filter(
      (record) => isFree(record) && (record.isOwn || !claimed[record.dayClue.index] || mayShare(record)),
    );
    // What is left of a slot that lost most of its records is a subtitle or a button, unless it is a sure name itself.
    if (free.length === 0 || (free.length < records.length && quality < SURE_QUALITY && free.length < 3)) continue;
    claim(free);
    const all = claim(withStragglers(page, free, lookalikes, isFree));
    const events = eventsOf(page, all, places);
    if (areEvents(page, all, events, seeds)) lists.push({ records: all, events, quality });
  }
  return lists.sort((a, b) => (a.records[0]?.first ?? 0) - (b.records[0]?.first ?? 0));
}

const isLike = (clue: Clue, other: Clue): boolean =>
  clue.box.parent === other.box.parent && clue.box.path === other.box.path && mayBeName(clue);

/** A record that opens with a heading ends at the next one like it, though that may be in another run. */
function withinSection({ clues }: EventPage, record: PageRecord<Clue>): PageRecord<Clue> {
  const tag = headingOf(record.anchor)?.tag;
  const next =
    tag && clues.slice(record.box.end, record.end).find((clue) => headingOf(clue)?.tag === tag && mayBeName(clue));
  return next ? { ...record, end: next.index } : record;
}

function judge(page: EventPage, all: PageRecord<Clue>[], anchors: number, quality: number): Candidate[] {
  const records = dateRecords(
    page,
    all.map((record) => withinSection(page, record)),
  ).filter(({ anchor }) => !SECTION_NAME.test(anchor.rest));
  if (records.length < (quality > PLAIN_QUALITY ? 2 : 3)) return [];
  const [first] = records as [DatedRecord];
  const hasTime = ({ clues }: DatedRecord): boolean => clues.some(({ times }) => times.length > 0);
  const selfDated = share(records, (record) => record.isOwn || hasTime(record));
  const perHeading = [...groupBy(records, ({ dayClue }) => dayClue).values()].map(({ length }) => length);
  // The same number of texts under every date are the fields of one event, and many under a single date its line-up.
  const areFields = perHeading.every((count) => count === perHeading[0]) && selfDated < 0.6;
  const areAlike = share(records, ({ dayClue }) => dayClue.box.path === first.dayClue.box.path);
  if (selfDated < 0.6 && (quality < 3.5 || perHeading.length < 2)) return [];
  const score = weigh(
    [1, quality],
    [1.2, Math.log2(Math.min(records.length, 500)) / 2],
    [2, selfDated],
    [1.5, records.length / anchors],
    [-2, areFields],
    [0.5, areAlike],
    [-3, share(records, ({ dayClue }) => dayClue.isProse)],
    // A record has one name, so one of several links alike is an act, a speaker or a tag.
    [
      -2,
      share(
        records,
        ({ anchor, clues }) => anchor.box.tag === "a" && clues.filter((clue) => isLike(clue, anchor)).length > 2,
      ),
    ],
    // Of slots that are otherwise alike, the name is the earlier.
    [-0.3, share(records, ({ anchor, clues }) => clues.some((clue) => clue.index < anchor.index && mayBeName(clue)))],
  );
  return share(records, ({ dayClue }) => dayClue.isProse) > 0.5 && quality < SURE_QUALITY
    ? []
    : [{ records, quality, score }];
}

/** Drops records that are sections: they hold several dated records of a run with good names. */
function withoutSections(candidates: Candidate[], leaves: number): Candidate[] {
  const rivals = candidates
    .toSorted((a, b) => b.score - a.score)
    .slice(0, 12)
    .map((rival) => {
      const before = new Int32Array(leaves + 1);
      const starts = new Set(rival.records.filter((record) => record.isOwn).map(({ anchor }) => anchor.index));
      for (let at = 0; at < leaves; at++) before[at + 1] = (before[at] ?? 0) + Number(starts.has(at));
      return { rival, countIn: ({ first, end }: Span): number => (before[end] ?? 0) - (before[first] ?? 0) };
    });
  return candidates.map((candidate) => {
    const strong = rivals.filter(
      ({ rival }) => rival !== candidate && rival.quality >= Math.min(SURE_QUALITY, candidate.quality - 1),
    );
    return {
      ...candidate,
      records: candidate.records.filter((record) => strong.every(({ countIn }) => countIn(record) < 2)),
    };
  });
}

function eventsOf(page: EventPage, records: DatedRecord[], places: Places): FoundEvent[] {
  const choices = placesOfRecords(places, records);
  let near = page.today;
  return records.flatMap((record, at) => {
    const { anchor } = record;
    const isOneLine =
      anchor === record.dayClue ||
      (anchor.times.length > 0 && record.clues.every((clue) => clue === anchor || clue.times.length === 0));
    const { isInName, ...choice } = choices[at] ?? {};
    const isLine = isOneLine && anchor.rest !== anchor.value;
    const name = isLine ? withoutPlace(anchor.rest, isInName ? choice.place?.text : undefined) : nameAt(page, anchor);
    const status = statusIn(record.clues);
    const url = urlOf(page, anchor, record);
    return showingsOf(record).flatMap(({ dayClue, clues, time }): FoundEvent[] => {
      const day = startDayOf(dayClue);
      if (!day) return [];
      const when = whenOf(day, clues, near, time);
      // A programme runs on from record to record, also past the turn of the year.
      if (!day.until) near = Math.round((when.day * 3 + page.today) / 4);
      return [{ name, ...when, ...choice, isRelative: dayClue.isRelative, status, url, found: "list" }];
    });
  });
}
