import type { RecordSink } from "../engine/contracts/target.ts";
import type { Plan } from "../rdf/plan.ts";
import type { StateFolder } from "./state-folder.ts";

/** What follows the first database of a task. Only a task that indexes loads the search. */
export async function openSinks(plan: Plan, folder: StateFolder): Promise<RecordSink[]> {
  if (!plan.filters.some(({ sink }) => sink)) return [];
  const { IndexSink } = await import("./index-sink.ts");
  return [new IndexSink(folder.path)];
}
