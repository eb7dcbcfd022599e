import { UsageError } from "../../engine/errors.ts";
import { namesALink } from "../../rdf/compile/keys.ts";
import type { FilterPlan, KeyPlan } from "../../rdf/plan.ts";
import { addElement, changeSettings, type Settings, type Target } from "../rule-text/edits.ts";
import { childrenNamed, type RuleText, settingOf } from "../rule-text/rule-text.ts";
import { attributeRead } from "./spots.ts";
import { differenceOf } from "./steps.ts";

/** Writes into a rule's text what differs between two plans of one filter. */
export function rewriteFilter(rule: RuleText, task: string, before: FilterPlan, after: FilterPlan): RuleText {
  const address = { task, filter: before.id };
  let edited = rule;
  const change = (target: Target, settings: Settings): void => {
    const element = edited.find(target);
    const name = Object.keys(settings).find(
      (each) => element && /\$\{\s*(param|env)\./.test(settingOf(element, each) ?? ""),
    );
    if (name !== undefined)
      throw new UsageError("not-editable", `its ${name} is made from a parameter, which a new one would lose`);
    if (Object.keys(settings).length > 0) edited = changeSettings(edited, target, settings);
  };

  if (before.rows?.table && after.rows) {
    const { css, ...others } = differenceOf(before.rows, after.rows);
    change({ ...address, part: "rows" }, css === undefined ? others : { ...others, table: css });
  } else if (before.rows && after.rows)
    change(
      { ...address, part: "rows" },
      { ...differenceOf(before.rows, after.rows), ...(before.rows.csv && !after.rows.csv ? { csv: null } : {}) },
    );
  else if (after.rows)
    edited = addElement(edited, address, "rows", differenceOf({}, after.rows) as Record<string, string>);

  for (const [at, key] of after.keys.entries()) {
    const old = before.keys[at] as KeyPlan;
    const target = { ...address, part: "key", key: key.id };
    const element = edited.find(target);
    // A key that has only <or>s has no steps of its own.
    const ownSteps = element && childrenNamed(element, "or").length === key.attempts.length ? 0 : 1;
    for (const [index, steps] of key.attempts.entries())
      change(
        { ...target, or: index < ownSteps ? undefined : index - ownSteps },
        differenceOf(old.attempts[index] ?? {}, steps),
      );
    if (key.remove !== old.remove) change(target, { remove: key.remove ?? null });
    if (element && settingOf(element, "type") === undefined && losesItsType(old, key))
      change(target, { type: key.type });
  }

  const [was, is] = [before.page, after.page];
  if (was && is && "pick" in was && "pick" in is) change({ ...address, part: "page" }, differenceOf(was.pick, is.pick));
  if (was?.kind === "form" && is?.kind === "form" && was.selector !== is.selector)
    change({ ...address, part: "page" }, { form: is.selector });
  return edited;
}

/** A key that reads `href` or `src` is an address without saying so. */
function losesItsType(old: KeyPlan, key: KeyPlan): boolean {
  const readsLink = ({ attempts: [steps] }: KeyPlan): boolean =>
    steps !== undefined && steps.regex === undefined && /^(href|src)$/i.test(attributeRead(steps) ?? "");
  return !namesALink(key.id) && readsLink(old) !== readsLink(key);
}
