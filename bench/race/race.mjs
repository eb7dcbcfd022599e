// The race against Scrapy, Crawlee and Go. docs/figures.md has the method.
import { readdirSync, statSync } from "node:fs";
import { cpus } from "node:os";
import path from "node:path";
import { parseArgs } from "node:util";
import { crawlee, go, scrapy, SLUICE, sluicebox } from "./contestants.mjs";
import { compareParsers } from "./fast-path.mjs";
import { median, startSite, timeProcess, timeThreads } from "./measure.mjs";
import { LINKS_PER_LIST } from "./site.mjs";

const PARTS = ["race", "threads", "follow", "browser", "start-up", "latency", "fast-path"];
const RENDERED_PAGES = 200;
const LINKS_PER_PAGE = 100;
const USAGE = `npm run bench -- [FOLDER[:REQUESTS]…] [--rounds N] [--only ${PARTS.join("|")}] [--no-peers] [--also-parse FOLDER]`;
const { values: options, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    rounds: { type: "string", default: "1" },
    only: { type: "string", multiple: true, default: PARTS },
    "no-peers": { type: "boolean" },
    "also-parse": { type: "string", multiple: true, default: [] },
    help: { type: "boolean" },
  },
});
const sets = (positionals.length > 0 ? positionals : ["/usr/share/doc/postgresql-doc-15/html:5000"]).map((set) => {
  const [, folder, total = 2000] = /^(.*?)(?::(\d+))?$/.exec(set);
  return { folder: path.resolve(folder), total: Number(total) };
});

function fail(message) {
  console.log(`FAILED: ${message}`);
  process.exitCode = 1;
}

async function race({ folder, total, isScripted }, contestants) {
  const site = await startSite({ folder, total, isScripted });
  console.log(
    `\n${folder}: ${total} requests over ${site.names.length} pages of ${Math.round(site.averageBytes / 1024)} KB on average`,
  );
  const results = contestants.map((contestant) => ({ ...contestant, runs: [] }));
  // Rounds go through all the contestants in turn, so that a change in the machine's load meets them alike.
  for (let round = 0; round < Number(options.rounds); round++) {
    for (const entry of results) {
      const { result, ...run } = await timeProcess(entry.command(site.start), entry.records);
      const { requests } = await site.tally();
      const distinct = new Set(result.map(({ url }) => url)).size;
      if (result.length !== total || distinct !== total)
        fail(`${entry.name} stored ${result.length} records, ${distinct} of them distinct`);
      if (requests < total + Math.ceil(total / LINKS_PER_LIST)) fail(`${entry.name} sent only ${requests} requests`);
      entry.runs.push(run);
      entry.stored = result;
    }
  }
  site.stop();
  const rateOf = ({ runs }) => total / median(runs.map(({ seconds }) => seconds));
  const fasterPeer = Math.max(...results.filter(({ isPeer }) => isPeer).map(rateOf));
  const goRate = Math.max(...results.filter(({ isGo }) => isGo).map(rateOf));
  const rowOf = (entry) => ({
    "pages/s": Math.round(rateOf(entry)),
    ...(fasterPeer > 0 && { "× faster peer": Number((rateOf(entry) / fasterPeer).toFixed(2)) }),
    ...(goRate > 0 && { "× Go": Number((rateOf(entry) / goRate).toFixed(2)) }),
    "peak MB": Math.round(Math.max(...entry.runs.map(({ peakMb }) => peakMb))),
  });
  console.table(Object.fromEntries(results.map((entry) => [entry.name, rowOf(entry)])));
  const [ours, ...others] = results.filter(({ usesCss }) => usesCss);
  for (const other of others) compareValues(ours, other, site.names);
}

/** Names each saved page on which two contestants' values differ by more than white space, and shows where. */
function compareValues(ours, other, names) {
  const bare = (text) => (text ?? "").replace(/\s/g, "");
  const theirs = new Map(other.stored.map((record) => [record.url, record]));
  const differences = new Map();
  for (const record of ours.stored) {
    for (const key of ["title", "heading", "text"]) {
      const [a, b] = [bare(record[key]), bare(theirs.get(record.url)?.[key])];
      if (a === b) continue;
      let at = 0;
      while (a[at] === b[at]) at++;
      const name = names[Number(record.url.split("/").at(-1)) % names.length];
      differences.set(
        name,
        `${key} goes on ${JSON.stringify(a.slice(at, at + 40))} here and ${JSON.stringify(b.slice(at, at + 40))} there`,
      );
    }
  }
  console.log(`Values agree with ${other.name} on ${names.length - differences.size} of ${names.length} pages`);
  for (const [name, difference] of differences) console.log(`  ${name}: ${difference}`);
}

/** The bytes of the table, and of all else that the run has left. */
function storedBytes(folder) {
  const sizes = { table: 0, state: 0 };
  for (const name of readdirSync(path.join(folder, ".sluice"), { recursive: true }))
    sizes[name.startsWith("data.db") ? "table" : "state"] += statSync(path.join(folder, ".sluice", name)).size;
  return sizes;
}

/** Where a crawl's CPU time goes, and what it leaves on disk. */
async function costs({ folder, total }, keys, linksPerPage) {
  const site = await startSite({ folder, total, linksPerPage });
  const contestant = sluicebox(keys);
  const start = linksPerPage ? `${site.origins[0]}/page/0` : site.start;
  const read = (stateFolder) => ({ ...storedBytes(stateFolder), rows: contestant.records(stateFolder).length });
  const runs = [];
  while (runs.length < Number(options.rounds)) runs.push(await timeThreads(contestant.command(start), read));
  site.stop();
  const { cpuMs, totalMs, peakMb, result } = runs.toSorted((a, b) => a.totalMs - b.totalMs)[runs.length >> 1];
  if (result.rows !== total) fail(`${contestant.name} stored ${result.rows} records`);
  const shares = Object.entries(cpuMs).map(([role, ms]) => `${role} ${Math.round((100 * ms) / totalMs)}%`);
  console.log(`\n${contestant.name}, ${folder}: ${total} pages${linksPerPage ? ` of ${linksPerPage} links` : ""}`);
  console.log(`  ${(totalMs / total).toFixed(2)} CPU ms a page: ${shares.join(", ")}`);
  console.log(
    `  ${Math.round(peakMb)} MB of memory; the state is ${(result.state / result.table).toFixed(2)}× the table`,
  );
}

async function startUp({ folder }) {
  const site = await startSite({ folder, total: 1 });
  const rule = [path.join(import.meta.dirname, "one-page.xml"), "--param", `start=${site.origins[0]}/page/0`];
  const commands = {
    "node, doing nothing": ["-e", ""],
    "sluice check": [SLUICE, "check", ...rule],
    "a one-page run": [SLUICE, "run", ...rule],
  };
  console.log("\nStart-up, median of 11");
  for (const [name, args] of Object.entries(commands)) {
    const seconds = [];
    while (seconds.length < 11) seconds.push((await timeProcess([process.execPath, ...args])).seconds);
    console.log(`  ${name}: ${median(seconds).toFixed(2)} s`);
  }
  site.stop();
}

async function latency({ folder }) {
  const [hosts, latencyMs, total] = [20, 50, 10_000];
  const site = await startSite({ folder, total, hosts, latencyMs });
  console.log(
    `\n${total} pages from ${hosts} hosts with ${latencyMs} ms of latency, as a share of the rate that the concurrency allows`,
  );
  for (const [keys, concurrency] of [
    ["css", 2],
    ["css", 4],
  ]) {
    const contestant = sluicebox(keys);
    const { seconds, result } = await timeProcess(
      [...contestant.command(site.start), "--param", `concurrency=${concurrency}`],
      contestant.records,
    );
    if (result.length !== total) fail(`${contestant.name} stored ${result.length} records`);
    const { requests, spanMs } = await site.tally();
    // The first host also serves the lists, so it is the one that sets the pace.
    const atBusiestHost = total / hosts + total / LINKS_PER_LIST;
    const allowed = Math.round(((requests / atBusiestHost) * concurrency * 1000) / latencyMs);
    const share = (time) => `${Math.round((100 * requests) / time / allowed)}%`;
    console.log(
      `  ${contestant.name}, ${concurrency} a host (${allowed}/s): ${share(spanMs / 1000)} from first request to last, ${share(seconds)} of the whole process`,
    );
  }
  site.stop();
}

async function fastPath() {
  const { pages, fellBack, different, fastMs, plainMs } = await compareParsers([
    ...sets.map(({ folder }) => folder),
    ...options["also-parse"],
  ]);
  console.log(
    `\nFast path on ${pages} pages: ${different.length} differ, ${fellBack} fell back, ${(plainMs / fastMs).toFixed(1)}× as fast as plain parse5`,
  );
  for (const file of different) fail(`the tree or the values of ${file} differ`);
}

if (options.help || options.only.some((part) => !PARTS.includes(part))) console.log(USAGE);
else {
  console.log(`${cpus().length} × ${cpus()[0].model}, Node ${process.version}`);
  if (options.only.includes("race")) {
    const contestants = [
      sluicebox("css"),
      sluicebox("markers"),
      ...(options["no-peers"] ? [] : [scrapy(), crawlee(), go()]),
    ];
    for (const set of sets) await race(set, contestants);
  }
  if (options.only.includes("threads")) for (const set of sets) await costs(set, "css");
  if (options.only.includes("follow")) await costs(sets.at(-1), "follow", LINKS_PER_PAGE);
  if (options.only.includes("browser")) {
    const contestants = [sluicebox("browser"), ...(options["no-peers"] ? [] : [crawlee("playwright")])];
    await race({ ...sets.at(-1), total: Math.min(sets.at(-1).total, RENDERED_PAGES), isScripted: true }, contestants);
  }
  if (options.only.includes("start-up")) await startUp(sets.at(-1));
  if (options.only.includes("latency")) await latency(sets.at(-1));
  if (options.only.includes("fast-path")) await fastPath();
}
