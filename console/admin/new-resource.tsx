import type { VNode } from "preact";
import { ApiError, get, path, send } from "../lib/api.ts";
import { t } from "../lib/text.ts";
import { confirmed, Dialog } from "../ui/dialog.tsx";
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
    const documents = [{ ...fields, id: entered("url").trim() || `typed-${Date.now()}` }];
    try {
      await send("POST", path`index/documents`, { documents, replace: false });
    } catch (error) {
      if (!(error instanceof ApiError) || error.code !== "exists") throw error;
      const { fields: old } = await get<{ fields: Record<string, string> }>(path`search/document`, {
        id: documents[0]?.id,
      });
      const name = old.title ?? entered("url");
      const taken = t(`“${name}” already has this address.`, `“${name}”已使用该网址。`);
      if (!(await confirmed(t("Replace that resource?", "替换已有的资源？"), taken, t("Replace", "替换"))))
        throw new Error(taken, { cause: error });
      await send("POST", path`index/documents`, { documents });
    }
    onAdd();
    onClose();
  };
  return (
    <Dialog wide title={t("New resource", "添加资源")} onClose={onClose}>
      <Form draft="resource" submit={t("Add", "添加")} onSubmit={add}>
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
