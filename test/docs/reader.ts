// Follows a page of the docs as a reader would. CONTRIBUTING.md lists the kinds of block.
import { exec, spawn } from "node:child_process";
import { chmodSync, mkdirSync, readFileSync, symlinkSync } from "node:fs";
import path from "node:path";
import { createInterface } from "node:readline";
import { expect, onTestFinished } from "vitest";
import { loadTask } from "../../app/index.ts";
import { copyExample, served } from "../examples/support.ts";
import { jsonLines, ROOT, workspace } from "../support/workspace.ts";
import { blocksOf, readPage } from "./markdown.ts";

/** The reader's folder, as the docs show it. */
const HOME = "/home/ann/scraping";

/** Takes out what differs between two runs: times, the padding after them, digests of addresses, and the order of records. */
function comparable(output) {
  return output
    .replace(/\d{4}-\d\d-\d\d( \d\d:\d\d(:\d\d)?|T[\d:.]+Z)/g, "TIME")
    .replace(/\b[\d.]+m?s\b/g, "DURATION")
    .replace(/^\S+: [\d,]+ pages?, [\d,]+ records?.*\n/gm, "")
    .replace(/\b[\da-f]{32}\b/g, "DIGEST")
    .replace(/(?<=\S) +/g, " ")
    .replace(/(^\{.*\n)+/gm, (records) => records.split(/^/m).sort().join(""))
    .replaceAll("\r", "")
    .trim();
}

/** The folder that the tutorial sets up: the package, its command on the PATH, and a copy of the examples. */
function readersDesk(installed, variables) {
  const desk = workspace();
  copyExample(".", path.join(desk.dir, "examples"));
  const command = `#!/bin/sh\nexec "${process.execPath}" "${installed}/dist/app/sluice.js" "$@"\n`;
  chmodSync(desk.write("bin/sluice", command), 0o755);
  mkdirSync(path.join(desk.dir, "node_modules"));
  symlinkSync(installed, path.join(desk.dir, "node_modules/sluicebox"));
  const PATH = `${desk.dir}/bin${path.delimiter}${process.env.PATH}`;
  const options = { cwd: desk.dir, env: { ...process.env, PATH, no_proxy: "*", LC_ALL: "C", ...variables } };
  const shell = (line) =>
    new Promise((resolve) =>
      exec(`exec 2>&1; ${line}`, options, (_error, output) => resolve(output.replaceAll(desk.dir, HOME))),
    );

  /** Starts a server on a free port, and gives the address that it prints. */
  async function listen(line) {
    const onFreePort = line.replace("&\n", line.startsWith("sluice") ? "--port 0" : "0");
    const server = spawn("sh", ["-c", `exec ${onFreePort}`], { ...options, stdio: ["ignore", "pipe", "ignore"] });
    onTestFinished(() => void server.kill("SIGKILL"));
    for await (const printed of createInterface(server.stdout)) return /http:\/\/[\d.:]+/.exec(printed)[0];
    throw new Error(`${line} did not start`);
  }
  return { ...desk, shell, listen };
}

/** `installed` is the package's folder, and `env` has the variables that the page asks its reader to set. */
export async function follow(page, { installed = ROOT, env = {} } = {}) {
  const { dir, write, run, shell, listen } = readersDesk(installed, env);
  const addresses = { 8080: await served(path.join(dir, "examples/quick-start/site")) };
  const withPorts = (text) => text.replace(/http:\/\/127\.0\.0\.1:(\d+)/g, (all, port) => addresses[port] ?? all);
  const blocks = blocksOf(readPage(page));
  expect(blocks.some(({ language }) => language === "ndjson" || language === "console")).toBe(true);
  // A rule may stand above the command that starts its site.
  for (const { port, text } of blocks) if (port === "8080") addresses[port] = await listen(text);

  for (const [index, { language, file, edit, port, line, text: written }] of blocks.entries()) {
    const [where, text] = [`${page}:${line}`, withPorts(written)];
    if (file?.startsWith("examples/")) expect.soft(written, where).toBe(readPage(file));
    if (file) write(file, text);
    else if (port) addresses[port] ??= await listen(text);
    else if (language === "xml" && text.startsWith("<task")) await loadTask(write("RDF.xml", text));
    else if (edit) {
      const [before, after] = text.split("\n").map((change) => change.slice(2));
      write(
        edit,
        readFileSync(path.join(dir, edit), "utf8").replace(before, () => after),
      );
    } else if (language === "ndjson") {
      const { records } = await run(withPorts(blocks[index - 1].text), { state: path.join(dir, `state-${line}`) });
      const sorted = (list) => list.map((record) => JSON.stringify(record)).sort();
      expect.soft(sorted(records), where).toEqual(sorted(jsonLines(text)));
    } else if (language === "console") {
      for (const [, command, output] of text.matchAll(/^\$ (.*)\n((?:(?!\$ ).*\n)*)/gm))
        expect.soft(comparable(await shell(command)), `${where}: ${command}`).toBe(comparable(output));
    }
  }
}
