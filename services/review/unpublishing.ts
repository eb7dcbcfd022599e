// Takes published records out of the table, the index and the feeds. An entry leaves only once that is done.
import { asMissing, asNewRecord, viewOfStored } from "../../engine/publish/versions.ts";
import { layoutOf } from "../../engine/records/record-view.ts";
import { deliver, historyOf } from "../../engine/run/delivery.ts";
import { log, SYSTEM, transact } from "./changes.ts";
import type { Equipment } from "./equipment.ts";
import { type RemovalRow, type Review, table } from "./tables.ts";

export interface Unpublished {
  id: number;
  /** Why it is still published. */
  problem: string | null;
}

export async function* unpublishRejected(review: Review, equipment: Equipment): AsyncGenerator<Unpublished> {
  for (const entry of await table(review.db, "removals").where({ task: equipment.plan.id }).orderBy("item")) {
    equipment.signal.throwIfAborted();
    const problem = await remove(review, equipment, entry);
    await transact(review, async (tx) => {
      if ((await table(tx.db, "removals").where({ item: entry.item, at: entry.at }).delete()) === 0) return;
      await table(tx.db, "items")
        .where({ id: entry.item })
        .update(problem === null ? { problem, published_as: null } : { problem });
      await log(tx, entry.item, { by: SYSTEM, action: problem === null ? "remove" : "keep", detail: problem ?? "" });
    });
    yield { id: entry.item, problem };
  }
}

async function remove({ store }: Review, equipment: Equipment, { hashcode, at }: RemovalRow): Promise<string | null> {
  const { plan } = equipment;
  const stored = await store.publishedRecord(hashcode);
  if (!stored) return null;
  const block = plan.blocks.find(({ id }) => id === stored.block);
  if (!block) return "the rule no longer has the database that it was published to";
  const published = viewOfStored(layoutOf(plan), block, stored);
  // A process that wakes from a pause may find a version that was approved after this removal was done.
  if (published.extractedAt >= at) return "a later version of it has been published";
  const gone = asMissing(published, "delete", at);
  gone.row.at = at;
  const target = block.connection && (await equipment.target(block));
  const deliveries = await deliver([gone], {
    store,
    target,
    sinks: block === plan.blocks[0] ? await equipment.sinks() : [],
  });
  const verdict = deliveries[0]?.verdict;
  if (verdict?.status === "refused") return `database "${block.name}" refused to delete it: ${verdict.message}`;
  if (verdict?.stale) return "the database has a later version of it";
  await store.addPublished(
    plan.id,
    deliveries.map(({ record }) => asNewRecord(record, true)),
    historyOf(deliveries),
  );
  return null;
}
