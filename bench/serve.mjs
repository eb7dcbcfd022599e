// Measures the API while the server crawls and indexes at full speed, after the build:
//   node bench/serve.mjs [--documents 100000] [--seconds 20]
import { fork, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, writeFileSync } from "node:fs";
import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { parseArgs } from "node:util";
import { range, scratchFolder, startSite } from "./support/harness.mjs";

const SLUICE = path.resolve(import.meta.dirname, "../dist/app/sluice.js");
const VOCABULARY = 50_000;
const LINKS_PER_LIST = 100;
const TARGET_MS = 50;

const { values } = parseArgs({
  options: {
    documents: { type: "string", default: "100000" },
    seconds: { type: "string", default: "20" },
    site: { type: "boolean" },
  },
});
const [DOCUMENTS, SECONDS] = [Number(values.documents), Number(values.seconds)];
if (!(DOCUMENTS >= 100 && SECONDS > 0)) throw new Error("--documents takes 100 or more, and --seconds more than 0");

/** Words whose frequencies follow Zipf's law, as those of real text do. */
function wordsFrom(seed, count) {
  let state = (Math.imul(seed + 1, 0x9e3779b1) >>> 1) % 2_147_483_646 || 1;
  const random = () => (state = (state * 48_271) % 2_147_483_647) / 2_147_483_647;
  return range(0, count).map(() => `w${Math.floor(VOCABULARY ** random()).toString(36)}x`);
}

/** Lists without end, each of links to articles. It has a process of its own, so as not to delay the measuring. */
async function serveSite() {
  const { url } = await startSite((request, response) => {
    const [, kind, number] = request.url.split("/").map((part) => Number(part) || part);
    const links = () => range(0, LINKS_PER_LIST).map((n) => `<a href="/page/${number * LINKS_PER_LIST + n}">link</a>`);
    const article = () => `<h1>${wordsFrom(-number, 6).join(" ")}</h1><main>${wordsFrom(number, 200).join(" ")}</main>`;
    response.end(kind === "list" ? links().join("") : article());
  });
  process.on("disconnect", () => process.exit()).send(url);
}

async function startServer(site) {
  const folder = scratchFolder();
  mkdirSync(path.join(folder, "rules"));
  writeFileSync(
    path.join(folder, "rules/crawl.xml"),
    `<task id="crawl"><http concurrency="32" delay="0"/>
      <filter id="list" in="${site}/list/{page}"><page start="1" end="999999"/><rows css="a"/><key id="url" css="@href"/></filter>
      <filter id="page" in="list.url"><key id="title" css="h1"/><key id="body" css="main"/></filter>
      <filter id="searchable" class="index" in="page.body"><key id="title" value="\${page.title}"/></filter>
      <database table="pages" hashcode="list.url"/>
    </task>`,
  );
  const args = [SLUICE, "serve", "rules", "--port", "0", "--log-level", "warn"];
  const child = spawn(process.execPath, args, { cwd: folder, stdio: ["ignore", "pipe", "inherit"] });
  process.prependOnceListener("exit", () => child.kill("SIGKILL"));
  let printed = "";
  while (!/token=\S+\s/.test(printed) || !/Listening on \S+\s/.test(printed))
    printed += await once(child.stdout, "data");
  const headers = { "content-type": "application/json" };
  async function call(address, body) {
    const options = { method: body ? "POST" : "GET", headers, body: body && JSON.stringify(body) };
    const response = await fetch(/Listening on (\S+)/.exec(printed)[1] + address, options);
    if (!response.ok) throw new Error(`${address}: ${response.status} ${await response.text()}`);
    headers.cookie ??= response.headers.getSetCookie()[0].split(";")[0];
    return response.json();
  }
  await call("/api/setup", { name: "admin", password: "only a benchmark", token: /token=(\S+)/.exec(printed)[1] });
  return { call, stop: () => child.kill() && once(child, "exit") };
}

async function measure(name, call, addressOf) {
  const published = async () => (await call("/api/tasks/crawl")).lastRun.records.new;
  const [before, startedAt, times] = [await published(), performance.now(), []];
  while (performance.now() - startedAt < SECONDS * 1000) {
    const askedAt = performance.now();
    await call(addressOf(times.length));
    times.push(performance.now() - askedAt);
    await sleep(20);
  }
  const rate = ((await published()) - before) / SECONDS;
  const at = (share) => times.toSorted((a, b) => a - b)[Math.floor(times.length * share)];
  const figures = [50, 95, 99].map((percent) => `p${percent} ${at(percent / 100).toFixed(1)} ms`).join(", ");
  console.log(`${name}: ${figures}; ${times.length} requests, ${before} records, crawling ${rate.toFixed(0)} pages/s`);
  return at(0.95);
}

async function main() {
  const site = fork(import.meta.filename, ["--site"]);
  const { call, stop } = await startServer((await once(site, "message"))[0]);
  await call("/api/tasks/crawl/start", {});
  for (let task; !(task?.lastRun?.records.new >= DOCUMENTS); await sleep(1000)) {
    task = await call("/api/tasks/crawl");
    if (task.state === "idle") throw new Error(`the crawl ended: ${task.error ?? JSON.stringify(task.lastRun)}`);
  }
  // One to three words, drawn as often as they occur in the pages, so common ones are asked for too.
  const search = (n) => `/api/search?q=${wordsFrom(1e9 + n, 1 + (n % 3)).join("+")}`;
  const p95 = await measure("search during the crawl", call, search);
  await measure("a page of records during the crawl", call, () => "/api/tasks/crawl/records");
  await call("/api/tasks/crawl/stop", {});
  while ((await call("/api/tasks/crawl")).state !== "idle") await sleep(200);
  await measure("search with no crawl", call, (n) => search(n + 1e6));
  console.log(`search during the crawl is ${p95 <= TARGET_MS ? "within" : "over"} ${TARGET_MS} ms at p95`);
  await stop();
  site.disconnect();
}

await (values.site ? serveSite() : main());
