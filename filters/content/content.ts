import { type Effect, type FilterInput, FilterThread, type Row } from "../../engine/contracts/filter-thread.ts";
import Article from "../article/article.ts";
import { continues, isSameTitle, join, MAX_PAGES, rowOf } from "../article/further-pages.ts";
import { checkOptionNames } from "../option-names.ts";
import { markdownOf } from "./markdown.ts";
import { KINDS } from "./model/model.ts";
import { readContent, type Reading } from "./read-content.ts";
import { isMarkup } from "./select.ts";

/** What goes with the request for a further page. It is kept in the queue, so a change of shape needs a new version. */
type Progress = { version: 1; reading: Reading; seen: string[] };

/**
 * Yields the kind and the main content of any page: an article or a thread with its further pages, a product, a list,
 * a page of a manual or of a company's site. A page without text gives no rows.
 * @example <filter id="page" in="hit.url" class="content"/>
 */
export default class Content extends FilterThread {
  static override keys = [
    "kind",
    "title",
    "body",
    "html",
    "markdown",
    "author",
    "source",
    "date",
    "keywords",
    "posts",
    "items",
    "name",
    "price",
    "currency",
    "availability",
  ];
  static override types = {
    ...Article.types,
    markdown: "markdown",
    posts: "json",
    items: "json",
    price: "number",
  } as const;

  readonly #kinds: readonly string[];

  constructor(options: Record<string, string> = {}, directory?: string) {
    super(options, directory);
    checkOptionNames(options, ["kinds"]);
    this.#kinds = options.kinds?.toLowerCase().match(/[^\s,;，、]+/g) ?? KINDS;
    const unknown = this.#kinds.find((kind) => !KINDS.some((known) => known === kind));
    if (unknown) throw new Error(`"${unknown}" is no kind of page; the kinds are ${KINDS.join(", ")}`);
  }

  run(input: FilterInput): (Row | Effect)[] {
    const earlier = input.data as Progress | undefined;
    const page = input.status === 200 && isMarkup(input) ? readContent(input, earlier?.reading) : undefined;
    if (!page || (earlier && !goesOn(earlier.reading, page.reading)))
      return earlier ? [contentRow(earlier.reading, earlier.seen[0])] : [];
    if (!this.#kinds.includes(page.reading.kind)) return [];
    const reading = earlier ? joined(earlier.reading, page.reading) : page.reading;
    const seen = [...(earlier?.seen ?? []), input.url];
    if (!page.next || seen.includes(page.next) || seen.length >= MAX_PAGES)
      return [contentRow(reading, earlier?.seen[0])];
    return [this.request(page.next, { priority: 1, data: { version: 1, reading, seen } satisfies Progress })];
  }
}

function goesOn({ story }: Reading, page: Reading): boolean {
  return page.thread
    ? isSameTitle(story.title, page.story.title) && page.thread.posts.length > 0
    : continues(story, page.story);
}

function joined(earlier: Reading, { story, thread }: Reading): Reading {
  return {
    ...earlier,
    story: join(earlier.story, story),
    ...(thread && { thread: { ...thread, posts: [...(earlier.thread?.posts ?? []), ...thread.posts] } }),
  };
}

function contentRow({ kind, story, thread, items, product }: Reading, firstUrl: string | undefined): Row {
  return { kind, ...rowOf(story, firstUrl), markdown: markdownOf(story.html), posts: thread?.posts, items, ...product };
}
