import { selectCss } from "../../filters/html/css.ts";
import { textOfNode } from "../../filters/html/text.ts";
import { runSteps } from "../../filters/keys/key.ts";
import { findWaysOn } from "../../filters/page/links.ts";
import type { FilterPlan, PagePlan, Steps } from "../../rdf/plan.ts";
import { quote } from "../explain/explanation.ts";
import { nearest } from "../explain/nearest.ts";
import { selectorFor } from "../selectors/keys.ts";
import { quoted } from "../selectors/traits.ts";
import { ancestorsOf } from "../selectors/tree.ts";
import type { Workpiece } from "../trial/inputs.ts";
import type { Keepsake } from "./records.ts";
import type { Renames } from "./renames.ts";
import { kinship, overlap, resemblance } from "./similarity.ts";
import { elementRead, type Spot, spotsIn, type Way, waysTo } from "./spots.ts";
import { renamed } from "./steps.ts";

type Verdict = { page: PagePlan; evidence: string } | { reason: string } | undefined;
type Picking = Extract<PagePlan, { pick: Steps }>;

const patternOf = (url: string): string => url.replace(/\d+/g, "0");

/** Gives nothing for a pager that still works, or that never led anywhere. */
export function repairPager(
  filter: FilterPlan,
  before: Keepsake[],
  today: Workpiece[],
  renames: () => Renames,
): Verdict {
  const { page } = filter;
  const olds = before.map(({ workpiece }) => workpiece);
  if (page?.kind === "form") return repairForm(page, olds, today);
  // A header is no part of the page, so nothing on the page can stand in for it.
  if (!page || !("pick" in page) || page.pick.select?.kind === "value") return undefined;
  const follow = (pick: Steps, workpiece: Workpiece): string[] => {
    const maker = workpiece.makerFor(filter);
    const pagerOnly = { ...filter, page: { ...page, pick }, follow: undefined };
    const ways = findWaysOn(pagerOnly, workpiece.page, maker.scopeOf({}), maker.around());
    // Only the links of a <follow> have to be waited for.
    return ways instanceof Promise ? [] : (ways.next ?? []).filter((next) => next !== workpiece.page.url);
  };
  const leading = olds.filter((old) => follow(page.pick, old).length > 0);
  const sameAs = (old: Workpiece): Workpiece | undefined =>
    today.find((other) => (other.specimen.asked ?? other.page.url) === old.page.url);
  // A page that had a next one is the only fair test; a detail page may well have none.
  const old = leading.find(sameAs) ?? (filter.path.length === 1 ? leading[0] : undefined);
  const now = old && (sameAs(old) ?? today[0]);
  if (!old || !now) return undefined;
  const known = follow(page.pick, old);
  const patterns = new Set(leading.flatMap((each) => follow(page.pick, each)).map(patternOf));
  const fit = (found: string[]): number => {
    if (found.length === 0 || (known.length === 1 && found.length > 1)) return 0;
    const same = overlap(new Set(known), new Set(found));
    if (page.kind === "cursor") return same || Number(kinship(known, found) >= 0.7) / 2;
    // Where the old address is still on offer, another of its pattern is some other page's.
    const isOffered = known.length === 1 && now.page.piece.source.includes(known[0]?.split("/").at(-1) || "\0");
    return same || (found.every((url) => patterns.has(patternOf(url))) && !isOffered ? 0.5 : 0);
  };
  const found = follow(page.pick, now);
  if (found.length > 0 && (fit(found) > 0 || page.kind === "cursor")) return undefined;

  const ways = [
    { steps: renamed(page.pick, renames()), cost: 0 },
    ...waysToPager(page, old, now, (pick) => fit(follow(pick, now)) > 0),
  ];
  const [best] = ways
    .map((way) => ({ ...way, fit: fit(follow(way.steps, now)) }))
    .filter((way) => way.fit > 0)
    .sort((a, b) => a.cost - 4 * a.fit - (b.cost - 4 * b.fit));
  if (best)
    return {
      page: { ...page, pick: best.steps },
      evidence: `it leads on to ${quote(follow(best.steps, now)[0] ?? "")}`,
    };
  return found.length > 0
    ? undefined
    : {
        reason: `it led on to ${quote(known[0] ?? "")}, and today's page has nothing like that; the list may now be one page`,
      };
}

/** To what is labelled as the old link was. The link called "2" has the same address, but only on the first page. */
function waysToPager({ pick }: Picking, old: Workpiece, now: Workpiece, fits: (pick: Steps) => boolean): Way[] {
  const context = now.page.piece;
  const rest = { cut: pick.select && pick.cut, regex: pick.regex, replace: pick.replace };
  const spots = spotsIn(context, new Set());
  if (pick.select?.kind === "json") {
    const nameOf = (path: string): string => path.replace(/^.*[.[]/, "");
    const name = nameOf(pick.select.path);
    const isNamedAlike = (path: string): boolean =>
      nameOf(path) === name || nearest(name, [nameOf(path)]).length > 0 || /next|cursor|after/i.test(path);
    return spots
      .filter(({ path }) => path !== undefined && !/\[\d/.test(path) && isNamedAlike(path))
      .flatMap((spot) => waysTo(spot, context, pick, rest));
  }
  const [picked] = runSteps([old.page.piece], pick, 1, { clock: old.clock });
  const model =
    elementRead(pick, old.page.piece) ??
    selectCss("a[href]", old.page.piece.anchor.node, false).findLast(
      (link) => picked?.source.replaceAll("&amp;", "&") === link.attribs.href && !/^\d+$/.test(textOfNode(link)),
    );
  const leadsOn = ({ attribs: { href = "" } }: NonNullable<Spot["element"]>): boolean =>
    fits({ select: { kind: "value", template: [href] }, replace: [] });
  const links = selectCss("a[href], link[href]", context.anchor.node, false).filter(leadsOn);
  const isOneLink = model
    ? "href" in model.attribs || selectCss("a", model, false).length === 1
    : !picked?.source.includes("<a");
  if (!isOneLink || (model && /^\d+$/.test(textOfNode(model)))) {
    const holders = new Set(links.slice(0, 3).flatMap((link) => ancestorsOf(link).slice(0, 4)));
    return spots
      .filter(({ element, attribute }) => element && holders.has(element) && !attribute)
      .flatMap((spot) => waysTo(spot, context, pick, { replace: [] }));
  }
  const label = model ? textOfNode(model) : "";
  return links
    .filter((link) => !/^\d+$/.test(textOfNode(link)))
    .flatMap((element) => {
      const text = textOfNode(element);
      const isCalledNext =
        /next|下一?页|›|»|weiter/i.test(`${text} ${element.attribs.rel} ${element.attribs.class}`) &&
        !/last|末页|尾页/i.test(text);
      if (text !== label && !isCalledNext) return [];
      const spot = spots.find((each) => each.element === element && each.attribute === "href") as Spot;
      const byText: Way[] = /^[^\n()]{1,30}$/.test(text)
        ? [
            {
              steps: {
                select: { kind: "css", selector: `a:contains(${quoted(text)})`, attribute: "href" },
                replace: [],
              },
              cost: pick.select?.kind === "css" ? 4 : 9,
            },
          ]
        : [];
      const extra = (text === label ? 0 : 2) + (model ? 1 - resemblance(model, element) : 0);
      // The next link's position changes from page to page.
      const ways = waysTo(spot, context, pick, rest).filter(
        ({ steps }) =>
          !/nth-|preceding-sibling|\[\d+\]/.test(JSON.stringify(steps)) &&
          /[.#[]|class=|rel=/.test(JSON.stringify([steps.select, steps.cut]).slice(1)),
      );
      return [...ways, ...byText].map((way) => ({ ...way, cost: way.cost + extra }));
    });
}

function repairForm(page: Extract<PagePlan, { kind: "form" }>, olds: Workpiece[], [now]: Workpiece[]): Verdict {
  const namesIn = ({ page: open }: Workpiece, selector: string): Set<string> | undefined => {
    const form = open.readForm(selector);
    return form && new Set(form.fields.map(([name]) => name));
  };
  const known = olds.map((old) => namesIn(old, page.selector)).find(Boolean);
  if (!known || !now || namesIn(now, page.selector)) return undefined;
  const { node } = now.page.piece.anchor;
  const alike = selectCss("form", node, false)
    .flatMap((form) => selectorFor(form, node) ?? [])
    .filter((selector) => overlap(known, namesIn(now, selector) ?? new Set()) >= 0.6);
  const [selector] = alike;
  if (selector !== undefined && alike.length === 1)
    return { page: { ...page, selector }, evidence: "that form has the same fields" };
  return {
    reason: `${alike.length > 1 ? "several forms" : "no form"} on today's page ${alike.length > 1 ? "have" : "has"} the fields of the old one`,
  };
}
