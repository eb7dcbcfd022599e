import type { VNode } from "preact";
import { path, send } from "../lib/api.ts";
import { t } from "../lib/text.ts";
import { Dialog } from "../ui/dialog.tsx";
import { type Entered, Field, Form } from "../ui/form.tsx";

export function NewResource({ onAdd, onClose }: { onAdd: () => void; onClose: () => void }): VNode {
  const details = {
    url: t("Address", "网址"),
    source: t("Source", "来源"),
    kind: t("Kind", "类型"),
    author: t("Author", "作者"),
    keywords: t("Keywords", "关键词"),
  };
  const add = async (entered: Entered): Promise<void> => {
    const fields = Object.fromEntries(
      ["title", "date", "body", ...Object.keys(details)].map((name) => [name, entered(name)]),
    );
    await send("POST", path`index/documents`, {
      documents: [{ ...fields, id: entered("url") || `typed-${Date.now()}` }],
    });
    onAdd();
    onClose();
  };
  return (
    <Dialog wide title={t("New resource", "添加资源")} onClose={onClose}>
      <Form submit={t("Add", "添加")} onSubmit={add}>
        <Field label={t("Title", "标题")}>
          <input name="title" required />
        </Field>
        <div class="fields">
          {Object.entries(details).map(([name, label]) => (
            <Field key={name} label={label}>
              <input name={name} required={name === "source"} />
            </Field>
          ))}
          <Field label={t("Date", "日期")}>
            <input name="date" type="date" />
          </Field>
        </div>
        <Field label={t("Text", "正文")}>
          <textarea name="body" rows={6} />
        </Field>
      </Form>
    </Dialog>
  );
}
