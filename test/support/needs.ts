import { existsSync } from "node:fs";
import path from "node:path";
import { describe, test } from "vitest";

/** The path of a program on PATH or in one of some other folders. */
export function findProgram(name, otherFolders = []) {
  const folders = [...(process.env.PATH ?? "").split(path.delimiter), ...otherFolders];
  return folders.map((folder) => path.join(folder, name)).find((file) => existsSync(file));
}

/** A suite that needs something installed. Without it the suite is skipped with a visible line, and fails in CI. */
export function describeWith(title, { found, install }, body) {
  if (found) return describe(title, body);
  const message = `${title}: needs ${install}`;
  if (process.env.CI === "true") {
    return test(title, () => {
      throw new Error(message);
    });
  }
  process.stderr.write(`SKIPPED ${message}\n`);
  return test.skip(message);
}
