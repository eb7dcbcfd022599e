// Finds downloaded files, which are named by the hash of their content.
import { stat } from "node:fs/promises";
import path from "node:path";

export interface Stored {
  path: string;
  bytes: number;
}

export const STORED_NAME = /[\da-f]{32}\.\w{1,5}/;

export function storedNameIn(address: string): string | undefined {
  const name = path.win32.basename(address);
  return STORED_NAME.exec(name)?.[0] === name ? name : undefined;
}

export function storedPath(folder: string, key: string): string {
  return path.join(folder, key.slice(0, 2), key);
}

export async function findStored(key: string, folders: string[]): Promise<Stored | undefined> {
  for (const file of folders.map((folder) => storedPath(folder, key))) {
    const bytes = await sizeOf(file);
    if (bytes !== undefined) return { path: file, bytes };
  }
  return undefined;
}

export async function sizeOf(file: string): Promise<number | undefined> {
  const found = await stat(file).catch(() => undefined);
  return found?.isFile() ? found.size : undefined;
}
