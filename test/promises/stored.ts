// A state as a fixture: compressed, and with a stand-in for the folder in which it was written.
import { execFileSync } from "node:child_process";
import { cpSync, existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { hostname } from "node:os";
import path from "node:path";
import { gunzipSync, gzipSync } from "node:zlib";
import Database from "better-sqlite3";
import { ROOT } from "../support/workspace.ts";

const STAND_IN = "/the-folder";
const DUMP = "postgres.sql";
/** It was made for the recording, and opens only what that stored. */
const KEY = ".sluice/secret.key";

function copyKey(from, to) {
  if (existsSync(from)) cpSync(from, to);
}

function keep(file, bytes, dir) {
  const leak = [dir, ROOT].find((text) => bytes.includes(text));
  if (leak) throw new Error(`${file} would hold ${leak}`);
  mkdirSync(path.dirname(file), { recursive: true });
  writeFileSync(`${file}.gz`, gzipSync(bytes, { level: 9 }));
}

/** Rewrites a folder's path in every text of a database, and leaves no trace of it in the file. */
function relocate(file, from, to) {
  const db = new Database(file);
  const tables = db.pragma("table_list").filter(({ type, name }) => type === "table" && !name.startsWith("sqlite_"));
  for (const { name: table } of tables)
    for (const { name } of db.pragma(`table_info("${table}")`))
      db.prepare(`update "${table}" set "${name}" = replace("${name}", @from, @to) where instr("${name}", @from)`).run({
        from,
        to,
      });
  db.exec("vacuum").close();
}

export function keepFolder(dir, release) {
  for (const name of readdirSync(path.join(dir, ".sluice")).filter((file) => file.endsWith(".db"))) {
    const file = path.join(dir, ".sluice", name);
    relocate(file, dir, STAND_IN);
    keep(path.join(release, "folder", name), readFileSync(file), dir);
  }
  copyKey(path.join(dir, KEY), path.join(release, "folder.key"));
  for (const name of ["rules", "cut"])
    cpSync(path.join(dir, name), path.join(release, "project", name), { recursive: true });
}

export function keepPostgres(url, dir, release) {
  const dump = execFileSync("pg_dump", ["--no-owner", "--no-privileges", "--column-inserts", url], {
    encoding: "utf8",
  });
  // psql's own commands are left out, so that any client can run it.
  const sql = dump
    .replace(/^(--|\\).*\n/gm, "")
    .replaceAll(dir, STAND_IN)
    .replaceAll(`${hostname()}#`, "node#")
    .replaceAll(`${hostname()}, process`, "node, process")
    .replaceAll(` on ${hostname()}'`, " on node'");
  keep(path.join(release, DUMP), Buffer.from(sql), dir);
  copyKey(path.join(dir, KEY), path.join(release, "postgres.key"));
}

/** `only` names the databases to restore, if not all. */
export function restoreFolder(release, dir, only?) {
  cpSync(path.join(release, "project"), dir, { recursive: true });
  mkdirSync(path.join(dir, ".sluice"));
  copyKey(path.join(release, "folder.key"), path.join(dir, KEY));
  for (const name of only ?? readdirSync(path.join(release, "folder")).map((file) => path.parse(file).name)) {
    const file = path.join(dir, ".sluice", name);
    writeFileSync(file, gunzipSync(readFileSync(path.join(release, "folder", `${name}.gz`))));
    relocate(file, STAND_IN, dir);
  }
}

export async function restorePostgres(release, dir, postgres) {
  cpSync(path.join(release, "project"), dir, { recursive: true });
  copyKey(path.join(release, "postgres.key"), path.join(dir, KEY));
  await postgres.query(
    gunzipSync(readFileSync(path.join(release, `${DUMP}.gz`)))
      .toString()
      .replaceAll(STAND_IN, dir),
  );
}
