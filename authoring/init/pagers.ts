// Guesses at the way to a list's further pages, the likeliest first. The caller tries them.
import type { Element } from "domhandler";
import { textContent } from "domutils";
import type { Json } from "../../engine/values.ts";
import { hostOf, withoutFragment } from "../../engine/web/address.ts";
import { selectCss } from "../../filters/html/css.ts";
import { descendantsOf } from "../../filters/html/nodes.ts";
import { textOfNode } from "../../filters/html/text.ts";
import { textOfJson } from "../../filters/keys/json.ts";
import type { OpenPage } from "../../filters/page/open-page.ts";
import { isObject, memberStep } from "../selectors/json.ts";
import { selectorFor } from "../selectors/keys.ts";
import { classesOf } from "../selectors/names.ts";
import { escapeName, quoted, traitsOf } from "../selectors/traits.ts";
import { ancestorsOf, contains, parentOf } from "../selectors/tree.ts";
import type { PagerDraft } from "./draft.ts";
import { jsonOf } from "./find-list.ts";

export const NEXT_WORDS =
  /^(?:(?:go to )?next(?: page| \d+| results| events)?|older(?: posts| entries)?|(?:load|show) more|weiter|vor|nächste(?: seite)?|suivante?|page suivante|siguiente|successiva|próxima|volgende|далее|[下后後]一?[页頁]|次へ|次のページ|다음)$/i;
export const NEXT_SIGN = /^[>›»→]$|^>>$/;
const PAGE_PARAMETER = /([?&](?:p|pn|pg|page|paged|page_?(?:no|num|number|index)|cur(?:rent)?_?page)=)(\d+)(?=&|$)/i;
const OFFSET_PARAMETER = /([?&](?:offset|start|skip|from)=)(\d+)(?=&|$)/i;
const LIMIT = 'Add count="5" to stop after five pages.';
const BY_LINK = `Follows the link to the next page. ${LIMIT}`;
const BY_NUMBER = `Counts up until a page is missing or has no new rows. ${LIMIT}`;

/** `start` is the number of the second page. */
function numbered(page: OpenPage, address: string, start: number, step = 1): PagerDraft {
  const isFirstNumbered = address.replace("{page}", String(start - step)) === page.url;
  const folder = address.replace(/[^/]*(?:\{page\}|\?).*/, "");
  const rest =
    page.url.startsWith(folder) && !/\{page\}[^?]*\//.test(address) ? page.url.slice(folder.length) : page.url;
  const first = isFirstNumbered ? undefined : /^(?:\?|$)/.test(rest) ? `./${rest}` : rest;
  return {
    address,
    settings: {
      first,
      start: String(isFirstNumbered ? start - step : start),
      step: step === 1 ? undefined : String(step),
    },
    comment: BY_NUMBER,
  };
}

function addressOf(link: Element, page: OpenPage): string | undefined {
  const url = withoutFragment(page.resolve(link.attribs.href ?? "") ?? page.url);
  return url !== withoutFragment(page.url) && hostOf(url) === hostOf(page.url) ? url : undefined;
}

/** The selectors by which a link says that it leads to the next page. Its place would not do: that shifts from page to page. */
function nextSelectors(link: Element): string[] {
  const text = textOfNode(link);
  const words = text.replace(/[^\p{L}\p{N} ]/gu, "").trim();
  const parent = parentOf(link);
  const nextClasses = (element: Element): string[] =>
    classesOf(element)
      .filter((name) => /next/i.test(name))
      .map((name) => `.${escapeName(name)}`);
  const said = (element: Element, names: string[]): string[] =>
    names
      .filter((name) => NEXT_WORDS.test(element.attribs[name]?.trim() ?? ""))
      .map((name) => `[${name}=${quoted(element.attribs[name] ?? "")}]`);
  return [
    ...(/\bnext\b/i.test(link.attribs.rel ?? "")
      ? [`${link.name}[rel${link.attribs.rel === "next" ? "" : "~"}='next']`]
      : []),
    ...nextClasses(link).map((css) => `a${css}`),
    ...(parent ? nextClasses(parent) : []).map((css) => `${css} > a`),
    ...said(link, ["aria-label", "title"]).map((css) => `a${css}`),
    ...(NEXT_WORDS.test(words) && textContent(link).includes(words) ? [`a:contains(${quoted(words)})`] : []),
    ...descendantsOf(link)
      .flatMap((inner) => [...said(inner, ["alt"]), ...nextClasses(inner)])
      .map((css) => `a:has(${css})`),
    ...(NEXT_SIGN.test(text)
      ? [`a:contains(${quoted(text)})`, `a:contains(${quoted(text)}):not(:contains(${quoted(text + text)}))`]
      : []),
  ];
}

function* byNextLink(page: OpenPage, links: Element[]): Generator<PagerDraft> {
  const { root } = page.piece.anchor.tree;
  // A sign alone may also mean the last page.
  const doubt = (link: Element): number => (/^(?:»|>>)$/.test(textOfNode(link)) ? 2 : link.name === "link" ? 1 : 0);
  const tried = new Set<string>();
  for (const link of links.toSorted((a, b) => doubt(a) - doubt(b))) {
    const url = addressOf(link, page);
    const own = url && !tried.has(url) ? nextSelectors(link) : [];
    if (!url || own.length === 0) continue;
    const scopes = ancestorsOf(link)
      .slice(0, 4)
      .flatMap((above) =>
        traitsOf(above)
          .filter(({ cost }) => cost < 3)
          .slice(0, 1),
      );
    const scoped = scopes.flatMap(({ css }) => own.map((each) => `${css} ${each}`));
    // A headline on a later page may have the word "Next" in it.
    const choices = own[0]?.includes(":contains")
      ? [...scoped.filter((css) => /[.#]/.test(css)), ...own, ...scoped]
      : [...own, ...scoped];
    const css = choices.find(
      (each) =>
        new Set(selectCss(each, root, false).map((match) => addressOf(match, page))).size === 1 &&
        selectCss(each, root, false).includes(link),
    );
    if (css && tried.add(url)) yield { settings: { css: `${css}@href` }, comment: BY_LINK };
  }
}

function* byNumberedLinks(page: OpenPage, links: Element[]): Generator<PagerDraft> {
  const numberOf = (link: Element): number => Number(/^\W*(\d{1,4})\W*$/.exec(textOfNode(link))?.[1]);
  const numbers = links.filter((link) => numberOf(link) > 0 && addressOf(link, page));
  for (const second of numbers.filter((link) => numberOf(link) === 2)) {
    const near = ancestorsOf(second).slice(0, 3);
    const third = numbers.find((link) => numberOf(link) === 3 && near.some((above) => contains(above, link)));
    const [parts = [], later] = [second, third].map((link) => link && addressOf(link, page)?.split(/(\d+)/));
    const at = parts.findLastIndex(
      (part, index) => index % 2 === 1 && (later ? part !== later[index] : /^[12]$/.test(part)),
    );
    const step = later ? Number(later[at]) - Number(parts[at]) : 1;
    if (at > 0 && step > 0 && !/^https?:\/\/[^/]*$/.test(parts.slice(0, at).join("")))
      yield numbered(page, parts.with(at, "{page}").join(""), Number(parts[at]), step);
    const holder = near.find((above) => (third ? contains(above, third) : above.name !== "li"));
    const css = holder && selectorFor(holder, page.piece.anchor.node);
    if (css) yield { settings: { css }, comment: `Follows each link of the pager. ${LIMIT}` };
  }
}

/** ASP.NET turns pages by submitting the page's one form. */
function* byPostBack(page: OpenPage, links: Element[]): Generator<PagerDraft> {
  const { root } = page.piece.anchor.tree;
  for (const link of links) {
    const [, target, argument = ""] = /__doPostBack\('([^']+)','([^']*)'\)/.exec(link.attribs.href ?? "") ?? [];
    const form =
      target && (nextSelectors(link).length > 0 || textOfNode(link) === "2")
        ? ancestorsOf(link).find(({ name }) => name === "form")
        : undefined;
    if (!form || !target || (textOfNode(link) === "2" && !argument.endsWith("2"))) continue;
    const fields: PagerDraft["fields"] = [
      ["__EVENTTARGET", target],
      ["__EVENTARGUMENT", argument.replace(/2$/, "{page}")],
    ];
    yield {
      settings: { form: selectorFor(form, root) },
      fields,
      comment: `Submits the page's form for each further page. ${LIMIT}`,
    };
  }
}

/** Where a script writes the pager, the pages are mostly `index_1.html` or `index_2.html` and so on. */
function* byScript(page: OpenPage): Generator<PagerDraft> {
  const { source } = page.piece;
  if (!/createPage(?:HTML)?\s*\(|\b(?:countPage|pageCount|totalPages?)\s*=/i.test(source)) return;
  const call = /createPageHTML\([^)]*?["'](\w+)["']\s*,\s*["']\.?(s?html?)["']/.exec(source);
  const [, stem = "index", ending = "html"] = call ?? /\/(\w+)\.(s?html?)$/.exec(page.url) ?? [];
  for (const start of [1, 2])
    yield numbered(page, `${page.url.replace(/[^/]*(?:\?.*)?$/, "")}${stem}_{page}.${ending}`, start);
}

function* byOwnAddress(page: OpenPage, rowCount: number): Generator<PagerDraft> {
  for (const [pattern, step] of [
    [PAGE_PARAMETER, 1],
    [OFFSET_PARAMETER, rowCount],
  ] as const) {
    const number = pattern.exec(page.url)?.[2];
    if (number) yield numbered(page, page.url.replace(pattern, "$1{page}"), Number(number) + step, step);
  }
}

function* byJson(page: OpenPage, json: Json, rowCount: number): Generator<PagerDraft> {
  const membersOf = (value: Json, path: string, depth: number): { path: string; name: string; text: string }[] =>
    Object.entries(isObject(value) && depth < 4 ? value : {}).flatMap(([name, inner]) =>
      typeof inner === "object"
        ? membersOf(inner, path + memberStep(name), depth + 1)
        : [{ path: path + memberStep(name), name, text: textOfJson(inner) }],
    );
  const members = membersOf(json, "$", 0);
  const adding = (name: string): string =>
    `${page.url.replace(new RegExp(`([?&])${name}=[^&]*&?`), "$1")}${page.url.includes("?") ? "&" : "?"}${name}={page}`.replace(
      /([?&])&/,
      "$1",
    );
  const onward = members.filter(
    ({ path, text }) => /next|cursor|after/i.test(path) && !/prev|start/i.test(path) && !/^(?:true|false|)$/.test(text),
  );
  for (const { path } of onward.filter(({ text }) => /^(?:https?:|[/?])/.test(text)))
    yield { settings: { json: path }, comment: BY_LINK };
  yield* byOwnAddress(page, rowCount);
  for (const { path, name, text } of onward.filter((each) => !/^(?:https?:|[/?])/.test(each.text))) {
    const parameter = name
      .replace(/^(?:next|end)_?(.)/i, (_, first: string) => first.toLowerCase())
      .replace(/^next$/, /^\d+$/.test(text) ? "page" : "cursor");
    yield {
      address: adding(parameter),
      settings: { json: path },
      comment: `Each answer has the cursor for the next. ${LIMIT}`,
    };
  }
  const own = members.find(({ name }) => PAGE_PARAMETER.test(`?${name}=1`));
  if (own) yield numbered(page, adding(/^cur/i.test(own.name) ? "page" : own.name), Number(own.text) + 1);
  else if (members.some(({ name }) => name === "offset")) yield numbered(page, adding("offset"), rowCount, rowCount);
}

export function* guessPagers(page: OpenPage, rows: Element[], rowCount: number): Generator<PagerDraft> {
  const json = jsonOf(page);
  if (json !== undefined) {
    yield* byJson(page, json, rowCount);
    return;
  }
  const { root, isXml } = page.piece.anchor.tree;
  if (isXml) {
    const [link] = selectCss("[rel='next'][href]", root, true);
    if (link) yield { settings: { css: `${escapeName(link.name)}[rel='next']@href` }, comment: BY_LINK };
  } else {
    const inRows = new Set(rows);
    const links = selectCss("a[href], link[rel~=next]", root, false).filter(
      (link) => ![link, ...ancestorsOf(link)].some((each) => inRows.has(each)),
    );
    yield* byNextLink(page, links);
    yield* byNumberedLinks(page, links);
    yield* byPostBack(page, links);
    yield* byScript(page);
  }
  yield* byOwnAddress(page, rowCount);
}
