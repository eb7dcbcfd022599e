// Connects review to a task's rule, fetcher and databases.
import type { StateFolder } from "../../adapters/state/state-folder.ts";
import type { ReviewDesk } from "../../engine/contracts/review-desk.ts";
import type { KnownPlan } from "../../engine/records/block-past.ts";
import type { Dependencies } from "../../engine/run/dependencies.ts";
import { Desk } from "./desk.ts";
import { TaskResources } from "./task-resources.ts";
import { openReview } from "./tables.ts";

export async function openDesk(
  plan: KnownPlan,
  folder: StateFolder,
  world: Dependencies,
  { signal, warn }: { signal: AbortSignal; warn: (message: string) => void },
): Promise<ReviewDesk> {
  const db = await folder.openServices();
  try {
    return new Desk(await openReview({ db, store: world.store }), new TaskResources(plan, world, signal), warn);
  } catch (error) {
    await db.destroy();
    throw error;
  }
}
