import { type Effect, type FilterInput, FilterThread, type Row } from "../../engine/contracts/filter-thread.ts";
import { continues, join, MAX_PAGES, rowOf } from "./further-pages.ts";
import { readPage, type Story } from "./read-page.ts";

/** What goes with the request for a further page. It is kept in the queue, so a change of shape needs a new version. */
type Progress = { version: 1; story: Story; seen: string[] };

/**
 * Yields the article on a page of any site, joined with its further pages. A page without one gives no rows.
 * @example <filter id="story" in="list.url" class="article" assets="true"/>
 */
export default class Article extends FilterThread {
  static override keys = ["title", "body", "html", "author", "source", "date", "keywords"];
  static override types = {
    title: "text",
    body: "text",
    html: "html",
    author: "text",
    source: "text",
    date: "date",
    keywords: "text",
  } as const;

  run(input: FilterInput): (Row | Effect)[] {
    const earlier = input.data as Progress | undefined;
    const page = input.status === 200 ? readPage(input, !!earlier) : undefined;
    if (!page || (earlier && !continues(earlier.story, page.story)))
      return earlier ? [rowOf(earlier.story, earlier.seen[0])] : [];
    const story = earlier ? join(earlier.story, page.story) : page.story;
    const seen = [...(earlier?.seen ?? []), input.url];
    if (!page.next || seen.includes(page.next) || seen.length >= MAX_PAGES) return [rowOf(story, earlier?.seen[0])];
    return [this.request(page.next, { priority: 1, data: { version: 1, story, seen } satisfies Progress })];
  }
}
