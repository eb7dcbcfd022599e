import { isSameDay } from "../../dates/calendar.ts";
import { type Clue, headingOf } from "./clue.ts";
import { isBesideTown, isTimed, touchesDate } from "./neighbours.ts";
import type { EventPage } from "./page.ts";
import { LIKELY, type PlaceChoice, POSSIBLE, STATED } from "./place.ts";
import type { Mention, Places } from "./places.ts";
import { best, weigh, widthOf } from "./text.ts";
import { fieldNamed, HINTS, TEASER_HEADING } from "./words.ts";

const MAX_CANDIDATES = 120;
/** In leaves, from the name or the day. */
const MAX_DISTANCE = 400;
const NEAR = 12;
const CREDIT = /^(?:regie|inszenierung|kostüme?|dramaturgie|licht|direct(?:or|ion)|costumes?|lighting)\b/i;

/** How far a clue is from another, in doublings. What stands above it counts as further away than what follows. */
export const distance = (clue: Clue, from: Clue): number =>
  Math.log2(2 + (clue.index < from.index ? 3 * (from.index - clue.index) : clue.index - from.index));

/** The place of the event that a page is about. `own` are the page's clues without its teasers. */
export function placeOfDetail(places: Places, own: Clue[], name: Clue, day: Clue): PlaceChoice {
  const last = Math.max(name.index, day.index);
  const teasersAt =
    own.find((clue) => clue.index > last && headingOf(clue) && isTeaserHeading(clue))?.index ?? Infinity;
  const gapTo = ({ index }: Clue): number => Math.min(Math.abs(index - name.index), Math.abs(index - day.index));
  const around = own.filter(
    (clue) =>
      clue !== name &&
      !isCredit(places.page, clue) &&
      gapTo(clue) < MAX_DISTANCE &&
      (clue.field === "place" || (!clue.isChrome && clue.index < teasersAt)),
  );
  const isOfOtherDay = ({ isProse, days }: Clue): boolean =>
    isProse && days.length > 0 && !days.some((each) => day.days.some((other) => isSameDay(each, other)));
  const mentions = [
    ...places.mentionsAmong(around).map((each) => (isOfOtherDay(each.clue) ? { ...each, score: 0 } : each)),
    ...places.mentionsInTitle(name),
    ...places.unseenAmong(around),
  ];
  const rank = ({ score, clue }: Mention): number =>
    score - 0.5 * Math.min(distance(clue, name) + 0.5, distance(clue, day));
  // By itself, Bühne is as often the credit for a set.
  const likely = best(
    mentions.filter(({ score, text }) => score >= (fieldNamed(text) ? STATED : LIKELY)),
    rank,
    -1.1,
  );
  const guess = best(mentions, (mention) => guessRank(places, mention, name, day), 0.55);
  // A name beside the date outweighs a venue word far down the page.
  const found = likely && (!guess || likely.score > 1.4 || rank(likely) > -0.6) ? likely : guess;
  const candidates = mentions.toSorted((a, b) => rank(b) - rank(a)).slice(0, MAX_CANDIDATES);
  // Far from the event, a class name may mark the site's own address, so better knowledge can still replace it.
  const isSure = found && (found.clue.field !== undefined || gapTo(found.clue) <= NEAR);
  const place = found && places.complete(isSure ? found : { ...found, score: Math.min(found.score, STATED - 0.1) });
  return { place, candidates: candidates.map((each) => places.complete(each)) };
}

/** Among a play's credits, Bühne labels whoever made the set. */
const isCredit = ({ clues }: EventPage, { label, index }: Clue): boolean =>
  /^(?:bühne|raum|stage|space)\b/i.test(label) &&
  clues.slice(Math.max(0, index - 5), index + 4).some(({ text }) => CREDIT.test(text));

const isTeaserHeading = ({ text }: Clue): boolean =>
  widthOf(text) < 50 && TEASER_HEADING.test(text) && !/info/i.test(text);

/** Sites put the place with the date, so a name there that is nothing else is taken for it. */
function guessRank({ page }: Places, { clue, score, text, part }: Mention, name: Clue, day: Clue): number {
  if (score < POSSIBLE || clue.field === "name" || Math.abs(clue.index - day.index) > 8) return 0;
  const isOnDateLine = isTimed(clue) && Math.abs(clue.index - day.index) <= 2;
  return weigh(
    [1, fieldNamed(text) ? POSSIBLE : score],
    [0.5, isOnDateLine],
    // Such a line opens with the series, and ends with the place.
    [0.05, isOnDateLine && part === 1],
    [0.3, !isOnDateLine && touchesDate(page, clue)],
    [0.3, isBesideTown(page, clue)],
    // What touches the name is its subtitle or its series as often.
    [-0.2, clue.index === name.index + 1 && !isOnDateLine],
    // "Cocktails at 6 pm" is a part of the evening.
    [-0.6, clue.days.length === 0 && /^ (?:at|from|ab|um) \d/.test(clue.text.slice(text.length))],
    [-0.5, isRowHeader(page, clue)],
    [-0.5, HINTS.notName.test(clue.hints)],
    [-0.5, headingOf(clue) && headingOf(clue)?.tag !== headingOf(day)?.tag && clue.index > day.index],
    [-0.5, clue.index < Math.min(name.index, day.index)],
    [-0.5, clue.box.tag === "button" || clue.box.tag === "figcaption"],
  );
}

/** A label that is not known as one. */
const isRowHeader = ({ clues }: EventPage, { box, index }: Clue): boolean =>
  /^(?:th|dt)$/.test(box.tag) || (box.column === 0 && clues[index + 1]?.box.column === 1);
