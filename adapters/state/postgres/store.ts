import { setMaxListeners } from "node:events";
import type { PgBoss } from "pg-boss";
import type {
  ChangeFilter,
  NewChange,
  NewRecord,
  OutboxRecord,
  Problem,
  ProblemFilter,
  ProblemPage,
  PublishedRecord,
  RunFilter,
  RunStore,
  StoredChange,
  StoredRecord,
  StoredRun,
  TaskLease,
} from "../../../engine/contracts/run-store.ts";
import type { HostLedger, LeaseOptions } from "../../../engine/contracts/sharing.ts";
import { UsageError } from "../../../engine/errors.ts";
import type { Json } from "../../../engine/values.ts";
import { changeClauses, CHANGES, type ProblemRow, toProblem } from "../rows.ts";
import { withWholePayloads } from "../texts.ts";
import { Connections, type Sql } from "./connection.ts";
import { Database } from "./database.ts";
import { PostgresHosts } from "./hosts.ts";
import { startBoss } from "./job-queue.ts";
import { PostgresLease } from "./lease.ts";
import { Member } from "./member.ts";
import { addPublished, PAYLOAD } from "./outbox.ts";
import { formatOf, prepareSchema } from "./schema.ts";
import { numbered, parseMemory, readMemory, remember, runById, selectRuns } from "./tables.ts";
import { readText } from "./texts.ts";

export interface PostgresStoreOptions {
  /** How long a process may be silent before its work is taken over. */
  takeoverMs: number;
  /** Refuses a database in which no task has run, instead of creating the tables. */
  mustExist?: boolean;
}

/** Outside a run somebody is waiting for the answer. */
const READER_PATIENCE_MS = 5000;
const PUBLISHED = `select id, task, block, hashcode, digest, published_at as "publishedAt", position, ${PAYLOAD} from records`;

/** The RunStore for several machines: the schema `sluice` of a PostgreSQL database, with the queue in pg-boss. */
export class PostgresRunStore implements RunStore {
  readonly #connections: Connections;
  readonly #hosts: HostLedger;
  readonly #reader: Database;
  /** Those of the leases that are out. */
  readonly #patient = new Set<Database>();
  readonly #closing = new AbortController();
  #schema: Promise<void> | undefined;
  #boss: Promise<PgBoss> | undefined;

  constructor(
    private readonly url: string,
    private readonly options: PostgresStoreOptions,
  ) {
    const third = Math.ceil(options.takeoverMs / 3);
    this.#connections = new Connections(url, third);
    this.#hosts = new PostgresHosts(this.#connections, third);
    this.#reader = new Database(this.#connections, { limitMs: READER_PATIENCE_MS, signal: this.#closing.signal });
  }

  async lease(task: string, options: LeaseOptions = {}): Promise<TaskLease> {
    await this.#prepared();
    this.#boss ??= startBoss(this.#sql);
    const boss = await this.#boss.catch((error: unknown) => {
      this.#boss = undefined;
      throw error;
    });
    const released = new AbortController();
    const signal = AbortSignal.any([released.signal, this.#closing.signal, options.signal ?? []].flat());
    setMaxListeners(0, signal);
    const db = new Database(this.#connections, { limitMs: Infinity, signal, notice: options.notice });
    const member = new Member(db, task, this.options.takeoverMs, options.isVisitor);
    await member.enter();
    this.#patient.add(db);
    const onRelease = (): void => {
      this.#patient.delete(db);
      released.abort();
    };
    return new PostgresLease(member, boss, this.#hosts, { ...options, onRelease });
  }

  async isLeased(task: string): Promise<boolean> {
    const query = "select from processes where task = $1 and dead_at > now() and not is_visitor limit 1";
    return (await this.#sql.all(query, [task])).length > 0;
  }

  runs({ task, trigger, beforeId, limit }: RunFilter): Promise<StoredRun[]> {
    const clauses = `where ($1::text is null or task = $1) and ($2::text is null or trigger = $2)
      and ($3::bigint is null or id < $3) order by id desc limit $4`;
    return selectRuns(this.#sql, clauses, [task, trigger, beforeId, limit]);
  }

  run(id: number): Promise<StoredRun | undefined> {
    return runById(this.#sql, id);
  }

  async problems(run: number): Promise<Problem[]> {
    const rows = await this.#sql.all<{ detail: string }>(
      "select detail from problems where run = $1::bigint order by id",
      [run],
    );
    return rows.map(({ detail }) => JSON.parse(detail) as Problem);
  }

  async problemPage(run: number, { kind, afterId = 0, limit }: ProblemFilter): Promise<ProblemPage> {
    const [sql, from] = [this.#sql, "from problems where run = $1::bigint and kind = coalesce($2, kind)"];
    const rows = await sql.all<ProblemRow>(`select id, detail ${from} and id > $3 order by id limit $4`, [
      run,
      kind,
      afterId,
      limit,
    ]);
    const [all] = await sql.all<{ count: number }>(`select count(*) ${from}`, [run, kind]);
    return { items: rows.map(toProblem), total: all?.count ?? 0 };
  }

  extracted(run: number, block: string, afterId: number, limit: number): Promise<StoredRecord[]> {
    const query = `select id, ${PAYLOAD} from records where run = $1 and block = $2 and id > $3 and not quiet order by id limit $4`;
    return this.#records(query, [run, block, afterId, limit]);
  }

  published(task: string, block: string, afterId: number, limit: number): Promise<PublishedRecord[]> {
    return this.#inState("published", task, block, afterId, limit);
  }

  held(task: string, block: string, afterId: number, limit: number): Promise<OutboxRecord[]> {
    return this.#inState("held", task, block, afterId, limit);
  }

  refused(task: string, block: string, afterId: number, limit: number): Promise<OutboxRecord[]> {
    return this.#inState("refused", task, block, afterId, limit);
  }

  latest(task: string, block: string, before: number | undefined, limit: number): Promise<PublishedRecord[]> {
    const query = `${PUBLISHED} where task = $1 and block = $2 and position < $3 order by position desc limit $4`;
    return this.#records(query, [task, block, before ?? Number.MAX_SAFE_INTEGER, limit]);
  }

  async countPublished(task: string, block: string): Promise<number> {
    const query = "select count(*) from records where task = $1 and block = $2 and state = 'published'";
    return (await this.#sql.all<{ count: number }>(query, [task, block]))[0]?.count ?? 0;
  }

  async publishedRecord(hashcode: string): Promise<PublishedRecord | undefined> {
    return (await this.publishedRecords([hashcode]))[0];
  }

  publishedRecords(hashcodes: string[]): Promise<PublishedRecord[]> {
    return this.#records(`${PUBLISHED} where hashcode = any($1) and state = 'published'`, [hashcodes]);
  }

  changes(filter: ChangeFilter): Promise<StoredChange[]> {
    const [clauses, values] = changeClauses(filter);
    return this.#records(numbered(`${CHANGES} ${clauses}`), values);
  }

  async addPublished(task: string, records: Omit<NewRecord, "quiet">[], history: NewChange[] = []): Promise<void> {
    await this.#prepared();
    await this.#reader.transaction(task, (sql) => addPublished(sql, task, records, history));
  }

  async recall(task: string, space: string): Promise<Record<string, Json>> {
    return parseMemory((await readMemory(this.#sql, task, [space]))[0]);
  }

  async remember(task: string, space: string, values: Record<string, Json>): Promise<void> {
    const memory = Object.entries(values).map(([key, value]) => ({ space, key, value }));
    await this.#prepared();
    await this.#reader.transaction(task, (sql) => remember(sql, task, memory));
  }

  async forget(task: string, space: string): Promise<void> {
    await this.#prepared();
    await this.#reader.transaction(task, (sql) =>
      sql.all("delete from memory where task = $1 and space = $2", [task, space]),
    );
  }

  async close(): Promise<void> {
    this.#closing.abort();
    await this.#boss?.then((boss) => boss.stop({ graceful: false })).catch(() => undefined);
    await this.#connections.close();
  }

  #inState(
    state: "published" | "held" | "refused",
    task: string,
    block: string,
    afterId: number,
    limit: number,
  ): Promise<PublishedRecord[]> {
    const query = `${PUBLISHED} where task = $1 and block = $2 and state = '${state}' and id > $3 order by id limit $4`;
    return this.#records(query, [task, block, afterId, limit]);
  }

  async #records<Row extends StoredRecord>(query: string, values: unknown[]): Promise<Row[]> {
    return withWholePayloads(await this.#sql.all<Row>(query, values), (digest) => readText(this.#sql, digest));
  }

  /** While a run goes on, reading for it is as patient as the run. */
  readonly #sql: Sql = {
    all: async <Row>(text: string, values?: unknown[]): Promise<Row[]> => {
      await this.#prepared();
      for (;;) {
        const db = [...this.#patient].find(({ signal }) => !signal.aborted) ?? this.#reader;
        try {
          return await db.all<Row>(text, values);
        } catch (error) {
          if (db === this.#reader || error !== db.signal.reason) throw error;
        }
      }
    },
  };

  /** A failure is not kept, since a server outlives its database's outages. */
  #prepared(): Promise<void> {
    return (this.#schema ??= this.#prepare().catch((error: unknown) => {
      this.#schema = undefined;
      throw error;
    }));
  }

  async #prepare(): Promise<void> {
    const connections = this.#connections;
    if (this.options.mustExist && (await formatOf(connections)) === 0)
      throw new UsageError("no-state", `no task has run with the state database ${connections.name}; run one first`);
    await prepareSchema(connections, this.url);
  }
}
