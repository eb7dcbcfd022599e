import type { Knex } from "knex";
import type { RecordView } from "../../engine/records/record-view.ts";
import { asList } from "../../engine/values.ts";
import { textOfMarkup } from "../../filters/html/text.ts";
import { inChunks } from "../rows.ts";
import { MAX_CONTENT_LENGTH } from "./blocks.ts";
import { bandsOf, NEAR, packSketch, similarity, type Sketch, sketchOf, unpackSketch } from "./sketch.ts";
import { table } from "./tables.ts";

export interface Sketched {
  id: number;
  sketch: Sketch | undefined;
}

export interface Twin {
  item: number;
  other: number;
  similarity: number;
}

/** Of the record's longest text. What comes from a row above it is shared with its neighbours, and is left out. */
export function sketchRecord({ layout, block, values }: RecordView): Sketch | undefined {
  const texts = layout.columns
    .filter(({ filter }) => layout.paths[filter]?.includes(block.for))
    .filter(({ type }) => ["text", "html", "markdown", "raw"].includes(type))
    .map(({ name, type }) => {
      const text = asList(values[name]).join("\n").slice(0, MAX_CONTENT_LENGTH);
      return type === "html" || type === "raw" ? textOfMarkup(text) : text;
    });
  return sketchOf(texts.reduce((longest, text) => (text.length > longest.length ? text : longest), ""));
}

/**
 * Finds the near-duplicates of some records among all in review, of any task, and among each other. A band points
 * only at the first record that had it, so the work stays bounded however many copies of a text there are.
 * The records' sketches are stored already.
 */
export async function findTwins(db: Knex, records: Sketched[], suspects: number[] = []): Promise<Twin[]> {
  const sketches = new Map(records.flatMap(({ id, sketch }) => (sketch ? [[id, sketch]] : [])));
  const bands = new Map([...sketches].map(([id, sketch]) => [id, bandsOf(sketch)]));
  const owners = new Map<number, number>();
  for (const chunk of inChunks([...bands.values()].flat(), 5000))
    for (const { band, item } of await table(db, "bands").whereIn("band", chunk)) owners.set(Number(band), item);
  for (const chunk of inChunks([...new Set([...owners.values(), ...suspects])], 5000))
    for (const { item, sketch } of await table(db, "contents").whereIn("item", chunk).select("item", "sketch"))
      if (sketch) sketches.set(item, unpackSketch(sketch));

  const twins: Twin[] = [];
  const unowned: { band: number; item: number }[] = [];
  for (const [item, own] of bands) {
    for (const other of new Set([...own.flatMap((band) => owners.get(band) ?? []), ...suspects])) {
      const [a, b] = [sketches.get(item), sketches.get(other)];
      const score = a && b && other !== item ? similarity(a, b) : 0;
      if (score >= NEAR) twins.push({ item, other, similarity: Math.round(score * 100) / 100 });
    }
    for (const band of own.filter((each) => !owners.has(each))) {
      owners.set(band, item);
      unowned.push({ band, item });
    }
  }
  // In one order, so that two transactions on PostgreSQL cannot wait for each other.
  for (const chunk of inChunks(unowned.sort((a, b) => a.band - b.band)))
    await table(db, "bands").insert(chunk).onConflict("band").ignore();
  const bothWays = twins.flatMap((twin) => [twin, { ...twin, item: twin.other, other: twin.item }]);
  for (const chunk of inChunks(bothWays)) await table(db, "twins").insert(chunk).onConflict(["item", "other"]).ignore();
  return twins;
}

/** After a record's text has changed. */
export async function recheckTwins(db: Knex, id: number, record: RecordView): Promise<void> {
  const sketch = sketchRecord(record);
  await table(db, "contents")
    .where({ item: id })
    .update({ sketch: sketch ? packSketch(sketch) : null });
  const before = (await table(db, "twins").where({ item: id })).map(({ other }) => other);
  await table(db, "twins").where({ item: id }).delete();
  for (const chunk of inChunks(before)) await table(db, "twins").whereIn("item", chunk).where({ other: id }).delete();
  await findTwins(db, [{ id, sketch }], before);
}
