// Preloaded into the measured process. Its worker threads load it too, and their memory is part of the process's.
import { writeSync } from "node:fs";
import { isMainThread } from "node:worker_threads";

if (isMainThread) process.on("exit", () => writeSync(1, JSON.stringify(process.resourceUsage())));
