import { looksLikeXml } from "../../filters/html/parse.ts";
import { TreeBuilder } from "../../filters/html/tree-builder.ts";
import { Markup } from "../../filters/keys/piece.ts";
import { divideIntoRows } from "../../filters/keys/rows.ts";
import { findWaysOn } from "../../filters/page/links.ts";
import { OpenPage } from "../../filters/page/open-page.ts";
import { RowMaker } from "../../filters/page/row-maker.ts";
import { elementsWantedBy } from "../../filters/page/wanted-elements.ts";
import { decodeBytes } from "../../engine/web/charset.ts";

class PlainMarkup extends Markup {
  parse() {
    return new TreeBuilder(this.source).readPlainly();
  }
}

/** A page as a worker opens it for a filter. */
export function openQuickly(page, filter) {
  return new OpenPage(page, 200, elementsWantedBy([filter]));
}

/** A page that is decoded whole, and parsed whole by parse5 alone. */
export function openPlainly(page) {
  const opened = new OpenPage(page);
  const text = decodeBytes(opened.bytes, opened.charset);
  const value = looksLikeXml(text, page.contentType) ? new Markup(text, "xml") : new PlainMarkup(text, "page");
  return Object.defineProperty(opened, "piece", { value });
}

/** All that a filter takes from a page, as text: values, the source behind each, further pages and warnings. */
export function describeRows(filter, page) {
  const warnings = [];
  const maker = new RowMaker(filter, page, { now: 0, timezone: "UTC" }, {}, (_, message) => warnings.push(message));
  const rows = maker
    .fromKeys(divideIntoRows(filter, page.piece))
    .map(({ values, pieces }) => [values, Object.values(pieces).map((each) => each.map(({ source }) => source))]);
  return JSON.stringify([rows, findWaysOn(filter, page, maker.scopeOf({}), maker.around()), warnings], null, 1);
}
