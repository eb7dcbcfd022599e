import { createRequire } from "node:module";
import { messageOf, SluiceError } from "../../engine/errors.ts";

/** What Node and the `bindings` package say of an addon that is missing, or that was built for another Node or system. */
const ADDON_TROUBLE = /Could not locate the bindings file|better[-_]sqlite3\b.*\.node\b/;

/** SQLite is opened in many places, some within knex, so its addon's failure is explained where errors come out. */
export function explainAddon(error: unknown): unknown {
  for (let cause = error; cause instanceof Error; cause = cause.cause)
    if (ADDON_TROUBLE.test(messageOf(cause)))
      return new SluiceError(
        "sqlite-addon",
        `SQLite's addon is missing, or was not built for this Node (${process.version}); run "npm rebuild better-sqlite3" in the folder where Sluicebox is installed`,
        { cause },
      );
  return error;
}

/** npm installs better-sqlite3 13 under Node 22, and that ends Node 20 with a segmentation fault. */
export function refuseTooNewAddon(node = process.versions.node, installed = installedVersion): void {
  if (parseInt(node) >= 22 || parseInt(installed()) < 13) return;
  throw new SluiceError(
    "sqlite-addon",
    `better-sqlite3 ${installed()} needs Node 22, and this is Node ${node}; use a later Node, or install Sluicebox again with this one`,
  );
}

function installedVersion(): string {
  return (createRequire(import.meta.url)("better-sqlite3/package.json") as { version: string }).version;
}
