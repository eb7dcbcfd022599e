import type { Counts, StoredRun } from "../contracts/run-store.ts";
import type { RecordCounts, RunSummary } from "../contracts/run-summary.ts";
import type { Layout } from "../records/record-view.ts";

export type { RecordCounts, RunSummary };

type Summarized = Omit<StoredRun, "status" | "planDigest" | "source"> & Pick<RunSummary, "status">;

export function summarize(run: Summarized): RunSummary {
  const get = (name: string): number => run.counts[name] ?? 0;
  // The block that only feeds --out is no database.
  const blocks = run.layout.blocks.filter(({ id }, index) => index === 0 || id !== run.layout.output);
  const recordCounts = (ids: string[]): RecordCounts => {
    const sum = (name: string): number => ids.reduce((total, id) => total + get(`${name} ${id}`), 0);
    return {
      new: sum("new"),
      changed: sum("changed"),
      unchanged: sum("unchanged"),
      untaken: sum("untaken"),
      missing: sum("missing"),
      duplicate: sum("duplicate"),
      held: sum("held"),
    };
  };
  return {
    run: run.id,
    task: run.task,
    status: run.status,
    startedAt: new Date(run.startedAt).toISOString(),
    endedAt: run.endedAt === undefined ? null : new Date(run.endedAt).toISOString(),
    pages: {
      fetched: get("pages"),
      skipped: get("skipped"),
      gone: get("gone"),
      forbidden: get("forbidden"),
      failed: get("failed pages"),
    },
    files: get("files"),
    filters: Object.fromEntries(
      Object.keys(run.layout.paths).map((id) => [id, { rows: get(`rows ${id}`), dropped: get(`dropped ${id}`) }]),
    ),
    records: { ...recordCounts(blocks.map(({ id }) => id)), failed: get("failed records") },
    databases: Object.fromEntries(blocks.map(({ id, name = id }) => [name, recordCounts([id])])),
    review: { waiting: get("review waiting"), rejected: get("review rejected") },
    drift: run.drift ?? [],
  };
}

/** If the run found no record because a filter matched nothing, says which and why. */
export function findUnmatched(layout: Layout, counts: Counts): { filter: string; message: string } | undefined {
  if (layout.blocks.some(({ id }) => counts[`records ${id}`])) return undefined;
  for (const block of layout.blocks) {
    const filter = layout.paths[block.for]?.find((id) => !counts[`rows ${id}`]);
    if (filter === undefined || counts[`matched ${filter}`]) continue;
    const inputs = counts[`inputs ${filter}`];
    if (inputs)
      return {
        filter,
        message: `filter "${filter}" matched nothing in ${inputs === 1 ? "its input" : `its ${inputs} inputs`}; compare its <rows> and keys with the page's source`,
      };
    if (!counts[`absent ${filter}`])
      return { filter, message: `filter "${filter}" had nothing to read: its "in" gave no address and no text` };
  }
  return undefined;
}
