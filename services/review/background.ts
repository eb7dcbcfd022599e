import { messageOf } from "../../engine/errors.ts";
import type { CallOptions, Remote } from "../../engine/processes/pool.ts";
import type { ServiceContext } from "../context.ts";
import { noteDelay, tasksWithApprovals } from "./approvals.ts";
import { loadDraft } from "./draft.ts";
import type * as Operations from "./operations.ts";
import type { Publication } from "./publishing.ts";
import type { Review } from "./tables.ts";
import type { Subpage } from "./types.ts";

/** What was finished by then is kept, and the next attempt goes on from there. */
const PUBLISH_TIMEOUT_MS = 15 * 60_000;
const FETCH_TIMEOUT_MS = 3 * 60_000;

/** Does in child processes the parts of review that run a rule. */
export class BackgroundReview {
  /** The tasks that are being published, each with whether more has been approved meanwhile. */
  readonly #publishing = new Map<string, { isStale: boolean; done: Promise<void> }>();
  #isClosed = false;

  constructor(
    private readonly context: ServiceContext,
    private readonly review: Review,
    private readonly remote: Remote<typeof Operations>,
  ) {}

  /** Starts publishing whatever is approved. It does not wait for that. */
  async publish(): Promise<void> {
    // Another version of the rule would write other rows. The leader's chore publishes those tasks.
    const differing = this.context.tasks.differing();
    for (const task of await tasksWithApprovals(this.review)) if (!differing.includes(task)) this.#start(task);
  }

  async fetchLinks(request: Operations.SubpageRequest, signal: AbortSignal): Promise<Subpage[]> {
    const { item } = await loadDraft(this.review.db, request.id);
    return this.remote.fetchLinks({ ...this.#orderFor(item.task), request }, this.#limits(FETCH_TIMEOUT_MS, signal));
  }

  /** Resolves once the processes, which are the caller's to end, have gone. */
  async close(): Promise<void> {
    this.#isClosed = true;
    await Promise.all([...this.#publishing.values()].map(({ done }) => done));
  }

  #start(task: string): void {
    const busy = this.#publishing.get(task);
    if (busy) busy.isStale = true;
    else if (!this.#isClosed) this.#publishing.set(task, { isStale: false, done: this.#publishTask(task) });
  }

  async #publishTask(task: string): Promise<void> {
    const { log } = this.context;
    let result: Partial<Publication>;
    try {
      result = await this.remote.publishTask(this.#orderFor(task), this.#limits(PUBLISH_TIMEOUT_MS));
    } catch (error) {
      result = { delay: messageOf(error) };
    }
    const isStale = this.#publishing.get(task)?.isStale;
    this.#publishing.delete(task);
    if (this.#isClosed) return;
    const { published = [], returned = [], delay } = result;
    if (result.hasAdvanced)
      log.info({ task, published: published.length, returned: returned.length }, "approved records");
    try {
      if (delay !== undefined) {
        log.warn({ task, reason: delay }, "approved records are not published yet");
        await noteDelay(this.review, task, delay);
      }
      // Only progress wakes the other tasks, or two that are held up would wake each other for ever.
      if (result.hasAdvanced) await this.publish();
      else if (isStale) this.#start(task);
    } catch (error) {
      log.error({ task, err: error }, "approved records cannot be read");
    }
  }

  #orderFor(id: string): Operations.ReviewOrder {
    const { state, tasks } = this.context;
    return { state: state.address, task: tasks.catalogue.find(id) ?? id };
  }

  #limits(timeoutMs: number, signal?: AbortSignal): CallOptions {
    const blocks = this.context.tasks.list().flatMap(({ plan }) => plan.blocks);
    return { timeoutMs, signal, pluginVersions: blocks.flatMap((block) => block.class?.version ?? []).join() };
  }
}
