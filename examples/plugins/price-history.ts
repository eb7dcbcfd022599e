import { DatabaseTask, type ScrapedRecord, type Transaction } from "sluicebox";

/** Adds a line whenever an item's price is not the last one stored, where `table` would overwrite it. */
export default class PriceHistory extends DatabaseTask {
  async run(record: ScrapedRecord, db: Transaction): Promise<void> {
    const sku = record.get("item.sku");
    const price = record.get("list.price");
    const last = await db("prices").where({ sku }).orderBy("id", "desc").first();
    if (last?.price !== price) await db("prices").insert({ sku, price, previous: last?.price ?? null });
  }
}
