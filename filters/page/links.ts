import type { Element, ParentNode } from "domhandler";
import type { Scope } from "../../engine/templates.ts";
import { hostOf, withoutFragment, withRouteOnly } from "../../engine/web/address.ts";
import { nextLinksIn } from "../../engine/web/link-header.ts";
import { scriptPagerWarning } from "../../engine/web/rendered.ts";
import type { FilterResult } from "../../engine/workers/protocol.ts";
import type { FilterPlan, Steps, TopicPlan } from "../../rdf/plan.ts";
import { selectCss } from "../html/css.ts";
import { isElement } from "../html/nodes.ts";
import { convert, type ValueContext } from "../keys/convert.ts";
import { runSteps } from "../keys/key.ts";
import { Markup, NodePiece, type Piece, Plain } from "../keys/piece.ts";
import { regexOf } from "../keys/steps.ts";
import { readBrowserNotes } from "./browser-notes.ts";
import type { OpenPage } from "./open-page.ts";
import { avoidTraps } from "./traps.ts";
import { type ScriptLink, scriptLinkOf, scriptLinksIn } from "../html/script-links.ts";

export const LINKS = "a[href], area[href], frame[src], iframe[src]";
/** What a crawl of pages would only download and throw away. */
const NOT_A_PAGE =
  /\.(jpe?g|png|gif|webp|svg|ico|bmp|css|js|mp[34]|avi|flv|mov|wmv|zip|rar|7z|exe|apk|dmg|iso|pdf|docx?|xlsx?|pptx?)(\?|$)/i;

type WaysOn = Pick<
  FilterResult,
  "next" | "form" | "links" | "sessionLinks" | "scores" | "isOffTopic" | "isCut" | "blankLink"
>;

function linksIn(node: ParentNode, isXml: boolean): string[] {
  const addressOf = ({ name, attribs }: Element): string | undefined =>
    attribs.href ?? (name === "option" ? attribs.value : name.endsWith("frame") ? attribs.src : undefined);
  const own = isElement(node) ? addressOf(node) : undefined;
  return own !== undefined
    ? [own]
    : selectCss(LINKS, node, isXml)
        .map(addressOf)
        .filter((link) => link !== undefined);
}

/** Where a page leads on to: its pager's links or cursor, its form, and the links to follow. */
export function findWaysOn(
  filter: FilterPlan,
  page: OpenPage,
  scope: Scope,
  around: ValueContext,
): WaysOn | Promise<WaysOn> {
  const ways: WaysOn = readBrowserNotes(filter, page, around);
  if (filter.page?.kind === "links") {
    const { select } = filter.page.pick;
    const picked =
      select?.kind === "value" && select.header === "link"
        ? nextLinksIn(page.headers?.link ?? "").map((link) => new Plain(link))
        : runSteps([page.piece], filter.page.pick, Infinity, scope);
    ways.next = absolute(
      picked.flatMap((piece) => pagerLinks(piece, around)),
      page,
      filter,
    );
    const isAtEnd = ways.next.every((url) => url === withRouteOnly(page.url));
    const scripted = isAtEnd ? scriptsOfPager(picked, filter.page.pick, page, scope) : [];
    const coded = scripted.find(({ isBlank }) => !isBlank);
    if (coded) {
      ways.isCut = true;
      around.warn("script-pager", scriptPagerWarning(coded.code));
    } else ways.blankLink = scripted[0]?.code;
  }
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
    const { node, tree } = page.piece.anchorFor(css ?? LINKS);
    const holders = css ? selectCss(css, node, tree.isXml) : tree.isXml ? selectCss("loc, link", node, true) : [node];
    const written = holders.flatMap((holder) =>
      tree.isXml && isElement(holder) && !holder.attribs.href
        ? new NodePiece(holder, tree).text
        : linksIn(holder, tree.isXml),
    );
    const isWanted = (url: string): boolean =>
      regex === undefined ? css !== undefined || !NOT_A_PAGE.test(url) : regexOf(regex).test(url);
    const host = hostOf(page.url);
    const found = absolute(written, page, filter).filter((url) => hostOf(url) === host && isWanted(url));
    Object.assign(ways, avoidTraps(found, filter.follow, around));
    // Most pages have a link that prints or shares. It matters where the rule picked it, or where there is no other.
    const coded =
      (css ?? found.length === 0) && written.map((link) => scriptLinkOf(link)).find((link) => link?.isBlank === false);
    if (coded) around.warn("script-link", `cannot follow the link ${coded.code}, which runs a script`);
    if (topic) return withScores(ways, topic, page);
  }
  return ways;
}

/** The scoring needs the search's analysis, which a plain crawl does not load. */
async function withScores(ways: WaysOn, topic: TopicPlan, { piece, url, resolve }: OpenPage): Promise<WaysOn> {
  const { scorePage } = await import("../topic/score-page.ts");
  const written = ways.links?.map((link) => ways.sessionLinks?.[link] ?? link) ?? [];
  const { scores, isAbout } = scorePage(topic.keywords, { root: piece.anchor.node, url, resolve }, written);
  return { ...ways, scores, isOffTopic: topic.dropsOffTopic && !isAbout };
}

function absolute(links: string[], page: OpenPage, { request }: FilterPlan): string[] {
  const addresses = [...new Set(links)].map(page.resolve).filter((url) => url !== null);
  return [...new Set(addresses.map(request.render ? withRouteOnly : withoutFragment))];
}

/** What was picked is either an address, or markup that holds links. */
function pagerLinks(piece: Piece, around: ValueContext): string[] {
  if (holdsLinks(piece)) return linksIn(piece.anchor.node, piece.anchor.tree.isXml);
  const isAddress = piece.text !== "false" && !scriptLinkOf(piece.text);
  const url = isAddress ? convert(piece, { type: "url" }, [], around) : null;
  return url === null ? [] : [String(url)];
}

function holdsLinks(piece: Piece): boolean {
  return (
    (piece instanceof NodePiece && (!piece.tree.isXml || !piece.text)) ||
    (piece instanceof Markup && /<a\s/i.test(piece.source))
  );
}

/** The links of a pager that lead to a script. One that picks `a@href` is asked for the whole element. */
function scriptsOfPager(picked: Piece[], pick: Steps, page: OpenPage, scope: Scope): ScriptLink[] {
  const { select } = pick;
  const pieces =
    select?.kind === "css" && select.attribute === "href" && !pick.cut
      ? runSteps([page.piece], { ...pick, select: { ...select, attribute: undefined } }, Infinity, scope)
      : picked;
  return pieces.flatMap((piece) =>
    holdsLinks(piece) ? scriptLinksIn(piece.anchor.node) : (piece.text && scriptLinkOf(piece.text)) || [],
  );
}
