// Finds the elements that hold the texts of a thread's posts.
import type { Element } from "domhandler";
import { contains } from "../../outline/boxes.ts";
import type { LineBox } from "../../outline/lines.ts";
import { groupBy } from "../../outline/runs.ts";
import { isWithin, type Layout, linesIn, type Part, Totals } from "./layout.ts";
import { ratio } from "./table.ts";

/** The element around a post's text, and the lines of the whole post, from `first` up to `end`. */
export interface PostBox {
  holder: LineBox;
  first: number;
  end: number;
}

export interface PostBoxes {
  posts: PostBox[];
  /** How well they account for the content, from 0.1 to about 2.5. */
  fit: number;
  /** Stands for their markup, by which they can be found on the thread's other pages. */
  markup: number;
}

/** The most lines that a post's heading takes where no element holds both it and the text. */
export const MAX_HEAD_LINES = 12;
/** How far an element may be from those around it that belong to the same post. */
export const MAX_LEVELS = 30;
const MAX_FRAME_LINES = 80;
const MAX_CREDIT_SIZE = 120;
const PROFILE =
  /(?:^|\/)(?:u|~\w+|users?|members?|people|profiles?|space|home\/main)(?:[/.?-]|$)|[?&](?:uid|user_?id|username)=|action=profile|viewprofile/i;

export const isProfileLink = ({ tag, node }: LineBox): boolean =>
  tag === "a" && PROFILE.test((node as Element).attribs.href ?? "");
const isAside = (part: Part): boolean =>
  isWithin(part, "hidden", 0.3) ||
  isWithin(part, "signature", 0.5) ||
  isWithin(part, "aside", 0.3) ||
  isWithin(part, "nav", 0.3);

/** Short lines with a time or a person. */
export function creditLines({ parts, lines, totals }: Layout): Totals {
  const people = new Uint8Array(lines.length + 1);
  for (const { box, marks } of parts)
    if (box.size <= 60 && (marks.includes("person") || isProfileLink(box))) people[box.first] = 1;
  return new Totals(lines.length, (i) =>
    Number((lines[i]?.size ?? 0) < MAX_CREDIT_SIZE && (!!people[i] || totals.stamps.between(i, i + 1) > 0)),
  );
}

/** Each holder with the widest element that has no other, and with the lines above if that has no by-line. */
function framed(holders: LineBox[], credits: Totals): PostBox[] {
  const ancestors = holders.map((holder, i) => {
    const [before, after] = [holders[i - 1], holders[i + 1]];
    const isOwn = (box: LineBox): boolean =>
      !(before && contains(box, before)) &&
      !(after && contains(box, after)) &&
      linesIn(box) - linesIn(holder) <= MAX_FRAME_LINES;
    const own = [holder];
    for (let box = holder.parent; box && own.length < MAX_LEVELS && isOwn(box); box = box.parent) own.push(box);
    return own;
  });
  // A post that is set apart must not take in the thread's heading.
  const usual = ancestors.map(({ length }) => length).sort((a, b) => a - b)[(holders.length - 1) >> 1];
  let end = 0;
  return holders.map((holder, i) => {
    const hasByline = (box: LineBox): boolean => credits.in(box) > credits.in(holder);
    const own = ancestors[i] ?? [];
    const frame = own.slice((usual ?? 1) - 1).find(hasByline) ?? own.at(-1) ?? holder;
    const first = hasByline(frame) ? frame.first : Math.max(end, frame.first - MAX_HEAD_LINES);
    end = frame.end;
    return { holder, first, end };
  });
}

/**
 * The holders of posts are marked up alike, and have the content and little else. Each has a time or a name beside it,
 * which the paragraphs of one text have not. `chanceAt` says how likely a line is to be content, and `known` is the
 * `markup` of an earlier page.
 */
export function findPostBoxes(layout: Layout, chanceAt: (line: number) => number, known?: number): PostBoxes {
  const { parts, lines, inners, totals } = layout;
  const credits = creditLines(layout);
  const leastAt = (i: number): number =>
    isWithin(inners[i] as Part, "postText") && !isAside(inners[i] as Part) ? 0.5 : 0;
  const content = new Totals(lines.length, (i) =>
    credits.between(i, i + 1) ? 0 : (lines[i]?.size ?? 0) * Math.max(chanceAt(i), leastAt(i)),
  );
  const all = content.between(0, Infinity);
  const isNamed = ({ marks }: Part): boolean => marks.includes("postText");
  const isParagraph = (part: Part): boolean =>
    part.box.tag === "p" && !isNamed(part) && credits.in(part.box.parent ?? part.box) === 0;
  const blocks = parts.filter((part) => linesIn(part.box) > 0 && part.parent && !isParagraph(part) && !isAside(part));
  const groups = new Map([
    ...groupBy(blocks, ({ shape, parent }) => shape + (parent?.shape ?? 0) * 3),
    ...groupBy(blocks.filter(isNamed), ({ shape }) => shape),
  ]);
  const innermost = (group: Part[]): LineBox[] =>
    group.map(({ box }) => box).filter((box, i, boxes) => (boxes[i + 1]?.index ?? Infinity) >= box.endIndex);
  const same = groups.get(known ?? 0);
  if (known && same) return { posts: framed(innermost(same), credits), fit: 1, markup: known };
  let best: PostBoxes = { posts: [], fit: 0.1, markup: 0 };
  for (const [markup, group] of groups) {
    const holders = innermost(group);
    const sum = (of: Totals): number => holders.reduce((total, box) => total + of.in(box), 0);
    const bonus = (group.some(isNamed) ? 1.3 : 1) * (2 - 1 / Math.sqrt(holders.length));
    const most = bonus * ratio(sum(content), all) * Math.sqrt(ratio(sum(content), sum(totals.size)));
    if (most < best.fit * 0.9) continue;
    const posts = framed(holders, credits);
    const shareOf = (test: (post: PostBox) => boolean): number => posts.filter(test).length / posts.length;
    const credited = shareOf(({ holder, first, end }) => credits.between(first, end) > credits.in(holder));
    const fit = most * credited ** 2 * (1 - 0.6 * shareOf(({ holder }) => credits.in(holder) > 0) ** 2);
    // Of elements with much the same text, the inner one leaves out more that is not the author's.
    const isInner =
      posts.length === best.posts.length &&
      posts.every(({ holder }, i) => contains(best.posts[i]?.holder as LineBox, holder));
    if (fit > best.fit * (isInner ? 0.9 : 1)) best = { posts, fit: Math.max(fit, best.fit), markup };
  }
  return best;
}
