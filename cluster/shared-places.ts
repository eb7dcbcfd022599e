// Where a task's records and files go when several machines work on it.
import { randomUUID } from "node:crypto";
import { link, mkdir, readFile, rm, writeFile } from "node:fs/promises";
import { hostname } from "node:os";
import path from "node:path";
import type { LocatedConnection } from "../adapters/database/driver.ts";
import { takeoverMs } from "../adapters/process-settings.ts";
import type { SharedTask } from "../engine/contracts/sharing.ts";
import { codeOf, diskError, UsageError } from "../engine/errors.ts";
import type { BlockPlan, Plan } from "../rdf/plan.ts";
import { isS3Address } from "../rdf/s3-address.ts";

const MARKER = ".sluice-folder";

interface FolderSighting {
  marker: string;
  folder: string;
  machine: string;
}

/** A block that would use the state folder's own SQLite file gets a table in the state's database instead. */
export function sharedConnection(plan: Plan, block: BlockPlan, stateUrl: string): LocatedConnection {
  const { dialect = "sqlite", location } = block.connection ?? {};
  // A plug-in may rightly wait for something else inside its transaction.
  const stallMs = block.class ? undefined : takeoverMs();
  if (dialect !== "sqlite" && location !== undefined) return { ...block.connection, dialect, location, stallMs };
  const isQueried = plan.filters.some(({ inputs }) =>
    inputs.some((input) => input.kind === "query" && input.database === block.id),
  );
  if (location !== undefined || block.sqls.length + block.setup.length > 0 || block.class || isQueried)
    throw new UsageError(
      "unshared-database",
      `database "${block.id}" is ${location ? `the SQLite file ${location}` : "the state folder's SQLite file"}, which machines cannot share; give it the url of a PostgreSQL or MySQL server, or use a state folder`,
    );
  return { dialect: "postgres", location: stateUrl, stallMs };
}

/** Records hold the paths of their files, so the folder must be the same one, at the same path, on every machine. */
export async function checkFilesFolder(
  plan: Plan,
  folder: string,
  shared: SharedTask,
  warn: (message: string) => void,
): Promise<void> {
  if (isS3Address(folder)) return;
  if (!plan.filters.some(({ columns }) => columns.some(({ type, assets }) => type === "file" || assets))) return;
  const cure = `set files="…" on the task to an s3:// address, or to a folder that every machine has mounted at the same path`;
  if (plan.files === undefined)
    return warn(`downloads go to ${folder}, which is this node's own, so each node keeps only some of them; ${cure}`);
  const own = { marker: await markerOf(folder), folder, machine: hostname() };
  const other = (await shared.swap("files", own)) as FolderSighting | null;
  if (other && (other.marker !== own.marker || other.folder !== folder))
    warn(
      `the files folder ${folder} is not the one that this task last used (${other.folder} on ${other.machine}), so its files are divided between them; ${cure}`,
    );
}

/** A link appears whole or not at all, so processes that start together agree on one marker. */
async function markerOf(folder: string): Promise<string> {
  const id = randomUUID();
  const [file, draft] = [path.join(folder, MARKER), path.join(folder, `${MARKER}-${id}`)];
  try {
    await mkdir(folder, { recursive: true });
    await writeFile(draft, id);
    await link(draft, file).catch(async (error: unknown) => {
      // Some network file systems have no links.
      if (codeOf(error) !== "EEXIST") await writeFile(file, id, { flag: "wx" }).catch(() => undefined);
    });
    await rm(draft);
    return await readFile(file, "utf8");
  } catch (error) {
    throw diskError(error, `the files folder ${folder}`) ?? error;
  }
}
