import { existsSync } from "node:fs";
import path from "node:path";
import type { Knex } from "knex";
import { SqliteRunStore } from "../adapters/state/sqlite-store.ts";
import type { RunStore } from "../engine/contracts/run-store.ts";
import { UsageError } from "../engine/errors.ts";
import { digestOf } from "../engine/values.ts";

/** Where things lie in a state folder. */
export class StateFolder {
  readonly path: string;
  /** The PostgreSQL database that holds the state, if several machines share it. */
  readonly url: string | undefined;

  constructor(location = ".sluice") {
    if (/^\w\w+:\/\//.test(location))
      throw new UsageError("state", "--state takes a folder; state in a database server is not supported");
    this.path = path.resolve(location);
  }

  /** The database of tasks that name none. */
  get dataFile(): string {
    return path.join(this.path, "data.db");
  }

  get filesFolder(): string {
    return path.join(this.path, "files");
  }

  cookieFile(task: string): string {
    return path.join(this.path, "cookies", `${digestOf(task)}.json`);
  }

  openStore(): RunStore {
    return new SqliteRunStore(this.path);
  }

  /** The caller destroys it. It is loaded on demand, since a plain run needs none of it. */
  async openServices(): Promise<Knex> {
    return (await import("../adapters/state/service-database.ts")).openServiceDatabase(this);
  }

  /** For commands that only read, and must not leave a new folder behind a mistyped path. */
  async readStore<Result>(use: (store: RunStore) => Promise<Result>): Promise<Result> {
    if (!existsSync(path.join(this.path, "state.db")))
      throw new UsageError(
        "no-state",
        `no task has run with the state folder ${this.path}; run one first, or name its folder with --state`,
      );
    const store = this.openStore();
    try {
      return await use(store);
    } finally {
      await store.close();
    }
  }
}
