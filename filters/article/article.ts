import { type Effect, type FilterInput, FilterThread, type Row } from "../../engine/contracts/filter-thread.ts";
import { tellingWords } from "./keywords.ts";
import { squash } from "./outline.ts";
import { isChinese, readPage, type Story } from "./read-page.ts";

/** What goes with the request for a further page. It is kept in the queue, so a change of shape needs a new version. */
type Progress = { version: 1; story: Story; seen: string[] };

const MAX_PAGES = 100;
const PAGE_MARK =
  /[(（[【]\s*\d+(?:\s*\/\s*\d+)?\s*[)）\]】]|第\s*[\d一二三四五六七八九十]+\s*[页頁]|\b(?:page|seite) \d+(?: (?:of|von) \d+)?/gi;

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
      return earlier ? [rowOf(earlier.story, earlier)] : [];
    const story = earlier ? join(earlier.story, page.story) : page.story;
    const seen = [...(earlier?.seen ?? []), input.url];
    if (!page.next || seen.includes(page.next) || seen.length >= MAX_PAGES) return [rowOf(story, earlier)];
    return [this.request(page.next, { priority: 1, data: { version: 1, story, seen } satisfies Progress })];
  }
}

/** Some sites call the next article "next page", and some answer any page number with the same text. */
function continues(story: Story, page: Story): boolean {
  const [first, next] = [story, page].map(({ title }) => squash(title?.replace(PAGE_MARK, "") ?? ""));
  return (!first || !next || first === next) && !story.html.includes(page.html);
}

function join(story: Story, page: Story): Story {
  // A summary or a notice may be repeated at the top of every page.
  const [known, lines] = [story.body.split("\n", 5), page.body.split("\n")];
  const added = lines.filter((line, i) => line !== known[i]);
  return {
    ...story,
    body: [story.body, ...added].join("\n"),
    html: `${story.html}\n${page.html}`,
    author: story.author ?? page.author,
    source: story.source ?? page.source,
    date: story.date ?? page.date,
  };
}

/** The row has the address of its first page: the one at hand may be its last, or another article. */
function rowOf(story: Story, earlier: Progress | undefined): Row {
  const keywords =
    story.keywords.length > 0 ? story.keywords : tellingWords(story.title ?? "", story.body, isChinese(story.body));
  return {
    ...story,
    body: story.body || null,
    keywords: keywords.join(", ") || null,
    ...(earlier && { _url: earlier.seen[0] }),
  };
}
