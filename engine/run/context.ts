import type { Fetcher } from "../contracts/fetcher.ts";
import type { ReviewDesk } from "../contracts/review-desk.ts";
import type { Problem, RunState, RunStore } from "../contracts/run-store.ts";
import type { RecordSink, Target } from "../contracts/target.ts";
import type { UnreadPages } from "../coverage/unread-pages.ts";
import type { Candidates } from "../publish/candidates.ts";
import type { KnownPlan } from "../records/block-past.ts";
import type { Layout } from "../records/record-view.ts";
import type { SuspectWatch } from "../suspects/watch.ts";
import type { Clock } from "../time.ts";
import type { WorkerPool } from "../workers/worker-pool.ts";
import type { Journal } from "../publish/journal.ts";
import type { Timeline } from "./open-run.ts";
import type { PageKeeper } from "../schedule/page-keeper.ts";
import type { Topology } from "../read/topology.ts";

export type RunEvent = { kind: "notice" | "warning"; message: string } | { kind: "problem"; problem: Problem };

/** What the parts of one run share. */
export interface RunContext extends Timeline {
  plan: KnownPlan;
  topology: Topology;
  layout: Layout;
  clock: Clock;
  store: RunStore;
  state: RunState;
  journal: Journal;
  fetcher: Fetcher;
  workers: Pick<WorkerPool, "extract" | "isBacklogged">;
  /** By the ids that the rule gives the blocks. */
  targets: Map<string, Target>;
  /** They follow the first block. */
  sinks: RecordSink[];
  /** Only for a task whose records may have to wait for a person. */
  desk?: ReviewDesk;
  /** A trial has none of these four, which look to earlier runs and work for later ones. */
  keeper?: PageKeeper;
  candidates?: Candidates;
  suspects?: SuspectWatch;
  unread?: UnreadPages;
  /** Nothing is known of what is normal for the task, or that was forgotten on purpose. */
  acceptsDrift?: boolean;
  signal: AbortSignal;
  /** Takes secrets out of a message. */
  redact: (message: string) => string;
  notice: (message: string) => void;
  /** Each warning is given once in a run. */
  warn: (message: string) => void;
}
