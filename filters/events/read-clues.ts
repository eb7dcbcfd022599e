import { arabicNumerals } from "../../dates/spelling.ts";
import { widest } from "../outline/boxes.ts";
import { type LeafBox, commonBox, type Leaf, type Outline, sizeOf } from "../outline/leaves.ts";
import { shapeOf } from "../outline/runs.ts";
import { markChrome } from "./chrome.ts";
import type { Clue } from "./clue.ts";
import { type DayReader, READ } from "./day-reader.ts";
import { addLabels } from "./labels.ts";
import { withRaisedMinutes } from "./loose-times.ts";
import { trimMarks, widthOf } from "./text.ts";
import { readTimes, roleIn } from "./time-reader.ts";
import { HINTS } from "./words.ts";

const MAX_READ_LENGTH = 600;
const MAX_PHRASE_LEAVES = 12;
const PROSE_WIDTH = 90;
const HAN_MONTH = /^十?[一二三四五六七八九十]月$/;

function hintsOf(leaf: Leaf): string {
  const names: string[] = [];
  for (let box: LeafBox | undefined = leaf.box; box && leaf.box.depth - box.depth < 4; box = box.parent) {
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
    value: withRaisedMinutes({ text, box }),
    rest: text,
    days: [],
    times: [],
    isProse: false,
    isChrome: false,
    hints: hintsOf(leaves[at] as Leaf),
  }));
  addLabels(clues, boxes);
  // Only in a labelled date or a lone month: in a name, 三月 stays a word.
  for (const clue of clues)
    if (clue.field === "when" || HAN_MONTH.test(clue.value)) clue.value = clue.rest = arabicNumerals(clue.value);
  for (const phrase of phrasesOf(clues, reader)) readPhrase(phrase, reader);
  markChrome(clues, boxes);
  return clues;
}

/** "1984" is no date, and neither are two letters with a number that no day has, though SO is a weekday. */
const isNumberAsName = (text: string): boolean => /^(?:(?!20)\d{3,4}|[A-Z]{2}(?:3[2-9]|[4-9]\d))$/.test(text);

/** Groups the leaves that spell one date between them, as in `<b>07</b> <i>Aug</i>`. Any other leaf stands alone. */
function phrasesOf(clues: Clue[], reader: DayReader): Clue[][] {
  const isTemporal = clues.map(
    ({ value }) => value !== "" && !isNumberAsName(value) && reader.isTemporal(narrow(value)),
  );
  const isPure = (box: LeafBox): boolean =>
    sizeOf(box) <= MAX_PHRASE_LEAVES && isTemporal.slice(box.first, box.end).every(Boolean);
  const continues = (last: Clue, clue: Clue): boolean => {
    if (clue.label && clue.label !== last.label) return false;
    if (last.line === clue.line) return true;
    // Two days of a month grid, or a heading and the first record below it, are not one date.
    if (
      last.box.path === clue.box.path &&
      /^\d+$/.test(last.text) &&
      /^(?:[1-9]\d?)$/.test(clue.text) &&
      shapeOf(last.box) === shapeOf(clue.box)
    )
      return false;
    // Read as one, "6 March" and "13 March" would give March 13.
    const isWholeDay = ({ value }: Clue): boolean => /^\d\d?\D+$/.test(value) && reader.read(value).days.length > 0;
    if (isWholeDay(last) && isWholeDay(clue) && !/[-–—]/.test(last.value)) return false;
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

/** Spells out a badge of bare numbers, whose class names say which is the day and which the month. */
function badgeText(phrase: Clue[]): string | undefined {
  if (phrase.length < 2 || !phrase.every(({ value }) => /^\d{1,4}\.?$/.test(value))) return undefined;
  const [year, month, day] = [/year|jahr/i, /month|monat/i, /day|tag\b/i].map((name) =>
    phrase.find(({ box }) => name.test(box.attributes.class ?? ""))?.value.replace(".", ""),
  );
  return month && day ? `${year?.length === 4 ? `${year}年` : ""}${month}月${day}日` : undefined;
}

function readPhrase(phrase: Clue[], reader: DayReader): void {
  const head = phrase[0] as Clue;
  const text = narrow(badgeText(phrase) ?? phrase.map(({ value }) => value.slice(0, MAX_READ_LENGTH)).join(" "));
  const ownerOf = (offset: number): Clue => {
    let end = 0;
    return phrase.find(({ value }) => offset < (end += value.length + 1) - 1) ?? head;
  };
  const isPrice = /^\d+\.\d\d$/.test(text) && !HINTS.day.test(head.hints) && head.field !== "when";
  const { days, rest } = /\d/.test(text) && !isPrice ? reader.read(text) : { days: [], rest: text };
  const isExpected = head.field === "when" || (head.rest === "" && /time|zeit|begin|start/i.test(head.hints));
  const times = /\d|noon/i.test(rest) ? readTimes(rest, isExpected, roleIn(head.label)) : [];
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
  // A text that opens with a day and a time is an announcement, however it goes on.
  const isAnnouncement = days[0]?.from === 0 && (times[0]?.from ?? Infinity) - days[0].to < 6;
  head.isProse = widthOf(head.rest) > PROSE_WIDTH && head.field !== "when" && !isAnnouncement;
  const isPosted = head.field === "posted";
  for (const day of days) ownerOf(day.from).days.push({ ...day, isNoStart: day.isNoStart || isPosted });
  // "Doors / Start: 19:00 / 20:00" names both before it gives either.
  const names = times.length === 2 ? `${head.label} ${text.slice(0, times[0]?.from)}`.split(/[/|&]/).map(roleIn) : [];
  if (names[0] && names[1]) times.forEach((time, at) => (time.role = names[at]));
  for (const time of isPosted ? [] : times) {
    const owner = ownerOf(time.from);
    const hinted =
      (owner === head ? undefined : roleIn(owner.label)) ?? (/door|einlass/i.test(owner.hints) ? "doors" : undefined);
    owner.times.push({ ...time, role: time.role ?? hinted });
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
