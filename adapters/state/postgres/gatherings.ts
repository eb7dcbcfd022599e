import type { NewJob } from "../../../engine/contracts/run-store.ts";
import { columnsOf, type Sql } from "./connection.ts";
import type { ReadyJob } from "./job-queue.ts";

const parse = ({ job }: { job: string }): NewJob => JSON.parse(job) as NewJob;

/** One run's marks, gatherings and waiting jobs, inside a transaction that has the task's lock. */
export class Gatherings {
  constructor(
    private readonly sql: Sql,
    private readonly run: number,
  ) {}

  /** Sets the marks, and gives the jobs that the run has not had yet. */
  async admit(marks: string[], jobs: NewJob[]): Promise<NewJob[]> {
    const all = new Set([...marks, ...jobs.flatMap(({ unique }) => unique ?? [])]);
    if (all.size === 0) return jobs;
    const query = "insert into marks select $1, unnest($2::text[]) on conflict do nothing returning mark";
    const fresh = new Set((await this.sql.all<{ mark: string }>(query, [this.run, [...all]])).map(({ mark }) => mark));
    for (const mark of marks) fresh.delete(mark);
    return jobs.filter(({ unique }) => unique === undefined || fresh.delete(unique));
  }

  /** Gives the jobs, new or woken, that have nothing to wait for. Holds change at once, so none closes in between. */
  async apply(added: NewJob[], finished: ReadyJob[], parked: ReadyJob[]): Promise<NewJob[]> {
    const closed = await this.#changeHolds(added, finished);
    const woken = closed.length > 0 ? await this.#wake("blocked_on = any($2)", closed) : [];
    const jobs = [...woken, ...added];
    const open = await this.#openAmong(jobs.flatMap(({ waitsFor = [] }) => waitsFor));
    const placed = jobs.map((job) => ({ job, blockedOn: job.waitsFor?.find((gathering) => open.has(gathering)) }));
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

  /** Gives the gatherings that have closed. */
  async #changeHolds(added: ReadyJob[], finished: ReadyJob[]): Promise<string[]> {
    const changes = new Map<string, number>();
    const note = (jobs: ReadyJob[], change: number): void => {
      for (const { holds } of jobs)
        for (const gathering of new Set(holds)) changes.set(gathering, (changes.get(gathering) ?? 0) + change);
    };
    note(added, 1);
    note(finished, -1);
    if (changes.size === 0) return [];
    const rows = await this.sql.all<{ gathering: string; jobs: number }>(
      `insert into holds select $1, * from unnest($2::text[], $3::int[])
       on conflict (run, gathering) do update set jobs = holds.jobs + excluded.jobs returning gathering, jobs`,
      [this.run, [...changes.keys()], [...changes.values()]],
    );
    const closed = rows.filter(({ jobs }) => jobs <= 0).map(({ gathering }) => gathering);
    if (closed.length > 0)
      await this.sql.all("delete from holds where run = $1 and gathering = any($2)", [this.run, closed]);
    return closed;
  }

  async #wake(condition: string, ...values: unknown[]): Promise<NewJob[]> {
    const query = `with woken as (delete from waiting_jobs where run = $1 and ${condition} returning id, job)
      select job from woken order by id`;
    return (await this.sql.all<{ job: string }>(query, [this.run, ...values])).map(parse);
  }

  async #openAmong(gatherings: string[]): Promise<Set<string>> {
    if (gatherings.length === 0) return new Set();
    const query = "select gathering from holds where run = $1 and gathering = any($2)";
    const rows = await this.sql.all<{ gathering: string }>(query, [this.run, [...new Set(gatherings)]]);
    return new Set(rows.map(({ gathering }) => gathering));
  }

  async #setAside(jobs: { job: NewJob; blockedOn?: string }[]): Promise<void> {
    if (jobs.length === 0) return;
    const rows = jobs.map(({ job, blockedOn }) => ({
      blockedOn,
      impatient: job.impatient ?? false,
      job: JSON.stringify(job),
    }));
    await this.sql.all(
      "insert into waiting_jobs (run, blocked_on, impatient, job) select $1, * from unnest($2::text[], $3::bool[], $4::text[])",
      [this.run, ...columnsOf(rows, "blockedOn", "impatient", "job")],
    );
  }
}
