// Connects review to a task's rule, fetcher and databases.
import type { StateFolder } from "../../adapters/state/state-folder.ts";
import type { ReviewDesk } from "../../engine/contracts/review-desk.ts";
import { UsageError } from "../../engine/errors.ts";
import type { KnownPlan } from "../../engine/records/block-past.ts";
import type { Surroundings } from "../../engine/run/task-run.ts";
import { type LoadedTask, loadRules } from "../rules/load.ts";
import { Desk } from "./desk.ts";
import { Equipment } from "./equipment.ts";
import { openReview, type Review } from "./tables.ts";

export async function openDesk(
  plan: KnownPlan,
  folder: StateFolder,
  world: Surroundings,
  { signal, warn }: { signal: AbortSignal; warn: (message: string) => void },
): Promise<ReviewDesk> {
  const db = await folder.openServices();
  try {
    return new Desk(await openReview({ db, store: world.store }), new Equipment(plan, world, signal), warn);
  } catch (error) {
    await db.destroy();
    throw error;
  }
}

/** Loads a task from the rule file, and with the parameters, that it last ran with. */
export async function loadReviewedTask(review: Review, id: string): Promise<LoadedTask> {
  const [run] = await review.store.runs({ task: id, limit: 1 });
  if (!run) throw new UsageError("unknown-task", `task "${id}" has never run with this state`);
  const { file, params } = run.source;
  const task = (await loadRules([file], params)).tasks.find(({ plan }) => plan.id === id);
  if (!task) throw new UsageError("unknown-task", `${file} no longer has a task "${id}"`);
  return task;
}
