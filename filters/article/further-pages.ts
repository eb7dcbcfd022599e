// Joins the pages of one text.
import type { Row } from "../../engine/contracts/filter-thread.ts";
import { tellingWords } from "./keywords.ts";
import { squash } from "../outline/lines.ts";
import { isChinese, type Story } from "./read-page.ts";

export const MAX_PAGES = 100;
const PAGE_MARK =
  /[(（[【]\s*\d+(?:\s*\/\s*\d+)?\s*[)）\]】]|第\s*[\d一二三四五六七八九十]+\s*[页頁]|\b(?:page|seite) \d+(?: (?:of|von) \d+)?/gi;

/** Whether two titles are the same but for a page number. A missing one agrees with any. */
export function isSameTitle(...titles: [string | null, string | null]): boolean {
  const [first, next] = titles.map((title) => squash(title?.replace(PAGE_MARK, "") ?? ""));
  return !first || !next || first === next;
}

/** Some sites call the next article "next page", and some answer any page number with the same text. */
export function continues(story: Story, page: Story): boolean {
  return isSameTitle(story.title, page.title) && !story.html.includes(page.html);
}

export function join(story: Story, page: Story): Story {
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
    isRelative: story.date ? story.isRelative : page.isRelative,
  };
}

/** `firstUrl` is given once further pages were read: the one at hand may be the last, or another article. */
export function rowOf({ isRelative, ...story }: Story, firstUrl: string | undefined): Row {
  const keywords =
    story.keywords.length > 0 ? story.keywords : tellingWords(story.title ?? "", story.body, isChinese(story.body));
  return {
    ...story,
    body: story.body || null,
    keywords: keywords.join(", ") || null,
    ...(isRelative && { _relative: ["date"] }),
    ...(firstUrl && { _url: firstUrl }),
  };
}
