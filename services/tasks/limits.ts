import { availableParallelism } from "node:os";
import { UsageError } from "../../engine/errors.ts";
import { toMilliseconds } from "../../rdf/settings.ts";
import type { RunTimeouts } from "./run-process.ts";

export interface Limits extends RunTimeouts {
  maxRuns: number;
  /** For compiling one rule file, with its plug-ins. */
  loadMs: number;
}

export function readLimits(env: NodeJS.ProcessEnv): Limits {
  const { SLUICE_MAX_RUNS: runs = "", SLUICE_STALL_TIMEOUT: stall = "" } = env;
  if (!/^([1-9]\d{0,3})?$/.test(runs))
    throw new UsageError("setting", `SLUICE_MAX_RUNS is "${runs}"; write a whole number, 1 or more`);
  const stallMs = toMilliseconds(stall || "15m");
  if (!stallMs) throw new UsageError("setting", `SLUICE_STALL_TIMEOUT is "${stall}"; write a time such as 90s or 15m`);
  return {
    maxRuns: Number(runs || Math.max(4, availableParallelism())),
    stallMs,
    // One statement of a SQLite target holds the thread for as long as it takes.
    silenceMs: Math.min(stallMs, 120_000),
    stopMs: 10_000,
    loadMs: 30_000,
  };
}
