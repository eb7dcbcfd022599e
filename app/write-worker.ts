// The entry point of the writer thread.
import { type MessagePort, parentPort } from "node:worker_threads";
// Nearly every run has a database, whose code so loads while the main thread reads the rule.
import "../adapters/database/sql-target.ts";
import { SqliteRunStore } from "../adapters/state/sqlite-store.ts";
import { StateFolder } from "../adapters/state/state-folder.ts";
import { Link, type Remote } from "../engine/workers/link.ts";
import { WriterSide } from "../engine/workers/writer-side.ts";
import type { RunWritingListener } from "../engine/workers/writer-thread.ts";
import type { BlockPlan, Plan } from "../rdf/plan.ts";
import { openSinks } from "../services/run/sinks.ts";
import { createTarget } from "../services/run/targets.ts";

let opened: SqliteRunStore | undefined;

new Link(parentPort as MessagePort, {
  state: () => ({ close: () => opened?.close() }),
  run({ plan, folder: path }: { plan: Plan; folder: string }, listener: Remote<RunWritingListener>) {
    const folder = new StateFolder(path);
    const store = (opened ??= new SqliteRunStore(path));
    const parts = {
      store,
      createTarget: (block: BlockPlan, signal: AbortSignal) => createTarget(plan, block, folder, signal),
      openSinks: () => openSinks(plan, folder),
    };
    return new WriterSide(parts, listener);
  },
});
