import type { BlockPlan, Plan } from "../../rdf/plan.ts";
import type { Caller } from "../contracts/caller.ts";
import type { Fetcher } from "../contracts/fetcher.ts";
import type { ReviewDesk } from "../contracts/review-desk.ts";
import type { RunStore } from "../contracts/run-store.ts";
import type { FinishHook } from "../contracts/run-summary.ts";
import type { SharedTask } from "../contracts/sharing.ts";
import type { RecordSink, Target } from "../contracts/target.ts";
import type { KnownPlan } from "../records/block-past.ts";
import type { Extracting } from "../workers/readers.ts";
import type { WorkerPool } from "../workers/worker-pool.ts";
import type { WriterListener, Writing } from "../workers/writer-thread.ts";

export interface Sharing {
  shared: SharedTask;
  warn: (message: string) => void;
}

/** The outside world of a run. */
export interface Dependencies {
  store: RunStore;
  workers: WorkerPool | Extracting;
  /** If there is one, it opens the databases and the sinks itself. */
  writer?: { open(plan: Plan, listener: WriterListener, signal: AbortSignal): Writing };
  /** The most requests that the process has in flight. */
  maxRequests?: number;
  /** Throws if the task's records in the store are another rule file's. */
  checkOwner(): Promise<void>;
  /** Takes the task's secrets out of what 0.1.0 stored. */
  scrub?(plan: KnownPlan, warn: (message: string) => void): Promise<void>;
  createFetcher(signal: AbortSignal, sharing?: Sharing): Promise<Fetcher>;
  createTarget(block: BlockPlan, signal?: AbortSignal): Promise<Target>;
  /** Those of the filters' classes. */
  loadFinishHooks?(): Promise<FinishHook[]>;
  /** For alerts. */
  call: Caller;
  /** They follow the task's first database. */
  openSinks(): Promise<RecordSink[]>;
  /** Called only for a task whose records may have to wait for a person. */
  openDesk?(plan: KnownPlan, signal: AbortSignal, warn: (message: string) => void): Promise<ReviewDesk>;
}

/** Whether a task's records may have to wait for a person. */
export function mayHoldRecords({ onDrift, blocks }: Plan): boolean {
  return onDrift === "hold" || blocks.some(({ review }) => review);
}
