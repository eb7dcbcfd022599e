// The place that a page states once for all its events.
import type { Span } from "../outline/boxes.ts";
import type { FoundEvent } from "./found-event.ts";
import { LIKELY } from "./place.ts";
import { HOUSE_WORD, isAddress, isKind, isProperName, isTown, STREET } from "./place-words.ts";
import { statesPlace } from "./place-phrases.ts";
import type { Places } from "./places.ts";
import { keyOf, share, trimMarks } from "./text.ts";
import { venueKeys } from "./venues.ts";
import { SECTION_NAME, TITLE_SEPARATOR } from "./words.ts";

const MAX_INTRO_LEAVES = 30;
const MAX_FOOTER_LEAVES = 80;
const IN_TITLE = /^(.+?) (?:at|@|im|in der) (?:the )?(\p{Lu}.*)$/u;
/** Bodies that hold events in many places, or list those of others. */
const NO_VENUE =
  /universit|college|school|schule|\bcity\b|county|council|commission|district|authority|\bboard\b|department|stadt|gemeinde|verein|society|association|festival|tickets?\b|agen(?:cy|tur)|konzerte|concerts|presents|tour|visit|guide|magazin|company|ensemble|orchest|librar|大学|学院|政府|协会|[票网網]/i;
const COPYRIGHT_YEAR = /(?:©|copyright)[\s\d–-]*/i;
const COMPANY = /\b(?:gmbh|ltd|limited|inc|llc|ag|e\. ?v)\b|公司|verwaltung/i;

/** Gives the page's place to the events that have none of their own. `records` are those of the page's lists. */
export function withPagePlace(
  events: FoundEvent[],
  places: Places,
  records: Span[],
  knows: (key: string) => boolean,
): FoundEvent[] {
  if (events.every(({ place }) => place)) return events;
  // Where most events name their place, one that does not is not known to be at home.
  const isAtHome = share(events, ({ place }) => place) < 0.5;
  const text =
    announcedPlace(places, records, new Set(events.map(({ name }) => keyOf(name)))) ??
    (isAtHome ? siteVenue(places, knows) : undefined);
  return text ? events.map((event) => ({ ...event, place: event.place ?? { text, score: LIKELY } })) : events;
}

/** The place that the introduction or the title gives. */
function announcedPlace(places: Places, records: Span[], names: Set<string>): string | undefined {
  const { clues, title } = places.page;
  const first = records[0]?.first ?? 0;
  const last = records.at(-1)?.end ?? 0;
  const around = [...clues.slice(Math.max(0, first - MAX_INTRO_LEAVES), first), ...clues.slice(last, last && last + 5)];
  const content = around.filter(({ isChrome }) => !isChrome);
  const stated = places
    .mentionsAmong(content)
    .filter(({ clue }) => (clue.field === "place" && /[:：]/.test(clue.text + clue.label)) || statesPlace(clue))
    .filter(({ text }) => !/^(?:all|any|alle|select|bitte|全部|不限)/i.test(text));
  const texts = new Set(stated.map((mention) => places.complete(mention).text));
  if (texts.size === 1) return [...texts][0];
  const headings = content.filter(({ box }) => /^h[12]$/.test(box.tag)).map(({ text }) => text);
  return [...headings, ...title.split(TITLE_SEPARATOR)]
    .map((text) => {
      const [, subject = "", place = ""] = IN_TITLE.exec(text) ?? [];
      // In "Murder at Midnight" and "Theater im Park" the words are one name.
      return SECTION_NAME.test(subject) || names.has(keyOf(subject)) ? trimMarks(place) : "";
    })
    .find(
      (text) => isProperName(text) && !isKind(text) && !isTown(text) && !NO_VENUE.test(text) && !isMonth(places, text),
    );
}

const isMonth = ({ page }: Places, text: string): boolean => page.reader.isTemporal(text);

/** The site's name, if the site is that of a venue: by its name, or by the one address that its footer gives under it. */
function siteVenue({ page }: Places, knows: (key: string) => boolean): string | undefined {
  const footer = page.clues.slice(-MAX_FOOTER_LEAVES).filter(({ isProse }) => !isProse);
  const streets = footer.filter(({ text }) => STREET.test(text.replace(COPYRIGHT_YEAR, "")));
  if (new Set(streets.map(({ text }) => STREET.exec(text)?.[0])).size > 1) return undefined;
  const [street] = streets;
  const signature = street ? `${page.clues[street.index - 1]?.text ?? ""} ${street.text}` : "";
  const own = page.siteNames.find(
    (name) =>
      isProperName(name) &&
      !isAddress(name) &&
      !isKind(name) &&
      !NO_VENUE.test(name) &&
      (HOUSE_WORD.test(name) || (keyOf(signature).includes(keyOf(name)) && !COMPANY.test(signature))),
  );
  return own ?? page.siteNames.find((name) => venueKeys(name).some(knows));
}
