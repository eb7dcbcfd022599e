// A task's records are stored under its id, so an id belongs to one rule file, and a rule keeps its id.
import { readFile, realpath } from "node:fs/promises";
import path from "node:path";
import type { RunStore, StoredRun } from "../../engine/contracts/run-store.ts";
import { UsageError } from "../../engine/errors.ts";
import { pastsInState } from "../../engine/publish/known-blocks.ts";
import { destinationOf } from "../../engine/records/block-match.ts";
import { isDigestOf } from "../../engine/run/rule-digests.ts";
import { decodeText } from "../../engine/web/charset.ts";
import { type LoadedTask, loadRules } from "../rules/load.ts";

const RUNS_LOOKED_AT = 200;

/** @param isShared Each machine of a shared state has its own copy of a rule file, in a folder of its choosing. */
export async function checkOwner({ plan, source }: LoadedTask, store: RunStore, isShared: boolean): Promise<void> {
  const [last] = await store.runs({ task: plan.id, limit: 1 });
  if (!last) return checkRenaming({ plan, source }, store);
  const owner = last.source.file;
  if (owner === source.file || (isShared && path.basename(owner) === path.basename(source.file))) return;
  const [ownPath, ownersPath] = await Promise.all(
    [source.file, owner].map((file) => realpath(file).catch(() => undefined)),
  );
  if (ownersPath === undefined || ownersPath === ownPath || !(await stillHasTask(last))) return;
  throw new UsageError(
    "task-id-taken",
    `the task id "${plan.id}" belongs to ${owner} in this state, and ${source.file} would take over its records; give this task another id or another --state, or remove the other file if this one replaces it`,
  );
}

/** Under a new id the same rule would write every record into the same tables again. */
async function checkRenaming({ plan, source }: LoadedTask, store: RunStore): Promise<void> {
  if (!plan.blocks.some(({ table, sqls }) => sqls.length > 0 || (table !== undefined && table !== plan.id))) return;
  const runs = await store.runs({ limit: RUNS_LOOKED_AT });
  const earlier = runs.find((run) => run.source.file === source.file && isDigestOf(plan, run.planDigest));
  // A statement's text is no part of that digest, so the places that they write to are compared too.
  if (!earlier || !(await writesAlike(plan, earlier.task, store)) || (await stillHasTask(earlier))) return;
  throw new UsageError(
    "task-renamed",
    `this rule has run as task "${earlier.task}", and as "${plan.id}" it would write every record a second time; put the earlier id back, or run "sluice forget ${earlier.task}" first if that is what you want`,
  );
}

async function writesAlike(plan: LoadedTask["plan"], task: string, store: RunStore): Promise<boolean> {
  const pasts = await pastsInState({ id: task }, store);
  return plan.blocks.some((block) =>
    destinationOf(block).tables.some((table) => pasts.some(({ tables }) => tables.includes(table))),
  );
}

async function stillHasTask({ task, source }: StoredRun): Promise<boolean> {
  try {
    return (await loadRules([source.file], source.params)).tasks.some(({ plan }) => plan.id === task);
  } catch {
    // A file with a mistake, or one that needs other variables, is still that task's.
    return (await readFile(source.file).then(decodeText, () => "")).includes(task);
  }
}
