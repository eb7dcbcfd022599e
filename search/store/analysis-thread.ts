// Import this only dynamically: the build then gives it a file of its own, which a thread can start from.
import { once } from "node:events";
import { parentPort, Worker, workerData } from "node:worker_threads";
import type { Fields } from "../document.ts";
import { type Analysed, analyseAll } from "./tally.ts";

const ROLE = "sluicebox:analysis";

if (workerData === ROLE)
  parentPort?.on("message", (batch: Fields[]) => {
    const { analyses, tally } = analyseAll(batch);
    // The tally has the words already.
    parentPort?.postMessage({ analyses: analyses.map((analysis) => ({ ...analysis, words: "" })), tally });
  });

/** Analyses one batch at a time on another core, while this one writes the batch before. */
export class AnalysisThread {
  /** Node cannot start a thread from TypeScript source. */
  readonly #worker = import.meta.url.endsWith(".ts")
    ? undefined
    : new Worker(new URL(import.meta.url), {
        workerData: ROLE,
        execArgv: [],
        resourceLimits: { maxYoungGenerationSizeMb: 96 },
      });

  async analyse(batch: Fields[]): Promise<Analysed> {
    if (!this.#worker) return analyseAll(batch);
    this.#worker.postMessage(batch);
    return ((await once(this.#worker, "message")) as [Analysed])[0];
  }

  async close(): Promise<void> {
    await this.#worker?.terminate();
  }
}
