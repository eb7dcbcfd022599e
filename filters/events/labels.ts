import { closest, isCell } from "../outline/boxes.ts";
import { type LeafBox, commonBox, sizeOf } from "../outline/leaves.ts";
import { slotOf } from "../outline/runs.ts";
import type { Clue } from "./clue.ts";
import { isPlaceName } from "./place-words.ts";
import { roleIn } from "./time-reader.ts";
import { fieldNamed, ROOM_LABEL, STOCK_PHRASE } from "./words.ts";

const LATER_LABEL =
  /(?<=[\s，,；;|）\d])(?=(?:(?:[讲报活演展会举][座告动出览议办])?(?:时\s*间|時間|日期|地\s*点|地點|地址|场馆|题目)|主讲人?|报告人|主持人|主办(?:单位|方)?|票价|来源|作者|\S\S介绍|Where|When|Venue|Location|Place|Room|Address|Time|Cost|Price|Admission|Ort|Raum|Wo|Wann|Eintritt|Preis|Veranstalter)\s?[:：])/;
const BRACKETED_LABEL = /(?=【.{0,2}(?:时间|時間|地点|地點|题目|主讲人?|报告人|主办|单位)】)/;
const LABEL =
  /^(【[^】]{1,8}】|[^:：]{1,24}[:：]|(?:Where|When|Wo|Wann)\?|\P{L}{0,3}(?:[时時][间間]|地[点點]) ?[|｜丨]|(?:Location|Venue)(?= \p{Lu})) ?/u;
const CUT_PIECE = /^\p{Script=Han}(?: ?\p{Script=Han}){0,3}$/u;

/** Cuts a line such as "时间：… 地点：…" before each label. */
export const divideAtLabels = (text: string): string[] =>
  /[:：】]/.test(text) ? text.split(LATER_LABEL).flatMap((part) => part.split(BRACKETED_LABEL)) : [text];

/** Gives each value its label: from the same leaf, a neighbour or its column's header. */
export function addLabels(clues: Clue[], boxes: LeafBox[]): void {
  mendCutLabels(clues);
  for (const clue of clues) {
    const [lead = "", label = ""] = LABEL.exec(clue.text) ?? [];
    // Without a colon, "Venue Hire" is an item of a menu.
    const isSetOff = !/^(?:Location|Venue)$/.test(label) || isPlaceName(clue.text.slice(lead.length));
    const isInline = lead.length < clue.text.length && !/\d\d/.test(label) && isSetOff;
    const inline = isInline ? (fieldNamed(label) ?? (ROOM_LABEL.test(label) ? "place" : undefined)) : undefined;
    if (inline) Object.assign(clue, { field: inline, label, value: clue.text.slice(lead.length) });
    else if (isLabel(clue, clues)) clue.value = "";
  }
  // The page's other labels show how it marks one up.
  const labelSlots = new Set(clues.filter(({ text, value }) => text && value === "").map(slotOf));
  const hasCompany = (clue: Clue | undefined): boolean => clue !== undefined && labelSlots.has(slotOf(clue));
  for (const clue of clues) {
    const isRoomLabel =
      ROOM_LABEL.test(clue.text) &&
      !clue.field &&
      (introducesValue(clues, clue) || (hasCompany(clue) && !hasCompany(clues[clue.index + 1])));
    if (isRoomLabel) clue.value = "";
    const value = clue.text && clue.value === "" && !isFormLabel(clue) ? valueOf(clue, clues) : undefined;
    if (value?.value && !value.field)
      Object.assign(value, {
        field: isRoomLabel ? "place" : fieldNamed(clue.text),
        label: clue.text,
        value: value.text.replace(/^[:：] ?/, ""),
      });
  }
  readColumnHeaders(clues, boxes);
  readLabelRows(clues, boxes);
  for (const clue of clues) {
    // Beside its source or its count of readers, a bare date is that of the notice.
    if (/^(?:日期|时间|時間)/.test(clue.label) && isInCredits(clue, clues)) clue.field = "posted";
    if (clue.field === "name" && roleIn(clue.label) && /^\d/.test(clue.value)) clue.field = "when";
    clue.rest = clue.value;
  }
}

/** Word processors cut 地点： between any two characters. The label moves into the last of its leaves. */
function mendCutLabels(clues: Clue[]): void {
  for (const clue of clues) {
    const lead = /^\p{Script=Han}{0,3}[:：]/u.exec(clue.text)?.[0];
    const before = lead ? clues.slice(Math.max(0, clue.index - 3), clue.index) : [];
    const pieces = before.slice(
      before.findLastIndex(({ line, text }) => line !== clue.line || !CUT_PIECE.test(text)) + 1,
    );
    const start = pieces.map(({ text }) => text).join("");
    if (!start || !fieldNamed(start + lead)) continue;
    for (const piece of pieces) piece.text = piece.value = "";
    clue.text = clue.value = start + clue.text;
  }
}

/** Whether a text stands as a label does, whatever it says: before a colon, or at the head of a row of two. */
export function introducesValue(clues: Clue[], { text, box, index }: Clue): boolean {
  const cell = closest(box, ({ tag }) => isCell(tag) || tag === "dt", 2);
  const isRowHead =
    cell?.column === 0 && clues[index + 1]?.box.column === 1 && cell.parent && sizeOf(cell.parent) === 2;
  return (
    text.length < 30 && !/\d/.test(text) && (/[:：]$/.test(text) || !!isRowHead || /^(?:th|dt)$/.test(cell?.tag ?? ""))
  );
}

const isInCredits = ({ index, line }: Clue, clues: Clue[]): boolean =>
  clues
    .slice(Math.max(0, index - 3), index + 4)
    .some((other) => other.line === line && /^(?:来源|來源|作者|浏览|点击|阅读)/.test(other.text));

function isLabel(clue: Clue, clues: Clue[]): boolean {
  const { text, box } = clue;
  const field = fieldNamed(text);
  // Without a colon, "Show", "Saal" or 讲座 is more often a value, a link is an item of a menu, and
  // "+ Support" is part of a bill.
  const isAmbiguous =
    field === "name" ||
    box.tag === "a" ||
    text.startsWith("+") ||
    /^(?:saal|bühne|raum|salle|space|building|campus|floor|stage|剧场|展厅|.+人)$/i.test(text);
  return (
    field !== undefined &&
    (/[:：】]$/.test(text) ||
      (/^(?:dt|th|h[4-6])$/.test(box.tag) && field !== "name") ||
      (box.tag !== "a" && introducesValue(clues, clue)) ||
      !isAmbiguous)
  );
}

/** Some sites use `<label>` for a fact and its value. In a form, what follows is a choice or another field. */
function isFormLabel({ box }: Clue): boolean {
  if (box.tag !== "label") return false;
  const isPair = box.parent && sizeOf(box.parent) === 2 && box.parent.first === box.first;
  return !isPair || "for" in box.attributes || closest(box, ({ tag }) => tag === "form", 4) !== undefined;
}

/** The leaf after a label, unless the label is a caption below its value: "19:00 / Doors". */
function valueOf(label: Clue, clues: Clue[]): Clue | undefined {
  const [before, next] = [clues[label.index - 1], clues[label.index + 1]];
  const isFiller =
    next &&
    (/^[:：]$/.test(next.text) ||
      (fieldNamed(label.text) === "place" &&
        (/^(?:in[- ]person|hybrid|vor ort|präsenz)$/i.test(next.text) ||
          (next.box.tag === "a" && STOCK_PHRASE.test(next.text)))));
  const after = isFiller ? clues[label.index + 2] : next;
  const nearness = (other: Clue | undefined): number => (other ? commonBox(label, other.index).depth : -1);
  const isFree = before !== undefined && !before.field && before.value !== "" && !/[:：]$/.test(label.text);
  const isBelowTime = roleIn(label.text) && /^\d\d?[:.]\d\d/.test(before?.text ?? "");
  const closesPair = sizeOf(commonBox(label, label.index - 1)) === 2 && nearness(before) > nearness(after);
  if (isFree && (closesPair || (isBelowTime && nearness(before) >= nearness(after)))) return before;
  // A label whose value is missing must not take the next record's name.
  const isFar =
    label.box.depth - nearness(after) > 3 || (fieldNamed(label.text) === "other" && /^h\d$/.test(after?.box.tag ?? ""));
  return isFar ? undefined : after;
}

function readColumnHeaders(clues: Clue[], boxes: LeafBox[]): void {
  const isTable = ({ tag }: LeafBox): boolean => tag === "table";
  const headers = new Map<LeafBox | undefined, Map<number, Clue>>();
  const withNames = new Set<LeafBox | undefined>();
  const headerLeaves = new Set<Clue>();
  for (const row of boxes) {
    const table = row.tag === "tr" && sizeOf(row) < 20 ? closest(row, isTable, 2) : undefined;
    if (!table || headers.has(table) || row.first - table.first > 5) continue;
    const cells = clues.slice(row.first, row.end);
    const named = cells.filter(({ text }) => fieldNamed(text));
    if (named.length < 2 || cells.some(({ text }) => /\d/.test(text))) continue;
    // Where no column has names, that of the type does: "Regular Meeting".
    const hasNames = named.some(({ text }) => fieldNamed(text) === "name");
    if (hasNames) withNames.add(table);
    const telling = named.filter(({ text }) => hasNames || !/^type$/i.test(text));
    headers.set(table, new Map(telling.map((cell) => [cell.box.column, cell])));
    for (const cell of cells) headerLeaves.add(cell);
  }
  // A table of talks may call its events after whoever gives them, and then links them.
  const isLinkedName = (clue: Clue, { text, box }: Clue): boolean =>
    fieldNamed(text) === "other" && clue.box.tag === "a" && !withNames.has(closest(box, isTable, 4));
  for (const clue of headers.size > 0 ? clues : []) {
    const cell = closest(clue.box, ({ tag }) => isCell(tag), 6);
    const header = cell && headers.get(closest(cell, isTable, 3))?.get(cell.column);
    if (headerLeaves.has(clue)) clue.value = clue.rest = "";
    else if (header && !isLinkedName(clue, header))
      Object.assign(clue, { field: fieldNamed(header.text), label: header.text });
    else if (headerLeaves.has(clues[clue.index - 1] as Clue)) Object.assign(clue, { field: undefined, label: "" });
  }
}

/** A row of labels above a row of as many values, laid out without a table. */
function readLabelRows(clues: Clue[], boxes: LeafBox[]): void {
  for (const row of boxes) {
    const size = sizeOf(row);
    const labels = size > 1 && size < 8 && row.column < 0 && row.tag !== "tr" ? clues.slice(row.first, row.end) : [];
    const [next, last] = [clues[row.end], row.end + size - 1];
    if (!next || labels[0]?.value !== "" || !labels.every(({ text }) => fieldNamed(text))) continue;
    const below = commonBox(next, last);
    if (below.path !== row.path || sizeOf(below) !== size) continue;
    for (const [at, label] of labels.entries()) {
      Object.assign(label, { field: undefined, label: "", value: "" });
      Object.assign(clues[row.end + at] as Clue, { field: fieldNamed(label.text), label: label.text });
    }
  }
}
