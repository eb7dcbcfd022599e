import type { Knex } from "knex";
import type { RunStore } from "../../engine/contracts/run-store.ts";
import { type RunSummary, summarize } from "../../engine/run/summary.ts";
import { shownProblem } from "../tasks/history.ts";
import { type Subscription, wants } from "./subscription.ts";
import type { Subscriptions } from "./subscriptions.ts";
import { DELIVERIES_KEPT_MS, enqueue, type WebhookEvent } from "./webhooks/outbox.ts";

const RUNS_PER_PAGE = 200;
const PROBLEMS_SENT = 10;
/** Well within the time for which a delivery is remembered, so that none is made again. */
const LOOK_BACK_MS = DELIVERIES_KEPT_MS / 4;
/** A run's end is stored a moment after its time is taken, and the clocks of nodes differ. */
const OVERLAP_MS = 60_000;

/** Tells webhooks of runs that failed or drifted. */
export class RunEvents {
  #sweptUntil = 0;

  constructor(
    private readonly db: Knex,
    private readonly store: RunStore,
    private readonly subscriptions: Subscriptions,
  ) {}

  /** Reads the history, so it also finds the runs of `sluice run`, and those that ended just before a crash. */
  async sweep(): Promise<void> {
    const now = Date.now();
    const listeners = await this.#listeners();
    const since = Math.max(this.#sweptUntil - OVERLAP_MS, now - LOOK_BACK_MS);
    for (let beforeId: number | undefined, more = listeners.length > 0; more;) {
      const runs = await this.store.runs({ beforeId, limit: RUNS_PER_PAGE });
      for (const run of runs) if ((run.endedAt ?? 0) > since) await this.#tell(listeners, summarize(run), run.endedAt);
      beforeId = runs.at(-1)?.id;
      // A run that began long ago may have ended only now.
      more = runs.length === RUNS_PER_PAGE && runs.some(({ startedAt }) => startedAt > now - LOOK_BACK_MS);
    }
    this.#sweptUntil = now;
  }

  /** For a run that could not go on, and so has no end in the history. */
  async broke(task: string, error: string, summary?: RunSummary): Promise<void> {
    const data = { task, error, run: summary ?? null, problems: [] };
    const events = (await this.#listeners())
      .filter((subscription) => follows(subscription, task) && wants(subscription, "run.failed"))
      .map(({ id }): WebhookEvent => ({ subscription: id, type: "run.failed", identity: [task, Date.now()], data }));
    if (events.length > 0) await this.db.transaction((db) => enqueue(db, events));
  }

  async #listeners(): Promise<Subscription[]> {
    return (await this.subscriptions.list()).filter((one) => wants(one, "run.failed") || wants(one, "run.drift"));
  }

  async #tell(listeners: Subscription[], run: RunSummary, endedAt = 0): Promise<void> {
    const { task, status, drift } = run;
    const told = (type: "run.failed" | "run.drift", data: object): WebhookEvent[] =>
      listeners
        .filter((one) => follows(one, task) && wants(one, type) && one.createdAt <= endedAt)
        .map(({ id }) => ({
          subscription: id,
          type,
          identity: [task, run.run, endedAt],
          data: { task, run, ...data },
        }));
    const events = drift.length > 0 ? told("run.drift", { drift }) : [];
    if (status === "failed") {
      const failures = (await this.store.problems(run.run)).filter(({ kind }) => kind === "page" || kind === "record");
      events.push(...told("run.failed", { error: null, problems: failures.slice(0, PROBLEMS_SENT).map(shownProblem) }));
    }
    if (events.length > 0) await this.db.transaction((db) => enqueue(db, events));
  }
}

function follows(subscription: Subscription, task: string): boolean {
  return (subscription.task ?? task) === task;
}
