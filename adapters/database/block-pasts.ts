// A copy of what the state remembers of each block, beside the hashcodes that depend on it.
import type { BlockPast } from "../../engine/records/block-past.ts";
import { digestOf } from "../../engine/values.ts";
import type { Session } from "./session.ts";

export const BLOCK_TABLE = "sluice_block";

/** Rows are found by digests, which no collation confuses. */
export async function readPasts(session: Session, task: string): Promise<BlockPast[]> {
  const rows = await session.query<{ past: string }>(`select past from ${BLOCK_TABLE} where task = \0`, [
    digestOf(task),
  ]);
  return rows.map(({ past }) => JSON.parse(past) as BlockPast);
}

export async function writePast(session: Session, task: string, past: BlockPast): Promise<void> {
  const { types, tableOptions } = session.driver;
  await session.query(`create table if not exists ${BLOCK_TABLE} (
    id ${types.hashcode} not null primary key, task ${types.hashcode} not null, past ${types.text} not null)${tableOptions}`);
  const [id, text] = [digestOf([task, past.id]), JSON.stringify(past)];
  const [row] = await session.query<{ past: string }>(`select past from ${BLOCK_TABLE} where id = \0`, [id]);
  if (!row) await session.insert(BLOCK_TABLE, ["id", "task", "past"], [[id, digestOf(task), text]]);
  else if (row.past !== text) await session.query(`update ${BLOCK_TABLE} set past = \0 where id = \0`, [text, id]);
}

export async function deletePasts(session: Session, task: string): Promise<void> {
  await session.query(`delete from ${BLOCK_TABLE} where task = \0`, [digestOf(task)]);
}
