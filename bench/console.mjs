// How long the console's lists take to appear in Chromium, with few records and with many.
// Usage: node bench/console.mjs [RECORDS]
import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";
import { median, SLUICE, withConsole } from "./support/console.mjs";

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

async function timeLists(page, url) {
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
    medians[name] = median(times);
  }
  return medians;
}

const results = [];
for (const count of SIZES) {
  const folder = mkdtempSync(path.join(tmpdir(), "sluice-console-"));
  try {
    prepare(folder, count);
    results.push(await withConsole(folder, [], timeLists));
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}
for (const name of Object.keys(LISTS)) {
  const [few, many] = results.map((medians) => medians[name]);
  console.log(
    `${name}: ${few.toFixed(0)} ms with ${SIZES[0]}, ${many.toFixed(0)} ms with ${SIZES[1]}: ${(many / few).toFixed(2)} times`,
  );
}
