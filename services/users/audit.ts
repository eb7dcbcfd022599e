import type { Knex } from "knex";
import { type Paged, pageOf } from "../rows.ts";

export interface AuditEntry {
  by: string;
  action: string;
  subject: string;
  detail?: string;
}

export type LoggedEntry = Required<AuditEntry> & { id: number; at: string };

export interface AuditFilter extends Partial<Omit<AuditEntry, "detail">> {
  /** The `next` of the page before. */
  after?: number;
  limit: number;
}

type AuditRow = Omit<LoggedEntry, "at" | "by"> & { at: number; actor: string };

/** Records who did what. Given a transaction, the entry commits with it. */
export async function audit(db: Knex, { by, action, subject, detail = "" }: AuditEntry): Promise<void> {
  await db<AuditRow>("audit").insert({ at: Date.now(), actor: by, action, subject, detail });
}

/** The newest first. */
export async function readAudit(
  db: Knex,
  { by, action, subject, after, limit }: AuditFilter,
): Promise<Paged<LoggedEntry>> {
  const query = db<AuditRow>("audit").orderBy("id", "desc");
  for (const [column, value] of Object.entries({ actor: by, action, subject })) if (value) query.where(column, value);
  if (after !== undefined) query.where("id", "<", after);
  return pageOf(await query.limit(limit + 1), limit, ({ id }) => id, toEntry);
}

function toEntry({ actor, at, ...entry }: AuditRow): LoggedEntry {
  return { ...entry, by: actor, at: new Date(at).toISOString() };
}
