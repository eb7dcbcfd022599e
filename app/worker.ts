// The entry point of the worker threads.
import { Console } from "node:console";
import { writeSync } from "node:fs";
import { inspect } from "node:util";
import { threadId, workerData } from "node:worker_threads";
import { codeOf, messageOf, PageError } from "../engine/errors.ts";
import { PageSlots } from "../engine/workers/page-slots.ts";
import { ProgressBoard } from "../engine/workers/progress-board.ts";
import type { WorkerData, WorkerJob, WorkerPlan, WorkerReply } from "../engine/workers/protocol.ts";
import { Extractor } from "../filters/page/extractor.ts";

const MAX_PLANS = 64;
const extractors = new Map<string, Extractor>();
const shared = workerData as WorkerData;
const board = new ProgressBoard(shared.progress);
const pages = new PageSlots(shared.pages);
let slot = 0;
let lastJob: Promise<unknown> = Promise.resolve();

// Standard output carries data only, whatever a plug-in prints.
globalThis.console = new Console(process.stderr);

function createExtractor(json: Uint8Array): Extractor {
  const plan = JSON.parse(Buffer.from(json).toString()) as WorkerPlan;
  return new Extractor(plan, {
    async instantiate({ class: { name = "", options = {} } = {} }) {
      const { loadClass } = await import("../services/rules/classes.ts");
      return new (await loadClass(name, "FilterThread", plan.directory)).Class(options, plan.directory);
    },
    inspect: async (sightings, page) => (await import("../authoring/explain/inspect.ts")).inspect(sightings, page),
    onTurn(filter, remainingMs) {
      board.note(slot, { filter: plan.filters.indexOf(filter), thread: threadId, deadline: Date.now() + remainingMs });
    },
  });
}

/** Jobs take turns, so that only one page's tree is alive and each filter is timed on its own work. */
export default function enqueue(job: WorkerJob): Promise<WorkerReply> {
  const reply = lastJob.then(() => run(job));
  lastJob = reply.catch(() => undefined);
  return reply;
}

async function run(job: WorkerJob): Promise<WorkerReply> {
  ({ slot } = job);
  if (job.source.kind === "page" && job.bytesInSlot !== undefined) job.source.bytes = pages.get(slot, job.bytesInSlot);
  let extractor = extractors.get(job.plan.id);
  if (!extractor) {
    if (extractors.size >= MAX_PLANS) extractors.clear();
    extractors.set(job.plan.id, (extractor = createExtractor(job.plan.json)));
  }
  try {
    return JSON.stringify(await extractor.extract(job));
  } catch (error) {
    if (process.env.SLUICE_DEBUG) writeSync(2, `${inspect(error)}\n`);
    return { code: error instanceof PageError ? codeOf(error) : "filter-error", message: messageOf(error) };
  } finally {
    board.clear(slot);
  }
}
