// Crawls a small and a large site of small pages, and compares peak memory and the time a page takes.
// node bench/memory.mjs [--small 50000] [--large 500000]
import { writeFileSync } from "node:fs";
import path from "node:path";
import { parseArgs } from "node:util";
import Database from "better-sqlite3";
import { range, scratchFolder, startRun, startSite } from "./support/harness.mjs";

const PER_LIST = 100;
const ALLOWED_GROWTH = 1.2;
const { values: flags } = parseArgs({
  options: { small: { type: "string", default: "50000" }, large: { type: "string", default: "500000" } },
});

async function crawl(items) {
  const site = await startSite((request, response) => {
    const [, kind, number] = request.url.split("/");
    const from = (number - 1) * PER_LIST;
    if (kind === "item") return response.end(`<h1>Item ${number}</h1><p>${`Text of item ${number}. `.repeat(20)}</p>`);
    const links = range(from, Math.min(items, from + PER_LIST)).map((item) => `<a href="/item/${item}">item</a>`);
    response.end(links.join(""));
  });
  const folder = scratchFolder();
  writeFileSync(
    path.join(folder, "RDF.xml"),
    `<task id="memory"><http concurrency="16"/>
      <filter id="list" in="${site.url}/list/{page}"><page/><rows css="a"/><key id="url" css="@href"/></filter>
      <filter id="item" in="list.url"><key id="title" css="h1"/><key id="text" css="p"/></filter>
      <database url="sqlite:items.db" table="items" hashcode="list.url"/>
    </task>`,
  );
  const startedAt = performance.now();
  const preload = ["--import", import.meta.resolve("./support/report-usage.mjs")];
  const { status, stdout, stderr } = await startRun(folder, preload).done;
  const elapsedMs = performance.now() - startedAt;
  site.stop();
  if (status !== 0) throw new Error(`the crawl failed:\n${stderr}`);
  const db = new Database(path.join(folder, "items.db"));
  const rows = db.prepare("select count(distinct title) from items").pluck().get();
  db.close();
  if (rows !== items) throw new Error(`${rows} rows for ${items} pages`);
  const { maxRSS, userCPUTime, systemCPUTime } = JSON.parse(stdout);
  return {
    "peak RSS, MB": maxRSS / 1024,
    "ms a page": elapsedMs / items,
    "CPU ms a page": (userCPUTime + systemCPUTime) / 1000 / items,
  };
}

const [small, large] = [await crawl(Number(flags.small)), await crawl(Number(flags.large))];
const ratios = Object.fromEntries(Object.keys(small).map((name) => [name, large[name] / small[name]]));
const rounded = (figures) => Object.fromEntries(Object.entries(figures).map(([name, n]) => [name, +n.toPrecision(3)]));
console.table({
  [`${flags.small} pages`]: rounded(small),
  [`${flags.large} pages`]: rounded(large),
  ratio: rounded(ratios),
});
process.exitCode = ratios["peak RSS, MB"] <= ALLOWED_GROWTH && ratios["ms a page"] <= ALLOWED_GROWTH ? 0 : 1;
