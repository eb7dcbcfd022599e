// Why a filter found no rows, no next page, or no links to follow.
import type { Scope } from "../../engine/templates.ts";
import { selectCss } from "../../filters/html/css.ts";
import { isElement } from "../../filters/html/nodes.ts";
import { NodePiece, type Piece } from "../../filters/keys/piece.ts";
import type { FilterPlan, PagePlan } from "../../rdf/plan.ts";
import { explainCss } from "./css.ts";
import { labelOf, startTagOf } from "./elements.ts";
import { RENDER } from "./elsewhere.ts";
import { glimpse, listed, type Miss, quote, type Scene } from "./explanation.ts";
import { explainRegex } from "./regex.ts";
import { explainSelector, traceSteps } from "./steps.ts";

/** Unlike a key's, the markers of `<rows>` come before its selector. */
export function explainRows({ rows }: FilterPlan, scene: Scene, scope: Scope): Miss | undefined {
  if (!rows) return undefined;
  let current = scene;
  for (const [steps, name] of [
    [{ cut: rows.cut }, "the text between the markers"],
    [{ select: rows.select }, "what was selected"],
  ] as const) {
    if (!Object.values(steps)[0]) continue;
    const found = traceSteps({ ...steps, replace: [] }, Infinity, current, scope);
    if (!Array.isArray(found)) return found;
    current = { ...scene, piece: found[0] as Piece, name };
  }
  if (rows.regex !== undefined) return explainRegex(rows.regex, current);
  const message = `${current.name} has no line below its column names: ${glimpse(current.piece.source)}`;
  return rows.csv
    ? {
        step: "csv",
        message,
        hint: "the first line of a CSV names its columns, and each further one is a row",
        reach: 0,
      }
    : undefined;
}

export function explainPage(page: PagePlan, scene: Scene, scope: Scope): Miss | undefined {
  if (page.kind === "form") {
    const { node } = scene.piece.anchor;
    const miss =
      selectCss(page.selector, node, false).length === 0 ? explainCss(page.selector, undefined, scene) : undefined;
    const forms = selectCss("form", node, false).map(labelOf);
    const hint =
      forms.length > 0 ? `the page's forms are: ${listed(forms)}` : "the page has no form; page by link or by number";
    return { step: "form", message: miss?.message ?? `${quote(page.selector)} is no form`, hint, reach: 0 };
  }
  if (page.kind === "click") {
    const [control] = selectCss(page.selector, scene.piece.anchor.node, false);
    if (!control) return explainCss(page.selector, undefined, scene);
    const message = `it matches ${startTagOf(control)}, which is hidden or disabled`;
    return { step: "click", message, hint: "if there are more pages, pick what a reader would click", reach: 1 };
  }
  if (!("pick" in page)) return undefined;
  const found = traceSteps(page.pick, Infinity, scene, scope);
  if (!Array.isArray(found)) return found;
  const [piece] = found as [Piece];
  const shown = piece instanceof NodePiece && isElement(piece.node) ? startTagOf(piece.node) : glimpse(piece.source);
  const { select } = page.pick;
  const step = select?.kind ?? "end";
  if (select?.kind === "value" && page.kind === "links")
    return {
      step,
      message: `the header is ${shown}, which names no next page`,
      hint: "if there are more, look for a cursor in the body",
      reach: 1,
    };
  if (page.kind === "cursor")
    return {
      step,
      message: `the cursor is ${shown}, which ends the pages`,
      hint: "if there are more, pick another value",
      reach: 1,
    };
  const hint = `if a script turns the page, put {page} in the address that it loads, or try <page form="…">, or <page click="…"> with ${RENDER}`;
  return { step, message: `it matches ${shown}, which leads to no other http(s) address`, hint, reach: 1 };
}

export function explainFollow({ css, regex }: NonNullable<FilterPlan["follow"]>, scene: Scene): Miss | undefined {
  const { node, tree } = scene.piece.anchor;
  const holders = css ? selectCss(css, node, tree.isXml) : [node];
  if (css && holders.length === 0) return explainSelector({ kind: "css", selector: css }, scene);
  const links = holders
    .flatMap((holder) => [holder, ...selectCss("a", holder, tree.isXml)])
    .flatMap((link) => (isElement(link) ? (link.attribs.href ?? []) : []));
  if (links.length === 0)
    return {
      step: css ? "css" : "input",
      message: "there are no links there",
      hint: `if a script adds them, try ${RENDER}`,
      reach: 0,
    };
  const message = `no link stays on the page's host${regex === undefined ? "" : ` and matches ${quote(regex)}`}`;
  return { step: regex === undefined ? "input" : "regex", message, hint: `the links are: ${listed(links)}`, reach: 0 };
}
