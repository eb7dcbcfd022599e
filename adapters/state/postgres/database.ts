import { randomUUID } from "node:crypto";
import pg from "pg";
import type { LeaseOptions } from "../../../engine/contracts/sharing.ts";
import { UnavailableError } from "../../../engine/errors.ts";
import { KeyedQueue, pause } from "../../../engine/waiting.ts";
import { digestOf } from "../../../engine/values.ts";
import type { Connections, Sql } from "./connection.ts";

/** The first half of the key of a task's advisory lock. */
const TASK_LOCKS = 0x736c7574;
const MAX_WAIT_MS = 1000;
/** One failure may be no more than a stale connection. */
const QUIET_ATTEMPTS = 2;

export interface WaitOptions extends Pick<LeaseOptions, "signal" | "notice"> {
  /** How long an outage is waited out. */
  limitMs: number;
}

/** The state's database as one user sees it: outages are waited out, and no transaction happens twice. */
export class Database implements Sql {
  readonly signal: AbortSignal;
  readonly #transactions = new KeyedQueue();
  /** Of transactions that are known to have committed. The next one deletes them. */
  readonly #spentReceipts = new Set<string>();
  #isDown = false;

  constructor(
    readonly connections: Connections,
    private readonly waiting: WaitOptions,
  ) {
    this.signal = waiting.signal ?? new AbortController().signal;
  }

  /** For statements that may be repeated. */
  all<Row>(text: string, values?: unknown[]): Promise<Row[]> {
    return this.#withBackoff((sql) => sql.all<Row>(text, values));
  }

  /**
   * A task's transactions take turns under one lock, so none can deadlock, and each sees the barriers and seen keys as
   * the last one left them. While one waits its batch grows, so the lock limits commits and not pages.
   *
   * Each leaves a receipt. If the connection breaks during the commit, the receipt tells whether to do it again.
   */
  async transaction<Result>(task: string, action: (sql: Sql) => Promise<Result>): Promise<Result> {
    const leave = await this.#transactions.enter(task);
    const receipt = randomUUID();
    const spent = [...this.#spentReceipts];
    const opening = `begin;
      select where pg_advisory_xact_lock(${TASK_LOCKS}, ${lockKeyOf(task)}) is null;
      delete from receipts where id = any(${pg.escapeLiteral(`{${spent.join()}}`)});
      insert into receipts (id) values ('${receipt}') on conflict do nothing returning id`;
    let result: Result;
    let mayHaveCommitted = false;
    try {
      return await this.#withBackoff(async (sql) => {
        const opened = sql.all(opening);
        if (!mayHaveCommitted) result = await provided(opened, action(sql));
        else if ((await opened).length > 0) result = await action(sql);
        mayHaveCommitted = true;
        await sql.all("commit");
        for (const id of spent) this.#spentReceipts.delete(id);
        this.#spentReceipts.add(receipt);
        return result;
      });
    } finally {
      leave();
    }
  }

  async #withBackoff<Result>(action: (sql: Sql) => Promise<Result>): Promise<Result> {
    const { limitMs, notice } = this.waiting;
    for (let attempt = 0, since = performance.now(); ; attempt++) {
      try {
        const result = await this.connections.use(action, Math.floor((performance.now() - since) / 60_000));
        if (this.#isDown) notice?.("the state database is back");
        this.#isDown = false;
        return result;
      } catch (error) {
        if (!(error instanceof UnavailableError)) throw error;
        if (attempt < QUIET_ATTEMPTS && !this.signal.aborted) continue;
        if (performance.now() - since > limitMs) throw error;
        this.signal.throwIfAborted();
        if (!this.#isDown) notice?.(`${error.message}. Waiting for it; nothing is lost`);
        this.#isDown = true;
        await pause(Math.min(MAX_WAIT_MS, 25 * 2 ** attempt), this.signal);
      }
    }
  }
}

/** For work that was sent without waiting for a check. If the check fails, its error is the one that counts. */
export async function provided<Result>(check: Promise<unknown>, work: Promise<Result>): Promise<Result> {
  work.catch(() => undefined);
  await check;
  return work;
}

function lockKeyOf(task: string): number {
  return parseInt(digestOf(task).slice(0, 7), 16);
}
