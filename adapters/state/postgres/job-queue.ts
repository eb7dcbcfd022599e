import { randomBytes } from "node:crypto";
import type { Db, PgBoss } from "pg-boss";
import type { Job, NewJob } from "../../../engine/contracts/run-store.ts";
import { StaleWorkError } from "../../../engine/contracts/sharing.ts";
import { STATE_SCHEMA } from "../service-database.ts";
import { bandOf, rangeOf, rankOf } from "./bands.ts";
import type { Sql } from "./connection.ts";
import { activeAmong, type Attempt, hasJobs, lapsedIn, readyBands, together } from "./pg-boss-seam.ts";

/** A job that waits for nothing. */
export type ReadyJob = Pick<NewJob, "work" | "host" | "priority" | "holds">;

/** A stored job has its host under the name `lane`. */
export type Stored<Kind extends ReadyJob> = Omit<Kind, "host"> & { lane: string };
export const toStored = ({ host, ...job }: NewJob): Stored<NewJob> => ({ ...job, lane: host });
export const fromStored = ({ lane, ...job }: Stored<NewJob>): NewJob => ({ ...job, host: lane });

interface Claim {
  attempt: Attempt;
  job: ReadyJob;
}

/** A fetch costs as much as several jobs, so a host gives at least this many if it has them. */
const LEAST_PER_FETCH = 4;
const FOR_EVER = 2 ** 30;

export const queueOf = (run: number): string => `run-${run}`;
const through = (sql: Sql): { db: Db } => ({
  db: { executeSql: async (text, values) => ({ rows: await sql.all(text, values) }) },
});

/** Its timers stay off: the heartbeat of each process does the little supervision that is needed. */
export async function startBoss(sql: Sql): Promise<PgBoss> {
  const { PgBoss } = await import("pg-boss");
  const boss = new PgBoss({
    ...through(sql),
    schema: STATE_SCHEMA,
    createSchema: false,
    supervise: false,
    schedule: false,
    registerInstance: false,
    queueCacheIntervalSeconds: 86_400,
  });
  return boss.on("error", () => undefined).start();
}

let lastStamp = 0;

/** Ids that rise keep the index compact, and give a claim's jobs their order. */
function newJobId(random: string): string {
  lastStamp = Math.max(lastStamp + 1, Date.now() * 1000);
  return lastStamp.toString(16).padStart(16, "0") + random;
}

/** The jobs of one run that are ready or claimed, in a pg-boss queue, and those of them that this process has. */
export class JobQueue {
  readonly #name: string;
  readonly #inHand = new Map<number, Claim>();
  #lastId = 0;
  #lastIdAtRenewal = 0;
  /** Hosts take turns: each claim goes on after the band where the last one stopped. */
  #lastBand: number | undefined;

  constructor(
    private readonly boss: PgBoss,
    run: number,
  ) {
    this.#name = queueOf(run);
  }

  create(): Promise<void> {
    return this.boss.createQueue(this.#name, { retryLimit: FOR_EVER, retryDelay: 0, retentionSeconds: FOR_EVER });
  }

  /** If the answer is lost, nobody renews the claims, and they lapse like a dead process's. */
  async claim(sql: Sql, limit: number, perHost: number, busy: ReadonlyMap<string, number>): Promise<Job[]> {
    const roomIn = (host: string): number => perHost - (busy.get(host) ?? 0);
    const bands = (await readyBands(sql, this.#name, this.#lastBand, limit + busy.size)).filter(
      ({ host }) => roomIn(host) > 0,
    );
    const share = Math.max(LEAST_PER_FETCH, Math.ceil(limit / bands.length));
    const batch = together(sql);
    const fetches = [];
    for (const { band, host } of bands) {
      const batchSize = Math.min(limit, share, roomIn(host));
      if (batchSize <= 0) break;
      limit -= batchSize;
      this.#lastBand = band;
      fetches.push(this.boss.fetch<Stored<ReadyJob>>(this.#name, { batchSize, ...rangeOf(band), ...through(batch) }));
    }
    const fetched = (await Promise.all(fetches)).flat();
    fetched.sort((a, b) => b.data.priority - a.data.priority || (a.id < b.id ? -1 : 1));
    return fetched.map(({ id, retryCount, data }) => {
      const job = fromStored(data);
      this.#inHand.set(++this.#lastId, { attempt: { id, retryCount }, job });
      return { id: this.#lastId, host: job.host, work: job.work };
    });
  }

  async add(sql: Sql, jobs: ReadyJob[]): Promise<void> {
    if (jobs.length === 0) return;
    const random = randomBytes(8).toString("hex");
    const inserts = jobs.map(({ work, host, priority, holds }) => ({
      id: newJobId(random),
      data: toStored({ work, host, priority, holds }),
      priority: rangeOf(bandOf(host)).minPriority + rankOf(priority),
    }));
    await this.boss.insert(this.#name, inserts, through(sql));
  }

  jobsOf(ids: number[]): ReadyJob[] {
    return ids.flatMap((id) => this.#inHand.get(id)?.job ?? []);
  }

  /** Throws UnconfirmedClaims if any of the jobs is no longer this process's. */
  async remove(sql: Sql, ids: number[]): Promise<void> {
    const attempts = ids.flatMap((id) => this.#inHand.get(id)?.attempt ?? []);
    const removed = attempts.length > 0 ? (await this.boss.deleteJob(this.#name, attempts, through(sql))).affected : 0;
    if (removed < ids.length) throw new UnconfirmedClaims();
  }

  /** Finds which of the jobs have passed to other processes. */
  async staleAmong(sql: Sql, ids: number[]): Promise<StaleWorkError> {
    const rows = await activeAmong(
      sql,
      this.#name,
      ids.flatMap((id) => this.#inHand.get(id)?.attempt.id ?? []),
    );
    const current = new Map(rows.map(({ id, retryCount }) => [id, retryCount]));
    const stale = ids.filter((id) => {
      const attempt = this.#inHand.get(id)?.attempt;
      return !attempt || current.get(attempt.id) !== attempt.retryCount;
    });
    this.forget(stale);
    return new StaleWorkError(new Set(stale));
  }

  forget(ids: number[]): void {
    for (const id of ids) this.#inHand.delete(id);
  }

  /** Shows that the slow jobs in hand are being worked on. Those claimed since the last time need no word yet. */
  async renew(sql: Sql): Promise<void> {
    const slow = [...this.#inHand].flatMap(([id, { attempt }]) => (id <= this.#lastIdAtRenewal ? attempt : []));
    this.#lastIdAtRenewal = this.#lastId;
    if (slow.length > 0) await this.boss.touch(this.#name, slow, through(sql));
  }

  async giveBack(sql: Sql): Promise<void> {
    const attempts = [...this.#inHand.values()].map(({ attempt }) => attempt);
    if (attempts.length > 0) await this.boss.fail(this.#name, attempts, null, through(sql));
  }

  /** Puts back the jobs that nobody has renewed, and gives their number. */
  async takeOver(sql: Sql, afterMs: number): Promise<number> {
    const lapsed = await lapsedIn(sql, this.#name, afterMs);
    if (lapsed.length > 0) await this.boss.fail(this.#name, lapsed, null, through(sql));
    return lapsed.length;
  }

  async isEmpty(sql: Sql): Promise<boolean> {
    return !(await hasJobs(sql, this.#name));
  }
}

/** Ends the transaction, after which `staleAmong` can tell which. */
export class UnconfirmedClaims extends Error {}
