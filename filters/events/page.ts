import { type DayNumber, dayNumber } from "../../dates/calendar.ts";
import type { Element, ParentNode } from "domhandler";
import type { FilterInput } from "../../engine/contracts/filter-thread.ts";
import { memoize } from "../../engine/lazy.ts";
import { inZone } from "../../engine/time.ts";
import { isElement, walk } from "../html/nodes.ts";
import { textOfNode } from "../html/text.ts";
import { type LeafBox, type Leaf, outlineOf } from "../outline/leaves.ts";
import { groupBy } from "../outline/runs.ts";
import type { Clue } from "./clue.ts";
import { cluesOf } from "./read-clues.ts";
import { type DateHabits, DayReader, type WrittenMonth } from "./day-reader.ts";
import { addAttributeDays, addHeadingMonths, addRelativeDays } from "./implied-days.ts";
import { divideAtLabels } from "./labels.ts";
import { addAfternoons, addDottedTimes } from "./loose-times.ts";
import { addPanelDays } from "./panel-days.ts";
import { STREET } from "./place-words.ts";
import { keyOf, share } from "./text.ts";
import { TITLE_SEPARATOR } from "./words.ts";

/** A page, read once for all stages. */
export interface EventPage {
  url: string;
  title: string;
  /** What says what it is about: its title, its path and its main heading. */
  subject: string;
  /** What the site calls itself. */
  siteNames: string[];
  /** The `content` of its `<meta>`s, by name or property. */
  meta: Map<string, string>;
  /** Its JSON-LD scripts and its microdata events. */
  data: Element[];
  /** Its drop-down lists, whose choices are not among the clues. */
  selects: Element[];
  clues: Clue[];
  boxes: LeafBox[];
  /** Its links, by the leaf at which they start. */
  links: Map<number, LeafBox[]>;
  reader: DayReader;
  today: DayNumber;
  timezone: string | undefined;
  resolve(link: string): string | null;
}

const readerFor = memoize((habits) => new DayReader(JSON.parse(habits) as DateHabits), 50);

export function readPage(input: FilterInput): EventPage {
  const root = input.$.root()[0] as ParentNode;
  const { language, ...head } = readHead(root);
  const outline = outlineOf(root, divideAtLabels);
  const reader = readerFor(JSON.stringify(habitsOf(language, input.url, outline.leaves)));
  const now = inZone(input.now.getTime(), input.timezone);
  const today = dayNumber(now.getFullYear(), now.getMonth() + 1, now.getDate());
  const clues = cluesOf(outline, reader);
  addAttributeDays(clues, outline.boxes, reader);
  addHeadingMonths(
    clues,
    monthOfPage([head.title, ...clues.filter(isMainHeading).map(({ text }) => text)], input.url, reader),
    today,
  );
  addRelativeDays(clues, today, reader);
  addDottedTimes(clues);
  addAfternoons(clues, language);
  addPanelDays(clues, outline.boxes);
  const heading = clues.find(({ box }) => box.tag === "h1")?.text.slice(0, 200);
  const subject = [head.title, input.url.replace(/^file:.*\/|^.*?\/\/[^/]*/, ""), heading].join(" ");
  return {
    ...head,
    subject,
    siteNames: siteNamesOf(head, input.url, clues),
    url: input.url,
    clues,
    boxes: outline.boxes,
    links: groupBy(
      outline.boxes.filter(({ tag }) => tag === "a"),
      ({ first }) => first,
    ),
    reader,
    today,
    timezone: input.timezone,
    resolve: (link) => input.resolve(link),
  };
}

/** The parts of the title that the host's name, the logo, the copyright line or the address at the foot repeats. */
function siteNamesOf({ title, meta }: Pick<EventPage, "title" | "meta">, url: string, clues: Clue[]): string[] {
  const signs = [
    ...clues.slice(0, 3).filter(({ box }) => box.tag === "a"),
    ...clues.slice(-20).filter(({ text }) => /©|copyright|版权/i.test(text)),
    ...clues.slice(-20).filter(({ index, isChrome }) => isChrome && STREET.test(clues[index + 1]?.text ?? "")),
  ];
  const signed = keyOf([URL.canParse(url) ? new URL(url).hostname : "", ...signs.map(({ text }) => text)].join(""));
  const parts = title.split(TITLE_SEPARATOR).filter((part) => keyOf(part).length > 2 && signed.includes(keyOf(part)));
  return [meta.get("og:site_name") ?? "", ...parts.reverse()].map((name) => name.trim()).filter(Boolean);
}

const isMainHeading = ({ box }: Clue): boolean => /^(?:h1|h2|caption)$/.test(box.tag);

function readHead(root: ParentNode): Pick<EventPage, "title" | "meta" | "data" | "selects"> & { language: string } {
  const head = {
    title: "",
    language: "",
    meta: new Map<string, string>(),
    data: [] as Element[],
    selects: [] as Element[],
  };
  walk(root, (node) => {
    if (!isElement(node) || node.name === "svg") return false;
    const { name, attribs } = node;
    if (name === "html") head.language = attribs.lang ?? "";
    else if (name === "title") head.title ||= textOfNode(node).slice(0, 300);
    else if (name === "select") head.selects.push(node);
    else if (name === "meta")
      head.meta.set(attribs.property ?? attribs.name ?? "", attribs.content?.slice(0, 300) ?? "");
    if (attribs.type?.includes("ld+json") || /schema\.org\/\w*(?:Event|Festival)$/.test(attribs.itemtype ?? ""))
      head.data.push(node);
    return true;
  });
  return head;
}

/** Whether 03/04 is in March is told by the page's other dates, else by its language, country and currency. */
function habitsOf(tag: string, url: string, leaves: Leaf[]): DateHabits {
  const language = /^[a-z]{2,3}(?![a-z])/.exec(tag.toLowerCase())?.[0] ?? "";
  const isChinese = share(leaves, ({ text }) => /[\u4e00-\u9fff]/.test(text)) > 0.2;
  let [votes, isEuropean] = [
    0,
    /\.(?!us|co\b|io|tv|fm|me|ca)[a-z]{2}$/.test(URL.canParse(url) ? new URL(url).hostname : ""),
  ];
  for (const { text } of leaves) {
    const [, a, b] = /(?<![\d/-])(\d\d?)[/-](\d\d?)(?:[/-]\d\d|$)/.exec(text) ?? [];
    if (a && Number(a) <= 31 && Number(b) <= 31) votes += Number(Number(b) > 12) - Number(Number(a) > 12);
    isEuropean ||= /[£€]/.test(text);
  }
  const isAmerican = /^(?:en(?:[-_]us)?)?$/i.test(tag) && !isEuropean;
  const isMonthFirst = votes === 0 ? isChinese || isAmerican : votes > 0;
  // Sites anywhere declare American English, so for 03.04. it takes dollars too.
  const dotted = dottedVotes(leaves) || Number(isAmerican && leaves.some(({ text }) => /^\$\d/.test(text)));
  return { language, isChinese, isMonthFirst, isDottedMonthFirst: !isChinese && dotted > 0 };
}

/** Above 0 if more dates are like 3.27.26 than like 27.3.26. Without a year, round numbers may be times or prices. */
function dottedVotes(leaves: Leaf[]): number {
  let votes = 0;
  for (const { text } of leaves) {
    const [, a, b, year] =
      /^(?:[a-z]{2,9}[.,]? )?(\d\d?)\.(\d\d?)(\.(?:20)?\d\d)?(?:$|[ ,](?! ?[€$£%]))/i.exec(text) ?? [];
    const [first, second] = [Number(a), Number(b)];
    if (first > 12 && second <= 12 && second > 0) votes--;
    else if (first <= 12 && second > 12 && second <= 31 && (year || second % 5 !== 0)) votes++;
  }
  return votes;
}

/** The month that a page is about, as in "Programme for May 2026" or `/calendar/2026/05/`. */
function monthOfPage(titles: string[], url: string, reader: DayReader): WrittenMonth | undefined {
  const named = new RegExp(String.raw`${reader.words.month} 20\d\d|20\d\d ?年 ?\d\d? ?月`, "i");
  const written = named.exec(titles.slice(0, 4).join("\n"))?.[0] ?? /(?<!\d)20\d\d[-/]\d\d(?!\d)/.exec(url)?.[0];
  return written ? reader.monthOf(written) : undefined;
}
