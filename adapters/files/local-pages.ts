import { existsSync } from "node:fs";
import { readFile, stat } from "node:fs/promises";
import path from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import type * as Tinyglobby from "tinyglobby";
import type { PageResponse } from "../../engine/contracts/fetcher.ts";
import { codeOf, messageOf, PageError } from "../../engine/errors.ts";
import { lazyPackage } from "../../engine/lazy.ts";

const tinyglobby = lazyPackage<typeof Tinyglobby>("tinyglobby");

function localPath(pattern: string, directory: string): string {
  return pattern.startsWith("file:") ? fileURLToPath(pattern) : path.resolve(directory, pattern);
}

function matches(pattern: string, directory: string): string[] {
  if (!/[*?[{]/.test(pattern)) return [];
  const found = tinyglobby().globSync(pattern, { cwd: directory, absolute: true, expandDirectories: false });
  return found.sort(new Intl.Collator("en", { numeric: true }).compare);
}

export function pathExists(pattern: string, directory: string): boolean {
  try {
    return existsSync(localPath(pattern, directory)) || matches(pattern, directory).length > 0;
  } catch {
    // A `file:` address that is no path, such as one with a host.
    return false;
  }
}

/** A pattern that matches nothing stands for itself, so that reading it fails by name. */
export function listFiles(pattern: string, directory: string): Promise<string[]> {
  const file = localPath(pattern, directory);
  const found = existsSync(file) ? [] : matches(pattern, directory);
  return Promise.resolve((found.length > 0 ? found : [file]).map((match) => pathToFileURL(match).href));
}

export async function readLocalPage(url: string, maxBytes: number, mayHold = false): Promise<PageResponse> {
  try {
    const file = fileURLToPath(url);
    const stats = await stat(file);
    if (stats.isDirectory()) throw new Error(`it is a folder; write a glob such as ${path.basename(file)}/*.html`);
    if (stats.size > maxBytes) throw new Error("it is larger than <http maxsize>");
    return {
      kind: "page",
      page: {
        url,
        contentType: /\.(xml|rss|atom)(\.gz)?$/i.test(file) ? "application/xml" : "",
        ...(mayHold && stats.isFile()
          ? { bytes: new Uint8Array(), held: { size: stats.size, path: file } }
          : { bytes: await readFile(file) }),
      },
    };
  } catch (error) {
    if (codeOf(error) === "ENOENT") return { kind: "gone", reason: "there is no such file" };
    throw new PageError("file", `the file cannot be read: ${messageOf(error)}`, { cause: error });
  }
}
