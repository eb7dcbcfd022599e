// How a latency-bound crawl scales with the processes that share it, and what a page costs the state's database.
// Usage: node bench/scaling.mjs [--pages 5120] [--latency 500] [--requests 32] [--processes 1,4]
// It needs a build, PostgreSQL and Linux's /proc.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { parseArgs } from "node:util";
import { createJiti } from "jiti";
import { range, scratchFolder, startSite } from "./support/harness.mjs";

const SLUICE = path.resolve(import.meta.dirname, "../dist/app/sluice.js");
const HOSTS = 64;
const TARGET = 3.5 / 4;
const MS_PER_TICK = 10;

// Each process and server that it starts is ended at its exit.
process.setMaxListeners(0);

const defaults = { pages: "5120", latency: "500", requests: "32", processes: "1,4" };
const { values } = parseArgs({
  options: Object.fromEntries(
    Object.entries(defaults).map(([name, value]) => [name, { type: "string", default: value }]),
  ),
});
const pagesPerHost = Math.ceil(Number(values.pages) / HOSTS);
const pages = pagesPerHost * HOSTS;

const { startPostgres } = await createJiti(import.meta.url).import("../test/support/databases.ts");
const postgres = await startPostgres();
await postgres.query("alter system set shared_preload_libraries = pg_stat_statements");
await postgres.restart();

let crawl;
const filler = "<p>Lorem ipsum dolor sit amet.</p>".repeat(200);
const hosts = await Promise.all(
  range(0, HOSTS).map(() =>
    startSite((request, response) => {
      if (request.url === "/") {
        const links = range(0, pagesPerHost).map((n) => `<a href="/${n}"></a>`);
        return void response.end(links.join(""));
      }
      crawl.firstAt ??= performance.now();
      crawl.requests++;
      setTimeout(() => {
        response.end(`<h1>${request.headers.host}${request.url}</h1><b>${"text ".repeat(40)}</b>${filler}`);
        crawl.lastAt = performance.now();
      }, Number(values.latency));
    }),
  ),
);
// The first page is held back until every process has joined, so that start-up is not measured.
const index = await startSite(async (_, response) => {
  await crawl.begun;
  response.end(hosts.map(({ url }) => `<a href="${url}/"></a>`).join(""));
});

const folder = scratchFolder();
writeFileSync(
  path.join(folder, "RDF.xml"),
  `<task id="scaling"><http timeout="2m"><allow host="127.0.0.1"/></http>
     <filter id="host" in="${index.url}/"><rows css="a"/><key id="url" css="@href"/></filter>
     <filter id="list" in="host.url"><rows css="a"/><key id="url" css="@href"/></filter>
     <filter id="page" in="list.url"><key id="title" css="h1"/><key id="text" css="b"/></filter>
   </task>`,
);

/** What the server has spent so far, the writing of the records to their table included. */
async function spending() {
  const [{ postmaster, pids, statements, wal }] = await postgres.query(`select
    split_part(pg_read_file('postmaster.pid'), E'\\n', 1) as postmaster, array(select pid from pg_stat_activity) as pids,
    (select sum(calls) from pg_stat_statements) as statements, pg_current_wal_insert_lsn() - '0/0' as wal`);
  const ticksOf = (pid) => {
    const file = `/proc/${pid}/stat`;
    // Its own user and system time, and those of its children that have ended.
    return existsSync(file) ? readFileSync(file, "utf8").split(") ")[1].split(" ").slice(11, 15) : [];
  };
  const ticks = [postmaster, ...pids].flatMap(ticksOf).reduce((sum, each) => sum + Number(each), 0);
  return { cpuMs: ticks * MS_PER_TICK, statements: Number(statements), wal: Number(wal) };
}

async function measure(processes) {
  await postgres.query(`drop schema if exists sluice cascade; drop schema public cascade; create schema public;
    create extension pg_stat_statements schema public`);
  let begin;
  crawl = { requests: 0, begun: new Promise((resolve) => (begin = resolve)) };
  const env = { ...process.env, SLUICE_MAX_REQUESTS: values.requests };
  const exits = range(0, processes).map(async () => {
    const child = spawn(process.execPath, [SLUICE, "run", "RDF.xml", "--state", postgres.url], { cwd: folder, env });
    process.once("exit", () => child.kill("SIGKILL"));
    let said = "";
    child.stderr.on("data", (text) => (said += text));
    if ((await once(child, "close"))[0] !== 0) throw new Error(`a process failed:\n${said}`);
  });
  const joined = () => postgres.query("select from sluice.processes where version is not null").catch(() => []);
  while ((await joined()).length < processes) await Promise.race([sleep(100), ...exits]);
  const before = await spending();
  begin();
  await Promise.all(exits);
  const after = await spending();
  const stored = (await postgres.query("select from public.scaling")).length;
  if (stored !== pages || crawl.requests !== pages)
    throw new Error(`${pages} pages gave ${crawl.requests} requests and ${stored} records`);
  const perPage = (name) => (after[name] - before[name]) / pages;
  const rate = (pages * 1000) / (crawl.lastAt - crawl.firstAt);
  return { processes, rate, cpuMs: perPage("cpuMs"), statements: perPage("statements"), wal: perPage("wal") };
}

try {
  console.log(
    `${pages} pages on ${HOSTS} hosts, ${values.latency} ms each, ${values.requests} requests in flight a process`,
  );
  const results = [];
  for (const processes of values.processes.split(",")) results.push(await measure(Number(processes)));
  const [first, last] = [results[0], results.at(-1)];
  console.table(
    results.map(({ processes, rate, cpuMs, statements, wal }) => ({
      processes,
      "pages/s": Math.round(rate),
      "times the first": Number((rate / first.rate).toFixed(2)),
      "database CPU ms/page": Number(cpuMs.toFixed(2)),
      "statements/page": Number(statements.toFixed(1)),
      "WAL kB/page": Number((wal / 1000).toFixed(1)),
    })),
  );
  const pagesPerCore = 1000 / last.cpuMs;
  const nodes = pagesPerCore / (last.rate / last.processes);
  console.log(
    `One core of the database serves ${Math.round(pagesPerCore)} pages/s: ${Math.floor(nodes)} such processes.`,
  );
  if (last.rate / first.rate < (TARGET * last.processes) / first.processes) process.exitCode = 1;
} finally {
  for (const site of [index, ...hosts]) site.stop();
  await postgres.stop();
}
