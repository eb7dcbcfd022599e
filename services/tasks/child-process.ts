import { type ChildProcess, fork } from "node:child_process";
import { getPriority, setPriority } from "node:os";

const NICENESS = 5;
const LOWEST_PRIORITY = 19;
const LONGEST_LINE = 2000;

/** The script is given the server's process id, to watch. */
export function startChild(script: string, role: string): ChildProcess {
  return fork(script, [role, String(process.pid)], {
    serialization: "advanced",
    execArgv: [],
    stdio: ["ignore", "pipe", "pipe", "ipc"],
  });
}

/** Makes a process yield the processor to this one. */
export function lowerPriority(child: ChildProcess): void {
  try {
    if (child.pid !== undefined) setPriority(child.pid, Math.min(LOWEST_PRIORITY, getPriority() + NICENESS));
  } catch {
    // Some sandboxes forbid it, and the work can be done without.
  }
}

/** Passes on each line that a process prints. A very long one is cut. */
export function onOutput(child: ChildProcess, listener: (line: string) => void): void {
  for (const stream of [child.stdout, child.stderr]) {
    let unfinished = "";
    const take = (text: string): void => {
      const lines = (unfinished + text).split("\n").map((line) => line.slice(0, LONGEST_LINE));
      unfinished = lines.pop() ?? "";
      for (const line of lines) if (line.trim()) listener(line.trimEnd());
    };
    stream?.setEncoding("utf8").on("data", take);
    stream?.on("end", () => take("\n"));
  }
}

export function describeExit({ exitCode, signalCode }: ChildProcess): string {
  return signalCode ? `was ended by ${signalCode}` : `exited with status ${exitCode}`;
}
