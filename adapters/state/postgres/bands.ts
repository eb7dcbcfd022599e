// pg-boss orders a queue by priority alone, and its groups find the next host's job by reading past every job of the
// busy hosts, so a claim would cost as much as the queue is long. Instead each lane has a band of the priorities, and a
// fetch within a band is one descent of the index. HostQueues that hash to the same band queue behind one another.
import { digestOf } from "../../../engine/values.ts";
import type { Sql } from "./connection.ts";

/** Two hosts in one band take twice as long as the rest, so nearly all of a priority's 31 bits go to the bands. */
const BANDS = 2 ** 17;
const BAND_WIDTH = 2 ** 14;
const RANKS_PER_PRIORITY = 250;

/** Jobs that talk to no host have band 0 to themselves. */
export function bandOf(lane: string): number {
  return lane === "" ? 0 : 1 + (parseInt(digestOf(lane).slice(0, 8), 16) % (BANDS - 1));
}

export function rankOf(priority: number): number {
  return Math.max(0, Math.min(BAND_WIDTH - 1, Math.round(priority * RANKS_PER_PRIORITY)));
}

export function rangeOf(band: number): { minPriority: number; maxPriority: number } {
  return { minPriority: band * BAND_WIDTH, maxPriority: (band + 1) * BAND_WIDTH - 1 };
}

/**
 * Statistics never know a new run's queue, so the planner would take it for empty and sort the whole of it. With this
 * before them, statements read pg-boss's index in order.
 */
export const IN_INDEX_ORDER = "set local enable_sort = off;";

/** Up to `limit` bands that have ready jobs, going round from the one below `after`, each with its first job's lane. */
export async function readyBands(
  sql: Sql,
  queue: string,
  after: number | undefined,
  limit: number,
): Promise<{ band: number; lane: string }[]> {
  const firstBelow = (
    band: string,
  ): string => `select priority / ${BAND_WIDTH} as band, data ->> 'lane' as lane from job
    where name = '${queue}' and state < 'active' and not blocked and priority <= (${band} - 1) * ${BAND_WIDTH} + ${BAND_WIDTH - 1}
    order by priority desc, created_on limit 1`;
  const between = (above: number, lowest: number): string => `
    with recursive heads as (
      (${firstBelow(String(above))})
      union all select next.* from heads, lateral (${firstBelow("heads.band")}) next where heads.band > ${lowest})
    select * from heads where band >= ${lowest} limit ${limit};`;
  return sql.all(
    IN_INDEX_ORDER + (after === undefined ? between(BANDS, 0) : between(after, 0) + between(BANDS, after)),
  );
}
