import { setImmediate as nextTurn } from "node:timers/promises";
import type { Changes, Job, NewJob, RunState } from "../contracts/run-store.ts";
import type { Journal } from "../publish/journal.ts";
import { HostPace } from "./host-pace.ts";
import { HostQueues } from "./host-queues.ts";
import { Notifier } from "../waiting.ts";

/** The most finished work that a kill can cost. */
const COMMIT_INTERVAL_MS = 50;
const MAX_JOBS_IN_HAND = 1024;

export interface DispatchOptions {
  state: Pick<RunState, "awaitMoreWork" | "shared">;
  /** Gives nothing while the databases are behind. */
  claim(...values: Parameters<RunState["claim"]>): Promise<Job[] | undefined>;
  journal: Journal;
  /** Requests at once to one host. */
  concurrency: number;
  /** Requests at once to all hosts. */
  maxRequests?: number;
  /** Aborted by the dispatcher when a job ends the run. */
  stop: AbortController;
  perform(job: Job): Promise<Partial<Changes>>;
  /** True for a job that all further work waits for. */
  isUrgent(job: Job): boolean;
  /** True while the workers are behind. */
  isHeldBack(): boolean;
}

/** Takes jobs from the store, a bounded number at a time, and commits what they did, until none is left. */
export async function dispatch(options: DispatchOptions): Promise<void> {
  const { state, journal, stop } = options;
  // Beside those on the wire, a host has jobs on the workers, and some ready so that it never waits for a commit.
  const fullQueue = options.concurrency * 2 + 16;
  // Jobs that this process cannot start soon are better left to others.
  const mostInHand = Math.min(MAX_JOBS_IN_HAND, (options.maxRequests ?? Infinity) * 3 + 16);
  const hostQueues = new HostQueues(options.concurrency);
  const { inHand } = hostQueues;
  const pace = state.shared && new HostPace();
  const running = new Set<Promise<void>>();
  const notifier = new Notifier();

  const start = (job: Job): void => {
    let added: NewJob[] = [];
    const done = options
      .perform(job)
      .then(
        (changes) => {
          journal.add(changes);
          added = changes.jobs ?? [];
        },
        (error: unknown) => stop.abort(error),
      )
      .finally(() => {
        running.delete(done);
        pace?.finished(job.host);
        if (hostQueues.finish(job.host, added)) notifier.notify();
      });
    running.add(done);
  };

  try {
    while (!stop.signal.aborted) {
      await journal.commit();
      if (!options.isHeldBack()) {
        hostQueues.beginClaim();
        const wasIdle = running.size === 0 && journal.isEmpty;
        // With many hosts each gets a smaller share, so that the slow ones leave room for the rest.
        const share = Math.floor(mostInHand / (inHand.size + 1));
        const perHost = Math.min(fullQueue, Math.max(options.concurrency, share));
        const unearned = pace ? Math.min(perHost, options.concurrency * 2) : perHost;
        const busy = pace?.discount(inHand, perHost - unearned) ?? inHand;
        const room = mostInHand - running.size;
        const claimed = await options.claim(room, unearned, busy);
        const jobs = claimed ?? [];
        // Other processes may add to any host.
        const mayHaveMissed = jobs.length >= room || state.shared !== undefined;
        if (claimed) hostQueues.endClaim(jobs, perHost, mayHaveMissed);
        const urgent = jobs.filter((job) => options.isUrgent(job));
        urgent.forEach(start);
        // Their requests leave before the others take their hosts' places.
        if (urgent.length > 0 && jobs.length > urgent.length) await nextTurn();
        for (const job of jobs) if (!urgent.includes(job)) start(job);
        if (wasIdle && claimed?.length === 0) {
          if (await state.awaitMoreWork()) continue;
          return;
        }
      }
      await notifier.wait(COMMIT_INTERVAL_MS);
      // Jobs that are answered from the cache never touch the event loop, and would starve it.
      await nextTurn();
    }
  } catch (error) {
    stop.abort(error);
    // A failed commit may have lost a job's children, so nothing after it may be committed.
    await Promise.all(running);
    throw error;
  }
  await Promise.all(running);
  await journal.commit();
  stop.signal.throwIfAborted();
}
