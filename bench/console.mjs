// How long the console's lists take to appear in Chromium, with few records and with many.
// Usage: node bench/console.mjs [RECORDS]
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";
import { chromium } from "playwright-core";

const SLUICE = path.join(import.meta.dirname, "../dist/app/sluice.js");
const SIZES = [100, Number(process.argv[2] ?? 100_000)];
const ROUNDS = 7;
const LISTS = {
  records: ["#/tasks/published/records", "tbody tr"],
  "review queue": ["#/review", ".queue li"],
  "search, all matching": ["#/search?q=notice", ".hits li"],
};

function prepare(folder, count) {
  const lines = Array.from({ length: count }, (_, number) => `${number},Notice ${number} of district ${number % 97}`);
  writeFileSync(path.join(folder, "rows.csv"), `id,title\n${lines.join("\n")}\n`);
  const filter = `<filter id="f" in="rows.csv" timeout="10m"><rows csv="true"/><key id="id" json="$.id"/><key id="title" json="$.title"/></filter>`;
  writeFileSync(
    path.join(folder, "tasks.xml"),
    `<tasks><task id="published">${filter}<database table="a" hashcode="f.id"/></task>
      <task id="waiting">${filter}<database table="b" hashcode="f.id" review="true"/></task></tasks>`,
  );
  for (const args of [
    ["run", "tasks.xml"],
    ["index", "add", "rows.csv"],
  ])
    execFileSync(process.execPath, [SLUICE, ...args], { cwd: folder, stdio: "ignore" });
}

async function timeLists(browser, folder) {
  const server = spawn(process.execPath, [SLUICE, "serve", ".", "--port", "0"], {
    cwd: folder,
    stdio: ["ignore", "pipe", "ignore"],
  });
  try {
    let printed = "";
    while (!/token=\S+\s/.test(printed)) printed += (await once(server.stdout, "data"))[0];
    const [, url, token] = /(http\S+)\/#\/setup\?token=(\S+)/.exec(printed);
    const page = await browser.newPage();
    await page.request.post(`${url}/api/setup`, { data: { token, name: "bench", password: "a long enough password" } });
    const medians = {};
    for (const [name, [address, selector]] of Object.entries(LISTS)) {
      const times = [];
      for (let round = 0; round < ROUNDS; round++) {
        await page.goto("about:blank");
        await page.goto(`${url}/${address}`, { waitUntil: "commit" });
        const shownAt = await page.waitForFunction(
          (wanted) => globalThis.document.querySelector(wanted) && performance.now(),
          selector,
        );
        times.push(await shownAt.jsonValue());
      }
      medians[name] = times.sort((a, b) => a - b)[ROUNDS >> 1];
    }
    await page.close();
    return medians;
  } finally {
    server.kill();
    await once(server, "close");
  }
}

const executablePath = execFileSync("which", ["chromium"], { encoding: "utf8" }).trim();
const browser = await chromium.launch({ executablePath, args: ["--disable-gpu", "--no-proxy-server"] });
const results = [];
for (const count of SIZES) {
  const folder = mkdtempSync(path.join(tmpdir(), "sluice-console-"));
  try {
    prepare(folder, count);
    results.push(await timeLists(browser, folder));
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}
await browser.close();
for (const name of Object.keys(LISTS)) {
  const [few, many] = results.map((medians) => medians[name]);
  console.log(
    `${name}: ${few.toFixed(0)} ms with ${SIZES[0]}, ${many.toFixed(0)} ms with ${SIZES[1]}: ${(many / few).toFixed(2)} times`,
  );
}
