import { existsSync, mkdirSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { readdir, rm, stat } from "node:fs/promises";
import path from "node:path";
import { digestOf } from "../../engine/values.ts";

const DAY_MS = 86_400_000;

interface Entry {
  version: 1;
  expiresAt: number;
  text: string;
}

/** RFC 9309 §2.3.1.4 gives this as a reasonably long time to go on with a copy of robots.txt. */
export const LONGEST_KEPT_MS = 30 * DAY_MS;

/**
 * What hosts have asked of us, kept in a folder for later runs and for other tasks. It is only a cache: trouble with
 * the disk loses an entry, and is reported by the state, which lies beside it.
 */
export class HostMemory {
  #hasSwept = false;

  constructor(private readonly folder: string) {}

  get(kind: "robots" | "pause", host: string): Entry | undefined {
    const file = this.#fileOf(kind, host);
    try {
      const entry = existsSync(file) ? (JSON.parse(readFileSync(file, "utf8")) as Entry) : undefined;
      return entry && entry.expiresAt > Date.now() ? entry : undefined;
    } catch {
      return undefined;
    }
  }

  set(kind: "robots" | "pause", host: string, lifetimeMs: number, text = ""): void {
    const file = this.#fileOf(kind, host);
    const entry: Entry = { version: 1, expiresAt: Date.now() + lifetimeMs, text };
    try {
      mkdirSync(this.folder, { recursive: true, mode: 0o700 });
      writeFileSync(`${file}.${process.pid}`, JSON.stringify(entry), { mode: 0o600 });
      renameSync(`${file}.${process.pid}`, file);
      if (!this.#hasSwept) this.#sweep().catch(() => undefined);
    } catch {
      // The entry is lost.
    }
  }

  #fileOf(kind: string, host: string): string {
    return path.join(this.folder, `${kind}-${digestOf(host)}.json`);
  }

  /** Deletes the entries of hosts that are no longer visited, at most once a day. */
  async #sweep(): Promise<void> {
    this.#hasSwept = true;
    if (this.get("pause", "sweep")) return;
    this.set("pause", "sweep", DAY_MS);
    for (const name of await readdir(this.folder)) {
      const file = path.join(this.folder, name);
      if (Date.now() - (await stat(file)).mtimeMs > LONGEST_KEPT_MS) await rm(file, { force: true });
    }
  }
}
