// Finds the list in a page of any format, or says why there is none.
import { SluiceError } from "../../engine/errors.ts";
import type { Json } from "../../engine/values.ts";
import { selectCss } from "../../filters/html/css.ts";
import { textOfNode } from "../../filters/html/text.ts";
import type { OpenPage } from "../../filters/page/open-page.ts";
import { bestOf } from "../samples.ts";
import { csvList, jsonList, scriptList, xmlList } from "./data-list.ts";
import { type FoundList, htmlList } from "./html-list.ts";
import { islandList, lineList } from "./line-list.ts";
import { loginFields } from "./login.ts";

/** A list that is worth less is more likely a menu than what the user came for. */
export const DOUBTFUL_WORTH = 4;
/** Markup shows what the reader sees, so data in a script has to be clearly richer. */
const SCRIPT_HANDICAP = 4;
const LOGIN_PATH = /log[-_]?[io]n|sign[-_]?in/i;

export function jsonOf({ piece }: OpenPage): Json | undefined {
  return /^\s*</.test(piece.source) ? undefined : piece.json;
}

/** Whether scripts seem to fill in the page's content after it has loaded. */
export function needsBrowser({ piece }: OpenPage): boolean {
  const { root } = piece.anchor.tree;
  const all = (css: string): ReturnType<typeof selectCss> => selectCss(css, root, false);
  if (all("script:not([type*=json])").length === 0) return false;
  const text = textOfNode(root);
  const mounts = all(
    "#app, #root, #__next, #__nuxt, app-root, main, tbody, [id*=list i], [class*=list i], [id*=result i]",
  );
  return (
    text.length < 200 ||
    /\{\{.+?\}\}/.test(text) ||
    mounts.some((mount) => /^(?:loading|加载中|正在加载|)[.…\s]*$/i.test(textOfNode(mount))) ||
    /<noscript[^]{0,300}?(?:enable|启用)[^<]{0,20}javascript/i.test(piece.source)
  );
}

function noList(page: OpenPage, isHtml: boolean): SluiceError {
  const [frame] = isHtml ? selectCss("frame[src], iframe[src]", page.piece.anchor.node, false) : [];
  const inner = frame && page.resolve(frame.attribs.src ?? "");
  const advice = inner
    ? `it shows another page in a frame: try ${inner}`
    : 'give the address of a page with several records, or point at one with --want title="its text"';
  return new SluiceError("no-list", `found no list on the page; ${advice}`);
}

export function findList(
  page: OpenPage,
  examples: string[],
  isRendered: boolean,
  note: (text: string) => void,
): FoundList {
  if (
    (page.bytes.subarray(0, 1000).includes(0) && !page.charset.startsWith("utf-16")) ||
    page.piece.source.startsWith("%PDF")
  )
    throw new SluiceError(
      "no-list",
      "this is not a page of HTML, XML, JSON or CSV; give the address of the page that lists the records",
    );
  const json = jsonOf(page);
  const isCsv =
    json === undefined &&
    /csv|tab-separated|\.[ct]sv(?:$|[?\s])/i.test(`${page.url} ${page.contentType}`) &&
    !/^\s*</.test(page.piece.source);
  const { tree } = page.piece.anchor;
  if (json !== undefined || isCsv || tree.isXml) {
    const list =
      json !== undefined
        ? jsonList(json, examples)
        : isCsv
          ? csvList(page.piece.source, examples)
          : xmlList(tree, examples);
    if (!list) throw noList(page, false);
    return list;
  }
  const embedded = scriptList(tree, examples);
  const marked = htmlList(page, examples);
  const lists = [marked, islandList(tree), lineList(tree, examples, marked), embedded].filter(
    (list) => list !== undefined,
  );
  const list = bestOf(lists, (each) => each.worth / (each === embedded ? SCRIPT_HANDICAP : 1));
  const standsOut = list !== undefined && list.worth >= DOUBTFUL_WORTH;
  // Many lists have a login box beside them, and many login pages a list of news.
  if (examples.length === 0 && (!standsOut || LOGIN_PATH.test(new URL(page.url).pathname)) && loginFields(page))
    throw new SluiceError("needs-login", "the site shows a login form in place of a list; use sluice init --user NAME");
  if (standsOut) return list;
  if (!isRendered && needsBrowser(page))
    throw new SluiceError("needs-render", "the page's source has no list, and scripts seem to fill it in");
  if (!list) throw noList(page, true);
  note('No list stands out on this page, so these rows may be a menu. Point at a record with --want title="its text".');
  return list;
}
