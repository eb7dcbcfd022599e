// Follows a thread from page to page.
import type { Calendar } from "../../article/written-date.ts";
import { hashOf } from "../features/marks.ts";
import type { ScoredPage } from "../scored-page.ts";
import { findPosts, type PostPlace } from "./find-posts.ts";
import { type Post, readPosts, type ShownPost } from "./read-posts.ts";

/** What has to be known of a thread's earlier pages to read the next. It is JSON, and does not grow with the thread. */
export type ThreadState = {
  markup: number;
  lastNumber: number | null;
  /** Hashes of the posts on the first and on the latest page. */
  first: number[];
  latest: number[];
};

export interface ThreadPage {
  posts: (Post & Pick<ShownPost, "isRelative">)[];
  /** Where those posts are. */
  places: PostPlace[];
  state: ThreadState;
}

const hashOfPost = ({ number, author, time, text, quotes, isRelative }: ShownPost): number =>
  hashOf(JSON.stringify([number, author, isRelative || time, text, quotes]));

/**
 * The posts of a page that are new, each with a number of its own. Forums repeat the opening post or the best answer
 * on every page, and answer a page number past the end with the first page or the last.
 */
export function newPosts(page: ScoredPage, calendar: Calendar, earlier: ThreadState | undefined): ThreadPage {
  const { places, markup } = findPosts(page, earlier?.markup);
  const shown = readPosts(page, places, calendar);
  const latest = shown.map(hashOfPost);
  const known = new Set([...(earlier?.first ?? []), ...(earlier?.latest ?? [])]);
  const isNew = (_: unknown, i: number): boolean => !known.has(latest[i] ?? 0);
  const fresh = shown.filter(isNew);
  let last = earlier?.lastNumber ?? undefined;
  const posts = fresh.map((post, i) => {
    // Where the replies are counted from 1, the opening post is 0.
    const counted = last === undefined ? Number(fresh[i + 1]?.number !== 1) : last + 1;
    last = post.number !== undefined && post.number > (last ?? -1) ? post.number : counted;
    return { ...post, number: last };
  });
  const state = { markup, lastNumber: last ?? null, first: earlier?.first ?? latest, latest };
  return { posts, places: places.filter(isNew), state };
}
