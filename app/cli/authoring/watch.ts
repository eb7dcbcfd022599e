import { setTimeout as sleep } from "node:timers/promises";
import { readStamp } from "../../../adapters/files/stamps.ts";

const POLL_MS = 150;

/**
 * Acts now and after each change, until interrupted. `act` may add to the files. They are polled, since many editors
 * save by replacing a file, which ends a watch on it.
 */
export async function watch(
  first: string,
  act: (alsoWatch: (files: string[]) => Promise<void>) => Promise<void>,
  signal: AbortSignal,
): Promise<void> {
  const stamps = new Map([[first, await readStamp(first)]]);
  const alsoWatch = async (files: string[]): Promise<void> => {
    for (const file of files) if (!stamps.has(file)) stamps.set(file, await readStamp(file));
  };
  const hasChanged = async (): Promise<boolean> => {
    const before = [...stamps.values()].join();
    for (const file of stamps.keys()) stamps.set(file, await readStamp(file));
    return [...stamps.values()].join() !== before;
  };
  // A file that is still being written is left to settle.
  for (let isDue = true; !signal.aborted; await sleep(POLL_MS)) {
    if (await hasChanged()) isDue = true;
    else if (isDue) {
      isDue = false;
      await act(alsoWatch);
    }
  }
}
