import { type Effect, type FilterInput, FilterThread, type Row } from "../../engine/contracts/filter-thread.ts";
import { continues, join, MAX_PAGES, rowOf } from "./further-pages.ts";
import { readPage, type Story } from "./read-page.ts";

/** What goes with the request for a further page. It is kept in the queue, so a change of shape needs a new version. */
type Progress = { version: 1; story: Story; seen: string[] };

/**
 * Finds the article on a news or blog page of any site, and gives one row, or none if the page holds no article. For
 * threads, products and other kinds of page, use [`content`](#content).
 *
 * It reads Chinese, English and German by-lines, and month names in the language of `<html lang>`. The title and the
 * body need no particular language. Give the task a `timezone`, which is used for times that name no zone.
 *
 * An article on several pages is joined into one row, for up to 100 pages. The class follows a link on the same host
 * that is labelled 下一页 or "next page", a link to the article's own address with the next page number (`_2.html`, `/2/`,
 * `?page=2`), and the pager that the TRS system writes with `createPageHTML`. It joins a page only if that has the same
 * title and new text, which keeps the next article out. If a further page is missing or forbidden, the row has the
 * pages before it. `sluice extract` fetches no further pages for a saved file.
 * @example <filter id="story" in="list.url" class="article" assets="true"/>
 * @key title The headline as the page shows it, without the site's name. A subject before it is added if `og:title`
 *   and JSON-LD both have it.
 * @key body The text, with a line for each paragraph or table row. Marked captions are left out. It is null for a
 *   picture alone.
 * @key html The markup with its pictures, captions and attachments, with absolute links and no scripts. `assets="true"`
 *   downloads those files.
 * @key author The names, joined by `; `. Editors (责任编辑) and photographers are not authors.
 * @key source The outlet that the page credits (来源).
 * @key date The date of publication, with the time if the page gives one.
 * @key keywords The page's own keywords or tags, or else the eight most telling words, joined by commas.
 * @limit A list page with an introduction or long entries can pass for an article. Give the class the links of a list,
 *   and not every page of a site.
 * @limit Text or a pager that only a script supplies is not seen. `<noscript>` is read only if it holds most of the
 *   page's text.
 * @limit Style sheets are not read, so text that one hides, such as a hover card, can enter the body.
 * @limit A summary outside the text's own element is usually left out, and a company's boilerplate inside it stays.
 * @limit Encyclopedia pages keep their reference marks, and a date in a fact box can be taken for the page's date.
 * @limit A poem or a post of a few words can lose to longer text near it.
 * @limit A date such as `02/03/2026` needs the page's language to settle it, and many sites say `en-US` wherever they
 *   are.
 * @limit A name without a label, a link or a class name is taken for the author only beside the date or a portrait, or
 *   in bold at either end of the text.
 * @limit A further page with a title of its own is taken for another article, and is not joined.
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
