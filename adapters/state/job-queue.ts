import type { Job, NewJob } from "../../engine/contracts/run-store.ts";
import type { StateConnection } from "./connection.ts";

interface Waiter {
  id: number;
  waits_for: string;
}

const listOrNull = (list: string[] | undefined): string | null => (list?.length ? JSON.stringify(list) : null);
const parseList = (json: string | null | undefined): string[] => JSON.parse(json ?? "[]") as string[];

/** One run's jobs and barriers in SQLite. The caller provides the transaction. */
export class JobQueue {
  /** Hosts take turns: each claim goes on after the host where the last one stopped. */
  #lastHost: string | undefined;

  constructor(
    private readonly sql: StateConnection,
    private readonly run: number,
  ) {}

  claim(limit: number, perHost: number, busy: ReadonlyMap<string, number>): Job[] {
    const claimed: Job[] = [];
    const visited = new Set<string>();
    for (let host; claimed.length < limit && (host = this.#nextHost()) !== undefined && !visited.has(host);) {
      visited.add(host);
      this.#lastHost = host;
      const room = Math.min(limit - claimed.length, perHost - (busy.get(host) ?? 0));
      if (room <= 0) continue;
      const jobs = this.sql.all<Job>(
        "select id, lane as host, work from jobs where state = 'ready' and run = ? and lane = ? order by priority desc, id limit ?",
        this.run,
        host,
        room,
      );
      claimed.push(...jobs);
    }
    const ids = JSON.stringify(claimed.map(({ id }) => id));
    this.sql.run("update jobs set state = 'claimed' where id in (select value from json_each(?))", ids);
    return claimed;
  }

  addSeenKey(seenKey: string): boolean {
    return this.sql.run("insert or ignore into marks values (?, ?)", this.run, seenKey).changes > 0;
  }

  /** New jobs take their holds before finished ones let go, so that no barrier opens in between. */
  apply(added: NewJob[], finished: number[], parked: number[]): void {
    const newWaiters = added.flatMap((job) => this.#add(job) ?? []);
    const released = new Set(finished.flatMap((id) => this.#remove(id)));
    for (const id of parked) this.sql.run("update jobs set state = 'parked' where id = ?", id);
    const woken = [...released].flatMap((barrier) => (this.#isHeld(barrier) ? [] : this.#blockedOn(barrier)));
    for (const { id, waits_for } of [...newWaiters, ...woken]) {
      const closed = parseList(waits_for).find((barrier) => this.#isHeld(barrier)) ?? null;
      this.sql.run("update jobs set state = ?, blocked_on = ? where id = ?", closed ? "waiting" : "ready", closed, id);
    }
  }

  wakeImpatient(): boolean {
    return (
      this.sql.run("update jobs set state = 'ready' where state = 'waiting' and run = ? and impatient", this.run)
        .changes > 0
    );
  }

  /** Gives the job if it has something to wait for. */
  #add({ work, host, priority, unique, holds, waitsFor, impatient }: NewJob): Waiter | undefined {
    if (unique !== undefined && !this.addSeenKey(unique)) return undefined;
    const { sql, run } = this;
    const waits = listOrNull(waitsFor);
    const query =
      "insert into jobs (run, state, lane, priority, impatient, holds, waits_for, work) values (?, ?, ?, ?, ?, ?, ?, ?)";
    const values = [
      run,
      waits ? "waiting" : "ready",
      host,
      priority,
      impatient ? 1 : 0,
      listOrNull(holds),
      waits,
      work,
    ];
    const id = Number(sql.run(query, ...values).lastInsertRowid);
    for (const barrier of holds ?? []) sql.run("insert or ignore into holds values (?, ?, ?)", run, barrier, id);
    return waits ? { id, waits_for: waits } : undefined;
  }

  /** Gives the barriers that the job held. */
  #remove(id: number): string[] {
    const { sql, run } = this;
    const held = parseList(
      sql.get<{ holds: string | null }>("delete from jobs where id = ? returning holds", id)?.holds,
    );
    for (const barrier of held)
      sql.run("delete from holds where run = ? and gathering = ? and job = ?", run, barrier, id);
    return held;
  }

  #blockedOn(barrier: string): Waiter[] {
    const query = "select id, waits_for from jobs where state = 'waiting' and run = ? and blocked_on = ?";
    return this.sql.all<Waiter>(query, this.run, barrier);
  }

  #isHeld(barrier: string): boolean {
    return this.sql.get("select 1 from holds where run = ? and gathering = ?", this.run, barrier) !== undefined;
  }

  #nextHost(): string | undefined {
    const query = (comparison: string, host: string): string | undefined =>
      this.sql.get<{ host: string }>(
        `select lane as host from jobs where state = 'ready' and run = ? and lane ${comparison} ? order by lane limit 1`,
        this.run,
        host,
      )?.host;
    return (this.#lastHost === undefined ? undefined : query(">", this.#lastHost)) ?? query(">=", "");
  }
}
