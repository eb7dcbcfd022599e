import { fork, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";

export const median = (numbers) => numbers.toSorted((a, b) => a - b)[numbers.length >> 1];

export async function startSite({ folder, total, hosts = 1, latencyMs = 0, isScripted = false, linksPerPage = 0 }) {
  const child = fork(path.join(import.meta.dirname, "site.mjs"), [
    JSON.stringify({ folder, total, hosts, latencyMs, isScripted, linksPerPage }),
  ]);
  const [about] = await Promise.race([once(child, "message"), once(child, "exit").then(() => process.exit(1))]);
  return {
    ...about,
    start: `${about.origins[0]}/list/1`,
    /** The requests since it was last asked, and the time from the first to the last. */
    async tally() {
      child.send("tally");
      return (await once(child, "message"))[0];
    },
    stop: () => void child.removeAllListeners("exit").kill(),
  };
}

/** Times a whole process in an empty folder, and gives what `read` finds there afterwards. Memory is known on Linux. */
export async function timeProcess([program, ...args], read = () => undefined, onWatch = () => undefined) {
  const folder = mkdtempSync(path.join(tmpdir(), "sluice-race-"));
  const startedAt = performance.now();
  const child = spawn(program, args, { cwd: folder, stdio: ["ignore", "ignore", "pipe"] });
  let [messages, peakMb] = ["", NaN];
  child.stderr.on("data", (text) => (messages += text));
  const watch = setInterval(() => {
    try {
      peakMb = Number(/VmHWM:\s*(\d+)/.exec(readFileSync(`/proc/${child.pid}/status`, "utf8"))[1]) / 1024;
      onWatch(child.pid);
    } catch {
      // The process has just ended, or the system has no /proc.
    }
  }, 25);
  const [status] = await once(child, "close");
  const seconds = (performance.now() - startedAt) / 1000;
  clearInterval(watch);
  try {
    if (status !== 0) throw new Error(`${[program, ...args].join(" ")} ended with status ${status}\n${messages}`);
    return { seconds, peakMb, result: read(folder) };
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}

/** As `timeProcess`, for a Node program on Linux, with the CPU milliseconds of each kind of thread. */
export async function timeThreads([node, ...args], read) {
  const msByThread = new Map();
  const watch = (pid) => {
    for (const thread of readdirSync(`/proc/${pid}/task`))
      msByThread.set(thread, parseInt(readFileSync(`/proc/${pid}/task/${thread}/schedstat`, "utf8")) / 1e6);
  };
  let roles;
  const readAll = (folder) => {
    const lines = readFileSync(path.join(folder, "threads.txt"), "utf8").split("\n");
    roles = new Map(lines.map((line) => line.split(" ")));
    return read(folder);
  };
  const run = await timeProcess([node, "--import", import.meta.resolve("./name-threads.mjs"), ...args], readAll, watch);
  const cpuMs = { main: 0, writer: 0, workers: 0, "V8's": 0 };
  for (const [thread, ms] of msByThread) cpuMs[roles.get(thread) ?? "V8's"] += ms;
  return { ...run, cpuMs, totalMs: Object.values(cpuMs).reduce((sum, ms) => sum + ms) };
}
