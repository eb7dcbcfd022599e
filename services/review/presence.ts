import type { PublishedRecord } from "../../engine/contracts/run-store.ts";
import { type ItemRow, type Review, table } from "./tables.ts";
import type { Presence } from "./types.ts";

/** The published version of each item that has one, by id. Whatever its status, an earlier version may be there. */
export async function publishedVersions(
  { db, store }: Review,
  items: ItemRow[],
): Promise<Map<number, PublishedRecord>> {
  const hashcodes = items.map((item) => item.published_as ?? item.origin);
  const found = new Map((await store.publishedRecords(hashcodes)).map((record) => [record.hashcode, record]));
  // An edit may have put another item under the hashcode that a crawl gives this one.
  const owners = await table(db, "items")
    .whereIn("published_as", [...found.keys()])
    .select("id", "published_as");
  return new Map(
    items.flatMap(({ id, published_as: own, origin }) => {
      const isOthers = own === null && owners.some((owner) => owner.published_as === origin);
      const record = isOthers ? undefined : found.get(own ?? origin);
      return record ? [[id, record]] : [];
    }),
  );
}

export async function presenceOf(review: Review, items: ItemRow[]): Promise<(item: ItemRow) => Presence> {
  const leaving = await table(review.db, "removals")
    .whereIn(
      "item",
      items.map(({ id }) => id),
    )
    .pluck("item");
  const published = await publishedVersions(review, items);
  return ({ id }) => (leaving.includes(id) ? "leaving" : published.has(id) ? "published" : "absent");
}
