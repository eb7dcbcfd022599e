// Takes a task's secrets out of all that 0.1.0 stored. It needs the rule, so it is part of the task's next run.
import { rm } from "node:fs/promises";
import path from "node:path";
import type { Knex } from "knex";
import { rewrite, type StoredTexts, textsOfState } from "../../adapters/state/rewrite.ts";
import { openSqlite, wipeFreeSpace } from "../../adapters/state/service-database.ts";
import type { StateFolder } from "../../adapters/state/state-folder.ts";
import type { RunStore } from "../../engine/contracts/run-store.ts";
import type { RecordSink } from "../../engine/contracts/target.ts";
import { messageOf } from "../../engine/errors.ts";
import { viewOfStored } from "../../engine/publish/versions.ts";
import type { KnownPlan } from "../../engine/records/block-past.ts";
import { layoutOf } from "../../engine/records/record-view.ts";
import { Scrubber } from "../../engine/secrets/scrubber.ts";
import { ANALYSED } from "../../filters/index/analysed.ts";
import type { Content } from "../../search/document.ts";

const PAGE_SIZE = 500;
const OF_ITS_ITEMS = "item in (select id from review_items where task = ?)";
const SERVICES: StoredTexts[] = [
  ["review_contents", OF_ITS_ITEMS, ["item"], ["payload", "edits", "links"]],
  ["review_items", "task = ?", ["id"], ["title", "url", "problem"]],
  ["review_approvals", "task = ?", ["item"], ["approval", "final"]],
  ["review_pages", `id in (select page from review_contents where ${OF_ITS_ITEMS})`, ["id"], ["head", "bytes"]],
  [
    "webhook_deliveries",
    "subscription in (select id from subscriptions where task = ? or task is null)",
    ["id"],
    ["body"],
  ],
];

/** Each step can be repeated, and the records, from which the earlier keys are learnt, change last. */
export async function scrub(
  plan: KnownPlan,
  folder: StateFolder,
  store: RunStore,
  warn: (message: string) => void,
): Promise<void> {
  const scrubber = new Scrubber(plan);
  const rewriter = {
    deflated: scrubber.deflated,
    text: (text: string) => withoutStaleAnalysis(text, scrubber.text(text)),
  };
  const wipe = (wiping: Promise<void>): Promise<void> =>
    wiping.catch((error: unknown) => warn(`earlier secrets may remain in the state's free space: ${messageOf(error)}`));
  const rewriteIn = async (db: Knex, texts: StoredTexts[], more: string[] = []): Promise<void> => {
    try {
      const changed = [...(await rewrite(db, plan.id, texts, rewriter)), ...more];
      if (changed.length > 0) await wipe(wipeFreeSpace(db, changed));
    } finally {
      await db.destroy();
    }
  };

  const wasIndexed = await reindex(plan, folder, store, rewriter.text);
  if (folder.url !== undefined) {
    const db = await folder.openServices();
    await rewriteIn(db, [...SERVICES, ...textsOfState(db)], wasIndexed ? ["search_documents"] : []);
  } else {
    if (wasIndexed) await wipe(compactIndex(folder, scrubber.values));
    if (folder.hasServices) await rewriteIn(await folder.openServices(), SERVICES);
    const state = openSqlite(path.join(folder.path, "state.db"));
    // Each row commits by itself, and need not wait for the disk: the run's own commits follow it in the same log.
    await state.raw("pragma synchronous = normal");
    await rewriteIn(state, textsOfState(state));
  }
  if (plan.secrets.some(({ source }) => source)) await rm(folder.trialsFolder, { recursive: true, force: true });
}

/** Gives whether any document had a secret. */
async function reindex(
  plan: KnownPlan,
  folder: StateFolder,
  store: RunStore,
  scrubbed: (json: string) => string,
): Promise<boolean> {
  const [layout, [block]] = [layoutOf(plan), plan.blocks];
  let index: RecordSink | undefined;
  try {
    for (
      let before: number | undefined, page;
      block && (page = await store.latest(plan.id, block.id, before, PAGE_SIZE)).length > 0;
    ) {
      before = page.at(-1)?.position;
      const records = page.flatMap((stored) => {
        const payload = scrubbed(stored.payload);
        const record = payload === stored.payload ? undefined : viewOfStored(layout, block, { ...stored, payload });
        return record?.documents.length ? record : [];
      });
      if (records.length === 0) continue;
      index ??= await (await import("./index-sink.ts")).openIndexSink(folder);
      await index.accept(
        records.map((record) => ({ record, change: "unchanged", news: undefined, filled: [], hasReturned: false })),
      );
    }
    return index !== undefined;
  } finally {
    await index?.close();
  }
}

/** A document's analysis has the secret's words, so it is left to be made again from the fields. */
function withoutStaleAnalysis(before: string, after: string): string {
  if (after === before || !after.includes(ANALYSED)) return after;
  const asFields = (_: string, value: unknown): unknown => {
    const { id, [ANALYSED]: content } = (value ?? {}) as { id?: unknown; [ANALYSED]?: Content };
    return content ? { ...content.fields, id, weight: content.weight } : value;
  };
  return JSON.stringify(JSON.parse(after, asFields));
}

/** The words of a replaced document stay in the index's vocabulary, and in its file until its parts are merged. */
async function compactIndex(folder: StateFolder, secrets: string[]): Promise<void> {
  const { INDEX_FILE } = await import("../../search/store/schema.ts");
  const db = openSqlite(path.join(folder.path, INDEX_FILE));
  try {
    await db.raw(
      "delete from words where length(word) >= 6 and exists (select 1 from json_each(?) where instr(lower(value), word))",
      [JSON.stringify(secrets)],
    );
    await db.raw("insert into postings (postings) values ('optimize')");
    await wipeFreeSpace(db, []);
  } finally {
    await db.destroy();
  }
}
