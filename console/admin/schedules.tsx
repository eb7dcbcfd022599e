import type { VNode } from "preact";
import { translate } from "../../messages/translate.ts";
import type { ChoreStatus, TaskList } from "../../services/tasks/schemas.ts";
import { path, send } from "../lib/api.ts";
import { href } from "../lib/location.ts";
import { useGet } from "../lib/resource.ts";
import { useRole } from "../lib/session.ts";
import { t } from "../lib/text.ts";
import { NextRun, scheduleText } from "../tasks/status.tsx";
import { Button } from "../ui/button.tsx";
import { Card, When } from "../ui/layout.tsx";
import { Loaded } from "../ui/states.tsx";
import { Table } from "../ui/table.tsx";

const REFRESH_MS = 10_000;

export function Schedules(): VNode {
  const tasks = useGet<TaskList>(path`tasks`, {}, { refreshMs: REFRESH_MS });
  return (
    <>
      <Card
        title={t("Schedules", "定时计划")}
        hint={t("A task's schedule is the autotime in its rule.", "任务的定时计划由规则中的 autotime 决定。")}
      >
        <Loaded from={tasks}>
          {({ items }) => (
            <Table
              stacks
              label={t("Scheduled tasks", "定时任务列表")}
              empty={t("No task has a schedule.", "没有定时任务。")}
              rows={items.filter(({ schedule }) => schedule.kind !== "never")}
              keyOf={({ id }) => id}
              columns={[
                { title: t("Task", "任务"), cell: ({ id }) => <a href={href(["tasks", id])}>{id}</a> },
                { title: t("Schedule", "计划"), cell: scheduleText },
                { title: t("Time zone", "时区"), cell: ({ timezone }) => timezone },
                { title: t("Next run", "下次运行"), cell: (task) => <NextRun task={task} /> },
                {
                  title: "",
                  kind: "actions",
                  cell: ({ id, pausedBy }) => (
                    <Button
                      icon={pausedBy ? "play" : "pause"}
                      onClick={() => send("PUT", path`tasks/${id}/schedule`, { paused: !pausedBy }).then(tasks.reload)}
                    >
                      {pausedBy ? t("Go on", "恢复") : t("Pause", "暂停")}
                    </Button>
                  ),
                },
              ]}
            />
          )}
        </Loaded>
      </Card>
      {useRole("admin") && <Chores />}
    </>
  );
}

function Chores(): VNode {
  const chores = useGet<{ items: ChoreStatus[] }>(path`chores`, {}, { refreshMs: REFRESH_MS });
  return (
    <Card title={t("Housekeeping", "日常维护")}>
      <Loaded from={chores}>
        {({ items }) => (
          <Table
            stacks
            label={t("Chores", "维护项列表")}
            rows={items}
            columns={[
              {
                title: t("Chore", "维护项"),
                cell: ({ name, error }) => [translate(name), error && <div class="bad toned">{translate(error)}</div>],
              },
              { title: t("Schedule", "计划"), cell: ({ autotime }) => <code>{autotime}</code> },
              { title: t("Last run", "上次运行"), cell: ({ lastEndedAt }) => <When time={lastEndedAt} /> },
              { title: t("Next run", "下次运行"), cell: ({ nextRun }) => <When time={nextRun} /> },
            ]}
          />
        )}
      </Loaded>
    </Card>
  );
}
