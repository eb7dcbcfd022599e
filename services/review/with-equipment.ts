import type { StateFolder } from "../../adapters/state/state-folder.ts";
import { recallBlocks } from "../../engine/publish/known-blocks.ts";
import type { LoadedTask } from "../rules/load.ts";
import { Runtime } from "../run/runtime.ts";
import { Equipment } from "./equipment.ts";

/** Lends a task's fetcher, workers and databases, for what review does outside a run. */
export async function withEquipment<Result>(
  folder: StateFolder,
  task: LoadedTask,
  signal: AbortSignal,
  use: (equipment: Equipment) => Promise<Result>,
): Promise<Result> {
  const runtime = new Runtime(folder, { sharesHosts: true });
  let equipment: Equipment | undefined;
  try {
    const plan = await recallBlocks(task.plan, task.source.params, runtime.store);
    return await use((equipment = new Equipment(plan, runtime.surroundings(task), signal)));
  } finally {
    await equipment?.close();
    await runtime.close();
  }
}
