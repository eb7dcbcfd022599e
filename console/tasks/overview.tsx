import type { VNode } from "preact";
import type { TaskDetail } from "../../services/tasks/schemas.ts";
import { href } from "../lib/location.ts";
import { counted, formatNumber, t } from "../lib/text.ts";
import { Card, Figures, When } from "../ui/layout.tsx";
import { Badge, Notice } from "../ui/states.tsx";
import { RunsChart } from "./runs-chart.tsx";
import { NextRun, scheduleText } from "./status.tsx";

export function Overview({ task }: { task: TaskDetail }): VNode {
  const { lastRun } = task;
  const count = (number: number | undefined): string => (number === undefined ? "–" : formatNumber(number));
  const waiting = lastRun?.review.waiting ?? 0;
  return (
    <>
      <Figures
        figures={[
          [t("Last run", "上次运行"), <When time={lastRun?.startedAt} />],
          [t("Pages", "页面"), count(lastRun?.pages.fetched)],
          [t("New records", "新增记录"), count(lastRun?.records.new)],
          [t("Changed records", "更新记录"), count(lastRun?.records.changed)],
          [t("Next run", "下次运行"), <NextRun task={task} />],
        ]}
      />
      {waiting > 0 && (
        <Notice tone="info">
          {t("The run sent ", "本次运行有 ") + counted(waiting, "record", "条记录") + t(" to ", "进入")}
          <a href={href(["review"], { task: task.id })}>{t("review", "审核")}</a>
          {t(".", "。")}
        </Notice>
      )}
      <div class="columns">
        <Card
          title={t("Filters", "过滤器")}
          hint={t("Rows in the last run, counted as it goes.", "上次运行的行数，运行时实时更新。")}
        >
          <Branches task={task} parent={null} />
        </Card>
        <Card title={t("Records for each run", "每次运行的记录数")} hint={`${scheduleText(task)} · ${task.timezone}`}>
          <RunsChart runs={task.recentRuns} size="large" />
        </Card>
      </div>
    </>
  );
}

function Branches({ task, parent }: { task: TaskDetail; parent: string | null }): VNode | null {
  const { lastRun, state, drift } = task;
  const filters = task.filters.filter((filter) => filter.parent === parent);
  const databases = task.databases.filter((database) => database.for === parent && database.dialect);
  if (filters.length + databases.length === 0) return null;
  return (
    <ul class={state === "running" ? "tree live" : "tree"}>
      {filters.map(({ id, keys, class: className }) => {
        const { rows = 0, dropped = 0 } = lastRun?.filters[id] ?? {};
        return (
          <li key={id}>
            <div class="node" data-filter={id}>
              <div class="grow">
                <strong>{id}</strong> {className && <Badge tone="info">{className}</Badge>}
                <small>{keys.join(" · ")}</small>
              </div>
              {drift.some(({ filter }) => filter === id) && <Badge tone="warn">{t("Drift", "漂移")}</Badge>}
              {dropped > 0 && <Badge>{t(`${formatNumber(dropped)} dropped`, `丢弃 ${formatNumber(dropped)}`)}</Badge>}
              {lastRun && keys.length > 0 && <span class="count">{counted(rows, "row", "行")}</span>}
            </div>
            <Branches task={task} parent={id} />
          </li>
        );
      })}
      {databases.map(({ id, dialect, table, review }) => {
        const { new: added = 0, changed = 0, unchanged = 0 } = lastRun?.databases[id] ?? {};
        return (
          <li key={`database ${id}`}>
            <div class="node database">
              <div class="grow">
                <strong>{table ?? id}</strong> {review && <Badge tone="warn">{t("Review", "需审核")}</Badge>}
                <small>{dialect}</small>
              </div>
              {lastRun && <span class="count">{counted(added + changed + unchanged, "record", "条记录")}</span>}
            </div>
          </li>
        );
      })}
    </ul>
  );
}
