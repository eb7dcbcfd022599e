// Real `sluice serve` processes, each with a folder of its own, that reach each other through proxies.
import { spawn } from "node:child_process";
import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { mkdirSync, openSync, writeFileSync } from "node:fs";
import path from "node:path";
import { range } from "../support/harness.mjs";
import { freePort } from "./network.mjs";

const SLUICE = path.resolve(import.meta.dirname, "../../dist/app/sluice.js");

/** The first has the highest priority. Each logs to `node-N.log` in `logs`. */
export async function startNodes({ count, folder, logs, network, state }) {
  const env = { ...process.env, SLUICE_CLUSTER_SECRET: randomBytes(32).toString("hex") };
  const nodes = [];
  let credentials = {};
  for (const index of range(0, count)) {
    const name = `node-${index + 1}`;
    const cwd = path.join(folder, name);
    const port = await freePort();
    const id = `127.0.0.1:${await network.proxy(name, port)}`;
    const args = ["serve", "rules", "--port", "0", "--state", state, "--priority", String(count - index)];
    args.push("--listen", `127.0.0.1:${port}`, "--advertise", id, "--join", nodes[0]?.id ?? id);
    mkdirSync(path.join(cwd, "rules"), { recursive: true });
    const stdio = ["ignore", "pipe", openSync(path.join(logs, `${name}.log`), "w")];
    const node = {
      name,
      id,
      async start() {
        const child = spawn(process.execPath, [SLUICE, ...args], { cwd, env, stdio, detached: true });
        Object.assign(node, { pid: child.pid, isRunning: true, exited: once(child, "exit") });
        child.on("exit", () => (node.isRunning = false));
        let printed = "";
        await new Promise((resolve, reject) => {
          child.stdout.on("data", (text) => /Listening on .*\n/.test((printed += text)) && resolve());
          child.on("exit", () => reject(new Error(`${name} did not start`)));
        });
        node.url = /Listening on (\S+)/.exec(printed)[1];
        node.setupToken = /token=(\S+)/.exec(printed)?.[1];
      },
      /** To the server and its runs, as when the machine fails. */
      signal: (signal) => node.isRunning && process.kill(-node.pid, signal),
      addRule: (file, text) => writeFileSync(path.join(cwd, "rules", file), text),
      async api(method, address, body) {
        const headers = { ...credentials, ...(body && { "content-type": "application/json" }) };
        const response = await fetch(`${node.url}/api${address}`, { method, headers, body: JSON.stringify(body) });
        if (!response.ok) throw new Error(`${name} answered ${address} with ${await response.text()}`);
        if (address === "/setup") credentials = { cookie: response.headers.getSetCookie()[0].split(";")[0] };
        return response.json();
      },
    };
    process.once("exit", () => node.signal("SIGKILL"));
    await node.start();
    nodes.push(node);
  }
  const last = nodes.at(-1);
  await last.api("POST", "/setup", {
    name: "admin",
    password: randomBytes(12).toString("hex"),
    token: last.setupToken,
  });
  credentials = { authorization: `Bearer ${(await last.api("POST", "/tokens", { label: "bench" })).token}` };
  return nodes;
}
