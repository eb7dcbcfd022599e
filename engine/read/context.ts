import type { Fetcher } from "../contracts/fetcher.ts";
import type { RunState, StoredRun } from "../contracts/run-store.ts";
import { type AliasLookup, Candidates } from "../publish/candidates.ts";
import type { KnownPlan } from "../records/block-past.ts";
import type { Layout } from "../records/record-view.ts";
import { SharedTexts } from "../records/shared-texts.ts";
import { secretsOf } from "../secrets/secrets.ts";
import type { Clock } from "../time.ts";
import { SeenLinks } from "./seen-links.ts";
import { Topology } from "./topology.ts";

/** What a worker is told of a run. It is plain data. */
export interface RunFacts {
  plan: KnownPlan;
  run: StoredRun;
  clock: Clock;
  /** When this process took up a run that no other was working on. */
  resumedAt?: number;
}

/** What a worker may ask of the main thread. */
export interface RunReads
  extends
    Pick<RunState, "seenAmong" | "barrierRows" | "versions" | "aliased" | "text">,
    Pick<Fetcher, "listFiles">,
    AliasLookup {
  /** Stores a part of a source that is too large for one job. */
  storePart(name: string, json: string): Promise<void>;
}

/** All that it takes to turn a source into rows, jobs and records. Each thread has one for a run. */
export interface ReadContext extends RunFacts {
  topology: Topology;
  layout: Layout;
  reads: RunReads;
  texts: SharedTexts;
  seenLinks: SeenLinks;
  candidates: Candidates;
  /** Takes secrets out of a message. */
  redact: (message: string) => string;
}

export function readContextOf(facts: RunFacts, reads: RunReads): ReadContext {
  const { plan, run } = facts;
  const texts = new SharedTexts((digest) => reads.text(digest));
  return {
    ...facts,
    topology: new Topology(plan),
    layout: run.layout,
    reads,
    texts,
    seenLinks: new SeenLinks(reads),
    candidates: new Candidates(run.layout, reads, texts),
    redact: secretsOf(plan).redact,
  };
}
