// Throw-away PostgreSQL and MariaDB servers, for the tests and the fault run.
import { execFile, execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { chownSync, existsSync, mkdtempSync, readdirSync, rmSync, writeFileSync } from "node:fs";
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
const pgbouncer = findProgram("pgbouncer", ["/usr/sbin"]);
const installMariaDb = findProgram("mariadb-install-db");

/** For `describeWith`. */
export const POSTGRES = { found: Boolean(initdb), install: "PostgreSQL (apt-get install postgresql)" };
export const MARIADB = {
  found: Boolean(mariadbd && installMariaDb),
  install: "MariaDB (apt-get install mariadb-server)",
};

export const PGBOUNCER = { found: Boolean(initdb && pgbouncer), install: "PgBouncer (apt-get install pgbouncer)" };

/**
 * A PostgreSQL server with the empty database `sluice`. See `startServer` for what it gives. `tls` has the texts of its
 * `cert`, its `key` and the `ca` of its clients, and `hba` is its pg_hba.conf.
 */
export async function startPostgres({ tls, hba }: Record<string, unknown> = {}) {
  const { folder, owner } = createFolder();
  const port = await freePort();
  const url = `postgres://sluice@127.0.0.1:${port}/sluice`;
  const settings = ["-U", "sluice", "--auth=trust", "--no-sync", "--encoding=UTF8", "--locale=C"];
  await promisify(execFile)(initdb, ["-D", folder, ...settings], { cwd: folder, ...owner });
  const files = writeFiles(folder, owner, { ...tls, ...(hba && { "pg_hba.conf": hba }) });
  const secured = tls ? ["--ssl=on", ...["cert", "key", "ca"].map((name) => `--ssl_${name}_file=${files[name]}`)] : [];
  const queryIn = async (connectionString, text, values) => {
    const client = new pg.Client({ connectionString });
    await client.connect();
    return (await client.query(text, values).finally(() => client.end())).rows;
  };
  const maintenance = url.replace(/sluice$/, "postgres");
  const server = await startServer({
    program: path.join(path.dirname(initdb), "postgres"),
    args: ["-D", folder, "-h", "127.0.0.1", "-p", port, "-k", "", "-F", "-c", "shared_buffers=16MB", ...secured],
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
export async function startMariaDb({ tls }: Record<string, unknown> = {}) {
  const { folder, owner } = createFolder();
  const port = await freePort();
  const url = `mysql://root@127.0.0.1:${port}/sluice`;
  const settings = ["--no-defaults", `--datadir=${folder}`, "--innodb-log-file-size=16M", "--skip-name-resolve"];
  // A server that starts deletes the temporary tables that it finds, also those of another.
  settings.push(`--tmpdir=${folder}`);
  const installing = ["--auth-root-authentication-method=normal", "--skip-test-db"];
  await promisify(execFile)(installMariaDb, [...settings, ...installing], { cwd: folder, ...owner });
  const secured = Object.entries(writeFiles(folder, owner, tls ?? {})).map(([name, file]) => `--ssl-${name}=${file}`);
  const queryIn = async (uri, text, values) => {
    const connection = await mysql.createConnection({ uri, charset: "utf8mb4", dateStrings: true });
    return (await connection.query(text, values).finally(() => connection.destroy()))[0];
  };
  const maintenance = url.replace(/sluice$/, "");
  const server = await startServer({
    program: mariadbd,
    args: [...settings, ...secured, "--bind-address=127.0.0.1", `--port=${port}`, `--socket=${folder}/socket`],
    crashSignal: "SIGKILL",
    ping: () => queryIn(maintenance, "select 1"),
    folder,
    owner,
  });
  await queryIn(maintenance, "create database sluice character set utf8mb4");
  return { ...server, url, query: (text, values) => queryIn(url, text, values) };
}

/** A PgBouncer before a PostgreSQL server, with a pool in transaction mode at `url` and one in session mode at `sessionUrl`. */
export async function startPgBouncer(postgres) {
  const { folder, owner } = createFolder();
  const port = await freePort();
  const behind = `host=127.0.0.1 port=${new URL(postgres.url).port} dbname=sluice user=sluice`;
  const { ini } = writeFiles(folder, owner, {
    ini: `[databases]
shared = ${behind} pool_mode=transaction pool_size=3
own = ${behind} pool_mode=session
[pgbouncer]
listen_addr = 127.0.0.1
listen_port = ${port}
unix_socket_dir =
auth_type = any
server_round_robin = 1
`,
  });
  const [url, sessionUrl] = ["shared", "own"].map((name) => `postgres://sluice@127.0.0.1:${port}/${name}`);
  async function query(text) {
    const client = new pg.Client({ connectionString: url });
    await client.connect();
    return (await client.query(text).finally(() => client.end())).rows;
  }
  const ping = () => query("select 1");
  const server = await startServer({ program: pgbouncer, args: [ini], crashSignal: "SIGKILL", ping, folder, owner });
  return { ...server, url, sessionUrl, query };
}

/** Gives their paths by name. */
function writeFiles(folder, { uid = -1, gid = -1 }, texts) {
  return Object.fromEntries(
    Object.entries(texts).map(([name, text]) => {
      const file = path.join(folder, name);
      writeFileSync(file, text, { mode: 0o600 });
      chownSync(file, uid, gid);
      return [name, file];
    }),
  );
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
