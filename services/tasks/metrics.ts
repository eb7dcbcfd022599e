import { Counter, Gauge, Histogram, type Registry } from "prom-client";
import type { Catalogue } from "./catalogue.ts";
import type { RunEnd } from "./supervisor.ts";

export interface RunMetrics {
  ended(end: RunEnd): void;
  crashed(task: string): void;
}

/** Each run is counted by one node, so a cluster's figures are the sum of its nodes'. */
export function createRunMetrics(registry: Registry, catalogue: Catalogue, running: () => string[]): RunMetrics {
  const about = (name: string, help: string, ...labelNames: string[]) =>
    ({ name: `sluice_${name}`, help, labelNames, registers: [registry] as Registry[] }) as const;
  const runs = new Counter(about("runs_total", "Runs that ended: ok, failed, or error.", "task", "status"));
  const crashes = new Counter(about("run_crashes_total", "Attempts at a run that were cut short.", "task"));
  const pages = new Counter(about("pages_total", "Pages of the runs that ended.", "task", "outcome"));
  const records = new Counter(about("records_total", "Records of the runs that ended.", "task", "outcome"));
  const lastOk = new Gauge(about("last_success_timestamp_seconds", "When a run last ended without a failure.", "task"));
  const durations = new Histogram({
    ...about("run_duration_seconds", "From a run's start to its end.", "task"),
    buckets: [1, 10, 60, 300, 1800, 7200, 43_200],
  });
  new Gauge({
    ...about("runs_active", "Runs that have a process on this node."),
    collect() {
      this.set(running().length);
    },
  });
  new Gauge({
    ...about("rule_files_broken", "Rule files that have a mistake."),
    collect() {
      this.set(catalogue.files().filter(({ isBroken }) => isBroken).length);
    },
  });
  return {
    crashed: (task) => crashes.inc({ task }),
    ended({ task, summary, error }) {
      runs.inc({ task, status: error === undefined ? summary?.status : "error" });
      if (!summary?.endedAt) return;
      for (const [outcome, count] of Object.entries(summary.pages)) pages.inc({ task, outcome }, count);
      for (const outcome of ["new", "changed", "unchanged", "failed"] as const)
        records.inc({ task, outcome }, summary.records[outcome]);
      durations.observe({ task }, (Date.parse(summary.endedAt) - Date.parse(summary.startedAt)) / 1000);
      if (summary.status === "ok") lastOk.set({ task }, Date.parse(summary.endedAt) / 1000);
    },
  };
}
