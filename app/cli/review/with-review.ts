import { StateFolder } from "../../../adapters/state/state-folder.ts";
import { UsageError } from "../../../engine/errors.ts";
import { suggest } from "../../../rdf/diagnostic.ts";
import type { QueueFilter } from "../../../services/review/queue.ts";
import { openReview, type Review } from "../../../services/review/tables.ts";

export interface ReviewOptions {
  state: string;
  json?: boolean;
}

export interface FilterOptions {
  task?: string;
  run?: number;
  match?: string;
  duplicates?: boolean;
}

export function withReview(
  { state }: ReviewOptions,
  use: (review: Review, folder: StateFolder) => Promise<void>,
): Promise<void> {
  const folder = new StateFolder(state);
  return folder.readStore((store) => folder.withServices(async (db) => use(await openReview({ db, store }), folder)));
}

/** A mistyped task must not look like an empty queue. */
export async function filterOf({ store }: Review, options: FilterOptions): Promise<Omit<QueueFilter, "limit">> {
  const { task, run, match, duplicates } = options;
  if (task !== undefined && (await store.runs({ task, limit: 1 })).length === 0) {
    const known = [...new Set((await store.runs({ limit: 1000 })).map((each) => each.task))];
    throw new UsageError("unknown-task", `no task "${task}" has run; ${suggest(task, known, "the tasks are")}`);
  }
  return { task, run, q: match, duplicates };
}
