// The decisions on records. Each takes many records, does what it can, and says why not the rest.
import { setImmediate as nextTurn } from "node:timers/promises";
import type { Knex } from "knex";
import { ConflictError, UsageError } from "../../engine/errors.ts";
import type { Link, RecordPayload } from "../../engine/records/record-view.ts";
import { inChunks } from "../rows.ts";
import { change, expectStatus, transact } from "./changes.ts";
import { type Draft, type Edits, loadDraft, noSuchRecord, viewOf } from "./draft.ts";
import { missingFiles } from "./files.ts";
import { publishedVersions } from "./presence.ts";
import { destinationOf, type Resolved, resolveRef } from "./relatives.ts";
import { type ItemRow, type Review, table } from "./tables.ts";
import type { Choice, Decided, Status } from "./types.ts";

/** A record exactly as it was approved. Whatever happens to it in the queue afterwards, this is what is published. */
export interface Approval {
  form: string;
  hashcode: string;
  source: RecordPayload;
  edits: Edits;
  links: Link[];
}

interface Candidate {
  draft: Draft;
  /** The hashcode to publish it under. */
  destination: string;
  /** Something is published under its hashcode. */
  isTaken: boolean;
  links: Resolved[];
}

/** A version that was published earlier stays so. */
export async function reject(review: Review, choices: Choice[], by: string, note?: string): Promise<Decided> {
  const decided = await move(review, choices, ["pending"], "rejected", { by, action: "reject", detail: note });
  const published = await publishedVersions(review, await table(review.db, "items").whereIn("id", decided.done));
  return published.size > 0 ? { ...decided, stillPublished: [...published.keys()] } : decided;
}

/** Rejects records, and commits to taking away whatever is published of them. `publishApproved` does the rest. */
export async function unpublish(review: Review, choices: Choice[], by: string, note?: string): Promise<Decided> {
  const items = await table(review.db, "items").whereIn(
    "id",
    choices.map(({ id }) => id),
  );
  const published = await publishedVersions(review, items);
  // What was found to be published holds only for the versions that it was looked up for.
  const seen = choices.map(({ id, version }) => ({
    id,
    version: version ?? items.find((item) => item.id === id)?.version,
  }));
  const act = { by, action: "unpublish", detail: note };
  return move(review, seen, ["pending", "published", "rejected"], "rejected", act, async ({ db }, { id, task }) => {
    if (await table(db, "approvals").where({ item: id }).first())
      throw new ConflictError("wrong-status", `record ${id} is being published; unpublish it once that is done`);
    const stored = published.get(id);
    if (!stored) return;
    const last = (JSON.parse(stored.payload) as RecordPayload).lineage.at(-1)?.at ?? 0;
    await table(db, "removals").insert({
      item: id,
      task,
      hashcode: stored.hashcode,
      at: Math.max(Date.now(), last + 1),
    });
  });
}

/** Puts records back in the queue. One that is published stays so until it is approved again. */
export function reopen(review: Review, choices: Choice[], by: string, note?: string): Promise<Decided> {
  const from: Status[] = ["rejected", "dropped", "published", "approved"];
  return move(review, choices, from, "pending", { by, action: "reopen", detail: note });
}

async function move(
  review: Review,
  choices: Choice[],
  from: Status[],
  status: Status,
  act: Parameters<typeof change>[3],
  before?: (review: Review, item: ItemRow) => Promise<void>,
): Promise<Decided> {
  const decided: Decided = { done: [], refused: [] };
  await transact(review, async (tx) => {
    for (const { id, version } of distinct(choices)) {
      await attempt(decided, id, async () => {
        const item = await lock(tx, id);
        await expectStatus(tx.db, item, from, version);
        await refuseWhileLeaving(tx, id);
        await before?.(tx, item);
        // Until its files are stored, an approval can be taken back. After that it may be in the database already.
        const taken = await table(tx.db, "approvals").where({ item: id, version: item.version, final: null }).delete();
        if (item.status === "approved" && taken === 0)
          throw new ConflictError("wrong-status", `record ${id} is being published; reopen it once that is done`);
        await change(tx, item, { status, problem: null }, act);
        decided.done.push(id);
      });
    }
  });
  return decided;
}

/** Checks each record's integrity, and commits to publishing those that pass. `publishApproved` does the rest. */
export async function approve(review: Review, choices: Choice[], by: string, note?: string): Promise<Decided> {
  const decided: Decided = { done: [], refused: [] };
  const candidates = new Map<number, Candidate>();
  for (const choice of distinct(choices))
    await attempt(decided, choice.id, async () => void candidates.set(choice.id, await examine(review, choice)));
  await transact(review, async (tx) => {
    const taken = new Map<string, number>();
    // With their twins, so that of two people who approve twins at once the second sees what the first did.
    for (const chunk of inChunks([...candidates.values()].map(({ draft }) => draft.item.hashcode)))
      await table(tx.db, "items").whereIn("hashcode", chunk).orderBy("id").forUpdate().select("id");
    for (const [id, candidate] of candidates) {
      const isSound = await attempt(decided, id, async () => {
        await expectStatus(tx.db, await lock(tx, id), ["pending"], candidate.draft.item.version);
        await refuseWhileLeaving(tx, id);
        await refuseDuplicate(tx, candidate, taken);
      });
      if (!isSound) candidates.delete(id);
    }
    dropBrokenLinks(candidates, decided);
    for (const candidate of candidates.values()) {
      await commit(tx, candidate, by, note);
      decided.done.push(candidate.draft.item.id);
    }
  });
  return decided;
}

/** The checks that ask the disk and the run store, and so stay out of the transaction. */
async function examine(review: Review, { id, version }: Choice): Promise<Candidate> {
  const draft = await loadDraft(review.db, id);
  const { item } = draft;
  await expectStatus(review.db, item, ["pending"], version);
  const [missing] = missingFiles(draft.form.layout, viewOf(draft).payload);
  if (missing !== undefined)
    throw new ConflictError("missing-file", `its file ${missing} is not there; restore it, or cut it out`);
  const destination = await destinationOf(review, item);
  const isTaken = (await review.store.publishedRecord(item.hashcode)) !== undefined;
  return { draft, destination, isTaken, links: await Promise.all(draft.links.map((ref) => resolveRef(review, ref))) };
}

async function refuseDuplicate(
  { db }: Review,
  { draft, isTaken }: Candidate,
  taken: Map<string, number>,
): Promise<void> {
  const { id, hashcode, origin, published_as: before } = draft.item;
  const others = (): Knex.QueryBuilder<ItemRow, ItemRow[]> => table(db, "items").whereNot({ id });
  const owner = await others().where({ published_as: hashcode }).first();
  const isInTheWay = owner && (isTaken || owner.status === "approved" || owner.status === "published");
  const rival = isInTheWay
    ? owner
    : await others().where({ hashcode }).whereIn("status", ["approved", "published"]).first();
  const other = rival?.id ?? taken.get(hashcode);
  if (other !== undefined) throw duplicateOf(`record ${other}`);
  if (isTaken && hashcode !== origin && hashcode !== before) throw duplicateOf("a published record");
  // That one's approval came to nothing.
  if (owner) await table(db, "items").where({ id: owner.id }).update({ published_as: null });
  taken.set(hashcode, id);
}

function duplicateOf(other: string): ConflictError {
  return new ConflictError("duplicate", `it has the hashcode of ${other}, which it would replace; edit or reject it`);
}

/** A record that is refused takes those that link to it along. */
function dropBrokenLinks(candidates: Map<number, Candidate>, decided: Decided): void {
  for (let size = -1; size !== candidates.size;) {
    size = candidates.size;
    for (const [id, { links }] of candidates) {
      const broken = links.find(
        (link) => !link.isPublished && link.status !== "approved" && !candidates.has(link.id ?? 0),
      );
      if (!broken) continue;
      const cure = broken.status === "pending" ? "approve them together, or unlink it" : "unlink it";
      const message = `it links to record ${broken.ref}, which is ${broken.status}; ${cure}`;
      decided.refused.push({ id, code: "broken-link", message });
      candidates.delete(id);
    }
  }
}

async function commit(
  review: Review,
  { draft, destination: hashcode, links }: Candidate,
  by: string,
  detail?: string,
): Promise<void> {
  const { item, source, edits } = draft;
  const { form } = item;
  const columns = { status: "approved" as const, problem: null, published_as: hashcode };
  await change(review, item, columns, { by, action: "approve", detail });
  const approval: Approval = {
    form,
    hashcode,
    source,
    edits,
    links: links.map((link) => ({ task: link.task, hashcode: link.hashcode, url: link.url, title: link.title })),
  };
  await table(review.db, "approvals")
    .insert({ item: item.id, task: item.task, version: item.version, approval: JSON.stringify(approval), final: null })
    .onConflict("item")
    .merge();
  if (draft.changed.length > 0) await table(review.db, "contents").where({ item: item.id }).update({ changed: "[]" });
}

async function refuseWhileLeaving({ db }: Review, id: number): Promise<void> {
  if (await table(db, "removals").where({ item: id }).first())
    throw new ConflictError("wrong-status", `record ${id} is being unpublished; wait until that is done`);
}

async function lock({ db }: Review, id: number): Promise<ItemRow> {
  const item = await table(db, "items").where({ id }).forUpdate().first();
  if (!item) throw noSuchRecord(id);
  return item;
}

/** By id, which is also the order in which locks are taken. */
function distinct(choices: Choice[]): Choice[] {
  return [...new Map(choices.map((choice) => [choice.id, choice])).values()].sort((a, b) => a.id - b.id);
}

async function attempt(decided: Decided, id: number, step: () => Promise<void>): Promise<boolean> {
  await nextTurn();
  try {
    await step();
    return true;
  } catch (error) {
    if (!(error instanceof UsageError)) throw error;
    decided.refused.push({ id, code: error.code, message: error.message });
    return false;
  }
}
