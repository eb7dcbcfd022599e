import type { Element } from "domhandler";
import type { FilterInput } from "../../engine/contracts/filter-thread.ts";
import { textOfNode } from "../html/text.ts";
import { ownText } from "./metadata.ts";
import { closest } from "../outline/boxes.ts";
import type { LineBox, Outline } from "../outline/lines.ts";

const NEXT_PAGE = /^[^\p{L}\d]*(?:下一?[页頁]|后一?页|next page|nächste seite|page suivante|次のページ)[^\p{L}\d]*$/iu;
/** Labels that a pager and a link to the next article share. */
const ONWARD = /^[^\p{L}\d]*(?:next|weiter|continue(?: reading)?|[>»›→])[^\p{L}\d]*$/iu;
const NUMBER = /^\W*(?:第|page |seite )?(\d{1,3})[页頁]?\W*$/i;
const OTHER_ARTICLE = /[上下前后]一[篇条则章]|(?:next|previous) (?:post|article|story)/i;
const PAGE_PARAMETER = /^(?:p|pg|pn|page|paged|page_?(?:no|num|index)|seite)$/i;
/** TRS, the system behind many Chinese government sites, writes its pager with a script. */
const SCRIPTED_PAGER = /createPageHTML\(\s*["']?(\d+)["']?,\s*["']?(\d+)["']?,\s*["']([\w-]+)["'],\s*["'](\w+)["']/;

/** An address as the part that an article's pages share, and the number that may be the page's. */
function partsOf(url: URL): { whole: string; stem: string; page?: number; mayBeId?: boolean } {
  const path = url.pathname.replace(/(?:\/index)?\.\w{2,5}$|\/$/, "");
  const parameters = [...url.searchParams].filter(([name]) => !/^(?:utm_|spm$|from$|ref$)/.test(name));
  const paging = parameters.findLast(([name, value]) => PAGE_PARAMETER.test(name) && /^\d{1,3}$/.test(value));
  const whole = `${path}?${parameters.join("&")}`;
  if (paging)
    return {
      whole,
      stem: `${path}?${parameters.filter((other) => other !== paging).join("&")}`,
      page: Number(paging[1]),
      mayBeId: paging[0] === "p",
    };
  const suffix = /(?:\/index_|[/_-](?:(?:page|seite|p)[/_-]?)?)(\d{1,3})$/.exec(path);
  return suffix
    ? {
        whole,
        stem: whole.slice(0, suffix.index) + whole.slice(path.length),
        page: Number(suffix[1]),
        mayBeId: /^[/-]\d/.test(suffix[0]),
      }
    : { whole, stem: whole };
}

function follows(current: URL, next: URL, isFurther: boolean): boolean {
  const [a, b] = [partsOf(current), partsOf(next)];
  if (b.stem !== a.whole && a.mayBeId && a.page !== 1 && !isFurther) return false;
  // Some systems count the second page as _1.
  return b.stem === a.whole
    ? b.page === 1 || b.page === 2
    : a.stem === b.stem && a.page !== undefined && b.page === a.page + 1;
}

/** Forums count pages, or the posts before them, anywhere in an address. The thread's own number stays. */
function staysInThread(current: URL, next: URL): boolean {
  const numbersOf = ({ pathname, search }: URL): string[] =>
    `${pathname}${search}`.replace(/%\w\w|\bs(?:id)?=\w+/g, "").match(/\d+/g) ?? [];
  const paging = /^(?:start|st|offset)$/;
  const [own, others] = [numbersOf(current), numbersOf(next)];
  const offset = [...next.searchParams].find(([name]) => paging.test(name))?.[1];
  const skipped = [...current.searchParams].find(([name]) => paging.test(name))?.[1] ?? "0";
  const id = own.find(
    (number) =>
      number !== skipped && Number(number) === Math.max(...own.filter((other) => other !== skipped).map(Number)),
  );
  return id !== undefined && others.includes(id) && (offset === undefined || Number(offset) > Number(skipped));
}

/** The address of what seems to be the text's next page. Only that page's title can confirm it. */
export function nextPageOf(
  outline: Outline,
  input: FilterInput,
  { isFurther, isThread = false }: { isFurther: boolean; isThread?: boolean },
): string | undefined {
  const { url } = input;
  if (!URL.canParse(url)) return undefined;
  const current = new URL(url);
  const addressOf = (href: string | undefined): URL | undefined => {
    const address = href && !href.startsWith("#") ? input.resolve(href) : null;
    const next = address ? new URL(address) : undefined;
    return next?.host === current.host &&
      !/comment/i.test(next.search) &&
      partsOf(next).whole !== partsOf(current).whole
      ? next
      : undefined;
  };
  let labelled: URL | undefined;
  for (const box of outline.boxes) {
    if (box.tag !== "a" || box.size > 30 || box.endIndex - box.index > 8) continue;
    const { attribs } = box.node as Element;
    const label = textOfNode(box.node) || (attribs.title ?? attribs["aria-label"] ?? "");
    const isExplicit = NEXT_PAGE.test(label);
    const isOnward = ONWARD.test(label) || (isThread && attribs.rel === "next");
    if (!isExplicit && !isOnward && !(Number(NUMBER.exec(label)?.[1]) > 1)) continue;
    const next = addressOf(attribs.href);
    if (!next || (!isThread && leadsElsewhere(box, outline))) continue;
    if (follows(current, next, isFurther)) return next.href;
    // In many pagers » leads to the last page.
    const isInThread = isThread && isOnward && !label.trim().startsWith("»") && staysInThread(current, next);
    if (isExplicit || isInThread) labelled ??= next;
  }
  for (const element of outline.declarations) {
    const [, count, index, stem, extension] =
      (element.name === "script" && SCRIPTED_PAGER.exec(ownText(element))) || [];
    const scripted = Number(index) + 1 < Number(count) ? `${stem}_${Number(index) + 1}.${extension}` : undefined;
    const next = addressOf(element.attribs.rel === "next" ? element.attribs.href : scripted);
    if (next && (follows(current, next, isFurther) || (isThread && staysInThread(current, next)))) return next.href;
  }
  return labelled?.href;
}

function leadsElsewhere(link: LineBox, { lines }: Outline): boolean {
  const line = lines[link.first];
  const isAlone = line && line.size < link.size + 16;
  return (isAlone && OTHER_ARTICLE.test(line.text)) || !!closest(link, ({ hint }) => hint === "comments", 2);
}
