import type { NewJob } from "../../../engine/contracts/run-store.ts";
import { columnsOf, type Sql } from "./connection.ts";
import { fromStored, type ReadyJob, type Stored, toStored } from "./job-queue.ts";

const parse = ({ job }: { job: string }): NewJob => fromStored(JSON.parse(job) as Stored<NewJob>);

/** One run's seen keys, barriers and waiting jobs, inside a transaction that has the task's lock. */
export class Barriers {
  constructor(
    private readonly sql: Sql,
    private readonly run: number,
  ) {}

  /** Adds the seen keys, and gives the jobs that the run has not had yet. */
  async admit(seenKeys: string[], jobs: NewJob[]): Promise<NewJob[]> {
    const all = new Set([...seenKeys, ...jobs.flatMap(({ unique }) => unique ?? [])]);
    if (all.size === 0) return jobs;
    const query = "insert into marks select $1, unnest($2::text[]) on conflict do nothing returning mark as key";
    const fresh = new Set((await this.sql.all<{ key: string }>(query, [this.run, [...all]])).map(({ key }) => key));
    for (const seenKey of seenKeys) fresh.delete(seenKey);
    return jobs.filter(({ unique }) => unique === undefined || fresh.delete(unique));
  }

  /** Gives the jobs, new or woken, that have nothing to wait for. Holds change at once, so none opens in between. */
  async apply(added: NewJob[], finished: ReadyJob[], parked: ReadyJob[]): Promise<NewJob[]> {
    const opened = await this.#changeHolds(added, finished);
    const woken = opened.length > 0 ? await this.#wake("blocked_on = any($2)", opened) : [];
    const jobs = [...woken, ...added];
    const held = await this.#heldAmong(jobs.flatMap(({ waitsFor = [] }) => waitsFor));
    const placed = jobs.map((job) => ({ job, blockedOn: job.waitsFor?.find((barrier) => held.has(barrier)) }));
    await this.#setAside([
      ...placed.filter(({ blockedOn }) => blockedOn !== undefined),
      ...parked.map((job) => ({ job })),
    ]);
    return placed.filter(({ blockedOn }) => blockedOn === undefined).map(({ job }) => job);
  }

  wakeImpatient(): Promise<NewJob[]> {
    return this.#wake("impatient");
  }

  unpark(): Promise<NewJob[]> {
    return this.#wake("blocked_on is null");
  }

  /** Gives the barriers that have opened. */
  async #changeHolds(added: ReadyJob[], finished: ReadyJob[]): Promise<string[]> {
    const changes = new Map<string, number>();
    const note = (jobs: ReadyJob[], change: number): void => {
      for (const { holds } of jobs)
        for (const barrier of new Set(holds)) changes.set(barrier, (changes.get(barrier) ?? 0) + change);
    };
    note(added, 1);
    note(finished, -1);
    if (changes.size === 0) return [];
    const rows = await this.sql.all<{ barrier: string; jobs: number }>(
      `insert into holds select $1, * from unnest($2::text[], $3::int[])
       on conflict (run, gathering) do update set jobs = holds.jobs + excluded.jobs returning gathering as barrier, jobs`,
      [this.run, [...changes.keys()], [...changes.values()]],
    );
    const opened = rows.filter(({ jobs }) => jobs <= 0).map(({ barrier }) => barrier);
    if (opened.length > 0)
      await this.sql.all("delete from holds where run = $1 and gathering = any($2)", [this.run, opened]);
    return opened;
  }

  async #wake(condition: string, ...values: unknown[]): Promise<NewJob[]> {
    const query = `with woken as (delete from waiting_jobs where run = $1 and ${condition} returning id, job)
      select job from woken order by id`;
    return (await this.sql.all<{ job: string }>(query, [this.run, ...values])).map(parse);
  }

  async #heldAmong(barriers: string[]): Promise<Set<string>> {
    if (barriers.length === 0) return new Set();
    const query = "select gathering as barrier from holds where run = $1 and gathering = any($2)";
    const rows = await this.sql.all<{ barrier: string }>(query, [this.run, [...new Set(barriers)]]);
    return new Set(rows.map(({ barrier }) => barrier));
  }

  async #setAside(jobs: { job: NewJob; blockedOn?: string }[]): Promise<void> {
    if (jobs.length === 0) return;
    const rows = jobs.map(({ job, blockedOn }) => ({
      blockedOn,
      impatient: job.impatient ?? false,
      job: JSON.stringify(toStored(job)),
    }));
    await this.sql.all(
      "insert into waiting_jobs (run, blocked_on, impatient, job) select $1, * from unnest($2::text[], $3::bool[], $4::text[])",
      [this.run, ...columnsOf(rows, "blockedOn", "impatient", "job")],
    );
  }
}
