import { mkdir, mkdtemp, readdir, readFile, rename, rm, stat, utimes, writeFile } from "node:fs/promises";
import path from "node:path";
import { codeOf } from "../../engine/errors.ts";

const MANIFEST = "manifest.json";
const PARTIAL = "partial-";
const ABANDONED_AFTER_MS = 24 * 3_600_000;

interface Entry {
  folder: string;
  bytes: number;
  usedAt: number;
}

/** What was made from files, a folder for each key. A folder appears whole or not at all, so processes can share it. */
export class PreviewCache {
  private readonly folder: string;

  constructor(stateFolder: string) {
    this.folder = path.join(stateFolder, "previews");
  }

  fileOf(key: string, name: string): string {
    return path.join(this.folder, key, name);
  }

  async read(key: string): Promise<unknown> {
    try {
      const manifest: unknown = JSON.parse(await readFile(this.fileOf(key, MANIFEST), "utf8"));
      await utimes(path.join(this.folder, key), new Date(), new Date());
      return manifest;
    } catch (error) {
      if (codeOf(error) === "ENOENT") return undefined;
      throw error;
    }
  }

  /** `make` fills the folder that it is given, and describes what is in it. */
  async write<Manifest>(key: string, make: (folder: string) => Promise<Manifest>): Promise<Manifest> {
    await mkdir(this.folder, { recursive: true });
    const partial = await mkdtemp(path.join(this.folder, PARTIAL));
    try {
      const manifest = await make(partial);
      await writeFile(path.join(partial, MANIFEST), JSON.stringify(manifest));
      await rename(partial, path.join(this.folder, key)).catch(async (error: unknown) => {
        if ((await this.read(key)) === undefined) throw error;
      });
      return manifest;
    } finally {
      await rm(partial, { recursive: true, force: true });
    }
  }

  async size(): Promise<{ entries: number; bytes: number }> {
    const entries = await this.#entries();
    return { entries: entries.length, bytes: entries.reduce((sum, { bytes }) => sum + bytes, 0) };
  }

  /** Deletes what was used longest ago, until the rest fits. */
  async shrinkTo(mostBytes: number): Promise<void> {
    let kept = 0;
    for (const { folder, bytes } of (await this.#entries()).sort((a, b) => b.usedAt - a.usedAt))
      if ((kept += bytes) > mostBytes) await rm(folder, { recursive: true, force: true });
  }

  /** Work in progress is left out, unless a kill left it behind long ago. */
  async #entries(): Promise<Entry[]> {
    const entries: Entry[] = [];
    for (const name of await readdir(this.folder).catch(() => [])) {
      const entry = await entryAt(path.join(this.folder, name)).catch(() => undefined);
      if (entry && (!name.startsWith(PARTIAL) || Date.now() - entry.usedAt > ABANDONED_AFTER_MS)) entries.push(entry);
    }
    return entries;
  }
}

async function entryAt(folder: string): Promise<Entry> {
  const files = await Promise.all((await readdir(folder)).map((name) => stat(path.join(folder, name))));
  return { folder, bytes: files.reduce((sum, { size }) => sum + size, 0), usedAt: (await stat(folder)).mtimeMs };
}
