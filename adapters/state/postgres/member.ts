import { randomUUID } from "node:crypto";
import { hostname } from "node:os";
import type { Peer } from "../../../engine/contracts/sharing.ts";
import { Notifier, KeyedQueue, pause } from "../../../engine/waiting.ts";
import { APPLICATION_NAME } from "../service-database.ts";
import { lookUp } from "./batched.ts";
import type { Sql } from "./connection.ts";
import type { Database } from "./database.ts";

export const POLL_MS = 50;
const BEATS_TO_TAKEOVER = 5;

/** The process paused for so long that another was given its lock. */
class TurnLostError extends Error {}

/**
 * The server times out only a transaction that is idle. One whose process froze halfway through sending or reading a
 * statement would keep its locks for as long as the pause lasts.
 */
const END_STALLED = `select pg_terminate_backend(pid) from pg_stat_activity
  where application_name = '${APPLICATION_NAME}' and datname = current_database() and usename = current_user
    and state = 'active' and wait_event in ('ClientRead', 'ClientWrite') and query_start < now() - $1 * interval '1 ms'`;

const BURY_DEAD = `with dead as (delete from processes where task = $1 and dead_at < now())
  delete from turns where task = $1 and process not in (select id from processes where task = $1 and dead_at >= now())`;

/** This process among those of one task: it shows that it lives, and takes locks that last for as long as it does. */
export class Member {
  readonly id = randomUUID();
  /** Set once it works on the open run. */
  version: string | undefined;
  hasCookies = false;
  /** Called within each heartbeat. `mayTakeOver` is false just after an outage, when everyone looks dead. */
  onBeat: ((sql: Sql, mayTakeOver: boolean) => Promise<void>) | undefined;
  /** The lock under which its commits are made just now. */
  fence: string | undefined;
  readonly #notifier = new Notifier();
  readonly #localLocks = new KeyedQueue();
  #beating: Promise<void> | undefined;
  #hasLeft = false;
  #lastBeatAt = -Infinity;
  #inTouchSince = 0;

  constructor(
    readonly db: Database,
    readonly task: string,
    readonly takeoverMs: number,
    private readonly isVisitor = false,
  ) {}

  async enter(): Promise<void> {
    await this.#beat();
    this.#beating = (async () => {
      for (;;) {
        await this.#notifier.wait(this.takeoverMs / BEATS_TO_TAKEOVER);
        if (this.#hasLeft) return;
        // Lasting trouble also meets the run's own statements, which report it.
        await this.#beat().catch(() => undefined);
      }
    })();
  }

  /** Gives up its locks at once. If the server is away they lapse by themselves. */
  async leave(giveBack: (sql: Sql) => Promise<void>): Promise<void> {
    this.#hasLeft = true;
    this.#notifier.notify();
    await this.#beating;
    await this.db
      .transaction(this.task, async (sql) => {
        await giveBack(sql);
        await sql.all("delete from turns where task = $1 and process = $2", [this.task, this.id]);
        await sql.all("delete from processes where id = $1", [this.id]);
      })
      .catch(() => undefined);
  }

  /** Writes its row, which another process may have deleted while this one was paused. */
  async announce(sql: Sql): Promise<void> {
    await sql.all(
      `insert into processes values ($1, $2, $3, $4, $5, clock_timestamp(), clock_timestamp() + $6 * interval '1 ms', $7)
       on conflict (id) do update
       set (version, has_cookies, seen_at, dead_at) = (excluded.version, excluded.has_cookies, excluded.seen_at, excluded.dead_at)`,
      [
        this.id,
        this.task,
        `${hostname()}, process ${process.pid}`,
        this.version,
        this.hasCookies,
        this.takeoverMs,
        this.isVisitor,
      ],
    );
  }

  peers(): Promise<(Peer & { id: string; seenAt: string })[]> {
    return this.db.all(
      `select id, name, version, seen_at::text as "seenAt" from processes
       where task = $1 and id <> $2 and version is not null and dead_at > now()`,
      [this.task, this.id],
    );
  }

  async livePeer(): Promise<Peer | undefined> {
    const before = await this.peers();
    for (let peers = before; peers.length > 0; peers = await this.peers()) {
      const live = peers.find(({ id, seenAt }) => before.find((peer) => peer.id === id)?.seenAt !== seenAt);
      if (live) return live;
      await pause(POLL_MS * 2, this.db.signal);
    }
    return undefined;
  }

  /** Sorted, so that two processes which want the same locks never wait for each other in a ring. */
  readonly #take = lookUp((names) =>
    this.db.all<{ key: string }>(
      `with taken as (
         insert into turns select $1, name, $2 from unnest($3::text[]) name order by name on conflict do nothing returning name)
       select name as key from taken union all select name from turns where task = $1 and name = any($3) and process = $2`,
      [this.task, this.id, names],
    ),
  );

  async tryLock(name: string): Promise<boolean> {
    return (await this.#take(name)) !== undefined;
  }

  async awaitLock(name: string): Promise<void> {
    while (!(await this.tryLock(name))) await pause(POLL_MS, this.db.signal);
  }

  /** Gives how many of them it still had. */
  async unlock(sql: Sql, names: string[]): Promise<number> {
    if (names.length === 0) return 0;
    const query = "delete from turns where task = $1 and name = any($2) and process = $3 returning 1";
    return (await sql.all(query, [this.task, names, this.id])).length;
  }

  async lostAmong(sql: Sql, names: string[]): Promise<string[]> {
    const query =
      "select unnest($2::text[]) as name except select name from turns where task = $1 and name = any($2) and process = $3";
    return (await sql.all<{ name: string }>(query, [this.task, names, this.id])).map(({ name }) => name);
  }

  async checkFence(sql: Sql): Promise<void> {
    if (this.fence !== undefined && (await this.lostAmong(sql, [this.fence])).length > 0) throw new TurnLostError();
  }

  async withLock<Result>(name: string, action: () => Promise<Result>): Promise<Result> {
    const leave = await this.#localLocks.enter(name);
    try {
      for (;;) {
        await this.awaitLock(name);
        try {
          return await action();
        } catch (error) {
          if (!(error instanceof TurnLostError)) throw error;
        }
      }
    } finally {
      await this.unlock(this.db, [name])
        .catch(() => undefined)
        .finally(leave);
    }
  }

  /** What the action commits is refused if the lock has passed to another process. */
  readonly alone = <Result>(action: () => Promise<Result>): Promise<Result> =>
    this.withLock("task", () => {
      this.fence = "task";
      return action().finally(() => (this.fence = undefined));
    });

  async #beat(): Promise<void> {
    const { db, task, takeoverMs } = this;
    await db.all(END_STALLED, [db.connections.stallMs * 2]);
    await db.transaction(task, async (sql) => {
      const now = performance.now();
      if (now - this.#lastBeatAt > takeoverMs * 0.7) this.#inTouchSince = now;
      this.#lastBeatAt = now;
      const mayTakeOver = now - this.#inTouchSince > takeoverMs * 0.3;
      await Promise.all([
        this.announce(sql),
        this.onBeat?.(sql, mayTakeOver),
        mayTakeOver && sql.all(BURY_DEAD, [task]),
      ]);
    });
  }
}
