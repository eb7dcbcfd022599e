import type { Stats } from "node:fs";
import { stat } from "node:fs/promises";

export const MISSING = "missing";

/** Differs when the file has changed, come or gone. */
export function stampOf(stats: Stats | undefined): string {
  return stats ? `${stats.ino} ${stats.size} ${stats.mtimeMs} ${stats.ctimeMs}` : MISSING;
}

export async function readStamp(file: string): Promise<string> {
  return stampOf(await stat(file).catch(() => undefined));
}
