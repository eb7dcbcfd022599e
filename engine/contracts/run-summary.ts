/** A way in which a run differs from the ones before it. */
export interface Drift {
  filter: string;
  key?: string;
  before: number;
  now: number;
  message: string;
}

export interface RecordCounts {
  new: number;
  changed: number;
  unchanged: number;
  /** Changed records that no statement took. */
  untaken: number;
  /** Records that the site no longer has. */
  missing: number;
  /** Records that were dropped, since another in the run had their hashcode. */
  duplicate: number;
  /** Records that keep a value which the run did not find, since that key has drifted. */
  held: number;
}

/** What a run has done so far. */
export interface RunSummary {
  /** 0 for a run that was stopped before it began. */
  run: number;
  task: string;
  /** `interrupted` runs go on where they stopped when the task is next run; `abandoned` ones were replaced instead. */
  status: "running" | "interrupted" | "ok" | "failed" | "abandoned";
  startedAt: string;
  endedAt: string | null;
  pages: { fetched: number; skipped: number; gone: number; forbidden: number; failed: number };
  files: number;
  filters: Record<string, { rows: number; dropped: number }>;
  /** Summed over the databases. */
  records: RecordCounts & { failed: number };
  databases: Record<string, RecordCounts>;
  /** Records that were not published, because they wait for a person or were turned down before. */
  review: { waiting: number; rejected: number };
  /** What fell sharply against recent good runs. It is empty until the run has ended. */
  drift: Drift[];
}

/** A plug-in's `onRunEnd`. */
export interface FinishHook {
  /** The class, as the rule names it. */
  name: string;
  finish(summary: RunSummary): unknown;
}
