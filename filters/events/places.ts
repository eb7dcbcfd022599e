import { closest, holds, isCell, joinLeaves, sizeOf } from "../structure/outline.ts";
import { groupBy, slotOf } from "../structure/runs.ts";
import type { Clue } from "./clue.ts";
import type { EventPage } from "./page.ts";
import { best, keyOf, trimMarks, weigh, widthOf } from "./text.ts";
import { ADDRESS, HINTS, SECTION_NAME, STOCK_PHRASE, VENUE_WORD } from "./words.ts";

const MAX_PLACE_WIDTH = 160;
const MAX_PLACE_LEAVES = 5;
const MIN_SLOT_SCORE = 0.45;
/** What parts the items of a line such as "19:30 | Great Hall". */
const SEPARATOR = / [|·•/@–—-] |[|｜，]| at (?=[A-Z]|the )|(?<=[\u4e00-\u9fff》」]) (?=[\u4e00-\u9fff])/;

/** Judges which texts on a page are places. */
export class Places {
  readonly #afterIcon = new Set<number>();
  readonly #scores = new Map<Clue, number>();

  constructor(
    private readonly page: EventPage,
    private readonly isKnown: (key: string) => boolean,
  ) {
    for (const box of page.boxes)
      if (
        sizeOf(box) === 0 &&
        HINTS.placeIcon.test(box.attributes.class ?? "") &&
        box.first < (box.parent?.parent?.end ?? 0)
      )
        this.#afterIcon.add(box.first);
  }

  isKnownVenue(text: string): boolean {
    return (
      text.length <= MAX_PLACE_WIDTH &&
      [text, ...text.split(/[,(（]/, 1), ...text.split(SEPARATOR)].some((part) => this.isKnown(keyOf(part)))
    );
  }

  /** From about 1 up, a clue is likely a place. */
  score(clue: Clue): number {
    let score = this.#scores.get(clue);
    if (score === undefined) this.#scores.set(clue, (score = this.#weigh(clue)));
    return score;
  }

  /** The place that a clue begins. It goes on to the end of its line or cell, and through the lines of an address. */
  textOf(clue: Clue): string {
    const cell = clue.field && closest(clue.box, (box) => isCell(box.tag) && sizeOf(box) <= MAX_PLACE_LEAVES, 2);
    const opening = cell && this.page.clues[cell.first];
    if (opening && opening !== clue && opening.field === clue.field && opening.rest === opening.text)
      return this.textOf(opening);
    const parts = [{ ...clue, text: this.#partOf(clue) }];
    for (const next of this.page.clues.slice(clue.index + 1, clue.index + MAX_PLACE_LEAVES)) {
      const isPlain =
        next.rest === next.text &&
        !next.isProse &&
        (!next.field || next.field === clue.field) &&
        !STOCK_PHRASE.test(next.text);
      const goesOn = next.line === clue.line && (clue.field === "place" || next.text.startsWith(","));
      const isAddressLine = holds(clue.box, next.index) && ADDRESS.test(`${clue.text} ${next.text}`);
      if (!isPlain || !(goesOn || isAddressLine || next.index < (cell?.end ?? 0))) break;
      parts.push(next);
    }
    return trimMarks(joinLeaves(parts)).replace(/^(?:at|im|in der|in) /, "");
  }

  /** The place of each record, by the slot that holds places most often, so that unknown venues are found too. */
  inRecords(records: Clue[][]): (string | undefined)[] {
    const cells = records.flatMap((clues, record) => {
      const seen = new Map<string, number>();
      return clues.map((clue) => {
        const slot = `${slotOf(clue)} ${clue.field}`;
        seen.set(slot, (seen.get(slot) ?? 0) + 1);
        return { clue, record, slot: `${slot} ${seen.get(slot)}` };
      });
    });
    const slotScores = new Map<string, number>();
    for (const [slot, same] of groupBy(cells, ({ slot }) => slot)) {
      const total = same.reduce((sum, { clue }) => sum + this.score(clue), 0);
      slotScores.set(slot, total / Math.max(same.length, Math.min(3, records.length)));
    }
    const byRecord = groupBy(cells, ({ record }) => record);
    const rank = ({ clue, slot }: (typeof cells)[number]): number => {
      const [own, ofSlot] = [this.score(clue), slotScores.get(slot) ?? 0];
      if (own < 0 || (own < 2.5 && ofSlot < MIN_SLOT_SCORE)) return 0;
      return clue.field === "place" ? 10 : ofSlot + own / 10;
    };
    const chosen = records.map((_, record) => best(byRecord.get(record) ?? [], rank, 0)?.clue);
    // The run's own venues are seeds for those of its records that are marked up differently.
    const seen = new Set(chosen.map((clue) => clue?.rest));
    return records.map((clues, record) => {
      const clue = chosen[record] ?? clues.find(({ rest }) => seen.has(rest));
      return (clue && this.textOf(clue)) || undefined;
    });
  }

  /** Parts a line such as "Hamlet @ Old Vic" into a name and a place. */
  split(text: string): { name: string; place?: string } {
    const parts = text.split(SEPARATOR).map(trimMarks).filter(Boolean);
    const marked = / @ ([^@|]+)/.exec(text)?.[1];
    const at = parts.findLastIndex(
      (part) => this.isKnownVenue(part) || VENUE_WORD.test(part) || part === trimMarks(marked ?? ""),
    );
    if (at < 0 || parts.length < 2) return { name: text };
    return { name: parts.toSpliced(at, 1).join(" "), place: parts[at] };
  }

  #partOf(clue: Clue): string {
    const text = clue.field === "place" && clue.days.length + clue.times.length === 0 ? clue.value : clue.rest;
    // A labelled place may run on into a description.
    if (widthOf(text) > MAX_PLACE_WIDTH)
      return text.slice(0, 60).split(/[。；;]|\. |(?<=[\d\u4e00-\u9fff]) (?=[\u4e00-\u9fff])/)[0] ?? "";
    return text === clue.value ? text : (this.split(text).place ?? text);
  }

  #weigh(clue: Clue): number {
    const { rest, field, hints } = clue;
    if (
      !/\p{L}/u.test(rest) ||
      (widthOf(rest) > MAX_PLACE_WIDTH && field !== "place") ||
      STOCK_PHRASE.test(rest) ||
      SECTION_NAME.test(rest)
    )
      return -1;
    if (field === "other" || field === "name" || field === "posted") return -1;
    const isShort = widthOf(rest) < 60 && !/[!?。！]$/.test(rest);
    const isHinted =
      HINTS.place.test(hints) ||
      closest(
        clue.box,
        (box) =>
          box.tag === "address" ||
          (sizeOf(box) <= 4 && box.first === clue.index && HINTS.place.test(box.attributes.class ?? "")),
        3,
      );
    return weigh(
      [5, field === "place"],
      [3, field === "address"],
      [2.5, this.isKnownVenue(rest)],
      [2, isHinted],
      [2, this.#afterIcon.has(clue.index) || /^(?:📍|@ )/u.test(clue.text)],
      [1.5, ADDRESS.test(rest)],
      [1.2, isShort && VENUE_WORD.test(rest)],
      [1, /\/(?:venues?|locations?|orte?|spielorte?)\/.|maps\./i.test(clue.box.attributes.href ?? "")],
    );
  }
}
