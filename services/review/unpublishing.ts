// Takes published records out of the table, the index and the feeds. An entry leaves only once that is done.
import { asMissing, asNewRecord, viewOfStored } from "../../engine/publish/versions.ts";
import { layoutOf } from "../../engine/records/record-view.ts";
import type { Batch } from "../../engine/publish/delivery.ts";
import { log, SYSTEM, transact } from "./changes.ts";
import type { TaskResources } from "./task-resources.ts";
import { type RemovalRow, type Review, table } from "./tables.ts";

export interface Unpublished {
  id: number;
  /** Why it is still published. */
  problem: string | null;
}

export async function* removals(
  review: Review,
  resources: TaskResources,
  outcomes: Unpublished[],
): AsyncGenerator<Batch> {
  const { plan, signal } = resources;
  for (const entry of await table(review.db, "removals").where({ task: plan.id }).orderBy("item")) {
    signal.throwIfAborted();
    const settle = async (problem: string | null): Promise<void> => {
      await closeRemoval(review, entry, problem);
      outcomes.push({ id: entry.item, problem });
    };
    const stored = await review.store.publishedRecord(entry.hashcode);
    const block = plan.blocks.find(({ id }) => id === stored?.block);
    const published = stored && block && viewOfStored(layoutOf(plan), block, stored);
    if (!published) await settle(stored ? "the rule no longer has the database that it was published to" : null);
    // A process that wakes from a pause may find a version that was approved after this removal was done.
    else if (published.extractedAt >= entry.at) await settle("a later version of it has been published");
    else {
      const gone = asMissing(published, "delete", entry.at);
      gone.row.at = entry.at;
      yield {
        records: [gone],
        route: await resources.route(block, review.store),
        async acknowledge([delivery], history) {
          const verdict = delivery?.verdict;
          if (verdict?.status === "refused")
            return settle(`database "${block.name}" refused to delete it: ${verdict.message}`);
          if (verdict?.stale) return settle("the database has a later version of it");
          await review.store.addPublished(plan.id, [asNewRecord(delivery?.record ?? gone, true)], history);
          await settle(null);
        },
      };
    }
  }
}

function closeRemoval(review: Review, { item, at }: RemovalRow, problem: string | null): Promise<void> {
  return transact(review, async (tx) => {
    if ((await table(tx.db, "removals").where({ item, at }).delete()) === 0) return;
    await table(tx.db, "items")
      .where({ id: item })
      .update(problem === null ? { problem, published_as: null } : { problem });
    await log(tx, item, { by: SYSTEM, action: problem === null ? "remove" : "keep", detail: problem ?? "" });
  });
}
