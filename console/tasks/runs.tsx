import type { VNode } from "preact";
import type { RunEntry, RunPage } from "../../services/tasks/schemas.ts";
import { path } from "../lib/api.ts";
import { href } from "../lib/location.ts";
import { formatDuration, formatNumber, formatTime, t } from "../lib/text.ts";
import { usePages } from "../ui/pager.tsx";
import { Empty, Loaded } from "../ui/states.tsx";
import { type Column, Table } from "../ui/table.tsx";
import { ConditionBadge } from "./status.tsx";

function starterOf({ by }: RunEntry): string {
  if (by === null) return t("a command", "命令行");
  return by === "schedule" ? t("the schedule", "定时") : by === "restart" ? t("a restart", "重启") : by;
}

const numbers = (title: string, of: (run: RunEntry) => number): Column<RunEntry> => ({
  title,
  kind: "number",
  cell: (run) => formatNumber(of(run)),
});

export function Runs({ task }: { task: string }): VNode {
  const page = usePages<RunPage>(path`runs`, { task, limit: 25 });
  const changes = (title: string, change: "new" | "changed" | "missing"): Column<RunEntry> => ({
    title,
    kind: "number",
    cell: ({ run, records }) =>
      records[change] ? (
        <a href={href(["tasks", task, "changes"], { run, change })}>{formatNumber(records[change])}</a>
      ) : (
        "0"
      ),
  });
  const columns: Column<RunEntry>[] = [
    { title: t("Started", "开始时间"), kind: "tight", cell: ({ startedAt }) => formatTime(startedAt) },
    { title: t("Outcome", "结果"), cell: ({ status }) => <ConditionBadge condition={status} /> },
    { title: t("By", "发起者"), cell: starterOf },
    {
      title: t("Took", "用时"),
      kind: "number",
      cell: ({ startedAt, endedAt }) => endedAt && formatDuration(Date.parse(endedAt) - Date.parse(startedAt)),
    },
    numbers(t("Pages", "页面"), ({ pages }) => pages.fetched),
    changes(t("New", "新增"), "new"),
    changes(t("Changed", "更新"), "changed"),
    changes(t("Missing", "消失"), "missing"),
    numbers(t("Unchanged", "未变"), ({ records }) => records.unchanged),
    numbers(t("To review", "待审核"), ({ review }) => review.waiting),
    {
      title: t("Failures", "失败"),
      kind: "number",
      cell: ({ run, status, pages, records }) =>
        status === "failed" ? (
          <a href={href(["tasks", task, "failures"], { run })}>
            {formatNumber(Math.max(1, pages.failed, records.failed))}
          </a>
        ) : (
          "0"
        ),
    },
  ];
  return (
    <>
      <Loaded from={page}>
        {({ items }) =>
          items.length === 0 ? (
            <Empty icon="play" title={t("It has not run yet", "尚未运行")} />
          ) : (
            <Table label={t("Runs", "运行列表")} rows={items} keyOf={({ run }) => run} columns={columns} />
          )
        }
      </Loaded>
      {page.pager}
    </>
  );
}
