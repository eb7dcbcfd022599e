import type { MissingMode } from "../../rdf/plan.ts";
import type { Change } from "../records/decide.ts";
import type { Layout } from "../records/record-view.ts";
import type { SharedText } from "../records/shared-texts.ts";
import type { Json } from "../values.ts";
import type { Drift } from "./run-summary.ts";
import type { LeaseOptions, SharedRun, SharedTask } from "./sharing.ts";

/**
 * A piece of work. Jobs meet through barriers: a barrier is closed while any job holds it, and a job that waits for
 * it cannot be claimed until it opens.
 */
export interface NewJob {
  /** Opaque to the store. */
  work: string;
  /** The host that the job talks to, or "" for none. */
  host: string;
  /** Within a host the highest goes first, then the oldest. */
  priority: number;
  /** A seen key. The job is added, and the key with it, only if the run has not seen the key yet. */
  unique?: string;
  holds?: string[];
  waitsFor?: string[];
  /** Stops waiting when the run has nothing else to do, that is, when it waits for a job that failed. */
  impatient?: boolean;
}

export interface Job {
  id: number;
  host: string;
  work: string;
}

export interface CacheEntry {
  key: string;
  /** The run that last used it. */
  run: number;
  /** When the server last confirmed it. */
  checkedAt: number;
  /** Outlives the run. */
  keep: boolean;
  /** Dropped when the run's failures are retried. */
  failed?: boolean;
  text: string;
  bytes?: Uint8Array;
}

export interface NewRecord {
  block: string;
  /** Covers the task and the block too, so it is unique in the store. */
  hashcode: string;
  digest: string;
  payload: string;
  /** It came from pages that were skipped, and is left out of the run's extracted records. */
  quiet: boolean;
  /** Digests of its start address and of its own page, by which a later run tells whether it should have met it. */
  source?: string;
  page?: string;
  /** This version says that the record is missing. It belongs to no run, and under `delete` publishing removes it. */
  missing?: MissingMode;
}

/** Two different records with one hashcode, in one run. */
export interface Collision {
  /** The payload of the one that was kept. */
  first: string;
  dropped: NewRecord;
}

/** Another name under which a stored record can be found. */
export interface Alias {
  alias: string;
  hashcode: string;
  /** Of the records with one alias, those with the highest are found. */
  rank: number;
}

/** An entry of the log of changes. It holds only the earlier version, since the later one is stored anyway. */
export interface NewChange {
  block: string;
  hashcode: string;
  change: Change;
  old: string | null;
}

export interface StoredChange extends NewChange {
  id: number;
  /** For what was published outside a run, the last one before it. */
  run: number;
  at: number;
  /** The record after the change or, if it went missing, as it was last seen. */
  payload: string;
}

export interface ChangeFilter {
  task: string;
  block: string;
  hashcode?: string;
  change?: Change;
  fromRun?: number;
  toRun?: number;
  since?: number;
  /** The id of the last entry of the page before. */
  after?: number;
  newestFirst?: boolean;
  limit: number;
}

export interface StoredRecord {
  id: number;
  payload: string;
}

export type OutboxRecord = StoredRecord & Pick<NewRecord, "hashcode" | "digest">;

/** A version that a run may take values from. */
export interface StoredVersion extends OutboxRecord {
  /** It was kept back for review, and is not the published one. */
  isHeld: boolean;
  /** Its database refused it, or it was set aside. */
  isRefused: boolean;
  /** The run has a record with this hashcode. */
  isMet: boolean;
}

/** The stored reason for refusing a version that no database will ever take, since it lacks a key of today's rule. */
export const SET_ASIDE = "an earlier version of the rule extracted it";

/**
 * The published records that a run has not met, and that are not missing in this way yet. One whose later version may
 * still be published has to wait for that.
 */
export interface UnmetFilter {
  block: string;
  mode: MissingMode;
  /** Those from these sources, and those whose own page is one of these. */
  sources: string[];
  pages: string[];
  afterId: number;
  limit: number;
}

/** The latest published version of a record. */
export interface PublishedRecord extends OutboxRecord {
  task: string;
  block: string;
  /** When it was published as new or changed. Publishing it again unchanged leaves this, and `position`, alone. */
  publishedAt: number;
  /** Rises in the order of publishing. */
  position: number;
}

export interface Problem {
  /** Pages that are gone or forbidden are named, but are no failures. */
  kind: "page" | "record" | "gone" | "forbidden";
  filter: string;
  url: string;
  code: string;
  message: string;
}

export type Counts = Record<string, number>;

/** What commits together, or not at all. */
export interface Changes {
  finished: number[];
  /** Failed jobs. They go on holding their barriers, so that no record is published without them. */
  parked: number[];
  jobs: NewJob[];
  barrierRows: { barrier: string; id: string; row: string }[];
  seenKeys: string[];
  cache: CacheEntry[];
  /** For the outbox. Of two with one hashcode in a run, the first wins. */
  records: NewRecord[];
  /** The long values that jobs, barriers' rows and records refer to. */
  texts: SharedText[];
  aliases: Alias[];
  /** Cache keys whose pages a later run must read again. */
  forget: string[];
  /** Kept beyond the run. A null value deletes. */
  memory: { space: string; key: string; value: Json }[];
  problems: Problem[];
  counts: Counts;
  /** Keys that were reserved in a shared run, and whose answers are in the cache by now. */
  released: string[];
}

export interface Acknowledgement {
  published: number[];
  /** Those of them that are no news although their digest differs. They keep their time and their position. */
  silent: number[];
  history: NewChange[];
  texts?: SharedText[];
  refused: { id: number; message: string }[];
  /** Kept back for review. They leave the outbox and stay among the run's extracted records, but are not published. */
  held?: number[];
  /** Cache keys to forget. */
  forget: string[];
  problems: Problem[];
  counts: Counts;
}

export interface RunStart {
  /** Changes when the rule file would give other jobs or records. */
  planDigest: string;
  layout: Layout;
  /** How to load the task again. */
  source: { file: string; params: Record<string, string> };
  startedAt: number;
  /** A hash of the rule file and its plug-ins. Processes share a run only if theirs are the same. */
  version?: string;
  /** The request that the run serves. A task has at most one run for each. */
  trigger?: string;
}

export interface StoredRun extends RunStart {
  id: number;
  task: string;
  status: "running" | "ok" | "failed" | "abandoned";
  endedAt?: number;
  drift?: Drift[];
  counts: Counts;
}

/** A run that this process works on. It gives jobs and payloads as they came, and the RunStore with their shared texts in place. */
export interface RunState {
  readonly run: StoredRun;
  readonly shared?: SharedRun<StoredRun>;
  /** Takes up to `limit` jobs, from all hosts in turn, so that no host has more than `perHost` counting the `busy` ones. */
  claim(limit: number, perHost: number, busy: ReadonlyMap<string, number>): Promise<Job[]>;
  /** In a shared run it may throw StaleWorkError. */
  commit(changes: Changes): Promise<Collision[]>;
  /** Called when nothing can be claimed and nothing is in hand. Resolves to whether there is more work after all. */
  awaitMoreWork(): Promise<boolean>;
  seenAmong(seenKeys: string[]): Promise<Set<string>>;
  /** In the order of their ids. */
  barrierRows(barrier: string, limit?: number, afterId?: string): Promise<string[]>;
  cached(key: string): Promise<CacheEntry | undefined>;
  /** Keeps an entry only as long as this process has the task, which costs less. A store that is shared cannot. */
  cacheBriefly?(entry: CacheEntry): true;
  /** The JSON of a shared text. */
  text(digest: string): Promise<string>;
  recall(space: string): Promise<Record<string, Json>>;
  /** The record's published version, and its held or refused one. */
  versions(hashcode: string): Promise<StoredVersion[]>;
  /** The hashcodes that have an alias, up to a limit. */
  aliased(alias: string, limit: number): Promise<string[]>;
  unmet(filter: UnmetFilter): Promise<OutboxRecord[]>;
  /**
   * The oldest records that wait to be published, from this run or an earlier one. In a shared run one process at a
   * time has a block's lock, until it acknowledges. The others are given nothing or, once no job is left, wait.
   */
  outbox(block: string, limit: number): Promise<OutboxRecord[]>;
  acknowledge(acknowledgement: Acknowledgement): Promise<void>;
  /** Puts refused records back in the outbox: those of earlier runs, or of this one too. */
  requeueRefused(includingOwn: boolean): Promise<void>;
  counts(): Promise<Counts>;
  /** The work of the jobs that still wait for a barrier. */
  stranded(): AsyncIterable<string>;
  /**
   * Ends the run and prunes what no later one needs. A failed run keeps its jobs until the next begins. The pages
   * that a run read are kept for later ones only if it ends, and without drift.
   */
  end(status: "ok" | "failed", drift?: Drift[]): Promise<void>;
}

/** The right to run one task. */
export interface TaskLease {
  /** Present if other processes may have the right too. */
  readonly shared?: SharedTask;
  /** Abandons the last run if it did not end. Its finished records stay in the outbox. */
  begin(start: RunStart): Promise<RunState>;
  resume(run: StoredRun): Promise<RunState>;
  /** Resumes a run that failed, with its parked jobs back in the queue and its failures forgotten. */
  reopen(run: StoredRun): Promise<RunState>;
  /** Deletes all that the store has of the task. */
  erase(): Promise<void>;
  release(): Promise<void>;
}

export interface ProblemFilter {
  kind?: Problem["kind"];
  afterId?: number;
  limit: number;
}

export interface ProblemPage {
  items: (Problem & { id: number })[];
  /** Of the kind, on all pages. */
  total: number;
}

export interface RunFilter {
  task?: string;
  trigger?: string;
  beforeId?: number;
  limit: number;
}

/** The durable side of the engine: queue, outbox, cache and history. */
export interface RunStore {
  /** Throws a UsageError if another process has the task, and the store is not shared. */
  lease(task: string, options?: LeaseOptions): Promise<TaskLease>;
  /** Whether some process has the task now. */
  isLeased(task: string): Promise<boolean>;
  /** The newest first. */
  runs(filter: RunFilter): Promise<StoredRun[]>;
  run(id: number): Promise<StoredRun | undefined>;
  problems(run: number): Promise<Problem[]>;
  problemPage(run: number, filter: ProblemFilter): Promise<ProblemPage>;
  /** A page of the records that a run extracted, in order. */
  extracted(run: number, block: string, afterId: number, limit: number): Promise<StoredRecord[]>;
  /** A page of the latest published version of each of a block's records. */
  published(task: string, block: string, afterId: number, limit: number): Promise<PublishedRecord[]>;
  /** The same for the versions that were kept back for review. */
  held(task: string, block: string, afterId: number, limit: number): Promise<OutboxRecord[]>;
  /** And for those that their database refused, or that were set aside. */
  refused(task: string, block: string, afterId: number, limit: number): Promise<OutboxRecord[]>;
  /** The published records, the most recently published first. `before` is the `position` of the last page's last one. */
  latest(task: string, block: string, before: number | undefined, limit: number): Promise<PublishedRecord[]>;
  countPublished(task: string, block: string): Promise<number>;
  publishedRecord(hashcode: string): Promise<PublishedRecord | undefined>;
  publishedRecords(hashcodes: string[]): Promise<PublishedRecord[]>;
  /** In the order in which they were published, or in reverse. */
  changes(filter: ChangeFilter): Promise<StoredChange[]>;
  /** Makes each the published version of its hashcode, outside any run. The same payload again changes nothing. */
  addPublished(task: string, records: Omit<NewRecord, "quiet">[], history?: NewChange[]): Promise<void>;
  recall(task: string, space: string): Promise<Record<string, Json>>;
  /** Sets some of the values in a space, outside any run. A null value deletes. */
  remember(task: string, space: string, values: Record<string, Json>): Promise<void>;
  forget(task: string, space: string): Promise<void>;
  close(): Promise<void>;
}
