import { createHash, randomUUID } from "node:crypto";
import { mkdir, open, readdir, rename, rm, stat } from "node:fs/promises";
import path from "node:path";
import { diskError } from "../../engine/errors.ts";

export interface FileHints {
  contentType: string;
  /** What the server or the address calls it. Only a known extension is ever taken from this. */
  name: string;
  /** Sees the first bytes, and throws to refuse the file. */
  inspect?: (head: Buffer) => void;
}

const HEAD_BYTES = 256 * 1024;
const PARTIAL = ".partial";
const ABANDONED_AFTER_MS = 24 * 3_600_000;
const TEXT_TYPES: Record<string, string> = {
  "text/html": "html",
  "text/plain": "txt",
  "text/csv": "csv",
  "text/css": "css",
  "text/markdown": "md",
  "text/calendar": "ics",
  "text/vtt": "vtt",
  "text/xml": "xml",
  "application/xml": "xml",
  "application/json": "json",
};
const OLD_OFFICE: Record<string, string> = { WordDocument: "doc", Workbook: "xls", "PowerPoint Document": "ppt" };

/** Keeps files under the hash of their content, so that equal content is stored once. */
export class FileStore {
  #ready: Promise<void> | undefined;

  constructor(private readonly folder: string) {}

  async save(body: AsyncIterable<Buffer>, hints: FileHints): Promise<string> {
    const partial = path.join(this.folder, PARTIAL, randomUUID());
    try {
      await (this.#ready ??= this.#prepare());
      const { digest, head } = await write(partial, body);
      hints.inspect?.(head);
      const file = path.join(
        this.folder,
        digest.slice(0, 2),
        `${digest.slice(0, 32)}.${await extensionOf(partial, head, hints)}`,
      );
      await mkdir(path.dirname(file), { recursive: true });
      // The name appears only with the whole content, so a kill leaves no half file under it.
      await rename(partial, file);
      return file;
    } catch (error) {
      await rm(partial, { force: true }).catch(() => undefined);
      throw ("syscall" in (error as Error) && diskError(error, `the files folder ${this.folder}`)) || error;
    }
  }

  /** Clears away what killed runs left. Another process may be writing here now, so only old files go. */
  async #prepare(): Promise<void> {
    const folder = path.join(this.folder, PARTIAL);
    await mkdir(folder, { recursive: true });
    for (const name of await readdir(folder)) {
      const stats = await stat(path.join(folder, name)).catch(() => undefined);
      if (stats && Date.now() - stats.mtimeMs > ABANDONED_AFTER_MS) await rm(path.join(folder, name), { force: true });
    }
  }
}

async function write(file: string, body: AsyncIterable<Buffer>): Promise<{ digest: string; head: Buffer }> {
  const hash = createHash("sha256");
  let head = Buffer.alloc(0);
  const handle = await open(file, "wx");
  try {
    for await (const chunk of body) {
      hash.update(chunk);
      if (head.length < HEAD_BYTES) head = Buffer.concat([head, chunk]);
      await handle.appendFile(chunk);
    }
    await handle.sync();
  } finally {
    await handle.close();
  }
  return { digest: hash.digest("hex"), head };
}

/** By the content first: servers call everything application/octet-stream, or worse. */
async function extensionOf(file: string, head: Buffer, { contentType, name }: FileHints): Promise<string> {
  const { fileTypeFromFile } = await import("file-type");
  const detected = (await fileTypeFromFile(file).catch(() => undefined))?.ext;
  const named = /\.(\w{1,5})$/.exec(name)?.[1]?.toLowerCase() ?? "";
  if (detected === "cfb") {
    const stream = Object.keys(OLD_OFFICE).find((candidate) => head.includes(candidate, 0, "utf16le"));
    return OLD_OFFICE[stream ?? ""] ?? (/^(doc|xls|ppt|wps|et|dps|msg)$/.test(named) ? named : "doc");
  }
  if (detected === "zip" && named === "ofd") return named;
  if (/^\W*(<[?!][^>]*>\s*)*<svg[\s>]/.test(head.toString("latin1", 0, 2000))) return "svg";
  if (detected) return detected;
  if (head.subarray(0, 1024).includes("%PDF-")) return "pdf";
  const declared = TEXT_TYPES[contentType.replace(/;.*/, "").trim().toLowerCase()];
  return (declared === "txt" || !declared) && Object.values(TEXT_TYPES).includes(named) ? named : (declared ?? "bin");
}
