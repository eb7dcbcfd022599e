import { holds } from "../outline/boxes.ts";
import { sizeOf } from "../outline/leaves.ts";
import { groupBy, slotOf } from "../outline/runs.ts";
import { type Clue, headingOf, linkOf } from "./clue.ts";
import type { DatedRecord } from "./list-days.ts";
import { isAside, isBesideTown, isTimed, touchesDate } from "./neighbours.ts";
import { type Candidate, LIKELY, type PlaceChoice, POSSIBLE, STATED } from "./place.ts";
import { isKind } from "./place-words.ts";
import type { Mention, Places } from "./places.ts";
import { best, share, weigh } from "./text.ts";
import { startTimeIn } from "./when.ts";
import { HINTS } from "./words.ts";

interface Cell extends Mention {
  record: DatedRecord;
  slot: string;
}

/** A slot above this holds places. A slot of names reaches it if they recur from event to event. */
const MIN_SLOT_SCORE = 0.68;
/** What position and recurrence can add at most. A slot that is marked as the place needs neither. */
const MAX_SUPPORT = 1.5;
const MAX_HEADING_DISTANCE = 4;

/** The place of each record, by the slot that holds places most often, so that unknown venues are found too. */
export function placesOfRecords(places: Places, records: DatedRecord[]): (PlaceChoice & { isInName?: boolean })[] {
  const headings = groupHeadings(places, records);
  const areTitlesPlaced = share(records, ({ anchor }) => places.mentionsInTitle(anchor, true).length > 0) > 0.5;
  const cells = records.map((record, at) => {
    const heading = headings[at];
    return [...cellsOf(places, record, areTitlesPlaced), ...(heading ? [{ ...heading, record, slot: "heading" }] : [])];
  });
  const titles = new Set(records.map(({ anchor }) => anchor.rest)).size;
  const slotScores = new Map<string, number>();
  // Texts in the same markup are told apart by their order. Where some are optional, it may hold only from the end.
  for (const [markup, alike] of groupBy(cells.flat(), ({ slot }) => slot)) {
    const rows = [...groupBy(alike, ({ record }) => record).values()];
    const alignments = [rows, rows.map((row) => row.toReversed())].map((aligned) =>
      Array.from({ length: Math.max(...rows.map(({ length }) => length)) }, (_, at) => {
        const column = aligned.flatMap((row) => row[at] ?? []);
        return { column, score: slotScore(places, column, records.length, titles) };
      }),
    );
    const columns = best(alignments, (each) => Math.max(...each.map(({ column, score }) => score * column.length)));
    for (const [at, { column, score }] of (columns ?? []).entries()) {
      for (const cell of column) cell.slot = `${markup} ${at}`;
      slotScores.set(`${markup} ${at}`, score);
    }
  }
  const rank = ({ score, slot, clue }: Cell): number => {
    const ofSlot = slotScores.get(slot) ?? 0;
    if (clue.field === "place") return 10;
    // Among places, a text that says nothing is one too, and a price or a genre is not.
    const fits = ofSlot >= MIN_SLOT_SCORE && (score > 0 || ofSlot >= LIKELY);
    return fits || score >= STATED + POSSIBLE ? ofSlot + score / 10 : 0;
  };
  const chosen = cells.map((own) => best(own, rank, 0));
  // The run's own venues are seeds for those of its records that are marked up differently.
  const seen = new Set(chosen.map((cell) => cell?.text));
  const hasPlaces = share(chosen, (cell) => cell) >= 0.3;
  return cells.map((own, at) => {
    const cell =
      chosen[at] ??
      own.find(({ text }) => seen.has(text)) ??
      (hasPlaces ? best(own, ({ score, clue, record }) => (clue === record.anchor ? 0 : score), LIKELY) : undefined);
    const placeOf = (each: Cell): Candidate => ({ ...places.complete(each), slot: each.slot });
    return {
      place: cell && placeOf(cell),
      candidates: own.map(placeOf),
      isInName: cell && cell.clue === cell.record.anchor && cell.part >= 0,
    };
  });
}

function cellsOf(places: Places, record: DatedRecord, areTitlesPlaced: boolean): Cell[] {
  const { anchor, clues } = record;
  const start = startTimeIn(clues)?.minutes;
  const isInName = (clue: Clue): boolean => clue.line === anchor.line && clue.box === anchor.box;
  return [
    ...places.mentionsAmong(clues.filter((clue) => !isInName(clue) && !isAside(clue, record.dayClue, start))),
    ...places.mentionsInTitle(anchor, areTitlesPlaced),
    ...places.unseenAmong(clues),
  ].map((mention) => ({ ...mention, record, slot: `${slotOf(mention.clue)} ${mention.clue.field} ${mention.part}` }));
}

/** For each record, the heading of its group, where a list is divided by headings that are no days. */
function groupHeadings(places: Places, records: DatedRecord[]): (Mention | undefined)[] {
  const openers = records.map(({ first }, at) =>
    places.page.clues
      .slice(Math.max(records[at - 1]?.end ?? 0, first - MAX_HEADING_DISTANCE), first)
      .findLast((clue) => headingOf(clue) && clue.rest === clue.text),
  );
  const found = openers.filter((clue) => clue !== undefined);
  if (found.length < 2 || found.some(({ box }) => box.path !== found[0]?.box.path)) return [];
  let current: Mention | undefined;
  return openers.map((clue) => (current = clue ? places.mentionsIn(clue)[0] : current));
}

function slotScore({ page }: Places, all: Cell[], records: number, titles: number): number {
  // The showings of one event are one piece of evidence.
  const cells = [...new Map(all.map((cell) => [`${cell.record.anchor.rest} ${cell.text}`, cell])).values()];
  const of = (test: (cell: Cell) => unknown): number => share(cells, test);
  const mean = cells.reduce((sum, { score }) => sum + score, 0) / Math.max(cells.length, Math.min(3, titles));
  if (mean >= STATED) return mean + MAX_SUPPORT;
  const byText = groupBy(cells, ({ text }) => text);
  // A subtitle recurs with its title, and a venue with other titles.
  const recurring = new Set(
    [...byText.values()]
      .filter((same) => same.some(({ record }) => record.anchor.rest !== same[0]?.record.anchor.rest))
      .flat(),
  );
  const isBesideDate = ({ clue, record }: Cell): boolean =>
    isTimed(clue) || touchesDate(page, clue, record) || clue.line === record.dayClue.line;
  const isInTitle = ({ clue, record }: Cell): boolean => clue === record.anchor;
  const isKicker = ({ clue, record }: Cell): boolean =>
    clue.index === record.anchor.index - 1 && holds(record, clue.index) && headingOf(clue) !== undefined;
  const names = of(({ score }) => score >= POSSIBLE) * Math.min(1, (1.5 * all.length) / records);
  // The same text throughout is a button or a badge as often as a venue, above all if it is one word.
  const isConstant = byText.size === 1;
  const recurrence = isConstant ? 0 : Math.min(1, 1.5 * of((cell) => recurring.has(cell)));
  return weigh(
    [1, mean],
    [0.45 * names, recurrence],
    [0.2 * names, of((cell) => !isInTitle(cell) && isBesideDate(cell))],
    [0.25 * names, of((cell) => !isInTitle(cell) && cell.clue.rest !== cell.clue.value)],
    [0.3 * names, of((cell) => !isInTitle(cell) && isBesideTown(page, cell.clue))],
    [0.15 * names, of((cell) => !isInTitle(cell) && cell.part > 0 && /[€$£¥￥]/.test(cell.clue.text))],
    [0.3 * names, cells.some(({ score }) => score >= LIKELY)],
    [-1, of(({ text, score }) => score < STATED && isKind(text))],
    [-0.3, of(({ clue }) => HINTS.notName.test(clue.hints))],
    [0.1, of(isInTitle)],
    [-0.3, of(isKicker)],
    [
      -0.15 * (1 - recurrence),
      of(({ clue, record }) => clue.index === record.anchor.index + 1 && clue.line !== record.anchor.line),
    ],
    [0.2 * names, isConstant && of(({ text, clue }) => text.includes(" ") && clue.box.tag !== "button")],
    [-0.2, isConstant && of(({ clue }) => sizeOf(linkOf(clue) ?? { first: 0, end: 0 }) === 1)],
  );
}
