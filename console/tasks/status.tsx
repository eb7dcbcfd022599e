import type { VNode } from "preact";
import type { RunEntry, TaskStatus } from "../../services/tasks/schemas.ts";
import { path, send } from "../lib/api.ts";
import { useRole } from "../lib/session.ts";
import { formatDuration, t } from "../lib/text.ts";
import { Button } from "../ui/button.tsx";
import { When } from "../ui/layout.tsx";
import { Badge, Notice, type Tone } from "../ui/states.tsx";

type Condition = TaskStatus["health"] | Exclude<TaskStatus["state"], "idle"> | RunEntry["status"];

const conditions = (): Record<Condition, [Tone, string]> => ({
  new: ["plain", t("Not run yet", "尚未运行")],
  ok: ["good", t("OK", "正常")],
  drifting: ["warn", t("Drifting", "数据漂移")],
  failing: ["bad", t("Failing", "有失败")],
  broken: ["bad", t("Broken rule", "规则有误")],
  waiting: ["info", t("Starting", "即将开始")],
  running: ["info", t("Running", "运行中")],
  stopping: ["info", t("Stopping", "正在停止")],
  interrupted: ["warn", t("Interrupted", "已中断")],
  failed: ["bad", t("Failed", "失败")],
  abandoned: ["plain", t("Abandoned", "已放弃")],
});

export function ConditionBadge({ condition }: { condition: Condition }): VNode {
  const [tone, text] = conditions()[condition];
  return <Badge tone={tone}>{text}</Badge>;
}

export function TaskBadge({ task: { state, health, lastRun } }: { task: TaskStatus }): VNode {
  const isHalfDone = lastRun?.status === "interrupted" && (health === "ok" || health === "new");
  return <ConditionBadge condition={state !== "idle" ? state : isHalfDone ? "interrupted" : health} />;
}

export function scheduleText({ schedule }: TaskStatus): string {
  if (schedule.kind === "never") return t("By hand", "手动运行");
  if (schedule.kind === "every") return t("Every ", "每 ") + formatDuration(schedule.intervalMs);
  const [, minute, hour] = /^(\d+) (\d+) \* \* \*$/.exec(schedule.expression) ?? [];
  return minute && hour
    ? `${t("Daily at", "每天")} ${hour.padStart(2, "0")}:${minute.padStart(2, "0")}`
    : schedule.expression;
}

export function NextRun({ task }: { task: TaskStatus }): VNode {
  return task.pausedBy ? <Badge tone="warn">{t("Paused", "已暂停")}</Badge> : <When time={task.nextRun} />;
}

export function startTask(id: string, mode?: "fresh" | "retry"): Promise<unknown> {
  return send("POST", path`tasks/${id}/start`, { mode });
}

export function RunButton({
  task: { id, state, lastRun },
  isMain,
}: {
  task: TaskStatus;
  isMain?: boolean;
}): VNode | null {
  const text =
    state !== "idle" ? t("Stop", "停止") : lastRun?.status === "interrupted" ? t("Resume", "继续") : t("Run", "运行");
  if (!useRole("editor")) return null;
  return (
    <Button
      kind={isMain && state === "idle" ? "primary" : undefined}
      icon={state === "idle" ? "play" : "stop"}
      label={`${text} ${id}`}
      onClick={() => (state === "idle" ? startTask(id) : send("POST", path`tasks/${id}/stop`))}
    >
      {text}
    </Button>
  );
}

export function CutOff(): VNode {
  return (
    <Notice tone="warn">
      {t("The server cannot be reached, so this may be out of date.", "无法连接到服务器，显示的内容可能已过时。")}
    </Notice>
  );
}
