import type { FilterInput } from "../../engine/contracts/filter-thread.ts";
import { nextPageOf } from "../article/next-page.ts";
import { calendarOf, type Story, storyOf } from "../article/read-page.ts";
import { textOfBody } from "../article/render.ts";
import { type Item, itemsOf } from "./items.ts";
import type { Kind } from "./model/model.ts";
import { type Product, productOf } from "./product.ts";
import type { ScoredPage } from "./scored-page.ts";
import { bodyOf, scorePage } from "./select.ts";
import { threadLines } from "./thread/find-posts.ts";
import type { Post } from "./thread/read-posts.ts";
import { newPosts, type ThreadState } from "./thread/thread.ts";

/** A page's content, or as much of it as has been read. It is JSON, so that it can travel with a request. */
export type Reading = {
  kind: Kind;
  story: Story;
  thread?: { posts: Post[]; state: ThreadState };
  items?: Item[];
  product?: Product;
};

/** A page whose best line scores less has only menus and notices. */
const MIN_SCORE = 0.15;

function readThread(page: ScoredPage, input: FilterInput, earlier: Reading | undefined): Reading {
  const { posts, places, state } = newPosts(page, calendarOf(input, page.outline), earlier?.thread?.state);
  const written = threadLines(page, places).filter((line) => !earlier || line !== page.headline?.line);
  const body = bodyOf(page, written);
  // The markup keeps the quotations, which it can set apart.
  const quoted = [...new Set([...written, ...places.flatMap(({ text }) => text)])].sort((a, b) => a.index - b.index);
  const story = { ...storyOf(input, page, bodyOf(page, quoted)).story, body: textOfBody(body) };
  const [opening] = posts;
  return {
    kind: "forum",
    story: {
      ...story,
      author: opening?.author ?? story.author,
      ...(opening?.time &&
        (!opening.isRelative || !story.date) && { date: opening.time, isRelative: opening.isRelative }),
    },
    thread: {
      posts: posts.map(({ number, author, time, text, quotes }) => ({ number, author, time, text, quotes })),
      state,
    },
  };
}

function readSingle(page: ScoredPage, input: FilterInput): Reading {
  const { kind } = page;
  const { story } = storyOf(input, page, bodyOf(page, page.content));
  const calendar = calendarOf(input, page.outline);
  if (kind === "product")
    return { kind, story, product: productOf(page, story.title, { url: input.url, language: calendar.language }) };
  if (kind !== "listing" && kind !== "collection") return { kind, story };
  // The by-line below a list's headline is that of its first entry.
  return {
    kind,
    story: { ...story, author: null, source: null, date: null, isRelative: false },
    items: itemsOf(page, input, calendar),
  };
}

/** The content of one page, if it has any. `earlier` is what the pages before it gave. */
export function readContent(
  input: FilterInput,
  earlier: Reading | undefined,
): { reading: Reading; next: string | undefined } | undefined {
  const page = scorePage(input, earlier?.kind);
  const isThread = page.kind === "forum";
  const reading = isThread ? readThread(page, input, earlier) : readSingle(page, input);
  const hasFields =
    !!reading.items?.length ||
    !!reading.product?.price ||
    !!reading.thread?.posts.some(({ author, time }) => author ?? time);
  if (!hasFields && !page.scores.some((score) => score >= MIN_SCORE)) return undefined;
  const isPaged = isThread || page.kind === "article";
  return { reading, next: isPaged ? nextPageOf(page.outline, input, { isFurther: !!earlier, isThread }) : undefined };
}
