import type { RecordSink } from "../engine/contracts/target.ts";
import type { Plan } from "../rdf/plan.ts";
import type { StateFolder } from "./state-folder.ts";

/** What follows the first database of a task. */
export function openSinks(plan: Plan, folder: StateFolder): Promise<RecordSink[]> {
  void [plan, folder];
  return Promise.resolve([]);
}
