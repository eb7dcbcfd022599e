import { existsSync } from "node:fs";
import path from "node:path";
import type { Knex } from "knex";
import type { RunStore } from "../../engine/contracts/run-store.ts";
import { codeOf, diskError, messageOf, UnavailableError, UsageError } from "../../engine/errors.ts";
import { digestOf } from "../../engine/values.ts";
import { takeoverMs } from "../process-settings.ts";
import { deferredStore } from "./deferred-store.ts";
import { keepPrivate } from "./private-folder.ts";
import { SqliteRunStore } from "./sqlite-store.ts";

const DEFAULT_FOLDER = ".sluice";

/** How one process names a state to another. It may hold a password, so it is kept off the command line. */
export type StateAddress = [location: string, node?: string];

/** Where things lie: in a state folder, or in a PostgreSQL database with a local folder beside it. */
export class StateFolder {
  readonly path: string;
  /** The PostgreSQL database that holds the state, if several machines share it. */
  readonly url: string | undefined;

  /** With a database's address, `path` holds what is local, such as a shard of the index. Each `node` has its own. */
  constructor(
    location = DEFAULT_FOLDER,
    readonly node?: string,
  ) {
    if (!/^\w[\w+]+:\/\//.test(location)) {
      this.path = path.resolve(location);
      return;
    }
    if (!/^postgres(ql)?:/i.test(location))
      throw new UsageError("state", "--state takes a folder, or a PostgreSQL address such as postgres://user@host/db");
    if (!URL.canParse(location))
      throw new UsageError(
        "state",
        "the --state address is malformed; write postgres://user:password@host:port/db, with any / # ? in the password percent-encoded",
      );
    this.url = location;
    this.path = path.resolve(
      DEFAULT_FOLDER,
      "shared",
      digestOf(this.name).slice(0, 12),
      node?.replace(/[^\w-]/g, "_") ?? "local",
    );
  }

  get address(): StateAddress {
    return [this.url ?? this.path, this.node];
  }

  /** The folder, or the database's address without its credentials. */
  get name(): string {
    if (this.url === undefined) return this.path;
    const { host, pathname } = new URL(this.url);
    return `postgres://${host}${pathname}`;
  }

  /** The database of tasks that name none. */
  get dataFile(): string {
    return path.join(this.path, "data.db");
  }

  get filesFolder(): string {
    return path.join(this.path, "files");
  }

  /** What hosts have asked of all tasks: their robots.txt, and pauses. */
  get hostsFolder(): string {
    return path.join(this.path, "hosts");
  }

  /** The pages that trials have fetched. */
  get trialsFolder(): string {
    return path.join(this.path, "trials");
  }

  get screenshots(): string {
    return path.join(this.path, "screenshots");
  }

  /** With a shared state, all on one machine have the same. */
  get keyFile(): string {
    return path.resolve(this.url === undefined ? this.path : DEFAULT_FOLDER, "secret.key");
  }

  archiveFolder(task: string): string {
    return path.join(
      this.path,
      "archive",
      `${task.replace(/[^\p{L}\p{N}_-]/gu, "_").slice(0, 60)}-${digestOf(task).slice(0, 8)}`,
    );
  }

  /** The copies of a task's values that the server filters and sorts. */
  columnsFolder(task: string): string {
    return path.join(this.path, "columns", digestOf(task));
  }

  cookieFile(task: string): string {
    return path.join(this.path, "cookies", `${digestOf(task)}.json`);
  }

  openStore({ mustExist = false } = {}): RunStore {
    const { url } = this;
    if (!mustExist && url === undefined) keepPrivate(this.path);
    if (url === undefined) return new SqliteRunStore(this.path);
    const options = { mustExist, takeoverMs: takeoverMs() };
    return deferredStore(async () => new (await import("./postgres/store.ts")).PostgresRunStore(url, options));
  }

  /** The caller destroys it. It is loaded on demand, since a plain run needs none of it. */
  async openServices(): Promise<Knex> {
    if (this.url === undefined) keepPrivate(this.path);
    return (await import("./service-database.ts")).openServiceDatabase(this);
  }

  /** Opens the service database for one piece of work. */
  async withServices<Result>(use: (db: Knex) => Promise<Result>): Promise<Result> {
    const db = await this.openServices();
    try {
      if (this.url !== undefined)
        await db.raw("select 1").catch((error: unknown) => {
          if (error instanceof UsageError) throw error;
          const message = `cannot use ${this.name}: ${messageOf(error)}. Check --state, and that the server runs`;
          throw new UnavailableError("state", message, { cause: error });
        });
      return await use(db);
    } catch (error) {
      // The driver does not say which file it means.
      throw (codeOf(error).startsWith("SQLITE_") && diskError(error, `the state ${this.name}`)) || error;
    } finally {
      await db.destroy();
    }
  }

  /** A state that no server has used has no users, no subscriptions and nothing in review. */
  get hasServices(): boolean {
    return this.url !== undefined || existsSync(path.join(this.path, "services.db"));
  }

  /** For commands that only read, and must not leave a new folder behind a mistyped path. */
  async readStore<Result>(use: (store: RunStore) => Promise<Result>): Promise<Result> {
    if (this.url === undefined && !existsSync(path.join(this.path, "state.db")))
      throw new UsageError(
        "no-state",
        `no task has run with the state folder ${this.path}; run one first, or name its folder with --state`,
      );
    const store = this.openStore({ mustExist: true });
    try {
      return await use(store);
    } finally {
      await store.close();
    }
  }
}
