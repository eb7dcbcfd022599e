// The approved records that are not published yet. An entry leaves only when its record is published, or back in the queue.
import type { Knex } from "knex";
import { type Act, change, log, SYSTEM, transact } from "./changes.ts";
import type { Approval } from "./decisions.ts";
import { type ApprovalRow, type ItemRow, type Review, table } from "./tables.ts";

const PAGE_SIZE = 100;

export const approvalIn = (entry: Pick<ApprovalRow, "approval">): Approval => JSON.parse(entry.approval) as Approval;

/** Also those with records to unpublish. */
export async function tasksWithApprovals({ db }: Review): Promise<string[]> {
  const [approved, removed] = [
    await table(db, "approvals").distinct("task"),
    await table(db, "removals").distinct("task"),
  ];
  return [...new Set([...approved, ...removed].map(({ task }) => task))];
}

/** A task's entries, a page at a time: those whose files are stored, or the others. */
export async function* approvalsOf(db: Knex, task: string, isFinal: boolean): AsyncGenerator<ApprovalRow[]> {
  for (let after = 0; ;) {
    const query = table(db, "approvals").where({ task }).where("item", ">", after).orderBy("item").limit(PAGE_SIZE);
    const page = await (isFinal ? query.whereNotNull("final") : query.whereNull("final"));
    if (page.length === 0) return;
    after = page.at(-1)?.item ?? 0;
    yield page;
  }
}

/** The entry that will publish a hashcode, if there is one. */
export function approvalOf(db: Knex, hashcode: string): Promise<ApprovalRow | undefined> {
  return table(db, "approvals")
    .whereIn("item", table(db, "items").where({ published_as: hashcode }).select("id"))
    .first();
}

export async function markPublished(review: Review, entries: ApprovalRow[]): Promise<void> {
  await transact(review, async (tx) => {
    for (const entry of entries)
      await settle(tx, entry, { status: "published", problem: null }, { by: SYSTEM, action: "publish" });
  });
}

export function sendBack(review: Review, entry: ApprovalRow, problem: string): Promise<void> {
  const columns = { status: "pending" as const, problem: problem.replaceAll("\0", "") };
  return transact(review, (tx) => settle(tx, entry, columns, { by: SYSTEM, action: "return", detail: problem }));
}

/** Says why a task's approved records are still waiting. They are tried again. */
export async function noteDelay({ db }: Review, task: string, problem: string): Promise<void> {
  await table(db, "items").where({ task, status: "approved" }).update({ problem });
  await table(db, "items").whereIn("id", table(db, "removals").where({ task }).select("item")).update({ problem });
}

/** Does nothing if another process has settled the entry, or has got further with it. */
async function settle(review: Review, entry: ApprovalRow, columns: Partial<ItemRow>, act: Act): Promise<void> {
  const { db } = review;
  const item = (await table(db, "items").where({ id: entry.item }).forUpdate().first()) as ItemRow;
  const query = table(db, "approvals").where({ item: entry.item, version: entry.version });
  if ((await (entry.final === null ? query.whereNull("final") : query).delete()) === 0) return;
  // A crawl may have brought the record back to the queue meanwhile.
  if (item.version === entry.version) await change(review, item, columns, act);
  else await log(review, item.id, act);
}
