// The long values that many of a task's jobs and records refer to, as both stores keep them.
import { referencesIn, withTexts } from "../../engine/records/shared-texts.ts";

export const TEXT = "select json from texts where digest = ? limit 1";

/** Looking for the texts that nothing refers to reads all of a task's records, so it waits until a quarter are new. */
export const IS_SWEEP_DUE = `select count(*) from texts where task = ?
  having count(*) > 0 and count(*) <= 4 * count(case when is_new then 1 end)`;

/** All that can refer to a text while the task has no work. */
export const REFERRERS = `select json from records join payloads using (id) where task = ?
  union all select old from history where task = ? and old is not null`;

/** Puts the shared texts into the payloads of some rows. */
export async function withWholePayloads<Row extends { payload: string; old?: string | null }>(
  rows: Row[],
  load: (digest: string) => Promise<string>,
): Promise<Row[]> {
  const texts = new Map<string, string>();
  for (const row of rows)
    for (const field of ["payload", "old"] as const) {
      const json = row[field];
      if (!json) continue;
      for (const digest of referencesIn(json)) if (!texts.has(digest)) texts.set(digest, await load(digest));
      row[field] = withTexts(json, (digest) => texts.get(digest) as string);
    }
  return rows;
}

export function lostText(digest: string): never {
  throw new Error(`the state has lost the shared text ${digest}`);
}
