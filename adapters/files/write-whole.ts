import { randomUUID } from "node:crypto";
import { mkdir, open, realpath, rename, rm, stat, writeFile } from "node:fs/promises";
import path from "node:path";
import { diskError } from "../../engine/errors.ts";

type Content = string | Uint8Array | AsyncIterable<string | Uint8Array>;

/** Replaces a file only once the new content is whole. Its permissions stay, and so does a link that leads to it. */
export async function writeWhole(file: string, content: Content, shownAs = file): Promise<void> {
  try {
    const old = await stat(file).catch(() => undefined);
    // A pipe or a device is written to, and must not be replaced.
    if (old && !old.isFile()) await writeFile(file, content);
    else await replace(old ? await realpath(file) : path.resolve(file), content, old?.mode);
  } catch (error) {
    throw diskError(error, shownAs) ?? error;
  }
}

async function replace(file: string, content: Content, mode: number | undefined): Promise<void> {
  const partial = path.join(path.dirname(file), `.${randomUUID()}.partial`);
  await mkdir(path.dirname(file), { recursive: true });
  const handle = await open(partial, "wx", mode);
  try {
    try {
      // The umask has had its say in the mode that the file was opened with.
      if (mode !== undefined) await handle.chmod(mode);
      await writeFile(handle, content);
      await handle.sync();
    } finally {
      await handle.close();
    }
    await rename(partial, file);
  } catch (error) {
    await rm(partial, { force: true }).catch(() => undefined);
    throw error;
  }
}
