// Finds each <database> block among those that a task had before. A position in the file never decides.
import type { BlockPlan, Plan } from "../../rdf/plan.ts";
import { tablesWrittenBy } from "../../rdf/sql-effects.ts";
import { UsageError } from "../errors.ts";
import { digestOf } from "../values.ts";
import { identityOf } from "./advance-past.ts";
import type { BlockPast, Destination } from "./block-past.ts";

/** Whether a block's database has a table. */
export type HasTable = (block: BlockPlan, table: string) => boolean;

const isPosition = (id: string): boolean => /^\d+$/.test(id);

/** Without credentials and options, which may change. */
export function addressOf({ connection }: BlockPlan): string | undefined {
  return connection?.location?.replace(/\/\/.*@/, "//").replace(/\?.*/, "");
}

export function destinationOf(block: BlockPlan): Destination {
  const written = block.sqls.flatMap(({ statements }) => statements.flatMap(tablesWrittenBy));
  return {
    name: block.isNamed || !block.connection ? block.id : undefined,
    place: digestOf(addressOf(block) ?? ""),
    tables: [...new Set([block.table ?? [], written].flat())].sort(),
    class: block.class?.name,
    statements: digestOf(
      block.sqls.flatMap(({ statements }) => statements.flat().filter((part) => typeof part === "string")),
    ),
  };
}

/** All that is known of a block from the first format is its id: its `id`, its `table` or its position. */
export function pastOfFirstFormat(id: string, upgradedAt: number): BlockPast {
  return { ...blank(id), tables: isPosition(id) ? [] : [id], upgradedAt };
}

function blank(id: string): BlockPast {
  return {
    id,
    place: "",
    tables: [],
    statements: "",
    keys: {},
    identity: [],
    hashcode: [],
    formerHashcodes: [],
    params: "",
  };
}

/** Gives each block's past, in the plan's order. That of a new block is blank, under an id that no other has had. */
export function matchBlocks(plan: Plan, pasts: BlockPast[], hasTable: HasTable): BlockPast[] {
  const matched = new Map<BlockPlan, BlockPast>();
  const openBlocks = (): BlockPlan[] => plan.blocks.filter((block) => !matched.has(block));
  const openPasts = (): BlockPast[] => pasts.filter((past) => ![...matched.values()].includes(past));
  const pairBy = (score: (block: BlockPlan, past: BlockPast) => number): void => {
    const pairs = openBlocks().flatMap((block) =>
      openPasts().map((past) => ({ block, past, score: score(block, past) })),
    );
    for (const { block, past } of pairs.filter((pair) => pair.score > 0).sort((a, b) => b.score - a.score))
      if (!matched.has(block) && openPasts().includes(past)) matched.set(block, past);
  };

  pairBy((block, past) => Number(destinationOf(block).name === (past.name ?? past.id)));
  pairBy((block, past) => Number(past.place === "" && past.id === block.id && !isPosition(past.id)));
  pairBy((block, past) => likeness(plan, block, past));
  pairBy((block, past) => Number(isRenamed(block, past, hasTable)));
  const unnamed = openPasts().filter(({ id, place }) => place === "" && isPosition(id));
  for (const [block, past] of pairPositions(plan, openBlocks(), unnamed, hasTable)) matched.set(block, past);

  const taken = new Set(pasts.map(({ id }) => id));
  return plan.blocks.map((block) => {
    let past = matched.get(block);
    for (let nth = 1; !past; nth++) {
      const id = nth === 1 ? block.id : `${block.id}-${nth}`;
      if (!taken.has(id)) past = blank(id);
    }
    taken.add(past.id);
    return { ...past, ...destinationOf(block) };
  });
}

/** 0 unless they write to the same thing. The same database counts for most, so that a mirror is told from its original. */
function likeness(plan: Plan, block: BlockPlan, past: BlockPast): number {
  const now = destinationOf(block);
  const shared = now.tables.filter((table) => past.tables.includes(table)).length;
  const hasSameStatements = now.statements === past.statements;
  const isAlike = now.tables.length + past.tables.length > 0 ? shared > 0 : hasSameStatements;
  if (!block.connection || !(isAlike || (now.class !== undefined && now.class === past.class))) return 0;
  const signs = [
    now.place === past.place,
    now.tables.join() === past.tables.join(),
    now.class === past.class,
    hasSameStatements,
    identityOf(plan, block).join() === past.identity.join(),
    block.id === past.id,
  ];
  return signs.reduce((score, sign) => score * 2 + Number(sign), 1);
}

/** In one database, its tables have taken the place of the other's, or neither names any. */
function isRenamed(block: BlockPlan, past: BlockPast, hasTable: HasTable): boolean {
  const { place, tables } = destinationOf(block);
  if (!block.connection || place !== past.place || Math.sign(tables.length) !== Math.sign(past.tables.length))
    return false;
  const wasUsed = Object.keys(past.keys).length > 0 && block.uses.length > 0;
  return (
    wasUsed && tables.every((table) => hasTable(block, table)) && !past.tables.some((table) => hasTable(block, table))
  );
}

/** The first format knew a block without an `id` by its position. A block that has come since has no tables yet. */
function pairPositions(
  plan: Plan,
  blocks: BlockPlan[],
  pasts: BlockPast[],
  hasTable: HasTable,
): [BlockPlan, BlockPast][] {
  const connected = blocks.filter(({ connection }) => connection);
  const unnamed = connected.filter(({ id, isNamed }) => !isNamed && isPosition(id));
  const hasRun = (block: BlockPlan): boolean => destinationOf(block).tables.every((table) => hasTable(block, table));
  if (pasts.length === 0 || !connected.some(hasRun)) return [];
  const fitting = [unnamed, unnamed.filter(hasRun), connected.filter(hasRun)].find(
    ({ length }) => length === pasts.length,
  );
  if (fitting) return fitting.map((block, index) => [block, pasts[index] as BlockPast]);
  if (unnamed.length === 0) return [];
  throw new UsageError(
    "undecidable-identity",
    `the <database> blocks of task "${plan.id}" have changed since it last ran, and it is not clear which is which; give each an id, using ${pasts.map(({ id }) => `id="${id}"`).join(", ")} for those that stood in these positions then`,
  );
}
