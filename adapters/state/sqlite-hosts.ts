import { mkdirSync } from "node:fs";
import path from "node:path";
import Database from "better-sqlite3";
import type { HostEntry, HostLedger } from "../../engine/contracts/sharing.ts";
import { codeOf, diskError, UnavailableError } from "../../engine/errors.ts";

const KEPT_MS = 86_400_000;

/**
 * The ledger of hosts for the processes of one machine. It is a file of its own, so that it never waits for a run's
 * commit. Nothing in it outlasts a day, so the file's name carries its version.
 */
export class SqliteHosts implements HostLedger {
  readonly #file: string;
  #db: Database.Database | undefined;

  constructor(
    folder: string,
    readonly termMs: number,
  ) {
    this.#file = path.join(folder, "shares-1.db");
  }

  read<State>(hosts: string[]): Promise<{ now: number; entries: HostEntry<State>[] }> {
    return this.#use((db) => {
      const select = db.prepare<[string], { revision: number; state: string }>(
        "select revision, state from hosts where host = ?",
      );
      const entries = hosts.map((host) => {
        const row = select.get(host);
        return { host, revision: row?.revision ?? 0, state: row && (JSON.parse(row.state) as State) };
      });
      return { now: Date.now(), entries };
    });
  }

  write<State>(entries: HostEntry<State>[]): Promise<Set<string>> {
    return this.#use((db) => {
      const upsert = db.prepare(`insert into hosts values (?, ?, ?, ?) on conflict (host) do update
        set (revision, state, written_at) = (excluded.revision, excluded.state, excluded.written_at)
        where revision = excluded.revision - 1`);
      const isWritten = ({ host, revision, state }: HostEntry<State>): boolean =>
        upsert.run(host, revision + 1, JSON.stringify(state), Date.now()).changes > 0;
      return new Set(db.transaction(() => entries.filter(isWritten).map(({ host }) => host)).immediate());
    });
  }

  close(): void {
    this.#db?.close();
  }

  #use<Result>(action: (db: Database.Database) => Result): Promise<Result> {
    try {
      return Promise.resolve(action((this.#db ??= this.#open())));
    } catch (error) {
      const isBusy = codeOf(error).startsWith("SQLITE_BUSY");
      const busy = isBusy ? new UnavailableError("busy", `${this.#file} is busy`) : undefined;
      return Promise.reject(busy ?? diskError(error, this.#file) ?? (error as Error));
    }
  }

  #open(): Database.Database {
    mkdirSync(path.dirname(this.#file), { recursive: true, mode: 0o700 });
    const db = new Database(this.#file, { timeout: 50 });
    try {
      db.pragma("journal_mode = wal");
      db.pragma("synchronous = normal");
      db.exec(
        "create table if not exists hosts (host text primary key, revision integer, state text, written_at integer)",
      );
      db.prepare("delete from hosts where written_at < ?").run(Date.now() - KEPT_MS);
      return db;
    } catch (error) {
      db.close();
      throw error;
    }
  }
}
