// Finds the request for JSON behind a list that a script builds. A rule that sends it needs no browser.
import type { Page } from "../../engine/contracts/fetcher.ts";
import type { Json, Values } from "../../engine/values.ts";
import { decodeText, encodeText } from "../../engine/web/charset.ts";
import { type DataRequest, splitNotes } from "../../engine/web/rendered.ts";
import { readJson, textOfJson } from "../../filters/keys/json.ts";
import { shareOf } from "../samples.ts";
import { isObject, memberStep } from "../selectors/json.ts";
import { jsonList } from "./data-list.ts";
import type { Field, PagerDraft } from "./draft.ts";
import { present } from "./values.ts";
import { fold } from "./wants.ts";

/** A page as a browser showed it, and the data that it loaded. */
export interface Survey {
  page: Page;
  loaded: { request: DataRequest; text: string }[];
}

export interface DataSource {
  request: DataRequest;
  /** What the page's request for its second batch suggests. */
  pagers: PagerDraft[];
  /** How the page makes a row's link from one of its values. */
  link?: { json: string; address: string };
}

/** A request with one of these was signed for the moment at which it was sent. */
const EXPIRING = /(?:^|[?&"])(?:sign(?:ature)?|nonce|timestamp|_?(?:access_?|csrf_?)?token)["=]/i;
const CACHE_BUSTER = /([?&])(?:_|t|r|rnd|random)=(?:\d{10,}|0\.\d{6,})(?:&|$)/;
const SHOWN_SHARE = 0.6;
const LIMIT = 'Add count="5" to stop after five pages.';

export function readSurvey(page: Page): Survey {
  const { markup, notes } = splitNotes(decodeText(page.bytes, page.contentType, page.charset));
  const loaded = (notes?.requests ?? []).map((request, index) => ({
    request: { ...request, url: request.url.replace(CACHE_BUSTER, "$1").replace(/[?&]$/, "") },
    text: notes?.captured[index] ?? "",
  }));
  return { page: notes ? { ...page, bytes: encodeText(markup, page.charset) } : page, loaded };
}

/** `rows` are those that the browser showed, and `further` is the page after it was made to show more. */
export function findDataSource(first: Survey, further: Survey | undefined, rows: Values[]): DataSource | undefined {
  const shown = fold(rows.flatMap((row) => Object.values(row).map(String)).join(" "));
  const isShown = ({ values }: Field): boolean => {
    const texts = present(values).filter((text) => /\p{L}/u.test(text));
    // A batch may be longer than what the page shows of it.
    return (
      new Set(texts).size > 1 &&
      shareOf(texts.slice(0, rows.length), (text) => shown.includes(fold(text))) >= SHOWN_SHARE
    );
  };
  for (const { request, text } of first.loaded) {
    const json = readJson(text);
    const list = json === undefined ? undefined : jsonList(json, []);
    if (json === undefined || !list?.fields.some(isShown) || !isRepeatable(request)) continue;
    const later = (further?.loaded ?? []).filter(
      (other) => other.request.url.split(/[?\d]/)[0] === request.url.split(/[?\d]/)[0] && other.text !== text,
    );
    const pagers = later.flatMap((other) => pagerBetween(request, other.request, json) ?? []);
    return { request, pagers, link: linkOf(list.fields, rows) };
  }
  return undefined;
}

function isRepeatable({ url, body = "" }: DataRequest): boolean {
  // Text from the page must not become a reference in the rule.
  return !EXPIRING.test(url) && !EXPIRING.test(body) && !/\$\{|\{page\}/.test(url + body);
}

/** Compares the requests for two batches, which differ in a number or in a cursor from the first answer. */
function pagerBetween(first: DataRequest, second: DataRequest, answer: Json): PagerDraft | undefined {
  if (!isRepeatable(second)) return undefined;
  const part = first.url === second.url ? "body" : "address";
  const [from = "", to = ""] = [first, second].map(({ url, body }) => (part === "body" ? body : url));
  const [before, after] = [from.split(/(\d+)/), to.split(/(\d+)/)];
  const differing = after.flatMap((piece, index) => (piece === before[index] ? [] : index));
  const [at = 0] = differing;
  const step = Number(after[at]) - Number(before[at]);
  const cursor = scalarsOf(answer, "$").find(
    ({ path, text }) =>
      /next|cursor|after|last|max|min|scroll/i.test(path) &&
      text.length > 2 &&
      !from.includes(text) &&
      to.includes(spelt(text, to)),
  );
  if (cursor)
    return {
      [part]: to.replace(spelt(cursor.text, to), "{page}"),
      settings: { json: cursor.path },
      comment: `Each answer has the cursor for the next. ${LIMIT}`,
    };
  if (before.length !== after.length || differing.length !== 1 || at % 2 === 0 || !(step > 0)) return undefined;
  return {
    [part]: after.with(at, "{page}").join(""),
    settings: { start: before[at], step: step === 1 ? undefined : String(step) },
    comment: `Counts up until a page is missing or has no new rows. ${LIMIT}`,
  };
}

const spelt = (text: string, where: string): string => (where.includes(text) ? text : encodeURIComponent(text));

function scalarsOf(value: Json, path: string): { path: string; text: string }[] {
  if (isObject(value))
    return Object.entries(value).flatMap(([name, inner]) => scalarsOf(inner, path + memberStep(name)));
  return typeof value === "string" || typeof value === "number" ? [{ path, text: textOfJson(value) }] : [];
}

function linkOf(fields: Field[], rows: Values[]): DataSource["link"] {
  const links = rows.map(({ url }) => url).filter((url) => typeof url === "string");
  const [first] = links;
  if (!first || fields.some(({ kind }) => kind === "link") || first.includes("$")) return undefined;
  for (const field of fields) {
    const ids = present(field.values).slice(0, links.length);
    const at = first.lastIndexOf(ids[0] ?? "\0");
    const [start, end] = [first.slice(0, at), first.slice(at + (ids[0]?.length ?? 0))];
    const json = field.read()?.settings.json;
    if (at > 0 && json && new Set(ids).size > 1 && ids.every((id) => links.includes(start + id + end)))
      return { json, address: `${start}$1${end}` };
  }
  return undefined;
}
