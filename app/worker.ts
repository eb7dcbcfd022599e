// The entry point of the worker threads.
import { Console } from "node:console";
import { codeOf, messageOf, PageError } from "../engine/errors.ts";
import type { WorkerJob, WorkerPlan, WorkerReply } from "../engine/workers/protocol.ts";
import { Extractor } from "../filters/page/extractor.ts";

const MAX_PLANS = 64;
const extractors = new Map<string, Extractor>();
let progress: Float64Array;

// Standard output carries data only, whatever a plug-in prints.
globalThis.console = new Console(process.stderr);

function createExtractor(json: Uint8Array): Extractor {
  const plan = JSON.parse(Buffer.from(json).toString()) as WorkerPlan;
  return new Extractor(plan, {
    async instantiate({ class: { name = "", options = {} } = {} }) {
      const { loadClass } = await import("./classes.ts");
      return new (await loadClass(name, "FilterThread", plan.directory)).Class(options, plan.directory);
    },
    onTurn(filter, remainingMs) {
      progress[0] = plan.filters.indexOf(filter);
      progress[1] = Date.now() + remainingMs;
    },
  });
}

export default async function run(job: WorkerJob): Promise<WorkerReply> {
  ({ progress } = job);
  let extractor = extractors.get(job.plan.id);
  if (!extractor) {
    if (extractors.size >= MAX_PLANS) extractors.clear();
    extractors.set(job.plan.id, (extractor = createExtractor(job.plan.json)));
  }
  try {
    return JSON.stringify(await extractor.extract(job));
  } catch (error) {
    return { code: error instanceof PageError ? codeOf(error) : "filter-error", message: messageOf(error) };
  } finally {
    progress[1] = 0;
  }
}
