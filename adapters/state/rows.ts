import type { Counts, Problem, StoredRun } from "../../engine/contracts/run-store.ts";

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
