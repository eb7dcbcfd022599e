// Checks the types, and writes the declarations that a user of the library needs.
import { spawnSync } from "node:child_process";
import { rmSync } from "node:fs";
import { createRequire } from "node:module";
import path from "node:path";
import { globSync } from "tinyglobby";

const TSC = createRequire(import.meta.url).resolve("typescript/bin/tsc");

/** Gives what tsc prints. If it fails, its own words end the build, without a stack trace below them. */
function tsc(...args) {
  const { status, stdout, stderr } = spawnSync(process.execPath, [TSC, ...args], { encoding: "utf8" });
  if (status === 0) return stdout;
  console.error(`${stdout}${stderr}tsc ${args.join(" ")} failed.`);
  process.exit(1);
}

export function checkTypes(project) {
  tsc("-p", project);
}

/** Several times quicker than a check, which also writes them. */
export function writeDeclarations() {
  tsc("-p", ".", "--noCheck");
}

/** tsc writes a declaration for every source file. Those that the entry does not lead to are no part of the API. */
export function keepDeclarationsOf(entry, folder) {
  const listed = tsc("--ignoreConfig", "--listFilesOnly", "--module", "nodenext", entry);
  const needed = new Set(listed.split(/\r?\n/).map((file) => path.resolve(file)));
  for (const file of globSync("**/*.d.ts", { cwd: folder, absolute: true }))
    if (!needed.has(path.resolve(file))) rmSync(file);
}
