import { StateFolder } from "../../adapters/state/state-folder.ts";
import { chooseTasks, compileText } from "../../authoring/workbench.ts";
import { forgetTask } from "../../services/run/forget.ts";

export interface ForgetOrder {
  state: Pick<StateFolder, "location" | "node">;
  task: string;
  /** The rule that is to have the task's id, whose databases may hold its hashcodes. `file` is absolute. */
  file: string;
  text: string;
}

export async function forget({ state, task, file, text }: ForgetOrder): Promise<void> {
  const [plan] = chooseTasks((await compileText(file, text)).plans, { task });
  await forgetTask(new StateFolder(state.location, state.node), task, { plan, source: { file, params: {} } });
}
