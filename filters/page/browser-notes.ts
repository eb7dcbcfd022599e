import type { FilterResult } from "../../engine/workers/protocol.ts";
import { splitNotes } from "../../engine/web/rendered.ts";
import type { FilterPlan } from "../../rdf/plan.ts";
import { looksLikeXml } from "../html/parse.ts";
import type { ValueContext } from "../keys/convert.ts";
import { Markup, type Piece } from "../keys/piece.ts";
import type { OpenPage } from "./open-page.ts";

/** The responses that a filter with `capture` reads in place of the page. */
export function capturedBy({ request }: FilterPlan, page: OpenPage): Piece[] | undefined {
  if (request.render?.capture === undefined) return undefined;
  return splitNotes(page.piece.source).notes?.captured.map((text) => {
    // A batch of rows is often a fragment, whose cells a whole page would drop.
    const isWhole = /^[^]{0,1000}?<(!doctype|html|body)\b/i.test(text);
    return new Markup(text, looksLikeXml(text, "") ? "xml" : isWhole ? "page" : "fragment");
  });
}

/** What the browser found out about the rest of a list. */
export function readBrowserNotes(
  { request, page: pager }: FilterPlan,
  page: OpenPage,
  { warn }: ValueContext,
): Pick<FilterResult, "next" | "isCut"> {
  if (!request.render?.steps && pager?.kind !== "click") return {};
  const { hasNext, isCut, remarks = [] } = splitNotes(page.piece.source).notes ?? {};
  for (const remark of remarks) warn(remark, `may lack rows: ${remark}`);
  return { isCut, next: pager?.kind === "click" ? (hasNext ? [pager.selector] : []) : undefined };
}
