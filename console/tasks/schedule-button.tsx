import type { VNode } from "preact";
import { useState } from "preact/hooks";
import type { RuleDocument, TaskStatus } from "../../services/tasks/schemas.ts";
import { get, path, send } from "../lib/api.ts";
import { queryString } from "../lib/location.ts";
import { useRole } from "../lib/session.ts";
import { t } from "../lib/text.ts";
import { Button } from "../ui/button.tsx";
import { toast } from "../ui/toasts.tsx";
import { ScheduleDialog } from "../workbench/schedule-form.tsx";

/** The schedule is a part of the rule, so this saves the rule's file. */
export function ScheduleButton({ task: { id, file } }: { task: TaskStatus }): VNode | null {
  const [rule, setRule] = useState<RuleDocument>();
  if (!useRole("admin")) return null;
  const address = path`rules/file` + queryString({ name: file });
  const save = async (text: string): Promise<void> => {
    await send("PUT", address, { text, revision: rule?.revision });
    toast(t("Saved", "已保存"));
  };
  return (
    <>
      <Button onClick={() => get<RuleDocument>(address).then(setRule)}>{t("Schedule", "运行计划")}</Button>
      {rule && (
        <ScheduleDialog
          text={rule.text}
          task={id}
          verb={t("Save", "保存")}
          onSet={save}
          onClose={() => setRule(undefined)}
        />
      )}
    </>
  );
}
