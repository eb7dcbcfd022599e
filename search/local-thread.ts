// Import this only dynamically: the build then gives it a file of its own, which a thread can start from.
import { parentPort, workerData } from "node:worker_threads";
import { type Operations, operationsOn } from "./operations.ts";
import { SearchIndex } from "./search-index.ts";
import { openCalls, Thread } from "./threads.ts";

const ROLE = "sluicebox:search";

const started = workerData as { role?: string; folder: string } | null;
if (parentPort && started?.role === ROLE) {
  let operations: Operations | undefined;
  openCalls(parentPort, () => (operations ??= operationsOn(new SearchIndex(started.folder))));
}

/** An index on a thread of its own. */
export function indexThread(folder: string): Thread {
  return new Thread(new URL(import.meta.url), { role: ROLE, folder });
}
