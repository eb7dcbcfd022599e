// A task's archive is a folder of WARC files, in which each record is a gzip member of its own. Beside each file stands
// its index, with a line of JSON for each response. A record counts once its line is whole.
import {
  closeSync,
  createReadStream,
  existsSync,
  mkdirSync,
  openSync,
  readdirSync,
  renameSync,
  rmSync,
  statSync,
  truncateSync,
  writeFileSync,
} from "node:fs";
import path from "node:path";
import { createInterface } from "node:readline";
import { gzipSync } from "node:zlib";
import { codeOf, diskError, UsageError } from "../../engine/errors.ts";
import { version } from "../../engine/package.ts";
import { warcRecord } from "./warc.ts";

const FORMAT_VERSION = 1;
const WARC = ".warc.gz";
/** As other crawlers do, this marks a file that is still being written. */
const OPEN = ".open";
const INDEX = ".index";
/** The size that the standard suggests (annex C). */
const MAX_FILE_BYTES = 1e9;

export interface IndexEntry {
  /** Stands for the request. */
  key: string;
  status: number;
  /** When it was fetched, and the `${now}` of the run that did so. */
  at: number;
  now?: number;
  offset: number;
  length: number;
}

/** The files' names without their endings, the oldest first. */
export function archiveNames(folder: string): string[] {
  const names = existsSync(folder) ? readdirSync(folder).filter((name) => name.endsWith(INDEX)) : [];
  return names.sort().map((name) => path.join(folder, name.slice(0, -INDEX.length)));
}

export function warcFileOf(name: string): string {
  return existsSync(name + WARC) ? name + WARC : name + WARC + OPEN;
}

export async function* readIndex(name: string): AsyncGenerator<IndexEntry> {
  for await (const line of createInterface({ input: createReadStream(name + INDEX) })) {
    if (!line.endsWith("}")) continue;
    const entry = JSON.parse(line) as IndexEntry | { version: number };
    if ("key" in entry) yield entry;
    else if (entry.version > FORMAT_VERSION)
      throw new UsageError("newer-archive", `${name}${INDEX} was written by a newer Sluicebox; upgrade to read it`);
  }
}

/** Deletes the files that have had their time, and closes those whose process was killed. */
export async function tidyArchive(folder: string, keepMs: number): Promise<void> {
  for (const name of archiveNames(folder)) {
    const file = warcFileOf(name);
    const stats = statSync(file, { throwIfNoEntry: false });
    if (!stats || Date.now() - stats.mtimeMs > keepMs)
      for (const each of [file, name + INDEX]) rmSync(each, { force: true });
    else if (file.endsWith(OPEN) && !isBeingWritten(name)) {
      let end = 0;
      for await (const { offset, length } of readIndex(name)) if (offset + length <= stats.size) end = offset + length;
      truncateSync(file, end);
      renameSync(file, name + WARC);
    }
  }
}

const ownNames = new Set<string>();

function isBeingWritten(name: string): boolean {
  const pid = Number(/-(\d+)$/.exec(name)?.[1]);
  try {
    return pid === process.pid ? ownNames.has(name) : process.kill(pid, 0);
  } catch (error) {
    return codeOf(error) === "EPERM";
  }
}

/** Appends records to new files of a folder. It writes at once, so that a page is never committed before its record. */
export class ArchiveWriter {
  #file: { name: string; warc: number; index: number; size: number } | undefined;

  constructor(private readonly folder: string) {}

  /** Both records are compressed. */
  append(request: Buffer, response: Buffer, entry: Omit<IndexEntry, "offset" | "length">): void {
    try {
      const file = (this.#file ??= this.#begin());
      const offset = file.size + request.length;
      writeFileSync(file.warc, Buffer.concat([request, response]));
      file.size = offset + response.length;
      writeFileSync(file.index, `${JSON.stringify({ ...entry, offset, length: response.length })}\n`);
      if (file.size > MAX_FILE_BYTES) this.close();
    } catch (error) {
      // It may end in half a record, which the next run cuts off.
      this.#letGo();
      throw diskError(error, this.folder) ?? error;
    }
  }

  close(): void {
    const name = this.#letGo();
    if (name) renameSync(name + WARC + OPEN, name + WARC);
  }

  #letGo(): string | undefined {
    const file = this.#file;
    if (!file) return undefined;
    this.#file = undefined;
    ownNames.delete(file.name);
    for (const descriptor of [file.warc, file.index]) closeSync(descriptor);
    return file.name;
  }

  #begin(): { name: string; warc: number; index: number; size: number } {
    mkdirSync(this.folder, { recursive: true, mode: 0o700 });
    const name = path.join(this.folder, `${new Date().toISOString().replace(/\D/g, "")}-${process.pid}`);
    const [warc = 0, index = 0] = [WARC + OPEN, INDEX].map((ending) => openSync(name + ending, "wx", 0o600));
    const about = Buffer.from(`software: Sluicebox/${version}\r\nformat: WARC File Format 1.1\r\n`);
    const fields = { "WARC-Filename": path.basename(name) + WARC, "Content-Type": "application/warc-fields" };
    const first = gzipSync(warcRecord("warcinfo", fields, [about]));
    writeFileSync(warc, first);
    writeFileSync(index, `${JSON.stringify({ version: FORMAT_VERSION })}\n`);
    ownNames.add(name);
    return { name, warc, index, size: first.length };
  }
}
