// Known venues. They come in after a page's events are found, so that they cannot spoil them.
import { groupBy } from "../outline/runs.ts";
import { type Candidate, LIKELY, type Place, type PlaceChoice, STATED } from "./place.ts";
import { isKind, isProperName, isTown, OTHER_FACT } from "./place-words.ts";
import { keyOf } from "./text.ts";

export const keyOfVenue = (text: string): string => keyOf(text.replace(/^the /i, ""));

const partsOf = (text: string): string[] => text.split(/[,，(（)）|•·:@\]]| [/–—-] /).map((part) => part.trim());
/** "Theater" may be a known venue and still be a genre on this page, but "Jazz Alley" is none. */
const isGenre = (text: string): boolean => isKind(text) && !text.includes(" ");

/** The keys under which a venue is known: "Lido, Cuvrystraße 7" is also "Lido". */
export function venueKeys(text: string): string[] {
  const name = partsOf(text).find((part) => part && !isTown(part)) ?? "";
  return isTown(text) ? [] : [...new Set([text, name].map(keyOfVenue))].filter((key) => key.length > 1);
}

/** Among known venues, a name need not be in capitals. */
const mayBeVenue = ({ text }: Place): boolean =>
  isProperName(text.toUpperCase()) && !isKind(text) && !OTHER_FACT.test(text);

/** Whether a known venue stands by itself near an event. */
export const isAtVenue = ({ candidates = [] }: PlaceChoice, isVenue?: (text: string) => boolean): boolean =>
  candidates.some(({ text, score }) => score > 0 && !isGenre(text) && isVenue?.(text));

/** Gives an event a known venue where the page left its place open or in doubt. */
export function withVenues<Each extends PlaceChoice>(events: Each[], knows: (key: string) => boolean): Each[] {
  const isKnown = ({ text }: Place): boolean =>
    [text, ...partsOf(text)].some((part) => !isTown(part) && knows(keyOfVenue(part)));
  const isVenue = (candidate: Place): boolean => isKnown(candidate) && !isGenre(candidate.text);
  const slots = groupBy(
    events.flatMap(({ candidates = [] }) => candidates.filter(({ slot }) => slot)),
    ({ slot }) => slot,
  );
  const venueSlots = new Set(
    [...slots].flatMap(([slot, same]) => {
      const kinds = same.filter((each) => !isKnown(each) && !mayBeVenue(each));
      return same.some(isVenue) && kinds.length < same.length / 2 ? [slot] : [];
    }),
  );
  const isInVenueSlot = ({ slot }: Candidate): boolean => slot !== undefined && venueSlots.has(slot);
  return events.map((event) => {
    const { place, candidates = [] } = event;
    if (place && (place.score >= STATED || isKnown(place) || isInVenueSlot(place))) return event;
    // What reads like a place gives way only to a venue that stands by itself, and not to one in a sentence.
    const rivals = candidates.filter(({ score, text }) => score > 0 || isKind(text) || !place || place.score < LIKELY);
    const known = rivals.find((each) => isInVenueSlot(each) && isKnown(each)) ?? rivals.find(isVenue);
    const found = known ?? rivals.find((each) => isInVenueSlot(each) && mayBeVenue(each));
    return found ? { ...event, place: found } : event;
  });
}
