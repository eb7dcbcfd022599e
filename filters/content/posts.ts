import { type Effect, type FilterInput, FilterThread, type Row } from "../../engine/contracts/filter-thread.ts";
import { isSameTitle } from "../article/further-pages.ts";
import { nextPageOf } from "../article/next-page.ts";
import { calendarOf, titleOf } from "../article/read-page.ts";
import { isMarkup, scorePage } from "./select.ts";
import { newPosts, type ThreadState } from "./thread/thread.ts";

/** What goes with the request for a further page. It is kept in the queue, so a change of shape needs a new version. */
type Progress = {
  version: 1;
  thread: string;
  title: string | null;
  pages: number;
  recent: string[];
  state: ThreadState;
};

/** Only a site that makes up pages without end gets this far. */
const MAX_PAGES = 10_000;
/** Enough addresses to notice a pager that leads back. */
const RECENT_PAGES = 20;

/**
 * Gives a row for each post of a forum thread, and follows the thread to its last page, for up to 10,000 pages (200
 * under `sluice extract posts`). It takes every page that it is given for a thread.
 * [The forum guide](../guides/forum.md) has a complete example.
 *
 * No two posts of a thread have the same number. A post that the forum repeats at the top of every page is given once.
 * @example <filter id="post" in="board.url" class="posts"/>
 * @key thread The address of the first page that was read.
 * @key title The thread's subject.
 * @key number The number that the forum shows (`#5`, `5楼`, `沙发`), or else the post's place in the thread.
 * @key author The name of who wrote the post.
 * @key time When it was posted. A time such as "3 hours ago" is counted from the start of the run.
 * @key text What the author wrote, without quotations, signature or buttons. It is null for a picture alone.
 * @key quotes A JSON array with the text of each quotation.
 */
export default class Posts extends FilterThread {
  static override keys = ["thread", "title", "number", "author", "time", "text", "quotes"];
  static override types = { thread: "url", number: "integer", time: "date", quotes: "json" } as const;

  run(input: FilterInput): (Row | Effect)[] {
    if (input.status !== 200 || !isMarkup(input)) return [];
    const earlier = input.data as Progress | undefined;
    const page = scorePage(input, "forum");
    const { thread = input.url, title = titleOf(page), pages = 0, recent = [] } = earlier ?? {};
    if (!isSameTitle(title, titleOf(page))) return [];
    const { posts, state } = newPosts(page, calendarOf(input, page.outline), earlier?.state);
    const rows = posts.map(({ isRelative, ...post }) => ({
      thread,
      title,
      ...post,
      ...(isRelative && { _relative: ["time"] }),
    }));
    const next = nextPageOf(page.outline, input, { isFurther: !!earlier, isThread: true });
    if (!next || recent.includes(next) || posts.length === 0 || pages + 1 >= MAX_PAGES) return rows;
    const data: Progress = {
      version: 1,
      thread,
      title,
      pages: pages + 1,
      recent: [...recent, input.url].slice(-RECENT_PAGES),
      state,
    };
    return [...rows, this.request(next, { priority: 1, data })];
  }
}
