import type { Knex } from "knex";
import type { Leadership } from "../../cluster/leadership.ts";
import type { ServedTask } from "../../engine/contracts/rule-version.ts";
import type { RunStore } from "../../engine/contracts/run-store.ts";
import { ConflictError } from "../../engine/errors.ts";
import { isDigestOf } from "../../engine/run/rule-digests.ts";
import { isStopping, type NewRequest, RunRequests } from "./run-requests.ts";
import { ScheduleBook, scheduleName } from "./schedule-book.ts";
import type { Scheduled } from "./scheduler.ts";
import { decide } from "./timetable.ts";

export interface RunControlOptions {
  db: Knex;
  store: RunStore;
  leadership: Leadership;
  /** Whether the other nodes can get any version of a rule that this one has. */
  sharesVersions?: boolean;
  /** Called when the requests or the schedules have changed. */
  wake(): void;
}

/** What people and schedules ask of tasks. It all goes through the database, so any node may be asked. */
export class RunControl {
  readonly #requests: RunRequests;
  readonly #book: ScheduleBook;

  constructor(private readonly options: RunControlOptions) {
    this.#requests = new RunRequests(options.db);
    this.#book = new ScheduleBook(options.db);
  }

  async start(task: ServedTask, { by, mode }: { by: string; mode?: "fresh" | "retry" }): Promise<void> {
    const { store } = this.options;
    const { id } = task.plan;
    const running = new ConflictError("already-running", `task "${id}" is already running; wait for it, or stop it`);
    if (await this.#isBusy(id)) throw running;
    const [last] = await store.runs({ task: id, limit: 1 });
    if (mode === "retry" && (!last || last.status === "ok"))
      throw new ConflictError("nothing-to-retry", `the last run of task "${id}" has no failures to retry`);
    if (mode === "retry" && !isDigestOf(task.plan, last?.planDigest))
      throw new ConflictError(
        "rule-changed",
        `the rule of task "${id}" has changed since its last run, so the failures cannot be taken up alone; start a whole run`,
      );
    if (!(await this.#ask(task, { requestedBy: by, mode }))) throw running;
  }

  async expectIdle(id: string): Promise<void> {
    if (await this.#isBusy(id))
      throw new ConflictError("already-running", `task "${id}" is already running; wait for it, or stop it`);
  }

  async stop({ plan }: ServedTask): Promise<void> {
    const { db, store } = this.options;
    const wasOpen = await db.transaction(async (transaction) => {
      const book = new ScheduleBook(transaction);
      const entry = await book.find(scheduleName(plan.id));
      if (!(await new RunRequests(transaction).stop(plan.id))) return false;
      // A due time that passed during the run would start it again at once.
      const { fire, next } = decide(plan, entry, { now: Date.now(), isPaused: false, isBusy: false });
      if (entry && next && fire !== undefined) await book.advance(entry, next);
      return true;
    });
    if (wasOpen) return this.options.wake();
    if (!(await store.isLeased(plan.id))) throw new ConflictError("not-running", `task "${plan.id}" is not running`);
    // A second request to stop, while the first takes effect, is no mistake.
    if (isStopping(await this.#requests.latest(plan.id))) return;
    throw new ConflictError(
      "run-by-command",
      `task "${plan.id}" is being run by a command; stop it there, with Ctrl-C`,
    );
  }

  /** A run in hand goes on. Due times that pass during a pause are not made up for. */
  async pause({ plan }: ServedTask, by: string | null): Promise<void> {
    const entry = await this.#book.find(scheduleName(plan.id));
    const situation = { now: Date.now(), isPaused: by !== null, isBusy: true };
    await this.#book.change(scheduleName(plan.id), { ...decide(plan, entry, situation).next, pausedBy: by });
    this.options.wake();
  }

  /** Takes up a run that was cut short and has no open request: a command's, or one that was given up. */
  async resumeIfCutShort(task: ServedTask): Promise<void> {
    const { plan, source } = task;
    const [last] = await this.options.store.runs({ task: plan.id, limit: 1 });
    if (last?.status !== "running" || last.source.file !== source.file) return;
    if (Object.keys(last.source.params).length > 0 || (await this.#isBusy(plan.id))) return;
    const latest = await this.#requests.latest(plan.id);
    if (latest?.status === "stopped" && (latest.run ?? last.id) === last.id) return;
    await this.#ask(task, { requestedBy: "restart" });
  }

  scheduled({ plan, version }: ServedTask): Scheduled {
    return {
      name: scheduleName(plan.id),
      schedule: plan.schedule,
      timezone: plan.timezone,
      version,
      isBusy: () => this.#isBusy(plan.id),
      record: (due, db) => new RunRequests(db).add({ task: plan.id, due, requestedBy: "schedule", version }),
      fired: () => this.options.wake(),
    };
  }

  async prune(): Promise<void> {
    await this.#requests.prune();
    await this.#book.prune(Date.now());
  }

  /** Where nodes cannot get each other's versions, the run is of the leader's, whichever node asks. */
  async #ask({ plan, version }: ServedTask, wish: Pick<NewRequest, "requestedBy" | "mode">): Promise<boolean> {
    const { leadership, sharesVersions } = this.options;
    const entry = leadership.isLeader || sharesVersions ? undefined : await this.#book.find(scheduleName(plan.id));
    const isAdded = await this.#requests.add({ ...wish, task: plan.id, version: entry?.version ?? version });
    this.options.wake();
    return isAdded;
  }

  async #isBusy(task: string): Promise<boolean> {
    const { store } = this.options;
    if ((await this.#requests.latest(task))?.status === "open") return true;
    // A process that is leaving a run that has ended, or has died there, holds nothing up.
    return (await store.isLeased(task)) && (await store.runs({ task, limit: 1 }))[0]?.status === "running";
  }
}
