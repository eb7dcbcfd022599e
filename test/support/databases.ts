// Throw-away PostgreSQL and MariaDB servers, for the tests and the fault run.
import { execFile, execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { chownSync, existsSync, mkdtempSync, readdirSync, rmSync } from "node:fs";
import net from "node:net";
import { tmpdir } from "node:os";
import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { promisify } from "node:util";
import mysql from "mysql2/promise";
import pg from "pg";
import { findProgram } from "./needs.ts";

const START_TIMEOUT_MS = 100_000;
const DEBIAN_POSTGRES = "/usr/lib/postgresql";
const postgresFolders = existsSync(DEBIAN_POSTGRES)
  ? readdirSync(DEBIAN_POSTGRES).map((version) => path.join(DEBIAN_POSTGRES, version, "bin"))
  : [];
const initdb = findProgram("initdb", postgresFolders);
const mariadbd = findProgram("mariadbd", ["/usr/sbin"]);
const installMariaDb = findProgram("mariadb-install-db");

/** For `describeWith`. */
export const POSTGRES = { found: Boolean(initdb), install: "PostgreSQL (apt-get install postgresql)" };
export const MARIADB = {
  found: Boolean(mariadbd && installMariaDb),
  install: "MariaDB (apt-get install mariadb-server)",
};

/** A PostgreSQL server with the empty database `sluice`. See `startServer` for what it gives. */
export async function startPostgres() {
  const { folder, owner } = createFolder();
  const port = await freePort();
  const url = `postgres://sluice@127.0.0.1:${port}/sluice`;
  const settings = ["-U", "sluice", "--auth=trust", "--no-sync", "--encoding=UTF8", "--locale=C"];
  await promisify(execFile)(initdb, ["-D", folder, ...settings], { cwd: folder, ...owner });
  const queryIn = async (connectionString, text, values) => {
    const client = new pg.Client({ connectionString });
    await client.connect();
    return (await client.query(text, values).finally(() => client.end())).rows;
  };
  const maintenance = url.replace(/sluice$/, "postgres");
  const server = await startServer({
    program: path.join(path.dirname(initdb), "postgres"),
    args: ["-D", folder, "-h", "127.0.0.1", "-p", port, "-k", "", "-F", "-c", "shared_buffers=16MB"],
    // Its "immediate shutdown": no checkpoint, so the next start has to recover.
    crashSignal: "SIGQUIT",
    ping: () => queryIn(maintenance, "select 1"),
    folder,
    owner,
  });
  await queryIn(maintenance, "create database sluice");
  return { ...server, url, query: (text, values) => queryIn(url, text, values) };
}

/** A MariaDB server with the empty database `sluice`. See `startServer` for what it gives. */
export async function startMariaDb() {
  const { folder, owner } = createFolder();
  const port = await freePort();
  const url = `mysql://root@127.0.0.1:${port}/sluice`;
  const settings = ["--no-defaults", `--datadir=${folder}`, "--innodb-log-file-size=16M", "--skip-name-resolve"];
  const installing = ["--auth-root-authentication-method=normal", "--skip-test-db"];
  await promisify(execFile)(installMariaDb, [...settings, ...installing], { cwd: folder, ...owner });
  const queryIn = async (uri, text, values) => {
    const connection = await mysql.createConnection({ uri, charset: "utf8mb4", dateStrings: true });
    return (await connection.query(text, values).finally(() => connection.destroy()))[0];
  };
  const maintenance = url.replace(/sluice$/, "");
  const server = await startServer({
    program: mariadbd,
    args: [...settings, "--bind-address=127.0.0.1", `--port=${port}`, `--socket=${folder}/socket`],
    crashSignal: "SIGKILL",
    ping: () => queryIn(maintenance, "select 1"),
    folder,
    owner,
  });
  await queryIn(maintenance, "create database sluice character set utf8mb4");
  return { ...server, url, query: (text, values) => queryIn(url, text, values) };
}

/**
 * `restart` crashes the server, awaits its optional argument's result, and starts it again on the same port and data.
 * `stop` ends it and deletes the data.
 */
async function startServer({ program, args, crashSignal, ping, folder, owner }) {
  let child;
  const isRunning = () => child.exitCode === null && child.signalCode === null;
  const signal = () => child.kill(crashSignal);
  async function crash() {
    if (isRunning() && signal()) await once(child, "exit");
  }
  async function start() {
    let log = "";
    child = spawn(program, args, { cwd: folder, stdio: ["ignore", "ignore", "pipe"], ...owner });
    child.stderr.on("data", (text) => (log = (log + text).slice(-2000)));
    for (const deadline = Date.now() + START_TIMEOUT_MS; isRunning() && Date.now() < deadline; await sleep(50))
      if (await ping().catch(() => false)) return;
    await crash();
    throw new Error(`${program} did not start:\n${log}`);
  }
  await start();
  process.once("exit", signal);
  return {
    async restart(whileDown?) {
      await crash();
      try {
        await whileDown?.();
      } finally {
        await start();
      }
    },
    async stop() {
      process.off("exit", signal);
      await crash();
      rmSync(folder, { recursive: true, force: true, maxRetries: 5 });
    },
  };
}

/** Neither server runs as root, so root hands the folder and the process to `nobody`. */
function createFolder() {
  const folder = mkdtempSync(path.join(tmpdir(), "sluice-database-"));
  if (process.getuid?.() !== 0) return { folder, owner: {} };
  const [uid, gid] = ["-u", "-g"].map((flag) => Number(execFileSync("id", [flag, "nobody"])));
  chownSync(folder, uid, gid);
  return { folder, owner: { uid, gid } };
}

async function freePort() {
  const server = net.createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address();
  await once(server.close(), "close");
  return String(port);
}
