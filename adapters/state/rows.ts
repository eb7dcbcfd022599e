import type { ChangeFilter, Counts, Problem, StoredRun } from "../../engine/contracts/run-store.ts";

/** A row of `runs`, which is alike in both stores. */
export interface RunRow extends Pick<StoredRun, "id" | "task" | "status"> {
  started_at: number;
  ended_at: number | null;
  plan_digest: string;
  layout: string;
  source: string;
  version: string | null;
  trigger: string | null;
  drift: string | null;
}

export function toRun(row: RunRow, counts: Counts): StoredRun {
  return {
    id: row.id,
    task: row.task,
    status: row.status,
    startedAt: row.started_at,
    endedAt: row.ended_at ?? undefined,
    planDigest: row.plan_digest,
    layout: JSON.parse(row.layout) as StoredRun["layout"],
    source: JSON.parse(row.source) as StoredRun["source"],
    version: row.version ?? undefined,
    trigger: row.trigger ?? undefined,
    drift: row.drift === null ? undefined : (JSON.parse(row.drift) as StoredRun["drift"]),
    counts,
  };
}

export interface ProblemRow {
  id: number;
  detail: string;
}

export function toProblem({ id, detail }: ProblemRow): Problem & { id: number } {
  return { ...(JSON.parse(detail) as Problem), id };
}

/**
 * What both stores do to the data of the first format. It did not record whether a page's records were published whole,
 * so every page is read again; stored files stay. A record's source is the rule of the run that last met it.
 */
export const FIRST_FORMAT_DATA = `
  update cache set keep = false where keep and text not like '{"kind":"file"%';
  update records set source = (select plan_digest from runs where runs.id = records.run) where state = 'published';`;

/** An entry's later version is the next entry's earlier one or, for the last, the published one. */
export const CHANGES = `select id, block, hashcode, run, at, change, old, case when change = 'missing' then old else coalesce(
    (select old from history later where later.hashcode = history.hashcode and later.id > history.id order by id limit 1),
    (select json from records join payloads using (id) where records.hashcode = history.hashcode and state = 'published'))
  end as payload from history`;

/** The clauses that follow CHANGES, with `?` for each value. */
export function changeClauses(filter: ChangeFilter): [text: string, values: (string | number)[]] {
  const { task, block, hashcode, change, fromRun, toRun, since, after, newestFirst, limit } = filter;
  const conditions = Object.entries({
    // An expression in place of the column keeps the planner to the index of one record's entries.
    ...(hashcode === undefined
      ? { "task = ?": task, "block = ?": block }
      : { "task || '' = ?": task, "hashcode = ?": hashcode }),
    "change = ?": change,
    "run >= ?": fromRun,
    "run <= ?": toRun,
    "at >= ?": since,
    [newestFirst ? "id < ?" : "id > ?"]: after,
  }).flatMap(([text, value]) => (value === undefined ? [] : { text, value }));
  return [
    `where ${conditions.map(({ text }) => text).join(" and ")} order by id ${newestFirst ? "desc" : ""} limit ?`,
    [...conditions.map(({ value }) => value), limit],
  ];
}
