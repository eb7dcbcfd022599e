import { writeFile } from "node:fs/promises";
import path from "node:path";
import { glob } from "tinyglobby";
import { NotFoundError } from "../../../engine/errors.ts";
import { type LoadedTask, loadRules } from "../../load.ts";
import type { Chore, ServerContext, Tasks } from "../context.ts";

export interface ServedTasks extends Tasks {
  /** Starts the schedules and the chores, and resumes the runs that were cut short. */
  begin(chores: Chore[]): Promise<void>;
  /** Starts nothing more, and stops the runs in hand so that they can be resumed. */
  drain(): Promise<void>;
}

/** Loads the rule folder. Nothing runs until `begin`. */
export async function openTasks({ rulesFolder, log }: Omit<ServerContext, "tasks">): Promise<ServedTasks> {
  const byFile = new Map<string, LoadedTask[]>();
  const load = async (file: string): Promise<void> =>
    void byFile.set(file, (await loadRules([path.join(rulesFolder, file)])).tasks);
  for (const file of await glob("**/*.xml", { cwd: rulesFolder }))
    await load(file).catch((error: unknown) => log.error({ file, err: error }, "a rule file cannot be loaded"));
  const list = (): LoadedTask[] => [...byFile.values()].flat();
  return {
    list,
    get(id) {
      const task = list().find(({ plan }) => plan.id === id);
      if (!task) throw new NotFoundError("unknown-task", `there is no task "${id}"`);
      return task;
    },
    start: () => Promise.reject(new Error("runs cannot be started yet")),
    async save(file, text) {
      await writeFile(path.join(rulesFolder, file), text);
      await load(file);
    },
    onRunEnd: () => undefined,
    begin: () => Promise.resolve(),
    drain: () => Promise.resolve(),
  };
}
