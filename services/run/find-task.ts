import { existsSync } from "node:fs";
import { StateFolder } from "../../adapters/state/state-folder.ts";
import { UsageError } from "../../engine/errors.ts";
import { type LoadedTask, loadRules } from "../rules/load.ts";
import { lastRunOf } from "../tasks/history.ts";

/** The task that a name means, with its rule if that can be found. A rule file is enough, since a database may have hashcodes that this state knows nothing of. */
export async function findTask(
  folder: StateFolder,
  name: string,
  params?: Record<string, string>,
): Promise<{ task: string; rule?: LoadedTask }> {
  try {
    const { task, source } = await folder.readStore((store) => lastRunOf(store, name));
    const tasks = existsSync(source.file)
      ? (await loadRules([source.file], { ...source.params, ...params })).tasks
      : [];
    return { task, rule: tasks.find(({ plan }) => plan.id === task) };
  } catch (error) {
    if (!(error instanceof UsageError) || !["no-state", "unknown-task"].includes(error.code) || !existsSync(name))
      throw error;
    const [rule, other] = (await loadRules([name], params)).tasks;
    if (!rule || other) throw error;
    return { task: rule.plan.id, rule };
  }
}
