// How records come into review.
import type { Page } from "../../engine/contracts/fetcher.ts";
import type { Arrival, Fate } from "../../engine/contracts/review-desk.ts";
import { flatten, type RecordView } from "../../engine/records/record-view.ts";
import { asText } from "../../engine/values.ts";
import type { BlockPlan } from "../../rdf/plan.ts";
import { inChunks } from "../rows.ts";
import { change, log, SYSTEM, transact } from "./changes.ts";
import { type Form, headOf, homeRowOf, keyOf, loadDraft, saveForm, viewOf } from "./draft.ts";
import { type Ruling, rulingOn } from "./fate.ts";
import { findTwins, recheckTwins, sketchRecord } from "./near-duplicates.ts";
import { packSketch, type Sketch } from "./sketch.ts";
import { savePage } from "./source-pages.ts";
import { type ItemRow, type Review, table } from "./tables.ts";
import type { Reason } from "./types.ts";

/** A record with what is slow to get, and so is got before the transaction. */
export interface Newcomer {
  record: RecordView;
  sketch: Sketch | undefined;
  /** Deflated. */
  page: Page | undefined;
}

/** What the records that come together share. */
export interface Batch {
  form: Form;
  run: number;
  reason: Reason;
}

/** Gives each of a run's records its fate. The same ones again get the same fates, and change nothing. */
export async function receive(
  review: Review,
  form: Form,
  settings: BlockPlan["review"],
  arrival: Arrival,
): Promise<Fate[]> {
  const { run, reason, records } = arrival;
  // An abandoned run's version may come beside this run's, and only the later one matters.
  const latest = new Map(records.map((record) => [record.hashcode, record]));
  const published = new Set<string>();
  for (const { hashcode, digest } of reason ? latest.values() : [])
    if ((await review.store.publishedRecord(hashcode))?.digest === digest) published.add(hashcode);
  const rulings = async ({ db }: Review): Promise<(Ruling & { record: RecordView; item?: ItemRow })[]> => {
    const query = table(db, "items").whereIn("origin", [...latest.keys()]);
    const found = await (db.isTransaction ? query.orderBy("id").forUpdate() : query);
    const items = new Map(found.map((item) => [item.origin, item]));
    return [...latest.values()].map((record) => {
      const [item, isPublished] = [items.get(record.hashcode), published.has(record.hashcode)];
      return {
        record,
        item,
        ...rulingOn({ item, digest: record.digest, isPublished, reason, isReviewed: !!settings }),
      };
    });
  };
  const prepared = new Map<RecordView, Newcomer>();
  const pages = new Map<string, Page | undefined>();
  for (const { record } of (await rulings(review)).filter(({ step }) => step === "queue")) {
    const key = homeRowOf(record.payload).page ?? "";
    if (!pages.has(key)) pages.set(key, await arrival.copyOf(key));
    prepared.set(record, { record, sketch: sketchRecord(record), page: pages.get(key) });
  }

  return transact(review, async (tx) => {
    const batch: Batch = { form, run, reason: reason === "drift" ? "drift" : "new" };
    const fates = new Map<string, Fate>();
    const newcomers: Newcomer[] = [];
    for (const { record, item, fate, step } of await rulings(tx)) {
      fates.set(record.hashcode, fate);
      const newcomer = prepared.get(record) ?? { record, sketch: undefined, page: undefined };
      if (step === "queue" && item) await renew(tx, batch, item.id, newcomer);
      else if (step === "queue") newcomers.push(newcomer);
      else if (step === "withdraw" && item) await withdraw(tx, item, run);
    }
    const ids = await admit(tx, batch, newcomers);
    const twins = await findTwins(
      tx.db,
      newcomers.map(({ sketch }, index) => ({ id: ids[index] ?? 0, sketch })),
    );
    // A broken rule may give every record the same text.
    const mayDrop = settings?.nearDuplicates === "drop" && reason !== "drift";
    for (const [item, other] of new Map(mayDrop ? twins.map((twin) => [twin.item, twin.other]) : [])) {
      await table(tx.db, "items").where({ id: item }).update({ status: "dropped" });
      await log(tx, item, { by: SYSTEM, action: "drop", detail: `nearly the same as record ${other}` });
      fates.set(newcomers[ids.indexOf(item)]?.record.hashcode ?? "", "rejected");
    }
    return records.map((record) => {
      const fate = fates.get(record.hashcode) ?? "waiting";
      return fate === "free" && latest.get(record.hashcode) !== record ? "rejected" : fate;
    });
  });
}

/** Adds records that review does not know, and gives their ids. */
export async function admit({ db }: Review, { form, run, reason }: Batch, newcomers: Newcomer[]): Promise<number[]> {
  if (newcomers.length === 0) return [];
  const now = Date.now();
  const shared = { task: form.layout.task, block: form.block.id, form: await saveForm(db, form), run, reason };
  const fresh = { version: 1, status: "pending" as const, is_edited: 0, received_at: now, updated_at: now };
  const pageIds = new Map<Page | undefined, string>();
  for (const page of new Set(newcomers.map((newcomer) => newcomer.page)))
    if (page) pageIds.set(page, await savePage(db, page));
  const ids: number[] = [];
  for (const chunk of inChunks(newcomers)) {
    const rows = chunk.map(({ record }) => ({ origin: record.hashcode, digest: record.digest, ...headOf(record) }));
    const added = await table(db, "items").insert(
      rows.map((row) => ({ ...shared, ...fresh, ...row })),
      ["id", "origin"],
    );
    const idOf = new Map(added.map(({ id, origin }) => [origin, id]));
    const contents = chunk.map(({ record, sketch, page }) => ({
      item: idOf.get(record.hashcode) ?? 0,
      payload: JSON.stringify(record.payload),
      page: pageIds.get(page) ?? null,
      sketch: sketch ? packSketch(sketch) : null,
    }));
    await table(db, "contents").insert(contents.map((row) => ({ ...row, edits: "{}", links: "[]", changed: "[]" })));
    ids.push(...contents.map(({ item }) => item));
  }
  return ids;
}

/** Puts the site's new version under the edits that people have made. */
async function renew(review: Review, { form, run, reason }: Batch, id: number, newcomer: Newcomer): Promise<void> {
  const { db } = review;
  const { record, page } = newcomer;
  const draft = await loadDraft(db, id);
  const { item } = draft;
  const [before, now] = [flatten(form.layout.columns, draft.source), record.values];
  const differing = form.layout.columns.filter(({ name }) => asText(before[name]) !== asText(now[name]));
  await table(db, "contents")
    .where({ item: id })
    .update({
      payload: JSON.stringify(record.payload),
      changed: JSON.stringify([...new Set([...draft.changed, ...differing.map(keyOf)])]),
      page: page ? await savePage(db, page) : draft.page,
    });
  const edited = viewOf({ form, source: record.payload, edits: draft.edits });
  const isUnseen = item.status === "pending" && item.reason === "new";
  const columns: Partial<ItemRow> = {
    ...headOf(edited),
    digest: record.digest,
    form: await saveForm(db, form),
    run,
    status: "pending",
    reason: reason === "drift" || isUnseen ? reason : "changed",
  };
  const detail = `run ${run}: ${differing.map(({ name }) => name).join(", ") || "its rows"}`;
  await change(review, item, columns, { by: SYSTEM, action: "recrawl", detail });
  await recheckTwins(db, id, edited);
}

function withdraw(review: Review, item: ItemRow, run: number): Promise<void> {
  const act = { by: SYSTEM, action: "withdraw", detail: `run ${run} published a version that needs no review` };
  return change(review, item, { status: "withdrawn", problem: null }, act);
}
