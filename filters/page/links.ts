import type { Element, ParentNode } from "domhandler";
import type { Scope } from "../../engine/templates.ts";
import { hostOf, withoutFragment } from "../../engine/web/address.ts";
import type { FilterResult } from "../../engine/workers/protocol.ts";
import type { FilterPlan, Steps, TopicPlan } from "../../rdf/plan.ts";
import { selectCss } from "../html/css.ts";
import { isElement } from "../html/nodes.ts";
import { convert, type Surroundings } from "../keys/convert.ts";
import { runSteps } from "../keys/key.ts";
import { Markup, NodePiece, type Piece } from "../keys/piece.ts";
import { regexOf } from "../keys/steps.ts";
import type { OpenPage } from "./open-page.ts";

const LINKS = "a[href], area[href], frame[src], iframe[src]";
/** What a crawl of pages would only download and throw away. */
const NOT_A_PAGE =
  /\.(jpe?g|png|gif|webp|svg|ico|bmp|css|js|mp[34]|avi|flv|mov|wmv|zip|rar|7z|exe|apk|dmg|iso|pdf|docx?|xlsx?|pptx?)(\?|$)/i;

type WaysOn = Pick<FilterResult, "next" | "form" | "links" | "scores" | "isOffTopic">;

function linksIn(node: ParentNode, isXml: boolean): string[] {
  const addressOf = ({ name, attribs }: Element): string | undefined =>
    attribs.href ?? (name === "option" ? attribs.value : name.endsWith("frame") ? attribs.src : undefined);
  const own = isElement(node) ? addressOf(node) : undefined;
  return own !== undefined ? [own] : selectCss(LINKS, node, isXml).flatMap((element) => addressOf(element) ?? []);
}

/** Where a page leads on to: its pager's links or cursor, its form, and the links to follow. */
export function findWaysOn(
  filter: FilterPlan,
  page: OpenPage,
  scope: Scope,
  around: Surroundings,
): WaysOn | Promise<WaysOn> {
  const ways: WaysOn = {};
  if (filter.page?.kind === "links") ways.next = pagerLinks(filter.page.pick, page, scope, around);
  if (filter.page?.kind === "cursor") {
    const cursor = runSteps([page.piece], filter.page.pick, 1, scope)[0]?.text;
    ways.next = cursor && cursor !== "false" ? [cursor] : [];
  }
  if (filter.page?.kind === "form") {
    ways.form = page.readForm(filter.page.selector);
    if (!ways.form) around.warn("form", `finds no form "${filter.page.selector}" to submit for its next page`);
  }
  if (filter.follow) {
    const { css, regex, topic } = filter.follow;
    const { node, tree } = page.piece.anchor;
    const holders = css ? selectCss(css, node, tree.isXml) : tree.isXml ? selectCss("loc, link", node, true) : [node];
    const written = holders.flatMap((holder) =>
      tree.isXml && isElement(holder) && !holder.attribs.href
        ? new NodePiece(holder, tree).text
        : linksIn(holder, tree.isXml),
    );
    const isWanted = (url: string): boolean =>
      regex === undefined ? css !== undefined || !NOT_A_PAGE.test(url) : regexOf(regex).test(url);
    ways.links = absolute(written, page).filter((url) => hostOf(url) === hostOf(page.url) && isWanted(url));
    if (topic) return withScores(ways, topic, page);
  }
  return ways;
}

/** The scoring needs the search's analysis, which a plain crawl does not load. */
async function withScores(ways: WaysOn, topic: TopicPlan, { piece, url, resolve }: OpenPage): Promise<WaysOn> {
  const { scorePage } = await import("../topic/score-page.ts");
  const { scores, isAbout } = scorePage(topic.keywords, { root: piece.anchor.node, url, resolve }, ways.links ?? []);
  return { ...ways, scores, isOffTopic: topic.dropsOffTopic && !isAbout };
}

function absolute(links: string[], page: OpenPage): string[] {
  return [...new Set(links.flatMap((link) => page.resolve(link) ?? []).map(withoutFragment))];
}

/** What was picked is either an address, or markup that holds links. */
function pagerLinks(pick: Steps, page: OpenPage, scope: Scope, around: Surroundings): string[] {
  const linksOf = (piece: Piece): string[] => {
    const holdsLinks =
      (piece instanceof NodePiece && (!piece.tree.isXml || !piece.text)) ||
      (piece instanceof Markup && /<a\s/i.test(piece.source));
    if (holdsLinks) return linksIn(piece.anchor.node, piece.anchor.tree.isXml);
    const url = piece.text === "false" ? null : convert(piece, { type: "url", decimal: "." }, [], around);
    return url === null ? [] : [String(url)];
  };
  return absolute(runSteps([page.piece], pick, Infinity, scope).flatMap(linksOf), page);
}
