import type { AnyNode, Element } from "domhandler";
import { closest } from "../../outline/boxes.ts";
import { type LineBox, collapse, type Line, spaced } from "../../outline/lines.ts";
import { relativeDate } from "../../article/published.ts";
import { textOfBody } from "../../article/render.ts";
import { type Calendar, dateIn, machineDate } from "../../article/written-date.ts";
import { isElement } from "../../html/nodes.ts";
import { textOfNode } from "../../html/text.ts";
import { groupBy } from "../../outline/runs.ts";
import { isWithin, linesIn, type Part } from "../features/layout.ts";
import { isProfileLink } from "../features/posts.ts";
import { STAMP } from "../features/text.ts";
import type { ScoredPage } from "../scored-page.ts";
import { type PostPlace, quoteAround } from "./find-posts.ts";

export type Post = {
  number: number;
  author: string | null;
  time: string | null;
  /** Without its quotations. */
  text: string | null;
  quotes: string[];
};

/** A post as its page has it. */
export type ShownPost = Omit<Post, "number"> & {
  number: number | undefined;
  /** Its time was counted from the clock, as in "3 hours ago". */
  isRelative: boolean;
};

/** What stands before a time that is not the post's. */
const OTHER_TIME =
  /join|regist|since|last (?:seen|visit|active|online)|edit|modified|dabei seit|注册|註冊|登录|登錄|加入|编辑|編輯/i;
const TIME_ATTRIBUTES = ["datetime", "data-time", "data-timestamp", "title"];
const ROLE =
  /^(?:original poster|thread starter|author|op|log ?in|sign (?:in|up)|[楼樓]主|作者|只看.*|.序看帖|沙[发發]|板凳|地板|精华|置顶)$/i;
const NUMBER = /(?:^|\s)(?:#\s?(\d[\d,]{0,6})|第?(\d{1,6})\s?[#楼樓F])(?=\s|$)/;
/** The first floors of a Chinese thread have names. */
const FLOORS = [/^[楼樓]主$/, /^沙[发發]$/, /^(?:板凳|藤椅)$/, /^地板$/];

const attributesOf = ({ node }: LineBox): Partial<Record<string, string>> => (node as Partial<Element>).attribs ?? {};

/** What belongs to a post but is not its text. */
interface Frame {
  lines: Line[];
  /** The elements of at most one line in it. */
  boxes: LineBox[];
  people: LineBox[];
}

function framesOf({ layout, outline }: ScoredPage, places: PostPlace[]): Frame[] {
  const boxesAt = groupBy(
    outline.boxes.filter((box) => box.tag && linesIn(box) <= 1),
    ({ first }) => first,
  );
  const marked = new Set(layout.parts.filter(({ marks }) => marks.includes("person")).map(({ box }) => box));
  return places.map(({ text, first, end }) => {
    const written = new Set(text);
    const lines = layout.lines
      .slice(first, end)
      .filter(
        (line) =>
          !written.has(line) && line.size < 200 && !isWithin(layout.inners[line.index] as Part, "signature", 0.5),
      );
    const boxes = lines.flatMap(({ index }) => boxesAt.get(index) ?? []);
    const shown = boxes.filter((box) => box.size > 1 && box.size <= 80 && !closest(box, isNoName, 2));
    const own = shown.filter((box) => marked.has(box));
    const people = [
      ...shown.filter(
        (box) => isProfileLink(box) && closest(box, (outer) => attributesOf(outer).itemprop === "author", 2),
      ),
      ...shown.filter(isProfileLink),
      ...own.filter((box, i) => (own[i + 1]?.index ?? Infinity) >= box.endIndex),
    ];
    return { lines, boxes, people };
  });
}

/** An avatar may be a letter, and a label may be meant for screen readers. */
const isNoName = (box: LineBox): boolean =>
  box.size < 20 && /avatar|sr-?only|visually-?hidden/i.test(attributesOf(box).class ?? "");
const firstField = ({ nodes }: Line): string => nodes.map(({ data }) => collapse(data)).find(Boolean) ?? "";

function nameIn({ node }: LineBox): string {
  const isLabel = (inner: AnyNode): boolean =>
    isElement(inner) && (inner.name === "time" || /sr-?only|visually-?hidden|avatar/i.test(inner.attribs.class ?? ""));
  return textOfNode(node, isLabel).replace(/^(?:(?:posted )?by |@)|\s?[:：·•»]?(?:\n[^]*|$)/gi, "");
}

/** `labels` are the texts that most posts have, which cannot be names. */
function authorOf({ people, lines }: Frame, labels: Set<string> | undefined): string | null {
  const isName = (text: string): boolean =>
    text.length <= 32 && /\p{L}/u.test(text) && !STAMP.test(text) && !ROLE.test(text);
  const marked = people.map(nameIn).find((text) => isName(text) || /^\d{4,}$/.test(text));
  // Where no markup tells, a name opens one of the first lines.
  const fields = labels ? lines.slice(0, 4).map(firstField) : [];
  return (
    marked ??
    fields.find((text) => isName(text) && !labels?.has(text) && !/^\W*\d+\W*\p{L}?$|\d \p{L}|[:：]./u.test(text)) ??
    null
  );
}

/** Nothing, if there are too few posts to tell. */
function labelsOf(frames: Frame[]): Set<string> | undefined {
  const fields = groupBy(
    frames.flatMap(({ lines }) => [...new Set(lines.map(firstField))]),
    (text) => text,
  );
  return frames.length < 2
    ? undefined
    : new Set([...fields].filter(([, same]) => same.length >= Math.max(2, frames.length * 0.8)).map(([text]) => text));
}

function timeOf({ lines, boxes }: Frame, calendar: Calendar): Pick<ShownPost, "time" | "isRelative"> {
  const isOther = ({ text }: Line, i: number): boolean => {
    const label = lines[i - 1]?.text ?? "";
    return (
      OTHER_TIME.test(text.slice(0, 16).split(/\d/, 1)[0] ?? "") ||
      (label.length < 16 && !/\d/.test(label) && OTHER_TIME.test(label))
    );
  };
  const own = lines.filter((line, i) => !isOther(line, i));
  const indexes = new Set(own.map(({ index }) => index));
  const exact = boxes
    .filter(({ first }) => indexes.has(first))
    .flatMap((box) => TIME_ATTRIBUTES.flatMap((name) => attributesOf(box)[name] ?? []))
    .filter((text) => /\d\d/.test(text) && !OTHER_TIME.test(text));
  const texts = own.map(spaced);
  let day: string | undefined;
  for (const [i, text] of [...exact, ...texts].entries()) {
    const date = (i < exact.length ? machineDate : dateIn)(text, calendar);
    // A profile gives days, and a post its time of day too.
    if (date?.includes("T")) return { time: date, isRelative: false };
    day ??= date;
  }
  const relative = day ? undefined : texts.map((text) => relativeDate(text, calendar)).find(Boolean);
  return { time: day ?? relative ?? null, isRelative: !!relative };
}

function numberOf({ lines, boxes }: Frame): number | undefined {
  for (const line of lines) {
    const [, hashed, floor] = NUMBER.exec(spaced(line)) ?? [];
    if (hashed ?? floor) return Number((hashed ?? floor)?.replaceAll(",", ""));
  }
  const position = boxes.find((box) =>
    /^(?:position|no|floor)$/.test(attributesOf(box).itemprop ?? attributesOf(box).class ?? ""),
  );
  const written = position ? textOfNode(position.node) : "";
  if (/^\d+$/.test(written)) return Number(written);
  // 楼主 is also a badge on the opener's replies, so it counts last.
  const texts = lines.flatMap(({ nodes }) => nodes.map(({ data }) => data.trim()));
  return FLOORS.findLastIndex((name) => texts.some((text) => name.test(text))) + 1 || undefined;
}

function wordsOf(place: PostPlace, page: ScoredPage): Pick<Post, "text" | "quotes"> {
  const { text: lines, holder } = place;
  const textOf = (some: Line[]): string =>
    textOfBody({ container: holder, lines: some, dropped: new Set(), captions: new Set() });
  const byQuote = groupBy(lines, (line) => quoteAround(line, place, page));
  const quotes = [...byQuote].flatMap(([quote, own]) => (quote ? textOf(own) : []));
  return { text: textOf(byQuote.get(undefined) ?? []) || null, quotes };
}

export function readPosts(page: ScoredPage, places: PostPlace[], calendar: Calendar): ShownPost[] {
  const frames = framesOf(page, places);
  const labels = labelsOf(frames);
  return places.map((place, i) => {
    const frame = frames[i] as Frame;
    return {
      number: numberOf(frame),
      author: authorOf(frame, labels),
      ...timeOf(frame, calendar),
      ...wordsOf(place, page),
    };
  });
}
