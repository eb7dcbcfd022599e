import type { VNode } from "preact";
import { ApiError } from "../lib/api.ts";
import { go, href } from "../lib/location.ts";
import { t } from "../lib/text.ts";
import { unevenCopies } from "../tasks/rule-mistakes.tsx";
import { startTask } from "../tasks/status.tsx";
import { Button } from "../ui/button.tsx";
import { confirmed } from "../ui/dialog.tsx";
import { Notice } from "../ui/states.tsx";
import { toast } from "../ui/toasts.tsx";
import { settleInheritance } from "./inheritance.tsx";
import type { OpenRule } from "./rule-file.ts";

/** Gives the ids of the file's tasks, or nothing if the user thought better of it. */
export async function saveRule(rule: OpenRule, overwrite = false): Promise<string[] | undefined> {
  if (!(await settleInheritance(rule.file, rule.text))) return undefined;
  const { tasks, diagnostics } = await rule.save(overwrite).catch((error: unknown) => {
    const [first] = error instanceof ApiError ? error.diagnostics.filter(({ severity }) => severity === "error") : [];
    throw first
      ? new Error(t(`Not saved. Line ${first.line}: `, `未保存。第 ${first.line} 行：`) + first.message)
      : error;
  });
  toast(t("Saved", "已保存"));
  const uneven = unevenCopies(diagnostics);
  if (uneven) toast(uneven, "bad");
  return tasks;
}

interface FileActionsProps {
  file: string;
  rule: OpenRule;
  /** The task that is shown. None means the first. */
  task: string | undefined;
  isOneOfSeveral: boolean;
}

export function FileActions({ file, rule, task, isOneOfSeveral }: FileActionsProps): VNode {
  const remove = async (): Promise<void> => {
    const consequence = rule.saved
      ? t("Its tasks stop. Their records and history are kept.", "其中的任务将停止，记录和运行历史会保留。")
      : t("It has never been saved.", "该文件从未保存过。");
    if (!(await confirmed(t(`Delete ${file}?`, `删除 ${file}？`), consequence, t("Delete", "删除")))) return;
    await rule.remove();
    go(href(["workbench"]));
  };
  const run = async (): Promise<void> => {
    const tasks = await saveRule(rule);
    if (!tasks) return;
    // An edit may have renamed it, and its old id may be another file's by now.
    const id = tasks.length === 1 ? tasks[0] : tasks.find((each) => each === (task ?? tasks[0]));
    if (id === undefined) throw new Error(t("Choose the task to run.", "请选择要运行的任务。"));
    await startTask(id);
    go(href(["tasks", id]));
  };
  return (
    <>
      <Button kind="quiet" icon="trash" label={t("Delete the file", "删除文件")} onClick={remove} />
      <Button disabled={!rule.isChanged} onClick={() => saveRule(rule)}>
        {t("Save", "保存")}
      </Button>
      <Button kind="primary" icon="play" onClick={run}>
        {t("Save and run", "保存并运行") + (isOneOfSeveral && task ? ` ${task}` : "")}
      </Button>
    </>
  );
}

export function Conflict({ rule }: { rule: OpenRule }): VNode {
  const choices = (
    <div class="row">
      <Button onClick={rule.discard}>{t("Take theirs", "采用对方的版本")}</Button>
      <Button kind="danger" onClick={() => saveRule(rule, true)}>
        {t("Save mine over it", "用我的版本覆盖")}
      </Button>
    </div>
  );
  return (
    <Notice tone="warn" action={choices}>
      {t("Someone else has changed this file since you began.", "在你编辑期间，其他人修改了此文件。")}
    </Notice>
  );
}
