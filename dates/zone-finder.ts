// The zone that stands beside a time.
import { ownMonths } from "./calendar-words.ts";
import { languagesOfScript } from "./languages.ts";
import type { FoundTime } from "./time-finder.ts";
import { readAbbreviation } from "./zone-abbreviations.ts";
import { findZoneName } from "./zone-names.ts";
import { offsetOfWall } from "./zones.ts";

/** A time with the text on each side of it, in which days are masked. */
export interface TimeInText {
  time: FoundTime;
  before: string;
  /** From the end of the time, or of the first in a range. */
  afterFirst: string;
  after: string;
  /** The whole text, unmasked. */
  text: string;
  wall: number;
}

export interface ZoneHints {
  timezone?: string;
  language: string;
}

/** `offset` is undefined where no zone is written. `lead` is how much of the text before the time names the zone. */
export type FoundZone = { offset: number | undefined; lead?: number } | "unknown";

const OFFSET = String.raw`(?<sign>[+-])(?:(?<=[TC] ?[+-]) )?(?<hours>\d\d?)(?:(?<colon>[:.])?(?<minutes>\d\d))?(?![:.]?\d)`;
/** Some languages spell "GMT" in their own letters. */
const BASE = String.raw`(?<base>GMT|UTC?|Гринуич|غرينتش)`;
const OFFSET_AFTER = new RegExp(String.raw`^(?<gap>[ ,]*)[([]?(?:${BASE} ?)?${OFFSET}`, "i");
const OFFSET_BEFORE = new RegExp(String.raw`[([]?${BASE} ?${OFFSET}[)\] ]*$`, "i");
const WORD_AFTER = /^[ ,]*[([]?(?<name>[A-Za-z]+(?:\/[\w+-]+)+|[A-Za-zÀ-žА-я]{1,5})(?![\wÀ-žА-я])/;
const WORD_BEFORE = /(?<![\wÀ-ž])[([]?(?<name>[A-Z]{2,4})[)\]]? ?$/;
/** Americans often leave out the "Time" of a zone's name. In "Central Park" the word begins another name. */
const REGION_AFTER = /^[ ,]*\(?([ECMP])(?:astern|entral|ountain|acific)(?![ -]?\p{L})/u;
const AREA = /^(?:Africa|America|Asia|Australia|Europe|Pacific)\//;
const FAR_OFFSET = new RegExp(String.raw`(?:\b${BASE} ?|\0 ?(?=[+-]\d\d:?\d\d))${OFFSET}`);
/** Away from the time, only what can be no other word counts. */
const FAR_WORD =
  /\b(?<name>GMT|UTC|[ECMP][SD]T|[CE]ES?T|MES?Z|[BIJK]ST|HKT|SGT|MSK|A[CEW][SD]T|(?<=\0,? \(?)[A-Z]{1,3}T)\b/;
/** The word "time" in the names of zones. */
const TIME_WORD =
  /\b(?:time|hora|horário|heure|temps|tempo|tiempo|timpul|zaman|ora|czas|saati|waktu|giờ|oras|laiks|laikas|aeg|vrijeme|vreme)(?![a-z])|(?:zeit|tijd|tid|aika|idő|čas|время|времени|час|време|ώρα|توقيت|وقت|زمان|समय|সময়|நேரம்|שעון|זמן|เวลา|时间|時間|標準時|世界[时時]|시간|표준시|세계시)/i;
/** Phrases with that word that name no zone. */
const NO_ZONE =
  /(?:local|read(?:ing)?) time|hora local|heure locale|ortszeit|lesezeit|(?:发[布表]|發[布佈表]|更新|修改|创建|添加|录入|阅读|当地|當地|現地|本地)[时時][间間]|\S+ ?:(?!\d)|เวลา $/gi;

function minutesOf({ sign, hours, minutes }: Partial<Record<string, string>>): FoundZone {
  const offset = Number(hours) * 60 + Number(minutes ?? 0);
  return offset > 14 * 60 || Number(minutes) > 59 ? "unknown" : { offset: sign === "-" ? 0 - offset : offset };
}

function offsetAfter({ time, before, afterFirst, after }: TimeInText): FoundZone | undefined {
  const first = OFFSET_AFTER.exec(afterFirst)?.groups;
  if (first && time.until === undefined) return minutesOf(first);
  // 09:00-11:00 is a span of time. An offset like that comes with seconds, a T, or a space before it alone.
  const isOffset = first && (time.hasSeconds || before.endsWith("T") || (first.gap && first.colon && !time.hasHalf));
  const last = OFFSET_AFTER.exec(after)?.groups;
  const parts = isOffset && !last && Number(first.hours) <= 14 ? first : last;
  return parts && minutesOf(parts);
}

function abbreviated(name: string, wall: number, { timezone, language }: ZoneHints): FoundZone | undefined {
  // In lower case, "et", "cat" and "art" are words.
  const isZone = name === name.toUpperCase() || /^(?:z|utc|gmt|мск|[ecmp][sd]t|[cm]es?[tz])$/i.test(name);
  const meaning = name.includes("/")
    ? name
    : isZone
      ? readAbbreviation(name.toUpperCase(), timezone, language)
      : undefined;
  if (typeof meaning !== "string") return meaning === undefined ? undefined : { offset: meaning };
  const offset = offsetOfWall(meaning, wall);
  return Number.isNaN(offset) ? undefined : { offset };
}

function spelledOut({ before, after, text, wall }: TimeInText, { language }: ZoneHints): FoundZone {
  const [lead, tail] = [
    before.replace(NO_ZONE, (label) => (/[时時][间間]/.test(label) && label.endsWith(":") ? label : "")),
    after.replace(NO_ZONE, "|"),
  ];
  const around = `${lead}\0${tail}`;
  // Russian may name a zone by its country alone.
  if (!TIME_WORD.test(around) && !/^ [А-Я]/.test(tail)) return { offset: undefined };
  // Loading a language's names is slow, so of the many in Latin letters only the likely ones are tried.
  const candidates = languagesOfScript(around);
  const likely = candidates.length > 8 ? candidates.filter((each) => ownMonths(each).test(text)) : candidates;
  const languages = [...new Set([language, candidates.includes("en") ? "en" : "", ...likely])].filter(Boolean);
  for (const each of languages) {
    const found = findZoneName(`${before}\0${after}`, wall, [each]);
    const rest = found && `${before}\0${after}`.slice(0, found.from);
    // "Central Time" is no reading of "Australian Central Time".
    if (!found || /[A-Z][a-z]+ $/.test(rest?.slice(before.length) ?? "")) continue;
    return { offset: found.offset, lead: found.to <= before.length ? before.length - found.from : 0 };
  }
  const beside = `${lead.slice(lead.lastIndexOf("\0") + 1 || Infinity)} ${/^[^\d|\0]{0,50}/.exec(tail)?.[0]}`;
  return TIME_WORD.test(beside) ? "unknown" : { offset: undefined };
}

function offsetBefore({ before }: TimeInText): FoundZone | undefined {
  const match = OFFSET_BEFORE.exec(before);
  const zone = match && minutesOf(match.groups ?? {});
  return zone && zone !== "unknown" ? { ...zone, lead: match[0].length } : (zone ?? undefined);
}

/** Capitals that end in T or Z, or that end the text, may be a zone that is not known here. */
function wordAfter({ after, wall }: TimeInText, hints: ZoneHints): FoundZone | undefined {
  const [, region] = REGION_AFTER.exec(after) ?? [];
  if (region) return abbreviated(`${region}T`, wall, hints);
  const [word = "", name = ""] = WORD_AFTER.exec(after) ?? [];
  const rest = after.slice(word.length);
  if (!name) return undefined;
  // As in "EST-5", which could be meant in two ways.
  if (/^[+-]\d/.test(rest)) return "unknown";
  const isCapitals = name === name.toUpperCase() && name !== "AT" && !/^[㐀-鿿]/.test(rest);
  const mayBeZone =
    isCapitals && (name.length > 1 ? /[TZ]$/.test(name) || /^[)\]]?(?: \d{4})?$/.test(rest) : rest === "");
  return abbreviated(name, wall, hints) ?? (mayBeZone || AREA.test(name) ? "unknown" : undefined);
}

function wordBefore({ before, wall }: TimeInText, hints: ZoneHints): FoundZone | undefined {
  const [word = "", name = ""] = WORD_BEFORE.exec(before) ?? [];
  const zone = name ? abbreviated(name, wall, hints) : undefined;
  return zone && zone !== "unknown" ? { ...zone, lead: word.length } : zone;
}

/** As in "10:00, 1 March 2026 EST". */
function furtherOff({ before, after, wall }: TimeInText, hints: ZoneHints): FoundZone | undefined {
  const groups = (FAR_OFFSET.exec(after) ?? FAR_WORD.exec(`${after}|${before.replace(/\0[^]*/, "")}`))?.groups;
  if (!groups) return /^ ?[^\d\0 ]{2,12}\+\d\d?(?::?\d\d)?(?!\d)(?<![㐀-鿿].*)/.test(after) ? "unknown" : undefined;
  return groups.sign ? minutesOf(groups) : (abbreviated(groups.name ?? "", wall, hints) ?? "unknown");
}

export function findZone(found: TimeInText, hints: ZoneHints): FoundZone {
  return (
    offsetAfter(found) ??
    offsetBefore(found) ??
    wordAfter(found, hints) ??
    wordBefore(found, hints) ??
    furtherOff(found, hints) ??
    spelledOut(found, hints)
  );
}
