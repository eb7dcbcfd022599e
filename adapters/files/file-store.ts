import { createHash, randomUUID } from "node:crypto";
import { existsSync, readdirSync, renameSync } from "node:fs";
import { mkdir, open, readdir, readFile, rm, stat } from "node:fs/promises";
import path from "node:path";
import { diskError } from "../../engine/errors.ts";

export interface FileHints {
  contentType: string;
  /** What the server or the address calls it. Only a known extension is ever taken from this. */
  name: string;
  /** Sees the first bytes, and throws to refuse the file. */
  inspect?: (head: Buffer) => void;
}

/** Where a task's downloads go. */
export interface Files {
  /** Rejects if nothing could be stored. */
  check?(): Promise<void>;
  /** False once the file is deleted, or the task names another place. */
  holds(file: string): boolean | Promise<boolean>;
  /** Takes a download in, and gives its path on this machine. */
  save(body: AsyncIterable<Buffer>, hints: FileHints): Promise<string>;
  /** Moves a saved file to where it stays, if that is elsewhere, and gives what records call it. */
  keep?(file: string): Promise<string>;
  read(file: string): Promise<Buffer>;
}

const HEAD_BYTES = 256 * 1024;
const PARTIAL = ".partial";
const ABANDONED_AFTER_MS = 24 * 3_600_000;
/** For content that has no signature. */
const DECLARED_TYPES: Record<string, string> = {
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
  "application/pdf": "pdf",
  "application/msword": "doc",
  "application/vnd.ms-excel": "xls",
  "application/zip": "zip",
  "image/png": "png",
  "image/jpeg": "jpg",
  "image/gif": "gif",
  "image/webp": "webp",
  "image/svg+xml": "svg",
  "audio/mpeg": "mp3",
  "video/mp4": "mp4",
};
const OLD_OFFICE: Record<string, string> = { WordDocument: "doc", Workbook: "xls", "PowerPoint Document": "ppt" };

/** Keeps files under the hash of their content, so that equal content is stored once. */
export class FileStore implements Files {
  #ready: Promise<void> | undefined;

  constructor(private readonly folder: string) {}

  read(file: string): Promise<Buffer> {
    return readFile(file);
  }

  holds(file: string): boolean {
    return path.resolve(file, "../..") === path.resolve(this.folder) && existsSync(file);
  }

  async save(body: AsyncIterable<Buffer>, hints: FileHints): Promise<string> {
    const partial = path.join(this.folder, PARTIAL, randomUUID());
    try {
      await (this.#ready ??= this.#prepare());
      const { digest, head } = await write(partial, body);
      hints.inspect?.(head);
      const signed = await extensionByContent(partial, head, hints);
      const folder = path.join(this.folder, digest.slice(0, 2));
      const stem = digest.slice(0, 32);
      await mkdir(folder, { recursive: true });
      // Content without a signature may come again under another label, and keeps its first name. Nothing is awaited
      // between the look and the rename, so two downloads cannot both miss it.
      const earlier = signed ? undefined : readdirSync(folder).find((name) => name.startsWith(stem));
      const file = path.join(folder, earlier ?? `${stem}.${signed ?? extensionByLabel(hints)}`);
      // The name appears only with the whole content, so a kill leaves no half file under it.
      renameSync(partial, file);
      return file;
    } catch (error) {
      await rm(partial, { force: true }).catch(() => undefined);
      throw diskError(error, `the files folder ${this.folder}`) ?? error;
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

/** Servers call everything application/octet-stream, or worse, so the content counts first. */
async function extensionByContent(file: string, head: Buffer, { name }: FileHints): Promise<string | undefined> {
  const { fileTypeFromFile } = await import("file-type");
  const detected = (await fileTypeFromFile(file).catch(() => undefined))?.ext;
  const named = extensionIn(name);
  if (detected === "cfb") {
    const stream = Object.keys(OLD_OFFICE).find((candidate) => head.includes(candidate, 0, "utf16le"));
    return OLD_OFFICE[stream ?? ""] ?? (/^(doc|xls|ppt|wps|et|dps|msg)$/.test(named) ? named : "doc");
  }
  if (detected === "zip" && named === "ofd") return named;
  const root = /^[^\w<]*(?:<[?!][^>]*>\s*)*<(svg|html)[\s>]/i.exec(head.toString("latin1", 0, 2000))?.[1];
  return root?.toLowerCase() ?? detected ?? (head.subarray(0, 1024).includes("%PDF-") ? "pdf" : undefined);
}

function extensionByLabel({ contentType, name }: FileHints): string {
  const declared = DECLARED_TYPES[contentType.replace(/;.*/, "").trim().toLowerCase()];
  const named = extensionIn(name);
  const isVague = declared === undefined || declared === "txt";
  return isVague && Object.values(DECLARED_TYPES).includes(named) ? named : (declared ?? "bin");
}

/** For a store that serves files. A scraped page or SVG gets no type, so that no browser runs its scripts there. */
export function mediaTypeOf(file: string): string | undefined {
  const type = Object.keys(DECLARED_TYPES).find((each) => DECLARED_TYPES[each] === extensionIn(file));
  return type && !/html|xml/.test(type) ? type : undefined;
}

function extensionIn(name: string): string {
  return /\.(\w{1,5})$/.exec(name)?.[1]?.toLowerCase() ?? "";
}
