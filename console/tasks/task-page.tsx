import type { VNode } from "preact";
import { useEffect } from "preact/hooks";
import { translate } from "../../messages/translate.ts";
import type { TaskDetail } from "../../services/tasks/schemas.ts";
import { path } from "../lib/api.ts";
import { href } from "../lib/location.ts";
import { useGet } from "../lib/resource.ts";
import { useRole } from "../lib/session.ts";
import { t } from "../lib/text.ts";
import { Changes } from "../records/changes.tsx";
import { Records } from "../records/records.tsx";
import { SubscribeButton } from "../subscriptions/subscribe-button.tsx";
import { Button } from "../ui/button.tsx";
import { Page, When } from "../ui/layout.tsx";
import { Badge, Loaded, Notice } from "../ui/states.tsx";
import { Tabs } from "../ui/tabs.tsx";
import { DriftWarning } from "./drift-warning.tsx";
import { Failures } from "./failures.tsx";
import { useLive } from "./live.ts";
import { Overview } from "./overview.tsx";
import { EditLink, RuleMistakes, unevenCopies } from "./rule-mistakes.tsx";
import { Runs } from "./runs.tsx";
import { ScheduleButton } from "./schedule-button.tsx";
import { CutOff, RunButton, startTask, TaskBadge } from "./status.tsx";

export function TaskPage({ id, tab, query }: { id: string; tab: string; query: URLSearchParams }): VNode {
  const detail = useGet<TaskDetail>(path`tasks/${id}`);
  const live = useLive(detail.reload, id);
  const status = live.tasks[id];
  const task = detail.data && { ...detail.data, ...status };
  // An edited rule may have other filters, and a removed one is no longer found.
  const isOutdated = status === null || task?.version !== detail.data?.version;
  useEffect(() => void (isOutdated && detail.reload()), [isOutdated, detail.reload]);

  const mayRestart = useRole("editor") && task?.state === "idle" && task.lastRun?.status === "interrupted";
  const actions = task && (
    <>
      <SubscribeButton to={{ task: id }} />
      <ScheduleButton task={task} />
      <EditLink file={task.file} task={id} />
      {mayRestart && <Button onClick={() => startTask(id, "fresh")}>{t("Start again", "重新开始")}</Button>}
      <RunButton task={task} isMain />
    </>
  );
  return (
    <Page
      title={id}
      above={<a href={href(["tasks"])}>{t("Tasks", "任务")}</a>}
      note={task && <TaskBadge task={task} />}
      actions={actions}
    >
      {live.isCutOff && !detail.error && <CutOff />}
      <Loaded from={{ ...detail, data: task }}>
        {(known) => (
          <>
            <Warnings task={known} />
            <Sections task={known} tab={tab} query={query} />
          </>
        )}
      </Loaded>
    </Page>
  );
}

function Warnings({ task }: { task: TaskDetail }): VNode {
  const uneven = unevenCopies(task.diagnostics);
  return (
    <>
      {task.health === "broken" && (
        <RuleMistakes
          file={task.file}
          diagnostics={task.diagnostics}
          outcome={t("Its last good version runs.", "正在运行上一个正确的版本。")}
        />
      )}
      {task.differs && (
        <Notice tone="warn">
          {t("This node has another version of the rule than the leader.", "本节点的规则版本与主节点不同。")}
        </Notice>
      )}
      {uneven && <Notice tone="warn">{`${task.file}: ${uneven}`}</Notice>}
      {task.error && (
        <Notice tone="bad">
          {translate(task.error)}
          {task.retryAt && (
            <div>
              {t("Next attempt: ", "下次尝试：")}
              <When time={task.retryAt} />
            </div>
          )}
        </Notice>
      )}
      {task.drift.length > 0 && <DriftWarning task={task} />}
    </>
  );
}

function Sections({ task, tab, query }: { task: TaskDetail; tab: string; query: URLSearchParams }): VNode {
  const { id, lastRun } = task;
  // A page that fails also fails the record that needs it.
  const failed = Math.max(lastRun?.pages.failed ?? 0, lastRun?.records.failed ?? 0);
  // What a run leaves behind is read again when it begins or ends.
  const moment = `${lastRun?.run} ${lastRun?.status} ${lastRun?.endedAt}`;
  const sections = [
    { name: "overview", text: t("Overview", "概览"), content: <Overview task={task} /> },
    {
      name: "records",
      text: t("Records", "记录"),
      content: <Records task={task} query={query} moment={moment} />,
    },
    { name: "changes", text: t("Changes", "变更"), content: <Changes key={moment} task={task} query={query} /> },
    { name: "runs", text: t("Runs", "运行历史"), content: <Runs key={moment} task={id} /> },
    {
      name: "failures",
      text: t("Failures", "失败"),
      note: failed > 0 && <Badge tone="bad">{failed}</Badge>,
      content: <Failures key={moment} task={task} run={Number(query.get("run")) || lastRun?.run} />,
    },
  ];
  const current = sections.find(({ name }) => name === tab) ?? sections[0];
  const tabs = sections.map(({ name, text, note }) => ({
    text,
    note,
    href: href(["tasks", id, name]),
    isCurrent: name === current?.name,
  }));
  return (
    <>
      <Tabs label={id} tabs={tabs} />
      {current?.content}
    </>
  );
}
