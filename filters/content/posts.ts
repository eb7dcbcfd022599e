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
 * Yields each post of a forum thread, from the page that it is given to the thread's last.
 * @example <filter id="post" in="board.url" class="posts"/>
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
