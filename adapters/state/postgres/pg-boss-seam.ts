// The one place that reaches past pg-boss's public interface. It reads the table `job`, since pg-boss cannot list a
// queue's hosts or lapsed claims without reading the whole queue, and it joins pg-boss's statements. So package.json pins
// the version, and test/adapters/state/pg-boss-seam.test.ts fails if an upgrade changes anything that is relied on here.
import pg from "pg";
import { BAND_WIDTH, BANDS } from "./bands.ts";
import { batched } from "./batched.ts";
import type { Sql } from "./connection.ts";

/** pg-boss accepts a job's end only with the `retryCount` of its latest claim. */
export interface Attempt {
  id: string;
  retryCount: number;
}

const ATTEMPTS = `select id, retry_count as "retryCount" from job where name = $1 and state = 'active'`;

export function activeAmong(sql: Sql, queue: string, ids: string[]): Promise<Attempt[]> {
  return sql.all(`${ATTEMPTS} and id = any($2)`, [queue, ids]);
}

export function lapsedIn(sql: Sql, queue: string, afterMs: number): Promise<Attempt[]> {
  return sql.all(`${ATTEMPTS} and heartbeat_on < now() - $2 * interval '1 ms'`, [queue, afterMs]);
}

export async function hasJobs(sql: Sql, queue: string): Promise<boolean> {
  return (await sql.all("select from job where name = $1 limit 1", [queue])).length > 0;
}

/**
 * Statistics never know a new run's queue, so the planner would take it for empty and sort the whole of it. With this
 * before them, statements read pg-boss's index in order.
 */
const IN_INDEX_ORDER = "set local enable_sort = off;";

/** Up to `limit` bands that have ready jobs, going round from the one below `after`, each with its first job's host. */
export async function readyBands(
  sql: Sql,
  queue: string,
  after: number | undefined,
  limit: number,
): Promise<{ band: number; host: string }[]> {
  const firstBelow = (
    band: string,
  ): string => `select priority / ${BAND_WIDTH} as band, data ->> 'lane' as host from job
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

/** Sends pg-boss's fetches of one moment in one round trip and one transaction. The first is given the rows of all. */
export function together(sql: Sql): Sql {
  const send = batched((texts: string[]) => sql.all(IN_INDEX_ORDER + texts.join(";")));
  return {
    async all<Row>(text: string, values: unknown[] = []): Promise<Row[]> {
      const literal = (_: string, place: string): string => pg.escapeLiteral(String(values[Number(place) - 1]));
      return (await send(text.replace(/\$(\d+)/g, literal))).splice(0) as Row[];
    },
  };
}
