import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import path from "node:path";

// The package finds itself by name, which works alike from the source and from the bundle.
const root = path.dirname(createRequire(import.meta.url).resolve("sluicebox/package.json"));

/** The path of a file that ships with the package. */
export function packageFile(relativePath: string): string {
  return path.join(root, relativePath);
}

export const { version } = JSON.parse(readFileSync(packageFile("package.json"), "utf8")) as { version: string };
