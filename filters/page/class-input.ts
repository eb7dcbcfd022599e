import type * as Cheerio from "cheerio";
import { cloneNode, Document } from "domhandler";
import type { FilterInput } from "../../engine/contracts/filter-thread.ts";
import { lazyPackage, once } from "../../engine/lazy.ts";
import { isElement } from "../html/nodes.ts";
import type { Piece } from "../keys/piece.ts";
import type { OpenPage } from "./open-page.ts";

// The full package also loads an HTTP client, which takes longer than a small run does.
const cheerio = lazyPackage<typeof Cheerio>("cheerio/slim");

export type InputSettings = Partial<Pick<FilterInput, "values" | "data" | "state" | "timezone" | "url">> & {
  now: number;
};

/** What a FilterThread is given for a page, or for a piece of one. */
export function inputFor(page: OpenPage, piece: Piece | undefined, settings: InputSettings): FilterInput {
  const content = (): Piece => piece ?? page.piece;
  const load = once(() => {
    const { node, tree } = content().anchor;
    const root = isElement(node) ? new Document([cloneNode(node, true)]) : node;
    return cheerio().load(root, tree.isXml ? { xml: true } : { xml: { xmlMode: false, encodeEntities: "utf8" } });
  });
  // The page's own bytes lie in memory that the next page will use.
  const copyBytes = once(() => (piece ? Buffer.from(piece.source) : Buffer.from(page.bytes)));
  return {
    get text() {
      return content().source;
    },
    get $() {
      return load();
    },
    get bytes() {
      return copyBytes();
    },
    url: settings.url ?? page.url,
    contentType: piece ? "text/html; charset=utf-8" : page.contentType,
    status: page.status,
    httpStatus: page.httpStatus,
    headers: page.headers ?? {},
    values: settings.values ?? {},
    data: settings.data,
    state: settings.state ?? {},
    now: new Date(settings.now),
    timezone: settings.timezone,
    resolve: page.resolve,
  };
}
