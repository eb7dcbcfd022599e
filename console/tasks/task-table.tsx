import type { VNode } from "preact";
import type { TaskList, TaskStatus } from "../../services/tasks/schemas.ts";
import { path } from "../lib/api.ts";
import { href } from "../lib/location.ts";
import { useGet } from "../lib/resource.ts";
import { useRole } from "../lib/session.ts";
import { formatNumber, t } from "../lib/text.ts";
import { Icon } from "../ui/icon.tsx";
import { Page, When } from "../ui/layout.tsx";
import { Empty, Loaded } from "../ui/states.tsx";
import { type Column, Table } from "../ui/table.tsx";
import { useLive } from "./live.ts";
import { RuleMistakes } from "./rule-mistakes.tsx";
import { RunsChart } from "./runs-chart.tsx";
import { CutOff, NextRun, RunButton, scheduleText, TaskBadge } from "./status.tsx";

const columns = (): Column<TaskStatus>[] => [
  {
    title: t("Task", "任务"),
    cell: (task) => (
      <div>
        <a href={href(["tasks", task.id])}>
          <strong>{task.id}</strong>
        </a>
        <br />
        <small>{scheduleText(task)}</small>
      </div>
    ),
  },
  { title: t("Health", "状态"), cell: (task) => <TaskBadge task={task} /> },
  { title: t("Records a run", "每次记录数"), cell: ({ recentRuns }) => <RunsChart runs={recentRuns} size="small" /> },
  { title: t("Last run", "上次运行"), cell: ({ lastRun }) => <When time={lastRun?.startedAt} /> },
  {
    title: t("New records", "新增记录"),
    kind: "number",
    cell: ({ lastRun }) => (lastRun ? formatNumber(lastRun.records.new) : "–"),
  },
  { title: t("Next run", "下次运行"), cell: (task) => <NextRun task={task} /> },
  { title: "", kind: "actions", cell: (task) => <RunButton task={task} /> },
];

export function TaskTable(): VNode {
  const list = useGet<TaskList>(path`tasks`);
  const live = useLive(list.reload);
  const newTask = useRole("admin") && (
    <a class="button primary" href={href(["workbench"])}>
      <Icon name="plus" />
      {t("New task", "新建任务")}
    </a>
  );
  return (
    <Page title={t("Tasks", "任务")} actions={newTask}>
      {live.isCutOff && !list.error && <CutOff />}
      <Loaded from={list}>
        {({ items, brokenFiles }) => {
          const known = { ...Object.fromEntries(items.map((task) => [task.id, task])), ...live.tasks };
          const tasks = [...new Set([...items.map(({ id }) => id), ...live.named])]
            .flatMap((id) => known[id] ?? [])
            .sort((a, b) => a.id.localeCompare(b.id));
          return (
            <>
              {(live.brokenFiles ?? brokenFiles).map(({ name, diagnostics }) => (
                <RuleMistakes
                  key={name}
                  file={name}
                  diagnostics={diagnostics}
                  outcome={t("It does not run.", "该文件不会运行。")}
                />
              ))}
              {tasks.length > 0 ? (
                <Table stacks label={t("Tasks", "任务列表")} rows={tasks} keyOf={({ id }) => id} columns={columns()} />
              ) : (
                <Empty icon="tasks" title={t("There are no tasks yet", "还没有任务")}>
                  {t(
                    "An admin can make one from the address of a list page, or put a rule file in the served folder.",
                    "管理员可以根据列表页的网址新建任务，也可以把规则文件放入服务目录。",
                  )}
                </Empty>
              )}
            </>
          );
        }}
      </Loaded>
    </Page>
  );
}
