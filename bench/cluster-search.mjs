// Compares a cluster's top ten with a single index's, after the build: node bench/cluster-search.mjs FOLDER [--nodes 3]
// FOLDER has a folder for each set, with docs.jsonl (or docs.jsonl.gz) and queries.jsonl, whose lines are {"id", "q"}.
import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { parseArgs, promisify } from "node:util";
import { gunzipSync } from "node:zlib";
import { createJiti } from "jiti";
import { range, scratchFolder } from "./support/harness.mjs";

const SLUICE = path.join(import.meta.dirname, "../dist/app/sluice.js");
const SETTLING_MS = 180_000;

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: { nodes: { type: "string", default: "3" } },
});
const size = Number(values.nodes);
if (positionals.length !== 1 || !(size >= 1))
  throw new Error("usage: node bench/cluster-search.mjs FOLDER [--nodes 3]");
const root = path.resolve(positionals[0]);
const sets = readdirSync(root).filter((name) => existsSync(path.join(root, name, "queries.jsonl")));
if (sets.length === 0) throw new Error(`no folder in ${root} has a queries.jsonl`);

const scratch = scratchFolder();
const env = { ...process.env, SLUICE_CLUSTER_SECRET: crypto.randomUUID() };
const sluice = (...args) => promisify(execFile)(process.execPath, [SLUICE, ...args], { cwd: scratch, env });
const { startPostgres } = await createJiti(import.meta.url).import("../test/support/databases.ts");
const postgres = await startPostgres();
const nodes = range(0, size).map((index) => {
  const cwd = path.join(scratch, `node-${index}`);
  mkdirSync(path.join(cwd, "rules"), { recursive: true });
  const args = ["serve", "rules", "--port", "0", "--state", postgres.url, "--listen", "127.0.0.1:0"];
  return spawn(process.execPath, [SLUICE, ...args], { cwd, env, stdio: ["ignore", "pipe", "ignore"] });
});
process.on("exit", () => nodes.forEach((node) => node.kill("SIGKILL")));

try {
  await Promise.all(nodes.map((node) => once(node.stdout, "data")));
  for (const name of sets) console.log(JSON.stringify({ set: name, nodes: size, ...(await compare(name)) }));
} finally {
  for (const node of nodes) node.kill("SIGKILL");
  await postgres.stop();
}

async function compare(name) {
  const plain = path.join(root, name, "docs.jsonl");
  const documents = path.join(scratch, `${name}.jsonl`);
  writeFileSync(documents, existsSync(plain) ? readFileSync(plain) : gunzipSync(readFileSync(`${plain}.gz`)));
  const states = [path.join(scratch, name), postgres.url];
  for (const state of states) await sluice("index", "add", documents, "--source", name, "--state", state);
  const { documents: count } = JSON.parse((await sluice("index", "stats", "--json", "--state", states[0])).stdout);
  await settled(count);
  const [single, shared] = [await answers(name, states[0]), await answers(name, states[1])];
  await sluice("index", "remove", "--source", name, "--state", postgres.url);
  const overlaps = single.map(({ hits }, at) => {
    const others = shared[at].hits;
    return hits.length + others.length === 0
      ? 1
      : hits.filter((id) => others.includes(id)).length / Math.max(hits.length, others.length);
  });
  return {
    documents: count,
    queries: single.length,
    overlap: Number((overlaps.reduce((sum, one) => sum + one) / overlaps.length).toFixed(4)),
    sameOrder: single.filter(({ hits }, at) => hits.join() === shared[at].hits.join()).length,
    partial: shared.filter(({ partial }) => partial).length,
  };
}

async function answers(name, state) {
  const { stdout, stderr } = await sluice(
    "search",
    "--batch",
    path.join(root, name, "queries.jsonl"),
    "--state",
    state,
  );
  // It would say so if it searched a copy of its own instead of the nodes.
  if (stderr) throw new Error(stderr);
  return stdout.trim().split("\n").map(JSON.parse);
}

/** Until every node is a member, and each document is on one of them. */
async function settled(count) {
  for (const end = Date.now() + SETTLING_MS; Date.now() < end; await sleep(1000)) {
    const { members } = JSON.parse((await sluice("cluster", "--json", "--state", postgres.url)).stdout);
    const held = members.map(({ load }) => load.documents);
    if (held.length === size && held.every(Boolean) && held.reduce((sum, one) => sum + one) === count) return;
  }
  throw new Error("the cluster did not settle");
}
