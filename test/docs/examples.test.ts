// Runs the examples in the docs as a reader would. CONTRIBUTING.md lists the kinds of block.
import { exec } from "node:child_process";
import { chmodSync, mkdirSync, readFileSync, symlinkSync } from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { loadTask } from "../../app/index.ts";
import { copyExample, served } from "../examples/support.ts";
import { jsonLines, ROOT, SLUICE, workspace } from "../support/workspace.ts";
import { blocksOf, readPage } from "./markdown.ts";

const PAGES = [
  "README.md",
  "README.zh-CN.md",
  ...["tutorial", "rules", "fragments", "plugins", "commands", "library"].map((name) => `docs/${name}.md`),
];

/** Takes out what differs between two runs: times, the padding after them, and the order of records. */
function comparable(output) {
  return output
    .replace(/\d{4}-\d\d-\d\d \d\d:\d\d(:\d\d)?/g, "TIME")
    .replace(/\b[\d.]+m?s\b/g, "DURATION")
    .replace(/^\S+: [\d,]+ pages?, [\d,]+ records?.*\n/gm, "")
    .replace(/(?<=\S) +/g, " ")
    .replace(/(^\{.*\n)+/gm, (records) => records.split(/^/m).sort().join(""))
    .replaceAll("\r", "")
    .trim();
}

/** An empty folder with the command on its PATH and the package installed, and a copy of the shop being served. */
async function readersDesk() {
  const desk = workspace();
  const shop = path.join(desk.dir, "shop");
  copyExample("quick-start/site", shop);
  chmodSync(desk.write("bin/sluice", `#!/bin/sh\nexec "${process.execPath}" "${SLUICE}" "$@"\n`), 0o755);
  mkdirSync(path.join(desk.dir, "node_modules"));
  symlinkSync(ROOT, path.join(desk.dir, "node_modules/sluicebox"));
  const env = { ...process.env, PATH: `${desk.dir}/bin${path.delimiter}${process.env.PATH}` };
  const shell = (command) =>
    new Promise((resolve) => exec(`${command} 2>&1`, { cwd: desk.dir, env }, (_error, output) => resolve(output)));
  return { ...desk, shop, shell, url: await served(shop) };
}

test.each(PAGES)("the examples of %s give what it shows", async (page) => {
  const { dir, write, run, shell, shop, url } = await readersDesk();
  const withPort = (text) => text.replaceAll("http://127.0.0.1:8080", url);
  const blocks = blocksOf(withPort(readPage(page)));
  expect(blocks.some(({ language }) => language === "ndjson" || language === "console")).toBe(true);

  for (const [index, { language, text, file, edit, line }] of blocks.entries()) {
    const where = `${page}:${line}`;
    if (file?.startsWith("examples/")) expect.soft(text, where).toBe(withPort(readPage(file)));
    if (file) write(file, text);
    else if (language === "xml") await loadTask(write("RDF.xml", text));
    else if (edit) {
      const [before, after] = text.split("\n").map((change) => change.slice(2));
      write(
        `shop/${edit}`,
        readFileSync(path.join(shop, edit), "utf8").replace(before, () => after),
      );
    } else if (language === "ndjson") {
      const { records } = await run(blocks[index - 1].text, { state: path.join(dir, `state-${line}`) });
      const written = (list) => list.map((record) => JSON.stringify(record)).sort();
      expect.soft(written(records), where).toEqual(written(jsonLines(text)));
    } else if (language === "console") {
      for (const [, command, output] of text.matchAll(/^\$ (.*)\n((?:(?!\$ ).*\n)*)/gm))
        expect.soft(comparable(await shell(command)), `${where}: ${command}`).toBe(comparable(output));
    }
  }
});

test("the reference's table of numbers and dates is right", async () => {
  const cases = [...readPage("docs/values.md").matchAll(/^\| `(.+?)` +\| `(type=.+?)` +\| `(.+?)` +\|$/gm)];
  expect(cases.length).toBeGreaterThan(5);
  const { write, run } = workspace();
  write("texts.json", JSON.stringify(cases.map(([, text]) => text)));
  const keys = cases.map(([, , settings], index) => `<key id="k${index}" json="$[${index}]" ${settings}/>`);
  const { records, messages } = await run(
    `<task id="types" timezone="Asia/Shanghai"><filter id="texts" in="texts.json">${keys.join("")}</filter></task>`,
  );
  const values = cases.map(([, , , value]) => JSON.parse(value));
  expect(Object.values(records[0])).toEqual(values);
  expect(messages).toHaveLength(values.filter((value) => value === null).length);
});
