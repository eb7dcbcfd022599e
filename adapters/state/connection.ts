import { mkdirSync } from "node:fs";
import path from "node:path";
import { diskError } from "../../engine/errors.ts";
import { SqliteFile } from "../../storage/sqlite-file.ts";
import { stateFormat } from "./schema.ts";

/** The state database, with the disk's troubles explained. */
export class StateConnection extends SqliteFile {
  readonly folder: string;

  constructor(folder: string) {
    try {
      mkdirSync(folder, { recursive: true, mode: 0o700 });
      super(path.join(folder, "state.db"), stateFormat(folder));
      this.folder = folder;
    } catch (error) {
      throw diskError(error, `the state folder ${folder}`) ?? error;
    }
  }

  /** Gives a synchronous action the contract's asynchronous form. */
  read<Result>(action: () => Result): Promise<Result> {
    try {
      return Promise.resolve(action());
    } catch (error) {
      return Promise.reject(diskError(error, `the state folder ${this.folder}`) ?? (error as Error));
    }
  }

  /** Takes the write lock at once: a reader that turns writer would fail instead of waiting for another process. */
  write<Result>(action: () => Result): Promise<Result> {
    return this.read(() => this.transaction.immediate(action) as Result);
  }
}
