// Days that stand apart from their records: in a row of column headers, or on the tabs above some panels.
import { closest, isCell } from "../outline/boxes.ts";
import { type LeafBox, sizeOf } from "../outline/leaves.ts";
import { groupBy } from "../outline/runs.ts";
import type { Clue } from "./clue.ts";
import type { DayMention } from "./day-reader.ts";
import { startDayOf } from "./when.ts";

const MAX_LABEL_LEAVES = 4;

export function addPanelDays(clues: Clue[], boxes: LeafBox[]): void {
  /** The day of a box that says nothing else. */
  const dayOf = (box: LeafBox): DayMention | undefined => {
    const inside = sizeOf(box) <= MAX_LABEL_LEAVES ? clues.slice(box.first, box.end) : [];
    return inside.every(({ rest, times }) => !rest && times.length === 0)
      ? inside.map(startDayOf).find(Boolean)
      : undefined;
  };
  // Panels can be nested, and each leaf is read once.
  let done = 0;
  for (const [panel, day] of [...columnDays(boxes, dayOf), ...tabDays(boxes, dayOf)].sort(
    ([a], [b]) => a.first - b.first,
  )) {
    if (panel.first < done) continue;
    done = panel.end;
    const inside = clues.slice(panel.first, panel.end);
    if (inside.some(({ days, isProse }) => days.length > 0 && !isProse)) continue;
    const timed = inside.filter(({ times, isProse }) => times.length > 0 && !isProse);
    for (const clue of timed.length > 0 ? timed : inside.slice(0, 1)) clue.days.push({ ...day, from: 0, to: 0 });
  }
}

type DayOf = (box: LeafBox) => DayMention | undefined;

/** The cells below a row in which most cells are days. */
function* columnDays(boxes: LeafBox[], dayOf: DayOf): Generator<[LeafBox, DayMention]> {
  const headers = new Map<LeafBox | undefined, Map<number, DayMention | undefined>>();
  const rows = groupBy(
    boxes.filter(({ tag }) => isCell(tag)),
    ({ parent }) => parent,
  );
  for (const [row, cells] of rows) {
    const table = row && closest(row, ({ tag }) => tag === "table", 2);
    const days = cells.map(dayOf);
    // Two days in a row of data are a start and an end.
    const isHeader = days.filter(Boolean).length >= Math.max(cells[0]?.tag === "th" ? 2 : 3, cells.length - 1);
    if (isHeader) headers.set(table, new Map(cells.map(({ column }, at) => [column, days[at]])));
    for (const cell of isHeader ? [] : cells) {
      const day = headers.get(table)?.get(cell.column);
      if (day) yield [cell, day];
    }
  }
}

/** The elements that a tab with a day names by their id. */
function* tabDays(boxes: LeafBox[], dayOf: DayOf): Generator<[LeafBox, DayMention]> {
  const days = new Map<string, DayMention>();
  for (const box of boxes) {
    const { id, href, "aria-controls": controlled, "data-target": target, "data-bs-target": newer } = box.attributes;
    const shown = id === undefined ? undefined : days.get(id);
    if (shown) yield [box, shown];
    const named = controlled ?? /^#(.+)/.exec(newer ?? target ?? href ?? "")?.[1];
    const day = named === undefined ? undefined : dayOf(box);
    if (named && day) days.set(named, day);
  }
}
