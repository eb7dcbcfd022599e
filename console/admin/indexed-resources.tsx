import type { VNode } from "preact";
import { useState } from "preact/hooks";
import type { IndexStats } from "../../search/search-index.ts";
import type { WeightKind } from "../../search/store/settings.ts";
import { path, send } from "../lib/api.ts";
import { href } from "../lib/location.ts";
import { useGet } from "../lib/resource.ts";
import { useRole } from "../lib/session.ts";
import { counted, formatBytes, formatNumber, t } from "../lib/text.ts";
import { Button } from "../ui/button.tsx";
import { confirmed } from "../ui/dialog.tsx";
import { Card, Figures } from "../ui/layout.tsx";
import { Loaded } from "../ui/states.tsx";
import { Table } from "../ui/table.tsx";
import { toast } from "../ui/toasts.tsx";
import { IndexedDocuments } from "./indexed-documents.tsx";
import { NewResource } from "./new-resource.tsx";
import { NumberSetting } from "./number-setting.tsx";

export function IndexedResources(): VNode {
  const isAdmin = useRole("admin");
  const stats = useGet<IndexStats>(path`index`);
  const weights = useGet<Record<WeightKind, Record<string, number>>>(path`index/weights`);
  const [isAdding, setAdding] = useState(false);
  const weightOf = (kind: WeightKind, name: string): VNode | undefined => {
    const known = weights.data?.[kind];
    // The index keeps a source's name in lower case.
    return (
      known && (
        <NumberSetting
          label={t(`Weight of ${name}`, `${name} 的权重`)}
          value={known[name] ?? known[name.toLowerCase()] ?? 1}
          min={0}
          step="any"
          onSave={(weight) => send("PUT", path`index/weights`, { kind, name, weight }).then(weights.reload)}
        />
      )
    );
  };
  const rebuild = async (): Promise<void> => {
    await send("POST", path`index/rebuild`).then(stats.reload);
    toast(t("The index is rebuilt", "索引已重建"));
  };
  const removeSource = async (source: string, count: number): Promise<void> => {
    const title = t(`Remove “${source}” from the index?`, `从索引中删除“${source}”？`);
    const consequence =
      counted(count, "document", "个文档") +
      t(" will go. A task brings back those that it extracts again.", "将被删除。任务再次采集到的文档会重新加入。");
    if (await confirmed(title, consequence, t("Remove", "删除")))
      await send("POST", path`index/remove`, { source }).then(stats.reload);
  };

  return (
    <Loaded from={stats}>
      {({ documents, words, bytes, source }) => (
        <>
          <Figures
            figures={[
              [t("Documents", "文档"), formatNumber(documents)],
              [t("Words", "词语"), formatNumber(words)],
              [t("Size", "大小"), formatBytes(bytes)],
            ]}
          />
          <Card
            title={t("Sources", "来源")}
            hint={t("A weight multiplies the scores of a source's documents.", "权重会乘以该来源文档的得分。")}
            actions={
              isAdmin && (
                <>
                  <Button icon="retry" onClick={rebuild}>
                    {t("Rebuild", "重建")}
                  </Button>
                  <Button icon="plus" onClick={() => setAdding(true)}>
                    {t("New resource", "添加资源")}
                  </Button>
                </>
              )
            }
          >
            <Table
              label={t("Sources", "来源列表")}
              empty={t(
                'Nothing is indexed yet. Give a task a filter with class="index".',
                '还没有索引内容。请在任务中添加 class="index" 过滤器。',
              )}
              rows={source}
              keyOf={({ value }) => value}
              columns={[
                {
                  title: t("Source", "来源"),
                  cell: ({ value }) => <a href={href(["search"], { q: `source:"${value}"` })}>{value}</a>,
                },
                { title: t("Documents", "文档"), kind: "number", cell: ({ count }) => formatNumber(count) },
                { title: t("Weight", "权重"), kind: "tight", cell: ({ value }) => weightOf("source", value) },
                {
                  title: "",
                  kind: "actions",
                  cell: ({ value, count }) =>
                    isAdmin && (
                      <Button
                        kind="quiet"
                        icon="trash"
                        label={`${t("Remove", "删除")} ${value}`}
                        onClick={() => removeSource(value, count)}
                      />
                    ),
                },
              ]}
            />
          </Card>
          <IndexedDocuments weightOf={(id) => weightOf("document", id)} onRemove={stats.reload} />
          <Card title={t("Weights of the fields", "字段权重")}>
            <Loaded from={weights}>
              {({ field }) => (
                <div class="row">
                  {Object.keys(field).map((name) => (
                    <div key={name} class="field">
                      <code>{name}</code>
                      {weightOf("field", name)}
                    </div>
                  ))}
                </div>
              )}
            </Loaded>
          </Card>
          {isAdding && <NewResource onAdd={stats.reload} onClose={() => setAdding(false)} />}
        </>
      )}
    </Loaded>
  );
}
