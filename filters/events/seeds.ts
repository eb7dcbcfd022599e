import path from "node:path";
import { messageOf } from "../../engine/errors.ts";
import { readSavedText } from "../document/saved-text.ts";
import { readCsv } from "../keys/csv.ts";
import { groupBy } from "../outline/runs.ts";
import { fold } from "./text.ts";
import { venueKeys } from "./venues.ts";
import { fieldNamed } from "./words.ts";

/** What the user knows beforehand. */
export interface Seeds {
  /** By `venueKeys`. */
  venues: Set<string>;
  hasKeyword: (text: string) => boolean;
}

type KnownEvent = Record<string, unknown>;

const MAX_DERIVED_KEYWORDS = 50;
const COLUMNS = ["name", "title", "place", "venue", "location", "名称", "标题", "地点", "场馆"];
const FUNCTION_WORDS = new Set("the and for with from der die das und mit von für ein eine".split(" "));

export function readSeeds(
  { venues, keywords = "", known }: Readonly<Record<string, string>>,
  directory: string,
): Seeds {
  const read = (file: string): string => readSavedText(path.resolve(directory, file));
  const events = known === undefined ? [] : knownEvents(read(known), known);
  const listed = venues === undefined ? [] : venuesIn(read(venues), venues);
  const places = [...listed, ...column(events, "place")];
  const words = [
    ...keywords.split(/[,，、;；\n]/).map((word) => fold(word).trim()),
    ...commonWords(column(events, "name")),
  ].filter(Boolean);
  return {
    venues: new Set(places.flatMap(venueKeys)),
    hasKeyword(text) {
      const folded = words.length > 0 ? fold(text) : "";
      return words.some((word) => folded.includes(word));
    },
  };
}

/** One venue a line, or a table: its place column, else its first. A name may have commas, so the line counts too. */
function venuesIn(text: string, file: string): string[] {
  const lines = text.split(/[\r\n]+/).filter((line) => line.trim() && !line.trimStart().startsWith("#"));
  const cellsOf = (line: string): string[] => line.split(/[,;\t]/);
  const isHeader = (cells: string[]): boolean =>
    cells.length > 1 && cells.some((cell) => fieldNamed(cell.replaceAll('"', "")) === "place");
  const headerAt = lines.slice(0, 10).map(cellsOf).findIndex(isHeader);
  const places = headerAt < 0 ? [] : column(readCsv(lines.slice(headerAt).join("\n"), COLUMNS), "place");
  if (places.length > 0) return places;
  if (lines.length === 0) throw new Error(`option "venues": "${file}" is empty; write one venue a line`);
  return lines.flatMap((line) => [line, /^"([^"]*)"/.exec(line)?.[1] ?? cellsOf(line)[0] ?? ""]);
}

function knownEvents(text: string, file: string): KnownEvent[] {
  let events: KnownEvent[];
  try {
    const lines = (): string[] => text.split(/[\r\n]+/).filter((line) => line.trim());
    if (/^\s*\[/.test(text)) events = JSON.parse(text) as KnownEvent[];
    else events = /^\s*\{/.test(text) ? lines().map((line) => JSON.parse(line) as KnownEvent) : readCsv(text, COLUMNS);
  } catch (error) {
    throw new Error(`option "known": "${file}" is not CSV, JSON or JSON Lines: ${messageOf(error)}`, { cause: error });
  }
  if (column(events, "name").length + column(events, "place").length === 0)
    throw new Error(`option "known": "${file}" has no events; give it the columns "name" and "place"`);
  return events;
}

/** Columns are recognised as labels on a page are: "title" and 名称 hold names too. */
function column(events: KnownEvent[], field: "name" | "place"): string[] {
  return events.flatMap((event) =>
    Object.entries(event ?? {}).flatMap(([name, value]) =>
      typeof value === "string" && value.trim() && fieldNamed(name) === field ? [value] : [],
    ),
  );
}

/** The words that recur in different names, such as "recital" or 音乐会. */
function commonWords(names: string[]): string[] {
  if (names.length < 2) return [];
  const segmenter = new Intl.Segmenter("zh", { granularity: "word" });
  const words = [...new Set(names)].flatMap((name) => [
    ...new Set(Array.from(segmenter.segment(fold(name)), ({ segment }) => segment)),
  ]);
  const telling = words.filter((word) => /^(?:\p{Script=Han}{2,}|\p{L}{3,})$/u.test(word) && !FUNCTION_WORDS.has(word));
  return [...groupBy(telling, (word) => word)]
    .filter(([, uses]) => uses.length > 1)
    .sort(([, a], [, b]) => b.length - a.length)
    .slice(0, MAX_DERIVED_KEYWORDS)
    .map(([word]) => word);
}
