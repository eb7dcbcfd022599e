import type { Fetcher } from "../contracts/fetcher.ts";
import type { ReviewDesk } from "../contracts/review-desk.ts";
import type { Problem, RunState } from "../contracts/run-store.ts";
import type { Target } from "../contracts/target.ts";
import type { UnreadPages } from "../coverage/unread-pages.ts";
import type { Journal } from "../publish/journal.ts";
import type { Writer } from "../publish/writer.ts";
import type { ReadContext } from "../read/context.ts";
import type { PageKeeper } from "../schedule/page-keeper.ts";
import type { SuspectWatch } from "../suspects/watch.ts";
import type { Remote } from "../workers/link.ts";
import type { Readers } from "../workers/readers.ts";
import type { Timeline } from "./open-run.ts";

export type RunEvent = { kind: "notice" | "warning"; message: string } | { kind: "problem"; problem: Problem };

/** What the main thread needs in order to see a job through. */
export interface JobContext extends ReadContext, Timeline {
  state: RunState;
  journal: Journal;
  fetcher: Fetcher;
  readers: Readers;
  /** By the ids that the rule gives the blocks. */
  targets: Map<string, Pick<Target, "query" | "holds">>;
  /** A trial has none of these three, which look to earlier runs and work for later ones. */
  keeper?: PageKeeper;
  suspects?: SuspectWatch;
  unread?: UnreadPages;
  signal: AbortSignal;
  notice: (message: string) => void;
  /** Each warning is given once in a run. */
  warn: (message: string) => void;
}

/** What the parts of one run share. */
export interface RunContext extends JobContext {
  targets: Map<string, Target>;
  writer: Writer | Remote<Writer>;
  /** Only for a task whose records may have to wait for a person. */
  desk?: ReviewDesk;
  /** Nothing is known of what is normal for the task, or that was forgotten on purpose. */
  acceptsDrift: boolean;
}
