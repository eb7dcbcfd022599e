import { suggest } from "../diagnostic.ts";
import { hasReference, type PageForm, type PagePlan, type Template } from "../plan.ts";
import type { RuleElement } from "../read.ts";
import type * as schema from "../schema.ts";
import type { Context } from "./context.ts";
import { compileHeader, compileSelector, markersOf } from "./keys.ts";
import { type Allowed, compilePairs, compileTemplate, parsePeriod } from "./references.ts";
import { compileTarget } from "./steps.ts";

type PageElement = RuleElement<typeof schema.page>;

export function finite(limit: number | undefined): number | undefined {
  return limit === Infinity ? undefined : limit;
}

/** `hasPlaceholder` says whether the filter's address or request holds `{page}`. */
export function compilePage(
  context: Context,
  element: PageElement,
  keys: string[] | undefined,
  hasPlaceholder: boolean,
  allowed: Allowed,
): PagePlan {
  const form = compileForm(context, element, hasPlaceholder, allowed);
  const written = element.get("merge") ?? "";
  const merge = written.match(/[^\s,，]+/g)?.slice();
  for (const key of merge ?? []) {
    if (!keys || keys.includes(key)) continue;
    // Only the whole of a value from the environment can be hidden.
    const message = `the filter has no key "${context.report.redact(written) === written ? key : written}" to merge`;
    context.report.error(element.where("merge"), "unknown-key", message, suggest(key, keys, "its keys are"));
  }
  if (element.has("first") && form.kind !== "numbers" && form.kind !== "dates")
    context.report.error(
      element.where("first"),
      "conflict",
      "first goes with numbered pages",
      "put {page} in the filter's address, or remove first",
    );
  if (element.has("until") && merge)
    context.report.error(
      element.where("until"),
      "conflict",
      "merged pages have no records of their own to know",
      "remove until or merge",
    );
  return {
    ...form,
    count: finite(element.get("count")),
    first: element.get("first"),
    untilKnown: element.has("until"),
    merge,
  };
}

function compileForm(context: Context, element: PageElement, hasPlaceholder: boolean, allowed: Allowed): PageForm {
  const click = compileTarget(context, element.given("click"));
  if (click !== undefined) {
    const others = ["form", "header", "css", "xpath", "json", "start", "end", "step", "format"] as const;
    const other = others.find((name) => element.has(name)) ?? (hasPlaceholder ? "{page}" : undefined);
    if (other)
      context.report.error(
        element.where("click"),
        "conflict",
        `click and ${other} both turn the page`,
        "keep one of them",
      );
    return { kind: "click", selector: click };
  }
  const form = element.given("form");
  if (form) {
    context.checkSyntax("css", form);
    if (element.has("header"))
      context.report.error(
        element.where("header"),
        "conflict",
        "form and header both turn the page",
        "keep one of them",
      );
    const fields = compilePairs(context, element.children("field"), { ...allowed, page: true });
    return { kind: "form", selector: form.value, fields, ...numbers(context, element) };
  }
  const [strayField] = element.children("field");
  if (strayField)
    context.report.error(
      strayField.at,
      "conflict",
      "these fields belong to no form",
      'add form="#id" to <page>, or move them to <request>',
    );

  const selector = compileSelector(context, element);
  const select = compileHeader(context, element.given("header"), selector) ?? selector;
  if (hasPlaceholder && element.get("header")?.toLowerCase() === "link")
    context.report.error(
      element.where("header"),
      "conflict",
      "a Link header gives the whole next address",
      "take {page} out of the filter",
    );
  const [start, end] = (["start", "end"] as const).map((name) => {
    const given = element.given(name);
    return given && context.substitute(given.value, given.at);
  });
  const bounds = [start, end].filter((bound) => bound !== undefined);
  const areDates = bounds.some((bound) => /^\s*(\d{4}\D\d|\$\{\s*now)/.test(bound)) || element.has("format");
  const areNumbers = bounds.every((bound) => /^\s*[-+]?\d*\s*$/.test(bound)) || /^\s*\d+\s*$/.test(start ?? "");
  if (select || (!areDates && !areNumbers))
    return { kind: hasPlaceholder ? "cursor" : "links", pick: { select, cut: markersOf(start, end), replace: [] } };
  if (!hasPlaceholder) {
    const hint =
      "put {page} in the filter's address or request, or pick the next link with css, xpath, json, header or start and end";
    context.report.error(element.at, "missing-setting", "<page> does not say how to reach the next page", hint);
  }
  if (areDates) return dates(context, element, start, end);
  // start="01" asks for leading zeros.
  return { kind: "numbers", ...numbers(context, element), width: /^0\d+$/.exec(start?.trim() ?? "")?.[0].length ?? 0 };
}

function numbers(context: Context, element: PageElement): { start: number; end?: number; step: number } {
  const [start = 1, end, step = 1] = (["start", "end", "step"] as const).map((name) => {
    const given = element.given(name);
    const text = given && context.substitute(given.value, given.at)?.trim();
    if (!text) return undefined;
    if (/^[-+]?\d{1,15}$/.test(text) && (name !== "step" || Number(text) !== 0)) return Number(text);
    context.report.error(
      element.where(name),
      "bad-value",
      `"${given.value}" is not a valid ${name}`,
      "write a whole number; a step cannot be 0",
    );
    return undefined;
  });
  if (end !== undefined && (end - start) * step < 0)
    context.report.error(
      element.where("end"),
      "bad-value",
      `steps of ${step} never lead from ${start} to ${end}`,
      `set step="${-step}"`,
    );
  return { start, end, step };
}

function dates(context: Context, element: PageElement, start: string | undefined, end: string | undefined): PageForm {
  const bound = (name: "start" | "end", text = "${now}"): Template => {
    const template = compileTemplate(context, { value: text.trim(), at: element.where(name) });
    if (hasReference(template, "now") && template.length === 1)
      return template.map((part) =>
        typeof part !== "string" && part.kind === "now" ? { ...part, format: undefined } : part,
      );
    const [, year, month = "", day = "1"] = /^(\d{4})\D(\d\d?)(?:\D(\d\d?))?\D?$/.exec(text.trim()) ?? [];
    const iso = `${year}-${month.padStart(2, "0")}-${day.padStart(2, "0")}`;
    if (Number.isNaN(Date.parse(iso)) || !new Date(iso).toISOString().startsWith(iso))
      context.report.error(
        element.where(name),
        "bad-value",
        `"${text}" is not a date`,
        "write 2026-01-31, ${now} or ${now-7d}",
      );
    return [iso];
  };
  const step = parsePeriod(element.get("step") ?? "1d");
  if (!step?.amount)
    context.report.error(
      element.where("step"),
      "bad-value",
      "this is not a step between dates",
      "write 1d, 1w, 1M, 1y, or -1d to go back",
    );
  context.checkSyntax("date-format", element.given("format"));
  const format = element.get("format") ?? "yyyy-MM-dd";
  return {
    kind: "dates",
    start: bound("start", start),
    end: bound("end", end),
    step: step ?? { amount: 1, unit: "d" },
    format,
  };
}
