// What the fault run and the memory run share: a loopback site, a scratch folder and the command.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import http from "node:http";
import { tmpdir } from "node:os";
import path from "node:path";

const SLUICE = path.resolve(import.meta.dirname, "../../dist/app/sluice.js");

// Exit handlers stop the servers and delete the folders, and a signal would skip them.
for (const signal of ["SIGINT", "SIGTERM"]) process.on(signal, () => process.exit(1));

export async function startSite(handle) {
  const server = http.createServer((request, response) => {
    response.setHeader("content-type", "text/html; charset=utf-8");
    if (request.url === "/robots.txt") response.writeHead(404).end();
    else handle(request, response);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  return { url: `http://127.0.0.1:${server.address().port}`, stop: () => server.close().closeAllConnections() };
}

export function scratchFolder() {
  const folder = mkdtempSync(path.join(tmpdir(), "sluice-bench-"));
  process.once("exit", () => rmSync(folder, { recursive: true, force: true }));
  return folder;
}

/** Starts `sluice run RDF.xml` in a folder. */
export function startRun(folder, nodeOptions = []) {
  const child = spawn(process.execPath, [...nodeOptions, SLUICE, "run", "RDF.xml"], { cwd: folder });
  const kill = () => child.kill("SIGKILL");
  process.once("exit", kill);
  child.once("exit", () => process.off("exit", kill));
  const output = { stdout: "", stderr: "" };
  for (const name of ["stdout", "stderr"]) child[name].setEncoding("utf8").on("data", (text) => (output[name] += text));
  return { child, done: once(child, "close").then(([status, signal]) => ({ status, signal, ...output })) };
}

/** The whole numbers from `from` up to, but without, `to`. */
export const range = (from, to) => Array.from({ length: Math.max(0, to - from) }, (_, index) => from + index);
