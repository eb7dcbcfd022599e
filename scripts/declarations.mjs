// Checks the types, and writes the declarations that a user of the library needs.
import { execFileSync } from "node:child_process";
import { rmSync } from "node:fs";
import { createRequire } from "node:module";
import path from "node:path";
import { globSync } from "tinyglobby";

const TSC = createRequire(import.meta.url).resolve("typescript/bin/tsc");

function tsc(args, stdio) {
  return execFileSync(process.execPath, [TSC, ...args], { stdio, encoding: "utf8" });
}

export function checkTypes(project) {
  tsc(["-p", project], "inherit");
}

/** tsc writes a declaration for every source file. Those that the entry does not lead to are no part of the API. */
export function keepDeclarationsOf(entry, folder) {
  const listed = tsc(["--ignoreConfig", "--listFilesOnly", "--module", "nodenext", entry], "pipe");
  const needed = new Set(listed.split(/\r?\n/).map((file) => path.resolve(file)));
  for (const file of globSync("**/*.d.ts", { cwd: folder, absolute: true }))
    if (!needed.has(path.resolve(file))) rmSync(file);
}
