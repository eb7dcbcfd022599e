// Drops all that Sluicebox keeps of a task. The user's tables and downloaded files stay.
import { existsSync } from "node:fs";
import { rm } from "node:fs/promises";
import { type StateAddress, StateFolder } from "../../adapters/state/state-folder.ts";
import type { RunStore, StoredRun } from "../../engine/contracts/run-store.ts";
import type { RecordSink } from "../../engine/contracts/target.ts";
import { UsageError } from "../../engine/errors.ts";
import { asMissing, viewOfStored } from "../../engine/publish/versions.ts";
import { addressOf } from "../../engine/records/block-match.ts";
import type { BlockPlan, Plan } from "../../rdf/plan.ts";
import * as review from "../review/forget.ts";
import { chooseTasks, compileText, type LoadedTask } from "../rules/load.ts";
import { Runtime } from "./runtime.ts";

const PAGE_SIZE = 500;

/** What forgetting a task deletes. */
export interface Inventory {
  task: string;
  runs: number;
  records: number;
  inReview: number;
  /** The databases whose hashcodes go. */
  databases: string[];
}

/**
 * The state goes last, so that after a failure the same call finishes the job.
 *
 * @param rule Names the task's databases. Without it only the one in the state is reached.
 * @param confirm Is told what will go, and gives whether to go on.
 */
export async function forgetTask(
  folder: StateFolder,
  task: string,
  rule: LoadedTask | undefined,
  confirm: (inventory: Inventory) => Promise<boolean> = () => Promise.resolve(true),
): Promise<boolean> {
  const runtime = new Runtime(folder);
  const { store } = runtime;
  const services = folder.hasServices ? await folder.openServices() : undefined;
  try {
    if (await store.isLeased(task)) throw new UsageError("already-running", `task "${task}" is running; stop it first`);
    const runs = await store.runs({ task, limit: Number.MAX_SAFE_INTEGER });
    const { plan, source } = rule ?? withoutRule(task);
    // A file that is not there has no hashcodes, and opening it would make it.
    const blocks = plan.blocks.filter(
      ({ connection }) =>
        connection &&
        (connection.dialect !== "sqlite" ||
          (folder.url !== undefined && !connection.location) ||
          existsSync(connection.location ?? folder.dataFile)),
    );
    const inventory: Inventory = {
      task,
      runs: runs.length,
      records: runs[0] ? await store.countPublished(task, runs[0].layout.output) : 0,
      inReview: services ? await review.countOfTask(services, task) : 0,
      databases: [
        ...new Set(
          blocks.map((block) => addressOf(block) ?? (folder.url === undefined ? folder.dataFile : folder.name)),
        ),
      ],
    };
    if (!(await confirm(inventory))) return false;

    const lease = await store.lease(task);
    try {
      for (const block of blocks) {
        const target = await runtime.dependencies({ plan, source }).createTarget({ ...block, class: undefined });
        await target
          .connect()
          .then(() => target.forget())
          .finally(() => target.close());
      }
      await dropFromIndex(folder, store, runs);
      if (services && inventory.inReview > 0) await review.forgetTask(services, task);
      await rm(folder.cookieFile(task), { force: true });
      await rm(folder.archiveFolder(task), { force: true, recursive: true });
      await rm(folder.columnsFolder(task), { force: true, recursive: true });
      await lease.erase();
    } finally {
      await lease.release();
    }
    return true;
  } finally {
    await services?.destroy();
    await runtime.close();
  }
}

/** Forgets a deleted task whose id a rule is to take. That rule's databases may hold its hashcodes. `file` is absolute. */
export async function forgetInherited(order: {
  state: StateAddress;
  task: string;
  file: string;
  text: string;
}): Promise<void> {
  const { state, task, file, text } = order;
  const [plan] = chooseTasks((await compileText(file, text)).plans, { task });
  await forgetTask(new StateFolder(...state), task, { plan, source: { file, params: {} } });
}

function withoutRule(id: string): LoadedTask {
  const block = { id, connection: { dialect: "sqlite" }, sqls: [], setup: [] } as unknown as BlockPlan;
  return {
    plan: { id, directory: ".", blocks: [block], secrets: [] } as unknown as Plan,
    source: { file: "", params: {} },
  };
}

/** The index follows the first block, and any block may once have been the first. */
async function dropFromIndex(folder: StateFolder, store: RunStore, runs: StoredRun[]): Promise<void> {
  const layouts = new Map(
    runs.flatMap(({ layout }) => layout.blocks.slice(0, 1).map((block) => [block.id, { layout, block }])),
  );
  let index: RecordSink | undefined;
  try {
    for (const { layout, block } of layouts.values())
      for (
        let before: number | undefined, page;
        (page = await store.latest(layout.task, block.id, before, PAGE_SIZE)).length > 0;
      ) {
        before = page.at(-1)?.position;
        const records = page.map((stored) => viewOfStored(layout, { ...block, hashcode: [], uses: [] }, stored));
        const indexed = records
          .filter(({ documents }) => documents.length > 0)
          .map((record) => asMissing(record, "delete", 0));
        if (indexed.length === 0) continue;
        index ??= await (await import("./index-sink.ts")).openIndexSink(folder);
        await index.accept(
          indexed.map((record) => ({ record, change: "missing", news: "missing", filled: [], hasReturned: false })),
        );
      }
  } finally {
    await index?.close();
  }
}
