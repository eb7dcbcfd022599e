// The entry point of the writer thread.
import { type MessagePort, parentPort, workerData } from "node:worker_threads";
import { SqliteRunStore } from "../adapters/state/sqlite-store.ts";
import { StateFolder } from "../adapters/state/state-folder.ts";
import { Link, type Remote } from "../engine/workers/link.ts";
import { WriterSide } from "../engine/workers/writer-side.ts";
import type { RunWritingListener } from "../engine/workers/writer-thread.ts";
import type { BlockPlan, Plan } from "../rdf/plan.ts";
import { openSinks } from "../services/run/sinks.ts";
import { createTarget } from "../services/run/targets.ts";

const folder = new StateFolder(workerData as string);
const store = new SqliteRunStore(folder.path);

new Link(parentPort as MessagePort, {
  state: () => store,
  run(plan: Plan, listener: Remote<RunWritingListener>) {
    const parts = {
      store,
      createTarget: (block: BlockPlan, signal: AbortSignal) => createTarget(plan, block, folder, signal),
      openSinks: () => openSinks(plan, folder),
    };
    return new WriterSide(parts, listener);
  },
});
