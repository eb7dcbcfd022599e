import type { Plan } from "../../rdf/plan.ts";
import type { Fetcher } from "../contracts/fetcher.ts";
import type { ReviewDesk } from "../contracts/review-desk.ts";
import type { Problem, RunState } from "../contracts/run-store.ts";
import type { RecordSink, Target } from "../contracts/target.ts";
import type { Layout } from "../records/record-view.ts";
import type { Clock } from "../time.ts";
import type { FilterRunner } from "../workers/filter-runner.ts";
import type { Journal } from "./journal.ts";
import type { PageKeeper } from "./page-keeper.ts";
import type { Topology } from "./topology.ts";

export type RunEvent = { kind: "notice" | "warning"; message: string } | { kind: "problem"; problem: Problem };

/** What the parts of one run share. */
export interface RunContext {
  plan: Plan;
  topology: Topology;
  layout: Layout;
  clock: Clock;
  state: RunState;
  journal: Journal;
  fetcher: Fetcher;
  workers: Pick<FilterRunner, "extract" | "isBacklogged">;
  /** By block id. */
  targets: Map<string, Target>;
  /** They follow the first block. */
  sinks: RecordSink[];
  /** Only for a task whose records may have to wait for a person. */
  desk?: ReviewDesk;
  keeper?: PageKeeper;
  signal: AbortSignal;
  /** How many pages of a list to read before `until="known"` may end it, since the last run left work undone there. */
  unfinishedListPages: number;
  /** Takes secrets out of a message. */
  redact: (message: string) => string;
  notice: (message: string) => void;
  /** Each warning is given once in a run. */
  warn: (message: string) => void;
}
