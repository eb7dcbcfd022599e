import type { FilterPlan, KeyPlan, Steps } from "../../rdf/plan.ts";
import { staysInside, Wanted } from "../html/wanted.ts";
import { LINKS } from "./links.ts";

type Select = Steps["select"];

const needsTree = (select: Select): boolean => select?.kind === "css" || select?.kind === "xpath";
const selectsOf = ({ attempts }: KeyPlan): Select[] => attempts.map(({ select }) => select);

/** The elements that filters take from the page that they read, or nothing if one of them needs the whole tree. */
export function elementsWantedBy(filters: FilterPlan[]): Wanted | undefined {
  const [fromPage, fromElements]: [Select[], Select[]] = [[], []];
  for (const { class: plugin, follow, page, rows, keys } of filters) {
    if (plugin || follow?.topic || page?.kind === "form") return undefined;
    if (follow) fromPage.push({ kind: "css", selector: follow.css ?? LINKS });
    if (page && "pick" in page) fromPage.push(page.pick.select);
    // What markers cut out is parsed by itself.
    if (rows && !rows.cut) fromPage.push(rows.select);
    (rows ? fromElements : fromPage).push(...keys.flatMap(selectsOf));
    for (const { remove } of keys) if (remove !== undefined) fromElements.push({ kind: "css", selector: remove });
  }
  if (!fromElements.filter(needsTree).every((select) => select?.kind === "css" && staysInside(select.selector)))
    return undefined;
  const selectors = fromPage.filter(needsTree).map((select) => (select?.kind === "css" ? select.selector : ""));
  return selectors.includes("") ? undefined : Wanted.by(selectors);
}
