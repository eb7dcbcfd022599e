import { constants } from "node:os";

/** Aborted by the first SIGINT or SIGTERM, whose name is its reason. A second ends the process at once, which is safe too. */
export function stopOnSignals(): AbortSignal {
  const stop = new AbortController();
  for (const name of ["SIGINT", "SIGTERM"] as const)
    process.on(name, () => {
      // process.exit would wait for the worker threads.
      if (stop.signal.aborted) process.removeAllListeners(name).kill(process.pid, name);
      else stop.abort(name);
    });
  return stop.signal;
}

/** The exit status of a command that the signal has stopped. */
export function statusAfter(signal: AbortSignal): number {
  return 128 + constants.signals[signal.reason as NodeJS.Signals];
}

/** Lets work that is stopped clear away its browser and its files. */
export async function untilInterrupted(work: (signal: AbortSignal) => Promise<void>): Promise<void> {
  const signal = stopOnSignals();
  await work(signal).catch((error: unknown) => {
    if (!signal.aborted) throw error;
  });
  if (signal.aborted) process.exitCode = statusAfter(signal);
}
