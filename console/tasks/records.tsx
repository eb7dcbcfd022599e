import type { VNode } from "preact";
import type { RecordPage, TaskDetail, TaskRecord } from "../../app/server/parts/tasks/schemas.ts";
import { path } from "../lib/api.ts";
import { go, href } from "../lib/location.ts";
import { counted, t } from "../lib/text.ts";
import { Button } from "../ui/button.tsx";
import { DownloadLinks } from "../ui/download-links.tsx";
import { Choice } from "../ui/form.tsx";
import { When } from "../ui/layout.tsx";
import { usePages } from "../ui/pager.tsx";
import { Empty, Loaded } from "../ui/states.tsx";
import { type Column, Table, valueColumn } from "../ui/table.tsx";

export function Records({ task: { id, databases }, database }: { task: TaskDetail; database: string | null }): VNode {
  const page = usePages<RecordPage>(path`tasks/${id}/records`, { database });
  const published: Column<TaskRecord> = {
    title: t("Published", "发布时间"),
    kind: "tight",
    cell: ({ hashcode, publishedAt }) => (
      <a href={href(["tasks", id, "record"], { id: hashcode })}>
        <When time={publishedAt} />
      </a>
    ),
  };
  return (
    <>
      <div class="row">
        <span class="muted grow">{page.data && counted(page.data.total, "record", "条记录")}</span>
        {databases.length > 1 && (
          <Choice<string>
            label={t("Database", "数据库")}
            options={Object.fromEntries(databases.map((each) => [each.id, each.table ?? each.id]))}
            value={database ?? databases.find(({ isDefault }) => isDefault)?.id}
            onChange={(chosen) => go(href(["tasks", id, "records"], { database: chosen }))}
          />
        )}
        <Button icon="retry" label={t("Refresh", "刷新")} onClick={page.reload} />
        <DownloadLinks
          address={path`tasks/${id}/export`}
          query={{ database }}
          formats={["csv", "xlsx", "json", "jsonl"]}
        />
      </div>
      <Loaded from={page}>
        {({ items, columns }) =>
          items.length === 0 ? (
            <Empty icon="tasks" title={t("No record is published yet", "还没有已发布的记录")} />
          ) : (
            <Table
              label={t("Records", "记录列表")}
              rows={items}
              keyOf={({ hashcode }) => hashcode}
              columns={[published, ...columns.map(({ name, type }) => valueColumn<TaskRecord>(name, type))]}
            />
          )
        }
      </Loaded>
      {page.pager}
    </>
  );
}
