import { type StateAddress, StateFolder } from "../../adapters/state/state-folder.ts";
import { PageError } from "../../engine/errors.ts";
import { asText } from "../../engine/values.ts";
import { DirectExtraction } from "../rules/direct-extraction.ts";
import type { LoadedTask } from "../rules/load.ts";
import { forgetTask } from "../run/forget.ts";
import { Runtime } from "../run/runtime.ts";
import { type LibraryKind, toEntry } from "./entries.ts";
import { type ListFile, readListFile } from "./list-file.ts";

export interface DrawnKeywords {
  /** Those of most pages first. */
  keywords: { keyword: string; pages: number }[];
  failures: { page: string; message: string }[];
}

export function readList({ kind, ...file }: ListFile & { kind: LibraryKind }): string[] {
  return readListFile(kind, file);
}

/** `pages` are addresses or files. */
export async function drawKeywords({ pages }: { pages: string[] }, signal?: AbortSignal): Promise<DrawnKeywords> {
  const found = new Map<string, DrawnKeywords["keywords"][number]>();
  const failures: DrawnKeywords["failures"] = [];
  const extraction = await DirectExtraction.open("keywords", {}, pages);
  try {
    for (const page of new Set(pages)) {
      signal?.throwIfAborted();
      try {
        for (const { keyword } of await extraction.rowsOf({ page }, () => undefined)) {
          const entry = toEntry("keywords", asText(keyword));
          if (!("value" in entry)) continue;
          const known = found.get(entry.identity) ?? { keyword: entry.value, pages: 0 };
          found.set(entry.identity, { ...known, pages: known.pages + 1 });
        }
      } catch (error) {
        if (!(error instanceof PageError)) throw error;
        failures.push({ page, message: error.message });
      }
    }
  } finally {
    await extraction.close();
  }
  return { keywords: [...found.values()].sort((a, b) => b.pages - a.pages), failures };
}

/** Forgets a task, and drops its tables too. */
export async function dropTask({ state, task }: { state: StateAddress; task: LoadedTask }): Promise<void> {
  const folder = new StateFolder(...state);
  await forgetTask(folder, task.plan.id, task);
  const runtime = new Runtime(folder);
  try {
    for (const block of task.plan.blocks.filter(({ table }) => table !== undefined)) {
      const target = await runtime.dependencies(task).createTarget(block);
      const drop = { texts: [`drop table if exists "${block.table}"`], values: [] };
      await target
        .connect()
        .then(() => target.setUp(drop))
        .finally(() => target.close());
    }
  } finally {
    await runtime.close();
  }
}
