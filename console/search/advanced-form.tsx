import type { VNode } from "preact";
import { go } from "../lib/location.ts";
import { t } from "../lib/text.ts";
import { Choice, type Entered, Field, Form } from "../ui/form.tsx";
import { searchHref } from "./request.ts";

const quoted = (text: string): string => `"${text.replace(/["“”＂]/g, " ").trim()}"`;
/** A word is quoted unless it could not be mistaken for syntax. */
const term = (word: string): string => (/^(?!(and|or|not)$)[\p{L}\p{N}]+$/iu.test(word) ? word : quoted(word));

/** Spells the form in the query language, which teaches it too. */
function queryOf(entered: Entered): string {
  const words = (name: string): string[] =>
    entered(name)
      .split(/[\s,，、"“”＂]+/)
      .filter(Boolean)
      .map(term);
  const any = words("any");
  const required = [
    ...words("all"),
    ...(entered("phrase").trim() ? [quoted(entered("phrase"))] : []),
    ...(any.length > 1 ? [`(${any.join(" or ")})`] : any),
    ...["title", "author"].flatMap((field) => words(field).map((word) => `${field}:${word}`)),
    ...(entered("from") || entered("to") ? [`date:${entered("from")}..${entered("to")}`] : []),
  ];
  return [required.join(" and "), ...words("none").map((word) => `-${word}`)].join(" ").trim();
}

export function AdvancedForm({ onDone }: { onDone: () => void }): VNode {
  const search = (entered: Entered): void => {
    const q = queryOf(entered);
    if (!q) throw new Error(t("Fill in at least one field.", "请至少填写一项。"));
    go(searchHref({ q, scope: entered("scope") }));
    onDone();
  };
  const texts = {
    all: t("All these words", "包含全部词语"),
    phrase: t("This exact phrase", "包含完整短语"),
    any: t("Any of these words", "包含任一词语"),
    none: t("None of these words", "不含这些词语"),
    title: t("In the title", "标题包含"),
    author: t("By the author", "作者"),
  };
  return (
    <Form submit={t("Search", "搜索")} onSubmit={search}>
      <div class="advanced">
        {Object.entries(texts).map(([name, label]) => (
          <Field key={name} label={label}>
            <input name={name} />
          </Field>
        ))}
        <Field label={t("From", "起始日期")}>
          <input name="from" type="date" />
        </Field>
        <Field label={t("Until", "截止日期")}>
          <input name="to" type="date" />
        </Field>
      </div>
      <Field label={t("Look in", "搜索范围")}>
        <Choice
          name="scope"
          options={{ "": t("The whole text", "全文"), metadata: t("All but the body", "仅元数据") }}
        />
      </Field>
    </Form>
  );
}
