// Preloaded into every thread of the measured process, so that Linux's figures for each can be told apart.
import { appendFileSync, readlinkSync } from "node:fs";
import path from "node:path";
import { isMainThread } from "node:worker_threads";

const role = isMainThread ? "main" : /write-worker/.test(process.argv[1]) ? "writer" : "workers";
appendFileSync("threads.txt", `${path.basename(readlinkSync("/proc/thread-self"))} ${role}\n`);
