// The entry point of the worker threads.
import { Console } from "node:console";
import type { TransportSettings } from "../adapters/http/transport.ts";
import type { WorkerReply, WorkerTask } from "../engine/workers/protocol.ts";
import { type WorkerParts, WorkerSide } from "../engine/workers/worker-side.ts";
import { Extractor } from "../filters/page/extractor.ts";

// Standard output carries data only, whatever a plug-in prints.
globalThis.console = new Console(process.stderr);

const parts: WorkerParts = {
  senderFor: async (settings: TransportSettings, busyMs) =>
    new (await import("../adapters/http/worker-sender.ts")).WorkerSender(settings, busyMs),
  filtersFor: (plan, onTurn) =>
    new Extractor(plan, {
      async instantiate({ class: { name = "", options = {} } = {} }) {
        const { loadClass } = await import("../services/rules/classes.ts");
        return new (await loadClass(name, "FilterThread", plan.directory)).Class(options, plan.directory);
      },
      inspect: async (sightings, page) => (await import("../authoring/explain/inspect.ts")).inspect(sightings, page),
      onTurn,
    }),
};

let side: WorkerSide | undefined;

export default function perform(task: WorkerTask): Promise<WorkerReply[]> | WorkerReply[] {
  if (Array.isArray(task)) return Promise.all(task.map((job) => (side as WorkerSide).perform(job)));
  side = new WorkerSide(task.port, task.board, parts);
  return [];
}
