import { mkdir, readdir, rm, stat, writeFile } from "node:fs/promises";
import path from "node:path";
import type { Locator, Page } from "playwright-core";
import { digestOf } from "../../engine/values.ts";

const MAX_FILES = 100;
const TAKEN_WITHIN_MS = 10_000;

/**
 * Saves what a page looked like when a step failed, with the `covered` fields painted over. A later failure under the
 * same `name` replaces it. Gives the file, or nothing if the page or the disk would not have it.
 */
export async function saveScreenshot(
  folder: string,
  name: string,
  page: Page,
  covered: Locator[],
): Promise<string | undefined> {
  const file = path.resolve(folder, `${digestOf(name).slice(0, 16).replace(/\W/g, "_")}.png`);
  try {
    const picture = await page.screenshot({ mask: covered, timeout: TAKEN_WITHIN_MS });
    await mkdir(folder, { recursive: true, mode: 0o700 });
    await writeFile(file, picture, { mode: 0o600 });
    await keepNewest(folder);
    return file;
  } catch {
    return undefined;
  }
}

async function keepNewest(folder: string): Promise<void> {
  const files = (await readdir(folder)).map((name) => path.join(folder, name));
  if (files.length <= MAX_FILES) return;
  const dated = await Promise.all(files.map(async (file) => ({ file, at: (await stat(file)).mtimeMs })));
  for (const { file } of dated.sort((a, b) => b.at - a.at).slice(MAX_FILES)) await rm(file, { force: true });
}
