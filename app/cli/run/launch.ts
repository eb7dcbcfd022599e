// Starts a run's threads before the rest of the program is loaded, so that they load side by side.
import { Threads } from "../../../services/run/threads.ts";
import type { RunOptions } from "./run.ts";

export async function launch(files: string[], options: RunOptions): Promise<void> {
  const threads = new Threads();
  threads.workers();
  // A shared state's server does its own writing.
  if (!options.state.includes("://")) threads.writer();
  try {
    await (await import("./run.ts")).run(files, options, threads);
  } finally {
    await threads.close();
  }
}
