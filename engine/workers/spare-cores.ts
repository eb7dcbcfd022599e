import { availableParallelism, cpus } from "node:os";

const idleMs = (): number => cpus().reduce((sum, { times }) => sum + times.idle, 0);

/** Starts to watch, and gives a function that says how many cores this process could have used besides, on average. */
export function watchSpareCores(): () => number {
  const [since, cpuBefore, idleBefore] = [performance.now(), process.cpuUsage(), idleMs()];
  return () => {
    const elapsedMs = performance.now() - since;
    const { user, system } = process.cpuUsage(cpuBefore);
    // Other programs may be using the cores, and a container may see idle ones that it cannot have.
    return Math.min((idleMs() - idleBefore) / elapsedMs, availableParallelism() - (user + system) / 1000 / elapsedMs);
  };
}
