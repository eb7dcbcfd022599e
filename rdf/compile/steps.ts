import type { NamedTemplate, RenderPlan, Template } from "../plan.ts";
import type { Given, RuleElement } from "../read.ts";
import * as schema from "../schema.ts";
import { type Step, UNLIMITED } from "../steps.ts";
import type { Context } from "./context.ts";
import { type Allowed, compileTemplate } from "./references.ts";

type Steps = typeof schema.browserSteps;
type HasSteps = RuleElement<typeof schema.request> | RuleElement<typeof schema.login>;

const NAMES = Object.keys(schema.browserSteps) as (keyof Steps)[];
const NAMED_KEYS =
  "Enter Tab Escape Space Backspace Delete Home End PageUp PageDown ArrowUp ArrowDown ArrowLeft ArrowRight";
const KEY_NAMES = [...NAMED_KEYS.split(" "), "Control", "Shift", "Alt", "Meta"];
const KEY_ALIASES: Record<string, string> = { return: "enter", esc: "escape", ctrl: "control" };

/** A selector for the browser, which picks an element and not an attribute. */
export function compileTarget(context: Context, css: Given<string> | undefined): string | undefined {
  const attribute = css && /@[^\s@"'\])]+$/.exec(css.value)?.[0];
  if (attribute) context.report.error(css.at, "bad-value", "a browser acts on an element", `remove ${attribute}`);
  else context.checkSyntax("css", css);
  return css?.value;
}

function compileKey(context: Context, key: Given<string> | undefined): string {
  if (!key) return "";
  const parts = key.value.split(/\s*\+\s*(?=.)/).map((part) => {
    const name = KEY_ALIASES[part.toLowerCase()] ?? part.toLowerCase();
    if (/^[!-~]$/.test(part)) return part;
    return /^f([1-9]|1[0-2])$/.test(name)
      ? name.toUpperCase()
      : KEY_NAMES.find((known) => known.toLowerCase() === name);
  });
  if (parts.includes(undefined))
    context.report.error(
      key.at,
      "bad-value",
      `"${key.value}" is not a key`,
      `write a letter, a combination such as Control+A, or one of: ${NAMED_KEYS.replaceAll(" ", ", ")}`,
    );
  return parts.join("+");
}

const timesOf = (times = 1): number => (times === Infinity ? UNLIMITED : times);

/** The steps of a `<request>` or a `<login>`, in the order in which they are written. */
function compileSteps(context: Context, parent: HasSteps, allowed: Allowed = {}): Step<Template>[] {
  const owner = parent as RuleElement<typeof schema.request>;
  const written = owner.childrenInOrder(NAMES);
  if (written[0] && !owner.get("render"))
    context.report.error(
      written[0].element.at,
      "conflict",
      `only a browser can do <${written[0].name}>`,
      'add render="true" to the element around it',
    );
  return written.map(({ name: kind, element }): Step<Template> => {
    const target = compileTarget(context, (element as RuleElement<Steps["waitfor"]>).given("css"));
    const css = target ?? "";
    switch (kind) {
      case "fill":
      case "select": {
        const value = element.given("value");
        return { kind, css, value: value ? compileTemplate(context, value, allowed) : [] };
      }
      case "press":
        return { kind, key: compileKey(context, element.given("key")), css: target };
      case "click":
        return { kind, css, times: timesOf(element.get("times")), optional: element.get("optional") ?? false };
      case "scroll":
        return { kind, css: target, times: timesOf(element.get("times")) };
      case "waitfor":
        return { kind, css };
    }
  });
}

export function compileRender(
  context: Context,
  element: RuleElement<typeof schema.request>,
  allowed: Allowed,
): RenderPlan | undefined {
  const steps = compileSteps(context, element, allowed);
  if (element.get("render"))
    return { wait: element.get("wait"), steps: steps.length > 0 ? steps : undefined, capture: element.get("capture") };
  const needs = { wait: "wait for an element", capture: "capture what a page loads" };
  for (const name of ["wait", "capture"] as const)
    if (element.has(name))
      context.report.error(element.where(name), "conflict", `only a browser can ${needs[name]}`, 'add render="true"');
  return undefined;
}

/** A `<login render>` without steps types its fields into the inputs of those names. */
export function compileLoginSteps(
  context: Context,
  element: RuleElement<typeof schema.login>,
  fields: NamedTemplate[],
): Step<Template>[] | undefined {
  const steps = compileSteps(context, element);
  if (!element.get("render")) return undefined;
  if (steps.length > 0 === fields.length > 0) {
    const hint = 'write <fill css="…" value="…"/> for each field, and <click css="…"/> for the button';
    context.report.error(element.at, "conflict", "a browser logs in either by steps or by fields", hint);
  }
  if (steps.length > 0) return steps;
  const inForm = element.has("form") ? `:is(${element.get("form")}) ` : "";
  return [
    ...fields.map(({ name, value }) => ({
      kind: "fill" as const,
      css: `${inForm}[name=${JSON.stringify(name)}]`,
      value,
    })),
    { kind: "press", key: "Enter" },
  ];
}
