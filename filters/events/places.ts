import { closest, holds, isCell } from "../outline/boxes.ts";
import { commonBox, joinLeaves, sizeOf } from "../outline/leaves.ts";
import { slotOf } from "../outline/runs.ts";
import { type Clue, headingOf, linkOf } from "./clue.ts";
import type { EventPage } from "./page.ts";
import { LABELLED, LIKELY, type Place, POSSIBLE, STATED } from "./place.ts";
import { isMapped, MAP_BUTTON, markedLeaves, offeredPlaces, unseenPlaces } from "./place-marks.ts";
import { namesAfterAt, placesInProse } from "./place-phrases.ts";
import {
  CONTACT_HEADING,
  endsLikeVenue,
  hasTown,
  isAddress,
  isKind,
  isPlaceName,
  isProperName,
  isTown,
  OTHER_FACT,
  POSTCODE,
  SMALL_PRINT,
  STREET,
  VENUE_WORD,
} from "./place-words.ts";
import { keyOf, trimMarks, weigh, widthOf } from "./text.ts";
import { keyOfVenue } from "./venues.ts";
import { fieldNamed, HINTS, SECTION_NAME, STOCK_PHRASE } from "./words.ts";

/** A place, and where the page mentions it. */
export interface Mention extends Place {
  clue: Clue;
  /** Which part of its clue it is, counted from the end. 0 if it is all of it. */
  part: number;
}

const MAX_PLACE_WIDTH = 160;
const MAX_PLACE_LEAVES = 5;
/** What parts the items of a line such as "19:30 | Great Hall". */
const SEPARATOR = / [|·•/–—-]+ |[|｜]| (?=@ |at (?:[A-Z]|the ))/;
const HAN_SEPARATOR = /，|(?<=[\u4e00-\u9fff》」]) (?=[\u4e00-\u9fff])/;
/** A bullet, and what is left of "from 8pm" once the time is read. */
const LOOSE_ENDS = /^\*+| (?:ab|um|am|from|at|on|à)$/g;
const FULL_STOP = /(?<=(?:^| )\p{Lu}\p{Ll}{3,})(?<!Blvd|Bldg|Pkwy|str)\.$/u;
const PREPOSITION = /^[\s,|–—-]*(?:(?:@|📍) ?|(?:[Aa]t|im|in der|in|auf de[mr]|à) (?:the )?(?=[\p{Lu}\d]|$))/u;

/** Finds the texts on a page that may be places, by the page alone. */
export class Places {
  readonly #marked: Map<number, number>;
  readonly #unseen: Map<number, string>;
  /** The names that the page treats as places somewhere, by `keyOfVenue`. */
  readonly #vouched: Set<string>;
  readonly #mentions = new Map<Clue, Mention[]>();

  constructor(readonly page: EventPage) {
    this.#marked = markedLeaves(page);
    this.#unseen = unseenPlaces(page);
    const { title, meta, clues } = page;
    const summaries = [title, ...["description", "og:title", "og:description"].map((name) => meta.get(name) ?? "")];
    const names = [
      ...[...summaries, ...clues.map(({ text }) => text)].flatMap(namesAfterAt),
      ...clues.filter((clue) => clue.field === "place" || this.#marked.has(clue.index)).map(({ value }) => value),
      ...clues.filter((clue) => clue.isChrome && isMapped(page, clue)).map(({ value }) => value),
      ...offeredPlaces(page),
    ];
    this.#vouched = new Set(names.map((name) => keyOfVenue(name.trim())));
  }

  mentionsIn(clue: Clue): Mention[] {
    let mentions = this.#mentions.get(clue);
    if (!mentions) this.#mentions.set(clue, (mentions = this.#read(clue)));
    return mentions;
  }

  /** How much a clue as a whole looks like a place. */
  score(clue: Clue): number {
    const mentions = this.mentionsIn(clue);
    return mentions.length === 1 && !clue.isProse ? (mentions[0]?.score ?? 0) : 0;
  }

  /** The mentions in some neighbouring clues. A name that stands above an address is that of the venue. */
  mentionsAmong(clues: Clue[]): Mention[] {
    const found: Mention[][] = [];
    // From the bottom up, so that what speaks for any line of an address reaches its first.
    for (const clue of clues.toReversed()) {
      const mentions = this.mentionsIn(clue);
      const [line, below] = [mentions[0], found.at(-1)?.[0]];
      const isAbove =
        line &&
        below?.clue.index === clue.index + 1 &&
        Math.min(line.score, below.score) >= POSSIBLE &&
        clue.rest === clue.value &&
        !POSTCODE.test(line.text) &&
        (STREET.test(below.text.split(/[,•·]/, 1)[0] ?? "")
          ? !STREET.test(line.text)
          : POSTCODE.test(below.text) && below.text.length < 35) &&
        !below.clue.label &&
        (this.#areOneBlock(clue, below.clue) || (areSiblings(clue, below.clue) && !this.#mayBeSubtitle(line)));
      found.push(isAbove ? [{ ...line, score: Math.max(line.score, below.score) + 0.6 }] : mentions);
    }
    return found.reverse().flat();
  }

  /** The places that a title ends in: "Hamlet @ Old Vic", but "Breakfast at Tiffany's" only if that `isUsual` there. */
  mentionsInTitle(clue: Clue, isUsual = false): Mention[] {
    const isLine = clue.rest !== clue.value;
    return this.mentionsIn(clue).filter(
      ({ text, score }) =>
        !clue.rest.startsWith(text) &&
        (isLine ? score > 0 : score > STATED || (score === STATED && (isUsual || clue.rest.includes(`@ ${text}`)))),
    );
  }

  /** The places that the markup of some clues holds and does not show. What it shows and calls a place comes first. */
  unseenAmong(clues: Clue[]): Mention[] {
    return clues.flatMap((clue) => {
      const text = this.#unseen.get(clue.index);
      return text ? [{ text, score: LIKELY + 0.1, clue, part: -1 }] : [];
    });
  }

  /** A mention with the rest of its line or cell, and the lines of its address. */
  complete({ clue, text, score }: Mention): Place {
    if (clue.isProse || !clue.rest.endsWith(text)) return { text, score };
    const cell = clue.field && closest(clue.box, (box) => isCell(box.tag) && sizeOf(box) <= MAX_PLACE_LEAVES, 2);
    const parts = [{ ...clue, text }];
    for (const next of this.page.clues.slice(clue.index + 1, clue.index + MAX_PLACE_LEAVES)) {
      const isPlain =
        next.rest === next.text &&
        !next.isProse &&
        (!next.field || next.field === clue.field) &&
        !isButton(next.text) &&
        !OTHER_FACT.test(next.text);
      if (!isPlain) break;
      const sofar = joinLeaves(parts);
      const isInCell = next.index < (cell?.end ?? 0);
      const isAddressLine = holds(clue.box, next.index) && isAddress(`${sofar} ${next.text}`);
      const isItsStreet =
        parts.length === 1 &&
        !isAddress(sofar) &&
        STREET.test(next.text) &&
        (this.#areOneBlock(clue, next) || areSiblings(clue, next));
      if (isItsStreet && (next.line !== clue.line || (!isInCell && !isAddressLine)))
        return { text: `${trimMarks(text)}, ${streetOf(next.text)}`, score };
      const isMarked = clue.field === "place" || next.index < (this.#marked.get(clue.index) ?? 0);
      const goesOn = next.line === clue.line && (isMarked || next.text.startsWith(",") || /[:,]$/.test(sofar));
      if (!goesOn && !isAddressLine && !isInCell) break;
      parts.push(next);
    }
    return { text: trimMarks(joinLeaves(parts)), score };
  }

  /** Whether two neighbours share a line, are marked up alike, or share a box that has no date. */
  #areOneBlock(first: Clue, second: Clue): boolean {
    const box = commonBox(first, second.index);
    const inside = sizeOf(box) <= 2 * MAX_PLACE_LEAVES ? this.page.clues.slice(box.first, box.end) : undefined;
    return (
      first.line === second.line ||
      slotOf(first) === slotOf(second) ||
      first.field === "place" ||
      !!inside?.every(({ days }) => days.length === 0)
    );
  }

  #mayBeSubtitle({ clue, score }: Mention): boolean {
    const above = this.page.clues[clue.index - 1];
    return score <= POSSIBLE && (HINTS.notName.test(clue.hints) || (above !== undefined && !!headingOf(above)));
  }

  #read(clue: Clue): Mention[] {
    const { field, rest, value } = clue;
    if (field === "other" || field === "posted" || !/\p{L}/u.test(rest)) return [];
    // The logo names the site on every page.
    if (/^(?:\w+:\/\/[^/]+\/?|\/)$/.test(linkOf(clue)?.attributes.href ?? "") && clue.index < 5) return [];
    const isLabelled = field === "place" || field === "address";
    const inProse = isLabelled ? [] : placesInProse(clue);
    if (inProse.length > 0 || (clue.isProse && !isLabelled))
      return inProse.map((place, part) => ({ ...place, clue, part }));
    const parts = partsOf(clue, isLabelled || this.#marked.has(clue.index));
    return parts.flatMap((written, at) => {
      const text =
        trimMarks(written.replace(PREPOSITION, "").replace(LOOSE_ENDS, "").replace(FULL_STOP, "")) +
        (/:$/.test(written) ? ":" : "");
      if (
        !/\p{L}/u.test(text) ||
        isButton(text) ||
        SECTION_NAME.test(text) ||
        (fieldNamed(text) ?? "place") !== "place"
      )
        return [];
      if (parts.length > 1 && isKind(text) && !VENUE_WORD.test(text)) return [];
      const isIntroduced = PREPOSITION.test(written) || (at === 0 && this.#followsPreposition(clue));
      // A class name or an icon on a line with a date says nothing of which part is the place.
      const isMarked = this.#marked.has(clue.index) && (rest === value || at === parts.length - 1);
      const isSentence = written === value && !clue.field && FULL_STOP.test(written) && text.split(" ").length > 3;
      const score = isSentence && !isPlaceName(text) ? 0 : this.#weigh(clue, text, isMarked, isIntroduced);
      return [{ text, score, clue, part: parts[0] === rest ? 0 : parts.length - at }];
    });
  }

  #followsPreposition({ index, line }: Clue): boolean {
    const before = this.page.clues[index - 1];
    return (
      /^(?:@|📍)$/u.test(before?.text ?? "") || (before?.line === line && /(?:^| )(?:at|im|in|@)$/.test(before.text))
    );
  }

  #weigh(clue: Clue, text: string, isMarked: boolean, isIntroduced: boolean): number {
    const { field } = clue;
    const isStreet = isAddress(text);
    const isOther = !isStreet && (OTHER_FACT.test(text) || isKind(text));
    const isName = !isOther && isProperName(text.replace(/(?<=\p{Lu}):$/u, ""));
    const isVenue = widthOf(text) < 100 && !/[!?。！]$/.test(text) && VENUE_WORD.test(text);
    const score = weigh(
      [5, field === "place"],
      [LABELLED, field === "address"],
      [2, isMarked && (isStreet || isVenue || (widthOf(text) < 60 && !OTHER_FACT.test(text)))],
      [1.7, isIntroduced && isName],
      [1.2, isStreet],
      [0.9, !isOther && isVenue],
      [0.9, isMapped(this.page, clue) && !isOther],
      [0.6, this.#isSiteName(text, isName)],
      [0.5, isName && !isMarked && !isIntroduced && this.#vouched.has(keyOfVenue(text))],
      [0.3, isName && !isVenue && !isIntroduced && endsLikeVenue(text)],
      [0.7, isName && !isStreet && hasTown(text)],
      [POSSIBLE, isName || isStreet],
    );
    if (field === "place") return score;
    if (this.#isContact(clue) && (isStreet || field === "address" || isMarked)) return 0;
    // A town is the place only where no venue is named.
    return isTown(text) ? Math.min(score, LIKELY) * 0.6 : score;
  }

  #isSiteName(text: string, isName: boolean): boolean {
    const key = keyOf(text);
    const host = /^\w+:\/\/(?:www\.)?([^/]+)/.exec(this.page.url)?.[1] ?? "";
    return (
      this.page.siteNames.some((name) => keyOf(name) === key) ||
      (isName && key.length > 3 && keyOf(host).startsWith(key))
    );
  }

  /** Whether a clue is part of the address of an organiser or of the site's owner. */
  #isContact({ index, box }: Clue): boolean {
    const { clues } = this.page;
    // In a menu, "Contact" heads nothing.
    const above = clues.slice(Math.max(0, index - 3), index).filter((clue) => !clue.isChrome && !linkOf(clue));
    const opening = above.findLast(
      ({ text, days }) => CONTACT_HEADING.test(text) || days.length > 0 || fieldNamed(text) === "place",
    );
    // "Organiser: Jo Lind" is complete, unless the address goes on in the same element.
    const isOpen = opening !== undefined && (!opening.label || opening.box === box) && widthOf(opening.text) < 40;
    return (
      (isOpen && CONTACT_HEADING.test(opening.text)) ||
      (clues.length - index < 12 &&
        clues.slice(index, index + 3).some(({ text, isChrome }) => !isChrome && SMALL_PRINT.test(text)))
    );
  }
}

const areSiblings = (first: Clue, second: Clue): boolean =>
  [first, second].every(({ box }) => box.depth - commonBox(first, second.index).depth <= 1);

const isButton = (text: string): boolean => STOCK_PHRASE.test(text) || MAP_BUTTON.test(text);

/** An address up to its street, without the town and the country. */
function streetOf(address: string): string {
  const lines = address.split(/, | [·•|] /);
  return trimMarks(lines.slice(0, lines.findIndex((line) => STREET.test(line)) + 1 || undefined).join(", "));
}

/** The items of a line. A line that is all about a place, such as "Berlin | Lido", is one item. */
function partsOf({ rest, value, field }: Clue, isPlace: boolean): string[] {
  // A labelled place may run on into a description.
  if (widthOf(rest) > MAX_PLACE_WIDTH)
    return isPlace ? rest.slice(0, 60).split(/[。；;]|\. |(?<=[\d\u4e00-\u9fff]) (?=[\u4e00-\u9fff])/, 1) : [];
  if (isPlace && rest === value) return [value];
  const [, kind = "", venue = ""] = /^(.+?) ((?:im|in der) \p{Lu}.*)/u.exec(rest) ?? [];
  if (isKind(kind)) return [kind, venue];
  const lead = rest === value ? "" : (/@ (?=\D*$)/.exec(value)?.[0] ?? "");
  const line = rest === value ? rest : rest.replace(/ \(([^()]+)\)$/, " | $1");
  const parts = (line.includes("@") ? line : lead + line)
    .split(SEPARATOR)
    .flatMap((part) => (rest === value && field !== "name" ? [part] : part.split(HAN_SEPARATOR)))
    .filter((part) => /\p{L}/u.test(part));
  // "Comedy, Main House" is a genre and a room.
  const items = parts.length === 1 && !isAddress(rest) ? rest.split(", ") : [];
  if (items.length > 1 && items.some(isKind)) return items;
  const isOfPlace = (part: string): boolean => isTown(part.trim()) || isAddress(part) || POSTCODE.test(part);
  return rest === value && parts.length > 1 && parts.filter(isOfPlace).length >= parts.length - 1 ? [value] : parts;
}
