// Gives a plan's blocks the ids that their records are stored under, and what is remembered of their earlier forms.
import type { BlockPlan, Plan } from "../../rdf/plan.ts";
import type { Changes, RunStore } from "../contracts/run-store.ts";
import type { Target } from "../contracts/target.ts";
import { UsageError } from "../errors.ts";
import { destinationOf, type HasTable, matchBlocks, pastOfFirstFormat } from "../records/block-match.ts";
import { advance } from "../records/advance-past.ts";
import type { BlockPast, KnownBlock, KnownPlan } from "../records/block-past.ts";
import { isDecidable } from "../records/identity.ts";
import { layoutOf } from "../records/record-view.ts";
import { digestOf, type Json } from "../values.ts";
import { viewOfStored } from "./versions.ts";

const SPACE = "blocks 1";

/** The plan as of the start of a run. */
export type KnownSince = (startedAt: number) => KnownPlan;

/**
 * For a run that is about to begin. It throws, before anything is written, if an edit leaves it unclear which stored
 * record is which.
 *
 * @param targets By the ids that the rule gives the blocks.
 */
export async function recognizeBlocks(
  plan: Plan,
  params: Record<string, string>,
  store: RunStore,
  targets: ReadonlyMap<string, Target>,
): Promise<KnownSince> {
  let pasts = await pastsInState(plan, store);
  // The databases have a copy, for a state that is new or was deleted.
  if (pasts.length === 0) pasts = (await Promise.all([...targets.values()].map((target) => target.pasts()))).flat();
  pasts = [...new Map(pasts.map((past) => [past.id, past])).values()];
  const before = matchBlocks(plan, pasts, await tablesIn(plan, pasts, targets));
  const knownSince: KnownSince = (startedAt) => knownPlan(plan, before, startedAt, params);
  const known = knownSince(Date.now());
  for (const [index, block] of known.blocks.entries()) {
    const target = targets.get(block.name);
    if (!target) continue;
    await target.noticeDrops(block.id);
    const [stored] = await store.latest(plan.id, block.id, undefined, 1);
    const latest = stored && viewOfStored(layoutOf(known), block, stored);
    if (!isDecidable(before[index] as BlockPast, block.past, latest) && (await target.hasRecords(block.id)))
      throw undecidable(plan.id, block, latest !== undefined);
  }
  return knownSince;
}

/** For publishing between runs. */
export async function recallBlocks(plan: Plan, params: Record<string, string>, store: RunStore): Promise<KnownPlan> {
  return knownPlan(
    plan,
    matchBlocks(plan, await pastsInState(plan, store), () => true),
    Date.now(),
    params,
  );
}

/** Blocks that the rule no longer has stay, in case it gets them back. */
export function memoryOf({ blocks }: KnownPlan): Changes["memory"] {
  return blocks.map(({ id, past }) => ({ space: SPACE, key: id, value: past as unknown as Json }));
}

export async function pastsInState({ id: task }: Pick<Plan, "id">, store: RunStore): Promise<BlockPast[]> {
  const pasts = Object.values(await store.recall(task, SPACE)) as unknown as BlockPast[];
  const [last] = pasts.length > 0 ? [] : await store.runs({ task, limit: 1 });
  return last?.layout.blocks.map(({ id }) => pastOfFirstFormat(id, last.startedAt + 1)) ?? pasts;
}

function knownPlan(plan: Plan, before: BlockPast[], startedAt: number, params: Record<string, string>): KnownPlan {
  const run = { startedAt, params: digestOf(Object.entries(params).sort()) };
  const blocks = plan.blocks.map((block, index): KnownBlock => {
    const past = advance(plan, block, before[index] as BlockPast, run);
    return { ...block, id: past.id, name: block.id, past };
  });
  return { ...plan, blocks, output: blocks.find(({ name }) => name === plan.output)?.id ?? plan.output };
}

async function tablesIn(plan: Plan, pasts: BlockPast[], targets: ReadonlyMap<string, Target>): Promise<HasTable> {
  const found = new Map<BlockPlan, Set<string>>();
  for (const block of pasts.length > 0 ? plan.blocks : []) {
    const { place, tables } = destinationOf(block);
    const names = new Set([...tables, ...pasts.flatMap((past) => (past.place === place ? past.tables : []))]);
    for (const name of names) if (!(await targets.get(block.id)?.hasTable(name))) names.delete(name);
    found.set(block, names);
  }
  return (block, table) => found.get(block)?.has(table) ?? false;
}

function undecidable(task: string, block: KnownBlock, isInState: boolean): UsageError {
  const cause = isInState
    ? "its stored records lack the keys that would now identify them"
    : "what identifies its records has changed, and this state does not have them";
  const carry = isInState
    ? "run once with the earlier hashcode and both the earlier and the new keys, and then change the hashcode"
    : "run once with the earlier rule";
  return new UsageError(
    "undecidable-identity",
    `database "${block.name}" would get its records a second time: ${cause}. To keep them, ${carry}. To start again, drop its table, or empty it and run "sluice forget ${task}". Nothing was written`,
  );
}
