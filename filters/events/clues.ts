import { type Box, closest, commonBox, isCell, type Leaf, type Outline, sizeOf, widest } from "../structure/outline.ts";
import { type DayMention, type DayReader, READ, type WrittenMonth } from "./day-reader.ts";
import { trimMarks, widthOf } from "./text.ts";
import { readTimes, roleIn, type TimeMention } from "./time-reader.ts";
import { type Field, fieldNamed, HINTS } from "./words.ts";

/** A leaf, with what it says about events. */
export interface Clue extends Leaf {
  /** What its label or column header calls it. */
  field: Field | undefined;
  label: string;
  /** Its text without a label. Empty if it is only a label. */
  value: string;
  /** The value without days and times. */
  rest: string;
  days: DayMention[];
  times: TimeMention[];
  month?: WrittenMonth;
  bareDay?: { day: number; weekday?: number };
  /** A sentence or more, in which a date may be about anything. */
  isProse: boolean;
  /** In the site's navigation or footer. */
  isChrome: boolean;
  /** The class names close around it. */
  hints: string;
}

const MAX_READ_LENGTH = 600;
const MAX_PHRASE_LEAVES = 12;
const PROSE_WIDTH = 90;

function hintsOf(leaf: Leaf): string {
  const names: string[] = [];
  for (let box: Box | undefined = leaf.box; box && leaf.box.depth - box.depth < 4; box = box.parent) {
    if (box !== leaf.box && sizeOf(box) > 2) break;
    names.push(box.attributes.class ?? "", box.attributes.itemprop ?? "");
  }
  return names.join(" ").replace(/_/g, "-").trim();
}

/** Full-width digits and marks become plain ones. Offsets stay as they are, unlike under NFKC. */
const narrow = (text: string): string =>
  text.replace(/[！-～]/g, (character) => String.fromCharCode(character.charCodeAt(0) - 0xfee0));

export function cluesOf({ leaves, boxes }: Outline, reader: DayReader): Clue[] {
  const clues = leaves.map(({ index, text, box, line, isSpaced }, at): Clue => ({
    ...{ index, text, box, line, isSpaced },
    field: undefined,
    label: "",
    value: text,
    rest: text,
    days: [],
    times: [],
    isProse: false,
    isChrome: false,
    hints: hintsOf(leaves[at] as Leaf),
  }));
  markChrome(clues, boxes);
  readLabels(clues);
  readColumnHeaders(clues, boxes);
  for (const phrase of phrasesOf(clues, reader)) readPhrase(phrase, reader);
  return clues;
}

function markChrome(clues: Clue[], boxes: Box[]): void {
  let done = 0;
  for (const box of boxes) {
    const { tag, attributes } = box;
    const isFooter = tag === "footer" || attributes.id === "footer" || attributes.class === "footer";
    const isPageFooter =
      isFooter && clues.length - box.end < 30 && !closest(box, (above) => /^(?:article|li|main)$/.test(above.tag));
    const isChrome = isPageFooter || tag === "nav" || /^(?:navigation|contentinfo)$/.test(attributes.role ?? "");
    // An unclosed <nav> swallows the page.
    if (!isChrome || box.first < done || (box.end === clues.length && box.first < clues.length / 10)) continue;
    for (const clue of clues.slice(box.first, box.end)) clue.isChrome = true;
    done = box.end;
  }
}

/** A label stands before its value, in the same leaf or in the one before. */
function readLabels(clues: Clue[]): void {
  for (const clue of clues) {
    const [lead, label = ""] = /^(【[^】]{1,8}】|[^:：]{1,24}[:：]) ?/.exec(clue.text) ?? [];
    const inline = lead && lead.length < clue.text.length && !/\d\d/.test(label) ? fieldNamed(label) : undefined;
    const before = clues[clue.index - 1];
    if (inline) {
      Object.assign(clue, { field: inline, label, value: clue.text.slice(lead?.length) });
    } else if (isLabel(clue)) {
      clue.value = "";
    } else if (before?.value === "" && before.box.tag !== "label") {
      const text = /^[:：]$/.test(before.text) ? before.label : before.text;
      Object.assign(clue, { field: fieldNamed(text), label: text, value: clue.text.replace(/^[:：] ?/, "") });
    }
    clue.rest = clue.value;
  }
}

function isLabel({ text, box }: Clue): boolean {
  const field = fieldNamed(text);
  // Without a colon, "Show", "Saal" or 讲座 is more often a value.
  const isAmbiguous = field === "name" || box.tag === "a" || /^(?:saal|bühne|剧场|展厅|.+人)$/i.test(text);
  return field !== undefined && (/[:：】]$/.test(text) || /^(?:dt|th)$/.test(box.tag) || !isAmbiguous);
}

function readColumnHeaders(clues: Clue[], boxes: Box[]): void {
  const isTable = ({ tag }: Box): boolean => tag === "table";
  const headers = new Map<Box | undefined, Map<number, Clue>>();
  const headerLeaves = new Set<Clue>();
  for (const row of boxes) {
    const table = row.tag === "tr" && sizeOf(row) < 20 ? closest(row, isTable, 2) : undefined;
    if (!table || headers.has(table) || row.first - table.first > 5) continue;
    const cells = clues.slice(row.first, row.end);
    const named = cells.filter(({ text }) => fieldNamed(text));
    if (named.length < 2 || cells.some(({ text }) => /\d/.test(text))) continue;
    headers.set(table, new Map(named.map((cell) => [cell.box.column, cell])));
    for (const cell of cells) headerLeaves.add(cell);
  }
  for (const clue of headers.size > 0 ? clues : []) {
    const cell = closest(clue.box, ({ tag }) => isCell(tag), 6);
    const header = cell && headers.get(closest(cell, isTable, 3))?.get(cell.column);
    if (headerLeaves.has(clue)) clue.value = clue.rest = "";
    else if (header) Object.assign(clue, { field: fieldNamed(header.text), label: header.text });
    else if (headerLeaves.has(clues[clue.index - 1] as Clue)) Object.assign(clue, { field: undefined, label: "" });
  }
}

/** Groups the leaves that spell one date between them, as in `<b>07</b> <i>Aug</i>`. Any other leaf stands alone. */
function phrasesOf(clues: Clue[], reader: DayReader): Clue[][] {
  const isTemporal = clues.map(({ value }) => value !== "" && reader.isTemporal(narrow(value)));
  const isPure = (box: Box): boolean =>
    sizeOf(box) <= MAX_PHRASE_LEAVES && isTemporal.slice(box.first, box.end).every(Boolean);
  const continues = (last: Clue, clue: Clue): boolean => {
    if (last.line === clue.line) return true;
    // Two days of a month grid, or a heading and the first record below it, are not one date.
    if (last.box.path === clue.box.path && /^\d+$/.test(last.text) && /^\d+$/.test(clue.text) && clue.text.length < 3)
      return false;
    const { depth } = commonBox(clue, last.index);
    return [last, clue].every(({ box }) => box.depth === depth || isPure(widest(box, (above) => above.depth > depth)));
  };
  const phrases: Clue[][] = [];
  for (const clue of clues) {
    const phrase = phrases.at(-1) ?? [];
    const last = phrase.at(-1);
    if (isTemporal[clue.index]) clue.rest = "";
    const mayJoin = last && isTemporal[last.index] && isTemporal[clue.index] && phrase.length < MAX_PHRASE_LEAVES;
    if (mayJoin && continues(last, clue)) phrase.push(clue);
    else phrases.push([clue]);
  }
  return phrases;
}

function readPhrase(phrase: Clue[], reader: DayReader): void {
  const head = phrase[0] as Clue;
  const text = narrow(phrase.map(({ value }) => value.slice(0, MAX_READ_LENGTH)).join(" "));
  const ownerOf = (offset: number): Clue => {
    let end = 0;
    return phrase.find(({ value }) => offset < (end += value.length + 1) - 1) ?? head;
  };
  const { days, rest } = /\d/.test(text) ? reader.read(text) : { days: [], rest: text };
  const isExpected = head.field === "when" || (head.rest === "" && /time|zeit|begin|start/i.test(head.hints));
  const times = /\d|noon/i.test(rest) ? readTimes(rest, isExpected) : [];
  if (head.rest && days.length + times.length > 0) {
    const isRead = (at: number): boolean => rest[at] === READ || times.some(({ from, to }) => from <= at && at < to);
    const kept = head.value
      .slice(0, MAX_READ_LENGTH)
      .split("")
      .map((unit, at) => (isRead(at) ? READ : unit));
    head.rest = trimMarks(
      kept
        .join("")
        .replace(/[[(（【]?\0[\0\s,]*[\])）】]?/g, " | ")
        .replace(/\s+/g, " "),
    );
  }
  head.isProse = widthOf(head.rest) > PROSE_WIDTH && head.field !== "when";
  const isPosted = head.field === "posted" || HINTS.posted.test(head.hints);
  for (const day of days) ownerOf(day.from).days.push({ ...day, isNoStart: day.isNoStart || isPosted });
  for (const time of isPosted ? [] : times) {
    const owner = ownerOf(time.from);
    const hinted = /door|einlass/i.test(owner.hints) ? "doors" : undefined;
    owner.times.push({ ...time, role: time.role ?? roleIn(owner.label) ?? hinted });
  }
  if (days.length > 0 || head.rest) return;
  const month = reader.monthOf(text);
  const untimed = phrase.filter((clue) => clue.times.length === 0);
  const bareDay = reader.bareDayOf(narrow(untimed.map(({ value }) => value).join(" ")));
  for (const clue of phrase) {
    clue.month = clue === head && month ? month : month ? undefined : reader.monthOf(narrow(clue.value));
    clue.bareDay = reader.bareDayOf(narrow(clue.value)) && (bareDay ?? reader.bareDayOf(narrow(clue.value)));
  }
}
