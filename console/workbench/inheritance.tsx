import type { RuleValidation } from "../../services/tasks/schemas.ts";
import { path, send } from "../lib/api.ts";
import { t } from "../lib/text.ts";
import { Button } from "../ui/button.tsx";
import { asked, Dialog } from "../ui/dialog.tsx";

/** Asks what is to become of the records of deleted tasks whose ids a rule takes. Gives whether to go on and save it. */
export async function settleInheritance(name: string, text: string): Promise<boolean> {
  const { inherited } = await send<RuleValidation>("POST", path`rules/validate`, { name, text });
  for (const task of inherited) {
    const choice = await asked<"keep" | "forget" | undefined>((answer) => (
      <Dialog title={t(`There was a task ${task} before`, `曾经有过任务 ${task}`)} onClose={() => answer(undefined)}>
        <p>
          {t(
            "Its records and runs are still kept. Go on from them only if this is the same task. Starting empty deletes them, with its search entries, and leaves the tables in your databases as they are.",
            "它的记录和运行历史仍然保留着。只有确实是同一个任务时才应沿用。从零开始会删除这些内容及其搜索条目，你的数据库中的表不受影响。",
          )}
        </p>
        <div class="row end">
          <Button onClick={() => answer(undefined)}>{t("Cancel", "取消")}</Button>
          <Button onClick={() => answer("keep")}>{t("Go on from its records", "沿用其记录")}</Button>
          <Button kind="danger" onClick={() => answer("forget")}>
            {t("Start empty", "从零开始")}
          </Button>
        </div>
      </Dialog>
    ));
    if (!choice) return false;
    if (choice === "forget") await send("POST", path`rules/forget`, { name, text, task });
  }
  return true;
}
