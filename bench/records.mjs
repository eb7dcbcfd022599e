// How long the Records tab takes to open, filter and sort in Chromium, with few records and with many.
// Usage: node bench/records.mjs [RECORDS] [--state postgres://…]   The database must be empty.
import { execFileSync } from "node:child_process";
import { appendFileSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";
import { parseArgs } from "node:util";
import { median, SLUICE, withConsole } from "./support/console.mjs";

const { values, positionals } = parseArgs({ options: { state: { type: "string" } }, allowPositionals: true });
const SIZES = { few: 100, many: Number(positionals[0] ?? 1_000_000) };
const ROWS_A_FILE = 10_000;
const ROUNDS = 7;
const VIEWS = {
  "open the tab": "",
  "text contains, rare": "where=title:has:notice 77 ",
  "text contains, all": "where=title:has:notice",
  "text is": "where=city:is:杭州",
  "number range": "where=price:ge:2500&where=price:lt:7500",
  "one month": "where=date:is:2025-03",
  "sort by number": "sort=-price",
  "sort by text": "sort=title",
  "two filters and a sort": "where=price:gt:100&where=title:has:district 1&sort=date",
  "a word in any column": "q=district",
  "a rare word in any column": "q=/item/77/",
};

function writeTask(folder, task, count) {
  const cities = ["北京", "上海", "杭州", "Leeds", "Lyon"];
  mkdirSync(path.join(folder, task));
  for (let from = 0; from < count; from += ROWS_A_FILE) {
    const lines = Array.from({ length: Math.min(ROWS_A_FILE, count - from) }, (_, index) => {
      const id = from + index;
      const day = new Date(Date.UTC(2025, 0, 1 + ((id * 61) % 730))).toISOString().slice(0, 10);
      return `${id},Notice ${id} of district ${id % 97},${cities[id % 5]},${((id * 7919) % 1_000_000) / 100},${day},https://shop.example/item/${id}/`;
    });
    writeFileSync(path.join(folder, task, `${from}.csv`), `id,title,city,price,date,url\n${lines.join("\n")}\n`);
  }
  const types = { id: "integer", title: "text", city: "text", price: "number", date: "date", url: "url" };
  const keys = Object.entries(types).map(([id, type]) => `<key id="${id}" json="$.${id}" type="${type}"/>`);
  const filter = `<filter id="f" in="${task}/*.csv" timeout="10m"><rows csv="true"/>${keys.join("")}</filter>`;
  appendFileSync(
    path.join(folder, `${task}.xml`),
    `<task id="${task}">${filter}<database table="${task}" hashcode="f.id"/></task>`,
  );
}

/** From the change of the address to the first frame that shows its answer. */
function timeView(address) {
  const { document, location } = globalThis;
  return new Promise((resolve) => {
    const startedAt = performance.now();
    const look = () =>
      document.querySelector("tbody .tight a")
        ? resolve(performance.now() - startedAt)
        : globalThis.requestAnimationFrame(look);
    location.hash = address;
    look();
  });
}

const folder = mkdtempSync(path.join(tmpdir(), "sluice-records-"));
const state = values.state === undefined ? [] : ["--state", values.state];
try {
  for (const [task, count] of Object.entries(SIZES)) writeTask(folder, task, count);
  execFileSync(process.execPath, [SLUICE, "run", "few.xml", "many.xml", ...state], { cwd: folder, stdio: "ignore" });
  await withConsole(folder, state, async (page, url) => {
    const startedAt = performance.now();
    await page.request.get(`${url}/api/tasks/many/records?sort=id`, { timeout: 0 });
    console.log(`making the column cache, once: ${((performance.now() - startedAt) / 1000).toFixed(1)} s`);
    for (const [name, query] of Object.entries(VIEWS)) {
      const times = { few: [], many: [] };
      for (let round = 0; round < ROUNDS; round++)
        for (const task of Object.keys(SIZES)) {
          await page.goto(`${url}/#/tasks/${task}/failures`);
          await page.locator(".tabs [aria-current]", { hasText: "Failures" }).waitFor();
          await page.getByRole("heading", { name: task }).waitFor();
          times[task].push(await page.evaluate(timeView, `#/tasks/${task}/records?${query}`));
        }
      const [few, many] = [median(times.few), median(times.many)];
      console.log(
        `${name}: ${few.toFixed(0)} ms with ${SIZES.few}, ${many.toFixed(0)} ms with ${SIZES.many}: ${(many / few).toFixed(1)} times`,
      );
    }
  });
} finally {
  rmSync(folder, { recursive: true, force: true });
}
