// Divides a thread into posts.
import { contains } from "../../outline/boxes.ts";
import type { LineBox, Line } from "../../outline/lines.ts";
import type { Part } from "../features/layout.ts";
import type { Mark } from "../features/marks.ts";
import { creditLines, findPostBoxes, MAX_HEAD_LINES, MAX_LEVELS, type PostBox } from "../features/posts.ts";
import type { ScoredPage } from "../scored-page.ts";

/** Where one post is on its page. */
export interface PostPlace extends PostBox {
  /** What its author wrote or quoted. */
  text: Line[];
}

const NOT_WRITTEN: Mark[] = ["hidden", "signature", "actions", "postFrame", "nav", "form", "dialog"];

/** The parts between a line's own and an element further out. */
function partsUpTo(inner: Part | undefined, holder: LineBox): Part[] {
  const parts = [];
  for (let part = inner; part && part.box.index > holder.index && parts.length < MAX_LEVELS; part = part.parent)
    parts.push(part);
  return parts;
}

/** Many forums set the opening post apart from the replies, below the headline. */
function openingPost({ content, headline, layout }: ScoredPage, end: number): PostPlace | undefined {
  const top = headline && headline.line.index < end ? headline.line.index : -1;
  const credits = creditLines(layout);
  const above = content.filter(({ index }) => index > top && index < end);
  const core = above.filter(({ prose, size, index }) => prose >= size / 4 && !credits.between(index, index + 1));
  const [first, last] = [core[0], core.at(-1)];
  if (!first || !last) return undefined;
  let holder = first.block;
  while (holder.parent && (holder.tag === "p" || !contains(holder, last.block))) holder = holder.parent;
  const isApart = holder.first > top && holder.end <= end;
  const [from, to] = isApart ? [holder.first, holder.end] : [first.index, last.index + 1];
  const post = { holder, first: Math.max(top + 1, from - MAX_HEAD_LINES), end: Math.min(end, to + MAX_HEAD_LINES) };
  // A forum's rules or its description stand there too, but nobody signs those.
  if (end < layout.lines.length && credits.between(post.first - 4, post.end) === 0) return undefined;
  return { ...post, text: above.filter(({ index }) => index >= from && index < to) };
}

export function findPosts(page: ScoredPage, known?: number): { places: PostPlace[]; markup: number } {
  const { layout, scores } = page;
  const { posts, markup } = findPostBoxes(layout, (line) => scores[line] ?? 0, known);
  const places = posts.map((post) => {
    const { holder } = post;
    const isWritten = ({ index, size }: Line): boolean =>
      !partsUpTo(layout.inners[index], holder).some(
        ({ marks, box }) =>
          box.size >= size / 2 &&
          box.size < Math.max(holder.size * 0.9, 200) &&
          marks.some((mark) => NOT_WRITTEN.includes(mark)),
      );
    return { ...post, text: layout.lines.slice(holder.first, holder.end).filter(isWritten) };
  });
  const [first] = places;
  const opening = openingPost(page, first?.first ?? layout.lines.length);
  const firstTexts = new Set(first?.text.filter((line) => !quoteAround(line, first, page)).map(({ text }) => text));
  const isCopy = opening?.text.some(({ text, size }) => size > 40 && firstTexts.has(text));
  return { places: opening && !isCopy ? [opening, ...places] : places, markup };
}

/** The outermost quotation that a line of a post is in. */
export const quoteAround = ({ index }: Line, { holder }: PostPlace, { layout }: ScoredPage): Part | undefined =>
  partsUpTo(layout.blocks[index], holder).findLast(({ marks }) => marks.includes("quote"));

/**
 * A thread's text is its subject and what was written in all its posts, however short or late. Quotations only repeat
 * that. Scores decide where no posts can be told apart.
 */
export function threadLines(page: ScoredPage, places: PostPlace[]): Line[] {
  const written = places.flatMap((place) => place.text.filter((line) => !quoteAround(line, place, page)));
  const subject = page.headline?.line;
  if (!written[0]) return page.content;
  return subject && subject.index < written[0].index ? [subject, ...written] : written;
}
