// The parts of review that run a rule's plug-ins and regexes, which may hang or crash. A server does them in a child process.
import { type StateAddress, StateFolder } from "../../adapters/state/state-folder.ts";
import type { ServedTask } from "../../engine/contracts/rule-version.ts";
import { UsageError } from "../../engine/errors.ts";
import { recallBlocks } from "../../engine/publish/known-blocks.ts";
import { type LoadedTask, loadTaskOfRun } from "../rules/load.ts";
import { pinCode } from "../rules/plugin-code.ts";
import { Runtime } from "../run/runtime.ts";
import { TaskResources } from "./task-resources.ts";
import { type Publication, publishApproved } from "./publishing.ts";
import { fetchSubpages } from "./subpages.ts";
import type { Review } from "./tables.ts";
import type { Subpage } from "./types.ts";

export interface ReviewOrder {
  state: StateAddress;
  /** One that is given by its id is loaded as it last ran. */
  task: ServedTask | string;
}

export type SubpageRequest = Parameters<typeof fetchSubpages>[2];

export function publishTask(order: ReviewOrder, signal: AbortSignal): Promise<Publication> {
  return withResources(order, signal, publishApproved);
}

export function fetchLinks(order: ReviewOrder & { request: SubpageRequest }, signal: AbortSignal): Promise<Subpage[]> {
  return withResources(order, signal, (review, resources) => fetchSubpages(review, resources, order.request));
}

/** Lends a task's fetcher, workers and databases. */
export async function withResources<Result>(
  { state, task }: ReviewOrder,
  signal: AbortSignal,
  use: (review: Review, resources: TaskResources) => Promise<Result>,
): Promise<Result> {
  pinCode(typeof task === "string" ? undefined : task.code);
  const runtime = new Runtime(new StateFolder(...state), { sharesHosts: true });
  const review = { db: await runtime.folder.openServices(), store: runtime.store };
  let resources: TaskResources | undefined;
  try {
    const loaded = typeof task === "string" ? await loadLastRun(review, task) : task;
    const plan = await recallBlocks(loaded.plan, loaded.source.params, runtime.store);
    return await use(review, (resources = new TaskResources(plan, runtime.dependencies(loaded), signal)));
  } finally {
    await resources?.close();
    await review.db.destroy();
    await runtime.close();
  }
}

async function loadLastRun({ store }: Review, task: string): Promise<LoadedTask> {
  const [run] = await store.runs({ task, limit: 1 });
  if (!run) throw new UsageError("unknown-task", `task "${task}" has never run with this state`);
  return (await loadTaskOfRun(run)).tasks[0] as LoadedTask;
}
