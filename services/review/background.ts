import type { ServerContext } from "../../app/server/context.ts";
import { messageOf } from "../../engine/errors.ts";
import { packageFile } from "../../engine/package.ts";
import { ProcessPool } from "../../engine/workers/process-pool.ts";
import { noteDelay, tasksWithApprovals } from "./approvals.ts";
import type { ReviewJob } from "./operations.ts";
import type { Publication } from "./publishing.ts";
import type { Review } from "./tables.ts";
import type { Subpage } from "./types.ts";

/** What was finished by then is kept, and the next attempt goes on from there. */
const PUBLISH_TIMEOUT_MS = 15 * 60_000;
const FETCH_TIMEOUT_MS = 3 * 60_000;

interface Pool {
  /** The versions of the plug-ins that its processes load, which they cannot load again. */
  code: string;
  processes: ProcessPool;
  calls: number;
}

/** Does in child processes the parts of review that run a rule. */
export class ReviewProcesses {
  /** The tasks that are being published, each with whether more has been approved meanwhile. */
  readonly #publishing = new Map<string, { isStale: boolean; done: Promise<void> }>();
  #pool: Pool | undefined;
  readonly #pools = new Set<ProcessPool>();
  #isClosed = false;

  constructor(
    private readonly context: ServerContext,
    private readonly review: Review,
  ) {}

  /** Starts publishing whatever is approved. It does not wait for that. */
  async publish(): Promise<void> {
    // Another version of the rule would write other rows. The leader's chore publishes those tasks.
    const differing = this.context.tasks.differing();
    for (const task of await tasksWithApprovals(this.review)) if (!differing.includes(task)) this.#start(task);
  }

  fetchSubpages(task: string, subpages: ReviewJob["subpages"], signal: AbortSignal): Promise<Subpage[]> {
    return this.#call(task, subpages, FETCH_TIMEOUT_MS, signal) as Promise<Subpage[]>;
  }

  async close(): Promise<void> {
    this.#isClosed = true;
    await Promise.all([...this.#pools].map((pool) => pool.close()));
    await Promise.all([...this.#publishing.values()].map(({ done }) => done));
  }

  #start(task: string): void {
    const busy = this.#publishing.get(task);
    if (busy) busy.isStale = true;
    else if (!this.#isClosed) this.#publishing.set(task, { isStale: false, done: this.#publishTask(task) });
  }

  async #publishTask(task: string): Promise<void> {
    const { log } = this.context;
    let outcome: Partial<Publication>;
    try {
      outcome = (await this.#call(task, undefined, PUBLISH_TIMEOUT_MS)) as Publication;
    } catch (error) {
      outcome = { delay: messageOf(error) };
    }
    const isStale = this.#publishing.get(task)?.isStale;
    this.#publishing.delete(task);
    if (this.#isClosed) return;
    const { published = [], returned = [], delay } = outcome;
    if (outcome.hasAdvanced)
      log.info({ task, published: published.length, returned: returned.length }, "approved records");
    try {
      if (delay !== undefined) {
        log.warn({ task, reason: delay }, "approved records are not published yet");
        await noteDelay(this.review, task, delay);
      }
      // Only progress wakes the other tasks, or two that are held up would wake each other for ever.
      if (outcome.hasAdvanced) await this.publish();
      else if (isStale) this.#start(task);
    } catch (error) {
      log.error({ task, err: error }, "approved records cannot be read");
    }
  }

  async #call(id: string, subpages: ReviewJob["subpages"], timeoutMs: number, signal?: AbortSignal): Promise<unknown> {
    const { state, tasks } = this.context;
    const task = tasks.list().find(({ plan }) => plan.id === id) ?? id;
    const job: ReviewJob = { state: { location: state.location, node: state.node }, task, subpages };
    const pool = this.#currentPool();
    pool.calls++;
    try {
      return await pool.processes.call(job, { timeoutMs, signal });
    } finally {
      if (--pool.calls === 0 && pool !== this.#pool) await this.#retire(pool.processes);
    }
  }

  #currentPool(): Pool {
    const plans = this.context.tasks.list().map(({ plan }) => plan);
    const code = plans.flatMap((plan) => plan.blocks.flatMap((block) => block.class?.version ?? [])).join();
    if (this.#pool?.code === code) return this.#pool;
    if (this.#pool?.calls === 0) void this.#retire(this.#pool.processes);
    const processes = new ProcessPool(packageFile("dist/app/server/parts/review/worker.js"));
    this.#pools.add(processes);
    return (this.#pool = { code, processes, calls: 0 });
  }

  async #retire(pool: ProcessPool): Promise<void> {
    await pool.close();
    this.#pools.delete(pool);
  }
}
