import type { ComponentChildren, VNode } from "preact";
import { useState } from "preact/hooks";
import type { SearchAnswer } from "../../app/server/parts/search/queries.ts";
import { path, send } from "../lib/api.ts";
import { href } from "../lib/location.ts";
import { useGet } from "../lib/resource.ts";
import { useRole } from "../lib/session.ts";
import { t } from "../lib/text.ts";
import { Button } from "../ui/button.tsx";
import { confirmed } from "../ui/dialog.tsx";
import { Field, Form } from "../ui/form.tsx";
import { Card } from "../ui/layout.tsx";
import { Loaded } from "../ui/states.tsx";
import { Table } from "../ui/table.tsx";

export function IndexedDocuments(props: { weightOf: (id: string) => ComponentChildren; onRemove: () => void }): VNode {
  const isAdmin = useRole("admin");
  const [q, setQuery] = useState("");
  const found = useGet<SearchAnswer>(q ? path`search` : undefined, { q, limit: 20, log: false });
  const remove = async (id: string, title: string): Promise<void> => {
    if (!(await confirmed(t("Remove it from the index?", "从索引中删除？"), title, t("Remove", "删除")))) return;
    await send("POST", path`index/remove`, { ids: [id] });
    found.reload();
    props.onRemove();
  };
  return (
    <Card title={t("Documents", "文档")}>
      <Form inline submit={t("Find", "查找")} onSubmit={(entered) => setQuery(entered("q"))}>
        <Field label={t("Find documents to weigh or remove", "查找要调整权重或删除的文档")}>
          <input name="q" type="search" />
        </Field>
      </Form>
      {q && (
        <Loaded from={found}>
          {({ hits }) => (
            <Table
              label={t("Documents", "文档列表")}
              empty={t("Nothing was found.", "没有找到结果。")}
              rows={hits.map(({ id, fields }) => ({ id, title: fields.title ?? id, source: fields.source }))}
              keyOf={({ id }) => id}
              columns={[
                {
                  title: t("Title", "标题"),
                  kind: "clip",
                  cell: ({ id, title }) => <a href={href(["search", "document"], { id })}>{title}</a>,
                },
                { title: t("Source", "来源"), cell: ({ source }) => source },
                { title: t("Weight", "权重"), kind: "tight", cell: ({ id }) => props.weightOf(id) },
                {
                  title: "",
                  kind: "actions",
                  cell: ({ id, title }) =>
                    isAdmin && (
                      <Button
                        kind="quiet"
                        icon="trash"
                        label={`${t("Remove", "删除")} ${title}`}
                        onClick={() => remove(id, title)}
                      />
                    ),
                },
              ]}
            />
          )}
        </Loaded>
      )}
    </Card>
  );
}
