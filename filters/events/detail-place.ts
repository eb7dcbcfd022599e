import { isInBanner, isInMenu } from "./chrome.ts";
import { type Clue, headingOf, linkOf } from "./clue.ts";
import { introducesValue } from "./labels.ts";
import { isAside, isBesideTown, isTimed, sharesDay, touchesDate } from "./neighbours.ts";
import type { EventPage } from "./page.ts";
import { LIKELY, type Place, type PlaceChoice, POSSIBLE, STATED } from "./place.ts";
import { isAddress, isPlaceName } from "./place-words.ts";
import type { Mention, Places } from "./places.ts";
import { best, weigh, widthOf } from "./text.ts";
import { fieldNamed, HINTS, TEASER_HEADING } from "./words.ts";

const MAX_CANDIDATES = 120;
/** In leaves, from the name or the day. */
const MAX_DISTANCE = 400;
const NEAR = 12;
const MAX_DAYS = 5;
const PEOPLE_HEADING =
  /^(?:(?:the |our )?(?:cast|creatives?|creative team|cast (?:&|and) .*|speakers?|line-?up|sponsors?|partners?|artists?)|besetzung|mitwirkende|künstler\S*|team|credits|förderer|.{0,4}(?:简介|阵容))\W?$/i;
const OTHER_LINK =
  /^(?:#|\w+:(?!\/\/))|categor|kategor|\btags?\b|genre|artist|speaker|people|person|organi|serie|reihe|ticket/i;
const UP_NEXT =
  /^(?:upcoming(?: events| shows)?|up next|next up|coming (?:up|soon)|just announced|demnächst|vorschau)\W*$/i;
const NO_TEASERS = /info|dates|termine|vorstellungen/i;
const CREDIT = /^(?:regie|inszenierung|kostüme?|dramaturgie|licht|direct(?:or|ion)|costumes?|lighting)\b/i;

/** How far a clue is from another, in doublings. What stands above it counts as further away than what follows. */
export const distance = (clue: Clue, from: Clue): number =>
  Math.log2(2 + (clue.index < from.index ? 3 * (from.index - clue.index) : clue.index - from.index));

/** The place of the event that a page is about. `own` are the page's clues without its teasers. */
export function placeOfDetail(
  places: Places,
  own: Clue[],
  name: Clue,
  day: Clue,
  start: number | undefined,
): PlaceChoice {
  const { page } = places;
  const first = Math.min(name.index, day.index);
  const teasersAt = teasersAfter(own, Math.max(name.index, day.index));
  // A page often gives the day twice, under the title and again with the other facts.
  const days = [
    day,
    ...own.filter((clue) => !clue.isProse && !clue.isChrome && sharesDay(clue, day)).slice(0, MAX_DAYS),
  ];
  const dayNear = (clue: Clue): Clue => best(days, (each) => -distance(clue, each)) ?? day;
  const gapTo = (clue: Clue): number =>
    Math.min(...[name, dayNear(clue)].map(({ index }) => Math.abs(clue.index - index)));
  const around = withoutPeople(own, name).filter(
    (clue) =>
      clue !== name &&
      !isCredit(page, clue) &&
      gapTo(clue) < MAX_DISTANCE &&
      !clue.isChrome &&
      (clue.field === "place" || (clue.index < teasersAt && !isInMenu(page.clues, clue) && !isInBanner(clue, name))),
  );
  const inContext = (mention: Mention): Mention => {
    const { clue, score, text } = mention;
    if (isAside(clue, day, start)) return { ...mention, score: 0 };
    // A page opens with its event. What stands well above that is the site's, even with a label.
    if (clue.index < first - 2 * NEAR) return { ...mention, score: Math.min(score, LIKELY) };
    return score < STATED && !isAddress(text) && isOtherFact(page, clue) ? { ...mention, score: score * 0.7 } : mention;
  };
  const mentions = [
    ...places.mentionsAmong(around).map(inContext),
    // "A Night at the Opera" may be anywhere.
    ...places
      .mentionsInTitle(name)
      .map((each) => (name.text.includes("@") ? each : { ...each, score: Math.min(each.score, LIKELY) })),
    ...places.unseenAmong(around),
  ];
  const rank = ({ score, clue }: Mention): number =>
    score - 0.5 * Math.min(distance(clue, name) + 0.5, distance(clue, day), distance(clue, dayNear(clue)) + 0.5);
  // By itself, Bühne is as often the credit for a set.
  const likely = best(
    mentions.filter(({ score, text }) => score >= (fieldNamed(text) ? STATED : LIKELY)),
    rank,
    -1.1,
  );
  const guess = best(mentions, (each) => (each === likely ? 0 : guessRank(page, each, name, dayNear(each.clue))), 0.55);
  // A name beside the date outweighs a venue word far down or at the head of a text, and a bare street above the title.
  const isOutweighed = (mention: Mention, by: Mention): boolean => {
    const { score, clue, text } = mention;
    if (score <= 1.4)
      return rank(mention) <= -0.6 || (!!headingOf(clue) && gapTo(clue) > 1 && !!page.clues[clue.index + 1]?.isProse);
    return score < STATED && /^\d/.test(text) && clue.index < first && by.clue.index > first;
  };
  const found = likely && (!guess || !isOutweighed(likely, guess)) ? likely : guess;
  const isNear = ({ clue }: Mention): boolean => gapTo(clue) <= NEAR;
  // Knowing a venue that is far down the page must not displace what stands with the event.
  const rivals = found && isNear(found) && found.score >= LIKELY ? mentions.filter(isNear) : mentions;
  const candidates = rivals.toSorted((a, b) => rank(b) - rank(a)).slice(0, MAX_CANDIDATES);
  // Far from the event, a class name may mark the site's own address, so better knowledge can still replace it.
  const isSure = found && (found.clue.field !== undefined || isNear(found));
  const place = found && places.complete(isSure ? found : { ...found, score: Math.min(found.score, STATED - 0.1) });
  return { place: place ?? placeInChrome(places, own), candidates: candidates.map((each) => places.complete(each)) };
}

/** What the footer calls the location is the site's own, and so the event's only where that has no other. */
function placeInChrome(places: Places, own: Clue[]): Place | undefined {
  const [mention] = places.mentionsAmong(own.filter(({ isChrome, field }) => isChrome && field === "place"));
  return mention && isPlaceName(mention.text) ? places.complete({ ...mention, score: POSSIBLE }) : undefined;
}

/** Leaves out the sections on the cast, the speakers and the sponsors, up to the next heading of their rank. */
function withoutPeople(clues: Clue[], name: Clue): Clue[] {
  let section: string | undefined;
  return clues.filter((clue) => {
    const tag = headingOf(clue)?.tag;
    if (tag && tag <= (section ?? "h6")) section = clue !== name && PEOPLE_HEADING.test(clue.text) ? tag : undefined;
    if (clue.days.length > 0 && !clue.isProse) section = undefined;
    return !section || clue.field === "place" || isAddress(clue.text);
  });
}

/** A label that is not known as one, or its value. */
function isOtherFact({ clues }: EventPage, clue: Clue): boolean {
  return [clue, clues[clue.index - 1]].some((each) => each?.value && !each.field && introducesValue(clues, each));
}

/** Among a play's credits, Bühne labels whoever made the set. */
const isCredit = ({ clues }: EventPage, { label, index }: Clue): boolean =>
  /^(?:bühne|raum|stage|space)\b/i.test(label) &&
  clues.slice(Math.max(0, index - 5), index + 4).some(({ text }) => CREDIT.test(text));

/** Where the heading of the other events stands, after some leaf. */
export function teasersAfter(clues: Clue[], last: number): number {
  const isTeaserHeading = ({ text }: Clue): boolean =>
    widthOf(text) < 50 && (TEASER_HEADING.test(text) || UP_NEXT.test(text)) && !NO_TEASERS.test(text);
  return clues.find((clue) => clue.index > last && headingOf(clue) && isTeaserHeading(clue))?.index ?? Infinity;
}

/** Sites put the place with the date, so a name there that is nothing else is taken for it. */
function guessRank(page: EventPage, { clue, score, text, part }: Mention, name: Clue, day: Clue): number {
  const isNear = Math.abs(clue.index - day.index) <= 8 || Math.abs(clue.index - name.index) <= 6;
  if (score < POSSIBLE || clue.field === "name" || !isNear) return 0;
  const isPlain = score <= POSSIBLE;
  const isOnDateLine = isTimed(clue) && Math.abs(clue.index - day.index) <= 2;
  return weigh(
    [1, fieldNamed(text) ? POSSIBLE : score],
    [0.5, isOnDateLine],
    // Such a line opens with the series, and ends with the place.
    [0.05, isOnDateLine && part === 1],
    [0.3, !isOnDateLine && touchesDate(page, clue)],
    [0.3, isBesideTown(page, clue)],
    // What touches the name is its subtitle or its series as often.
    [-0.2, isPlain && clue.index === name.index + 1 && !isOnDateLine],
    // "Cocktails at 6 pm" is a part of the evening.
    [-0.6, clue.days.length === 0 && /^ (?:at|from|ab|um) \d/.test(clue.text.slice(text.length))],
    // Venues have pages of their own, which subtitles have not.
    [0.2, !OTHER_LINK.test(linkOf(clue)?.attributes.href ?? "#")],
    [-0.5, isOtherFact(page, clue)],
    [-0.5, HINTS.notName.test(clue.hints)],
    [-0.5, headingOf(clue) && headingOf(clue)?.tag !== headingOf(day)?.tag && clue.index > day.index],
    [-0.5, clue.index < Math.min(name.index, day.index) - (isPlain ? 0 : 2)],
    [-0.5, clue.box.tag === "button" || clue.box.tag === "figcaption"],
  );
}
