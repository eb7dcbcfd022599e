import type { VNode } from "preact";
import type { TaskDetail } from "../../app/server/parts/tasks/schemas.ts";
import { t } from "../lib/text.ts";
import { Notice } from "../ui/states.tsx";

export function DriftWarning({ task }: { task: TaskDetail }): VNode {
  return (
    <Notice tone="warn">
      <strong>{t("The site may have changed.", "网站可能已改版。")}</strong>
      {task.drift.map(({ message }) => (
        <div key={message}>{message}</div>
      ))}
    </Notice>
  );
}
