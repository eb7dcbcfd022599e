// The entry point of the server's child processes, which compile rules or run one task.
import { Worker } from "node:worker_threads";

const [role, server] = process.argv.slice(2);
const stop = new AbortController();

// On a thread of its own, so that even a plug-in which spins for ever does not outlive the server.
const WATCH_SERVER = `
  const server = require("node:worker_threads").workerData;
  const isGone = () => { try { return process.ppid !== server || !process.kill(server, 0); } catch { return true; } };
  setInterval(() => isGone() && process.kill(process.pid, "SIGKILL"), 250);`;
new Worker(WATCH_SERVER, { eval: true, workerData: Number(server) }).unref();

// Ctrl-C and systemd signal the server and its children alike.
for (const signal of ["SIGINT", "SIGTERM"]) process.on(signal, () => stop.abort(signal));
// A run may be killed at any moment, and the next server is waiting for its task.
process.on("disconnect", () => process.kill(process.pid, "SIGKILL"));
for (const stream of [process.stdout, process.stderr]) stream.on("error", () => undefined);

const send = process.send?.bind(process);
// A plug-in must not take this process for its own child, and talk to the server.
delete process.send;
const tell = (message: object): Promise<void> => new Promise((sent) => send?.(message, () => sent()));

process.on("message", (message) => {
  if (message === "stop") stop.abort("stop");
  else if (role === "compile")
    void import("../../../services/tasks/compile-operation.ts").then(({ compile }) => compile(message as never, tell));
  else
    void import("../../../services/tasks/run-operation.ts").then(({ run }) => run(message as never, tell, stop.signal));
});
