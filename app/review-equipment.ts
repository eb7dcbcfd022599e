import { Equipment } from "../services/review/equipment.ts";
import type { LoadedTask } from "./load.ts";
import { Runtime } from "./runtime.ts";
import type { StateFolder } from "./state-folder.ts";

/** Lends a task's fetcher, workers and databases, for what review does outside a run. */
export async function withEquipment<Result>(
  folder: StateFolder,
  task: LoadedTask,
  signal: AbortSignal,
  use: (equipment: Equipment) => Promise<Result>,
): Promise<Result> {
  const runtime = new Runtime(folder);
  const equipment = new Equipment(task.plan, runtime.surroundings(task), signal);
  try {
    return await use(equipment);
  } finally {
    await equipment.close();
    await runtime.close();
  }
}
