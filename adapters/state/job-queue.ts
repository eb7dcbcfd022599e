import type { Job, NewJob } from "../../engine/contracts/run-store.ts";
import type { StateConnection } from "./connection.ts";

const listOrNull = (list: string[] | undefined): string | null => (list?.length ? JSON.stringify(list) : null);
const parseList = (json: string | null | undefined): string[] => JSON.parse(json ?? "[]") as string[];

/** One run's jobs and gatherings in SQLite. The caller provides the transaction. */
export class JobQueue {
  /** Lanes take turns: each claim goes on after the lane where the last one stopped. */
  #lastLane: string | undefined;

  constructor(
    private readonly sql: StateConnection,
    private readonly run: number,
  ) {}

  claim(limit: number, perLane: number, busy: ReadonlyMap<string, number>): Job[] {
    const claimed: Job[] = [];
    const visited = new Set<string>();
    for (let lane; claimed.length < limit && (lane = this.#nextLane()) !== undefined && !visited.has(lane);) {
      visited.add(lane);
      this.#lastLane = lane;
      const room = Math.min(limit - claimed.length, perLane - (busy.get(lane) ?? 0));
      if (room <= 0) continue;
      const jobs = this.sql.all<Job>(
        "select id, lane, work from jobs where state = 'ready' and run = ? and lane = ? order by priority desc, id limit ?",
        this.run,
        lane,
        room,
      );
      for (const { id } of jobs) this.sql.run("update jobs set state = 'claimed' where id = ?", id);
      claimed.push(...jobs);
    }
    return claimed;
  }

  mark(mark: string): boolean {
    return this.sql.run("insert or ignore into marks values (?, ?)", this.run, mark).changes > 0;
  }

  /** New jobs take their holds before finished ones let go, so that no gathering closes in between. */
  apply(added: NewJob[], finished: number[], parked: number[]): void {
    const { sql, run } = this;
    const waiters: { id: number; waits_for: string | null }[] = [];
    for (const { work, lane, priority, unique, holds, waitsFor, impatient } of added) {
      if (unique !== undefined && !this.mark(unique)) continue;
      const waits = listOrNull(waitsFor);
      const values = [
        run,
        waits ? "waiting" : "ready",
        lane,
        priority,
        impatient ? 1 : 0,
        listOrNull(holds),
        waits,
        work,
      ];
      const id = Number(
        sql.run(
          "insert into jobs (run, state, lane, priority, impatient, holds, waits_for, work) values (?, ?, ?, ?, ?, ?, ?, ?)",
          ...values,
        ).lastInsertRowid,
      );
      for (const gathering of holds ?? []) sql.run("insert or ignore into holds values (?, ?, ?)", run, gathering, id);
      if (waits) waiters.push({ id, waits_for: waits });
    }
    const released = new Set<string>();
    for (const id of finished) {
      for (const gathering of parseList(
        sql.get<{ holds: string | null }>("delete from jobs where id = ? returning holds", id)?.holds,
      )) {
        sql.run("delete from holds where run = ? and gathering = ? and job = ?", run, gathering, id);
        released.add(gathering);
      }
    }
    for (const id of parked) sql.run("update jobs set state = 'parked' where id = ?", id);
    const woken = [...released]
      .filter((gathering) => !this.#isOpen(gathering))
      .flatMap((gathering) =>
        sql.all<(typeof waiters)[number]>(
          "select id, waits_for from jobs where state = 'waiting' and run = ? and blocked_on = ?",
          run,
          gathering,
        ),
      );
    for (const { id, waits_for } of [...waiters, ...woken]) {
      const open = parseList(waits_for).find((gathering) => this.#isOpen(gathering));
      sql.run(
        "update jobs set state = ?, blocked_on = ? where id = ?",
        open === undefined ? "ready" : "waiting",
        open ?? null,
        id,
      );
    }
  }

  wakeImpatient(): boolean {
    return (
      this.sql.run("update jobs set state = 'ready' where state = 'waiting' and run = ? and impatient", this.run)
        .changes > 0
    );
  }

  #isOpen(gathering: string): boolean {
    return this.sql.get("select 1 from holds where run = ? and gathering = ?", this.run, gathering) !== undefined;
  }

  #nextLane(): string | undefined {
    const query = (comparison: string, lane: string): string | undefined =>
      this.sql.get<{ lane: string }>(
        `select lane from jobs where state = 'ready' and run = ? and lane ${comparison} ? order by lane limit 1`,
        this.run,
        lane,
      )?.lane;
    return (this.#lastLane === undefined ? undefined : query(">", this.#lastLane)) ?? query(">=", "");
  }
}
