// From an element that was clicked to a browser step, or a `<page click>`, in the rule.
import type { Element } from "domhandler";
import { UsageError } from "../../engine/errors.ts";
import { selectCss } from "../../filters/html/css.ts";
import { descendantsOf } from "../../filters/html/nodes.ts";
import { textOfNode } from "../../filters/html/text.ts";
import type { FilterPlan } from "../../rdf/plan.ts";
import { appendElement, changeSettings, replaceElement } from "../rule-text/edits.ts";
import type { Address, RuleText } from "../rule-text/rule-text.ts";
import { candidatesFor } from "../selectors/keys.ts";
import { POSITION_COST, quoted } from "../selectors/traits.ts";
import { ancestorsOf, rootOf } from "../selectors/tree.ts";
import type { Picked, StepChoice } from "./report.ts";

const CONTROLS: Partial<Record<StepChoice["action"], { tags: RegExp; what: string }>> = {
  fill: { tags: /^(?:input|textarea)$/, what: "a field to type into" },
  select: { tags: /^select$/, what: "a list to choose from" },
};
const CLICKABLE = /^(?:a|button)$/;
const MAX_LABEL_LENGTH = 30;

export function pickStep(
  rule: RuleText,
  address: Address,
  filter: FilterPlan,
  clicked: Element,
  choice: StepChoice,
): Picked {
  if (filter.request.method !== "GET")
    throw new UsageError(
      "not-get",
      `filter "${filter.id}" sends a ${filter.request.method}, and a browser opens pages with GET`,
    );
  const { action, value = "" } = choice;
  const css = selectorOf(controlAt(clicked, action));
  const request = { ...address, part: "request" };
  let edited = rule.find(request)
    ? changeSettings(rule, request, { render: "true" })
    : appendElement(rule, address, "request", { render: "true" }, { first: true });
  if (action === "next") {
    const page = { ...address, part: "page" };
    const kept = { count: filter.page?.count?.toString(), until: filter.page?.untilKnown ? "known" : undefined };
    const settings = { click: css, ...kept, merge: filter.page?.merge?.join(", ") };
    edited = edited.find(page)
      ? replaceElement(edited, page, settings)
      : appendElement(edited, address, "page", settings, { after: "request" });
    return { css, text: edited.text };
  }
  const [name, settings] = (
    {
      click: ["click", { css }],
      more: ["click", { css, times: "-1" }],
      scroll: ["scroll", { times: "-1" }],
      fill: ["fill", { css, value }],
      select: ["select", { css, value }],
      waitfor: ["waitfor", { css }],
    } as const
  )[action];
  edited = appendElement(edited, request, name, settings);
  if (choice.enter) edited = appendElement(edited, request, "press", { key: "Enter" });
  return { css, text: edited.text };
}

/** What a person means by clicking on the words in a button, or on the box around a field. */
function controlAt(clicked: Element, action: StepChoice["action"]): Element {
  const wanted = CONTROLS[action];
  const line = [clicked, ...ancestorsOf(clicked)];
  if (!wanted) return (action === "waitfor" ? undefined : line.find(({ name }) => CLICKABLE.test(name))) ?? clicked;
  const control = [...line, ...descendantsOf(clicked)].find(
    ({ name, attribs }) => wanted.tags.test(name) && attribs.type !== "hidden",
  );
  if (control) return control;
  throw new UsageError("no-control", `that element is not ${wanted.what}`);
}

/** A browser sees each frame by itself. A control's words are steadier than its place, which shifts from page to page. */
function selectorOf(element: Element): string {
  const scope = ancestorsOf(element).find(({ name }) => name === "sluice-frame") ?? rootOf(element);
  const text = textOfNode(element);
  const { name } = element.attribs;
  const own = [
    ...(name ? [{ css: `${element.name}[name=${quoted(name)}]`, cost: 2 }] : []),
    ...(text && text.length <= MAX_LABEL_LENGTH && CLICKABLE.test(element.name) && !/[\n"'()]/.test(text)
      ? [{ css: `${element.name}:contains(${quoted(text)})`, cost: POSITION_COST / 2 }]
      : []),
  ];
  const choices = [...own, ...candidatesFor(element, scope)]
    .filter(({ css }) => !css.startsWith(">") && selectCss(css, scope, false, 1)[0] === element)
    // A bare tag is right only for as long as the page has no other before it.
    .map(({ css, cost }) => ({ css, cost: /^[\w >-]+$/.test(css) ? cost + POSITION_COST / 2 : cost }));
  return choices.sort((a, b) => a.cost - b.cost)[0]?.css ?? element.name;
}
