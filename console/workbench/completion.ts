import { type CompletionContext, type CompletionResult } from "@codemirror/autocomplete";
import { xml, xmlLanguage } from "@codemirror/lang-xml";
import type { Extension } from "@codemirror/state";
import type { Language } from "../../app/server/parts/console/language.ts";
import { translate } from "../../messages/translate.ts";

/** Completes elements, settings and their values, and `filter.key` wherever a reference may stand. */
export function ruleLanguage(language: Language, references: () => string[]): Extension {
  const elements = language.map(({ name, doc, children, settings }) => ({
    name,
    children,
    top: name === "task" || name === "tasks",
    completion: { info: translate(doc) },
    attributes: settings.map((setting) => ({
      name: setting.name,
      values: setting.choices,
      completion: { info: translate(setting.doc) },
    })),
  }));
  const completeReference = (context: CompletionContext): CompletionResult | null => {
    const [, typed] =
      /(?:\$\{|\b(?:in|hashcode)="(?:[^"]*,\s*)?)([\p{L}\p{N}_.-]*)$/u.exec(context.matchBefore(/.*/)?.text ?? "") ??
      [];
    if (typed === undefined) return null;
    return { from: context.pos - typed.length, options: references().map((label) => ({ label, type: "variable" })) };
  };
  return [xml({ elements }), xmlLanguage.data.of({ autocomplete: completeReference })];
}
