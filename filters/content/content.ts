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
 * Tells what kind of page it is given, finds the main content, and gives one row. A page that has only menus, or is not
 * HTML, gives none. For pages that you know to be news, [`article`](#article) is faster and a little more accurate.
 *
 * The kinds are `article` (a story, a blog post or a guide), `forum` (a thread, or a question with its answers),
 * `product` (one thing for sale), `collection` (a shop's category), `listing` (a list of other pages), `documentation`
 * (part of a manual) and `service` (a page about a company). The address helps to tell the kind, so give
 * `sluice extract content --batch` the `url` of a saved page if you have it.
 *
 * Articles and threads are joined with up to 100 further pages. A list is read one page at a time, so give it a
 * `<page>` as usual.
 *
 * A product's fields come from the page's JSON-LD, then its microdata, then its Open Graph tags. Otherwise the price is
 * the first one below the headline that is not crossed out, a saving or a charge for delivery. A product with variants
 * has the price of the first variant that is in stock.
 * @example <filter id="page" in="hit.url" class="content"/>
 * @key kind One of the kinds below.
 * @key title The headline.
 * @key body The text, with a line for each paragraph or table row. For a thread it is the subject and the posts,
 *   without quotations.
 * @key html The same content with its headings, links and pictures. `assets="true"` downloads its files.
 * @key markdown The same as Markdown.
 * @key author As for `article`. A thread has the author of its first post, and a list has none.
 * @key source As for `article`. A list has none.
 * @key date As for `article`. A thread has the time of its first post, and a list has none.
 * @key keywords As for `article`.
 * @key posts For a thread, a JSON array of objects with `number`, `author`, `time`, `text` and `quotes`.
 * @key items For a collection or a listing, a JSON array of objects with `title`, `url`, `summary`, `date`, `price`,
 *   `currency` and `image`.
 * @key name A product's name.
 * @key price A product's price.
 * @key currency An ISO 4217 code. A bare `$` is `USD` and `¥` is `CNY`, unless the site's domain or language names
 *   another country that uses the sign.
 * @key availability One of schema.org's names, such as `InStock`, `OutOfStock` or `PreOrder`.
 * @option kinds The kinds to keep, such as `article, forum`. With `<follow>`, a crawl then passes through lists without
 *   storing them.
 * @limit Text that only a script supplies needs [a browser](browser.md). A page whose text is all in `<noscript>`, as
 *   on Discourse forums, does not.
 * @limit On a shop's page, `body` may or may not have reviews, specifications and products' names. `items` and the
 *   product's fields do not depend on that.
 * @limit Almost all the training pages that are not articles are in English.
 * @limit Replies that a forum nests inside a post in other markup, such as the comments on an answer, are not posts.
 * @limit A long article about a company's service may be called either kind.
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
