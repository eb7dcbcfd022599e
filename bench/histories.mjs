// Plays seeded histories of a site, its outages, kills and edits of its rule, and compares each table with a model.
// node bench/histories.mjs [--count 10000] [--from 0]           the engine on one thread, with SQLite
// node bench/histories.mjs --count 200 --database postgres      the command, with sqlite, postgres or mariadb
import { mkdirSync, writeFileSync } from "node:fs";
import path from "node:path";
import { parseArgs } from "node:util";
import Database from "better-sqlite3";
import { createJiti } from "jiti";
import { range, scratchFolder, startRun, startSite } from "./support/harness.mjs";
import { loadSource } from "./support/source.mjs";

const option = (value) => ({ type: "string", default: value });
const { values: flags } = parseArgs({
  options: { count: option("10000"), from: option("0"), database: { type: "string" } },
});
const { playHistory, playInProcess, Shop } = await loadSource("histories", [
  "test/engine/records/history-model.ts",
  "test/engine/records/in-process.ts",
]);

async function startDatabase() {
  if (flags.database === undefined || flags.database === "sqlite") return undefined;
  const servers = await createJiti(import.meta.url).import("../test/support/databases.ts");
  return { postgres: servers.startPostgres, mariadb: servers.startMariaDb }[flags.database]();
}

function querySqlite(file, statement) {
  const db = new Database(file);
  try {
    return db.prepare(statement).all();
  } finally {
    db.close();
  }
}

async function playThroughCommand(seed, server, scratch) {
  const [shop, folder] = [new Shop(), path.join(scratch, String(seed))];
  mkdirSync(folder);
  const site = await startSite((request, response) => {
    const [status, body] = shop.answer(request.url) ?? [];
    if (status) response.writeHead(status).end(body);
    else request.socket.destroy();
  });
  async function run(rule, killAfter = Infinity) {
    writeFileSync(path.join(folder, "RDF.xml"), rule);
    const { child, done } = startRun(folder);
    shop.onRequest = () => void (--killAfter < 0 && child.kill("SIGKILL"));
    const { status, signal, stderr } = await done;
    if (!signal && !/finished/.test(stderr)) throw new Error(stderr);
    return signal ? "killed" : status === 0 ? "ok" : "failed";
  }
  const query = server?.query ?? ((statement) => querySqlite(path.join(folder, "shop.db"), statement));
  const world = { shop, site: site.url, database: server?.url ?? "sqlite:shop.db", task: `goods${seed}`, run, query };
  await playHistory(seed, world).finally(site.stop);
}

const [server, scratch] = [await startDatabase(), scratchFolder()];
const seeds = range(Number(flags.from), Number(flags.from) + Number(flags.count));
let failed = 0;
// Runs spend much of their time waiting for a commit's turn, so a few histories go side by side.
await Promise.all(
  range(0, flags.database ? 3 : 8).map(async () => {
    for (let seed; (seed = seeds.shift()) !== undefined;)
      await (flags.database ? playThroughCommand(seed, server, scratch) : playInProcess(seed)).catch((error) => {
        failed++;
        console.error(`${error.message}\n`);
      });
  }),
);
await server?.stop();
console.log(`${flags.count - failed} passed, ${failed} failed`);
process.exitCode = Math.sign(failed);
