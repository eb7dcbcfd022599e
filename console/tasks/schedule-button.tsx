import type { VNode } from "preact";
import { useState } from "preact/hooks";
import type { RuleDocument, TaskStatus } from "../../services/tasks/schemas.ts";
import { ApiError, get, path, send } from "../lib/api.ts";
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
    await send("PUT", address, { text, revision: rule?.revision }).catch(async (error: unknown) => {
      if (!(error instanceof ApiError) || error.status !== 409) throw error;
      setRule(await get<RuleDocument>(address));
      throw new Error(
        t(
          "Someone else has changed the rule meanwhile. Save again to put this schedule in their version.",
          "其他人刚刚修改了这条规则。再次保存，即可把此计划写入对方的版本。",
        ),
      );
    });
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
