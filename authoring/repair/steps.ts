import type { Steps } from "../../rdf/plan.ts";
import type { Settings } from "../rule-text/edits.ts";
import type { Renames } from "./renames.ts";

type Finding = Omit<Steps, "replace">;

export function settingsOf({ select, cut, regex }: Finding): Settings {
  return {
    css:
      select?.kind === "css"
        ? select.selector + (select.attribute === undefined ? "" : `@${select.attribute}`) || null
        : null,
    xpath: select?.kind === "xpath" ? select.expression : null,
    json: select?.kind === "json" ? select.path : null,
    start: cut?.start ?? null,
    end: cut?.end ?? null,
    regex: regex ?? null,
  };
}

/** The settings that take some steps to others. */
export function differenceOf(before: Finding, after: Finding): Settings {
  const old = settingsOf(before);
  return Object.fromEntries(Object.entries(settingsOf(after)).filter(([name, value]) => old[name] !== value));
}

export function renamed<Some extends Finding>(steps: Some, renames: Renames): Some {
  const { select, cut, regex } = steps;
  const apply = (text: string | undefined): string | undefined => text && renames.apply(text);
  return {
    ...steps,
    select:
      select?.kind === "css"
        ? { ...select, selector: renames.apply(select.selector) }
        : select?.kind === "xpath"
          ? { ...select, expression: renames.apply(select.expression) }
          : select,
    cut: cut && { start: apply(cut.start), end: apply(cut.end) },
    regex: apply(regex),
  };
}

/** With each child step a descendant step, which lets a selector through new wrappers. */
export function loosened<Some extends Finding>(steps: Some): Some {
  const { select } = steps;
  const outsideBrackets = (text: string, from: RegExp, to: string): string =>
    text.replace(new RegExp(String.raw`\[[^\]]*\]|\([^)]*\)|(${from.source})`, "g"), (all, step?: string) =>
      step ? to : all,
    );
  if (select?.kind === "css")
    return { ...steps, select: { ...select, selector: outsideBrackets(select.selector, /\s*>\s*/, " ").trim() } };
  if (select?.kind !== "xpath") return steps;
  return {
    ...steps,
    select: { ...select, expression: outsideBrackets(select.expression, /\/+(?=[\w*]+(?:[[/]|$))/, "//") },
  };
}
