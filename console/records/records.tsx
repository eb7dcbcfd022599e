import type { VNode } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";
import type { RecordPage, TaskDetail, TaskRecord } from "../../services/tasks/schemas.ts";
import { get, path } from "../lib/api.ts";
import { go, href } from "../lib/location.ts";
import { counted, t } from "../lib/text.ts";
import { Button } from "../ui/button.tsx";
import { DownloadLinks } from "../ui/download-links.tsx";
import { FindBox } from "../ui/form.tsx";
import { When } from "../ui/layout.tsx";
import { usePages } from "../ui/pager.tsx";
import { Badge, Empty, Loaded } from "../ui/states.tsx";
import { type Column, Table, valueColumn } from "../ui/table.tsx";
import { ColumnDialog, useHiddenColumns } from "./column-choice.tsx";
import { DatabaseChoice } from "./database-choice.tsx";
import { FilterChips, FilterDialog, kindOf } from "./filters.tsx";

const PUBLISHED = "_published";
const NEWEST_FIRST = `-${PUBLISHED}`;
const REFRESH_MS = 3000;

/** Which records are shown, with the names that both the address and the API give. */
type View = { database: string | null; q: string; where: string[]; sort: string | null };

/** `moment` changes when a run begins or ends. */
export function Records({ task, query, moment }: { task: TaskDetail; query: URLSearchParams; moment: string }): VNode {
  const { id, state } = task;
  const view: View = {
    database: query.get("database"),
    q: query.get("q") ?? "",
    where: query.getAll("where"),
    sort: query.get("sort"),
  };
  const address = path`tasks/${id}/records`;
  const [isFirstRun] = useState(task.recentRuns.every(({ endedAt }) => !endedAt));
  const page = usePages<RecordPage>(address, view, {
    keepsLast: true,
    refreshMs: isFirstRun && state !== "idle" ? REFRESH_MS : undefined,
  });
  const loadedAt = useRef(moment);
  useEffect(() => {
    if (loadedAt.current !== moment) page.reload();
    loadedAt.current = moment;
  }, [moment]);
  const [hidden, hide] = useHiddenColumns(id);
  const [dialog, setDialog] = useState<"filter" | "columns">();
  const all = page.data?.columns ?? task.columns;
  const chosen = all.filter(({ name }) => !hidden.includes(name));
  const shown = chosen.length > 0 ? chosen : all;
  const [allNames, shownNames] = [all.map(({ name }) => name), shown.map(({ name }) => name)];
  const change = (changes: Partial<View>): void =>
    go(href(["tasks", id, "records"], { ...view, ...changes }), { replace: "q" in changes });
  const addFilter = async (filter: string): Promise<void> => {
    const where = [...new Set([...view.where, filter])];
    // The server says if it cannot read the value, while that can still be corrected.
    await get(address, { ...view, where, limit: 1 });
    change({ where });
  };

  const sort = view.sort ?? NEWEST_FIRST;
  const sortable = (name: string, column: Column<TaskRecord>): Column<TaskRecord> => {
    const order = sort === name ? "ascending" : sort === `-${name}` ? "descending" : undefined;
    const next = order === "ascending" ? `-${name}` : name;
    return { ...column, order, onSort: () => change({ sort: next === NEWEST_FIRST ? null : next }) };
  };
  const published: Column<TaskRecord> = {
    title: t("Published", "发布时间"),
    kind: "tight",
    cell: ({ hashcode, publishedAt, missingSince }) => (
      <>
        <a href={href(["tasks", id, "record"], { id: hashcode })}>
          <When time={publishedAt} />
        </a>{" "}
        {missingSince && <Badge tone="warn">{t("Missing", "已消失")}</Badge>}
      </>
    ),
  };
  const columns = [
    sortable(PUBLISHED, published),
    ...shown.map((column) =>
      sortable(column.name, valueColumn(column.name, kindOf(column) === "number" ? "number" : column.type)),
    ),
  ];
  const isFiltered = view.q.trim() !== "" || view.where.length > 0;
  const exported = { ...view, sort, columns: shown.length < all.length ? shownNames : undefined };
  return (
    <>
      <div class="row">
        <FindBox label={t("Find in any column", "在所有列中查找")} value={view.q} onFind={(q) => change({ q })} />
        <Button icon="filter" onClick={() => setDialog("filter")}>
          {t("Filter", "筛选")}
        </Button>
        <Button icon="columns" onClick={() => setDialog("columns")}>
          {t("Columns", "选择列") + (shown.length < all.length ? ` ${shown.length}/${all.length}` : "")}
        </Button>
        <DatabaseChoice task={task} chosen={view.database} onChoose={(database) => change({ database })} />
        <span class="muted grow total" role="status">
          {page.data &&
            !page.error &&
            (page.isLoading ? t("Looking…", "查找中…") : counted(page.data.total, "record", "条记录"))}
        </span>
        <Button icon="retry" label={t("Refresh", "刷新")} onClick={page.reload} />
        <DownloadLinks
          address={path`tasks/${id}/export`}
          query={exported}
          formats={["csv", "xlsx", "json", "jsonl", "parquet"]}
        />
      </div>
      {view.where.length > 0 && (
        <FilterChips where={view.where} columns={all} onChange={(where) => change({ where })} />
      )}
      <Loaded from={page.error ? { ...page, data: undefined } : page}>
        {({ items }) =>
          items.length > 0 ? (
            <Table label={t("Records", "记录列表")} rows={items} keyOf={({ hashcode }) => hashcode} columns={columns} />
          ) : isFiltered ? (
            <Empty icon="search" title={t("No record matches", "没有符合条件的记录")} />
          ) : (
            <NoRecords task={task} />
          )
        }
      </Loaded>
      {page.pager}
      {dialog === "filter" && <FilterDialog columns={all} onAdd={addFilter} onClose={() => setDialog(undefined)} />}
      {dialog === "columns" && (
        <ColumnDialog all={allNames} shown={shownNames} onHide={hide} onClose={() => setDialog(undefined)} />
      )}
    </>
  );
}

function NoRecords({ task: { id, state, lastRun, databases } }: { task: TaskDetail }): VNode {
  return (
    <Empty icon="tasks" title={t("No record is published yet", "还没有已发布的记录")}>
      {state !== "idle" ? (
        t("The task is running. Its records appear here.", "任务正在运行，记录会显示在这里。")
      ) : lastRun && databases.some(({ review }) => review) ? (
        <a href={href(["review"], { task: id })}>{t("Its records wait in review first.", "记录需要先通过审核。")}</a>
      ) : (
        lastRun && (
          <a href={href(["tasks", id, lastRun.status === "ok" ? "overview" : "failures"])}>
            {t("See what the last run met.", "查看上次运行的情况。")}
          </a>
        )
      )}
    </Empty>
  );
}
