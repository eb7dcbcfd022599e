// A child process's side of a `Child`.
import { Worker } from "node:worker_threads";
import { type ChildFunctions, openChannel, type ParentFunctions } from "./channel.ts";

/** Passes an event to the parent's listener of that name. */
export type Emit<Events> = <Name extends keyof Events & string>(event: Name, detail: Events[Name]) => void;

type Operation = (input: unknown, signal: AbortSignal, emit: ParentFunctions["hear"]) => unknown;

/** On a thread of its own, so that even a plug-in which spins for ever does not outlive the parent. */
const WATCH_PARENT = `
  const parent = require("node:worker_threads").workerData;
  const isGone = () => { try { return process.ppid !== parent || !process.kill(parent, 0); } catch { return true; } };
  setInterval(() => isGone() && process.kill(process.pid, "SIGKILL"), 250);`;

/**
 * Performs the functions that these modules export, as the parent asks. Each is given one input, an AbortSignal and an
 * `Emit`. What it takes and gives must survive a structured clone.
 */
export function serveParent(modules: Record<string, () => Promise<object>>): void {
  // process.exit would wait for a worker thread that is stuck. Every operation may be killed at any moment.
  const die = (): void => void process.kill(process.pid, "SIGKILL");
  let inHand: AbortController | undefined;
  new Worker(WATCH_PARENT, { eval: true, workerData: Number(process.argv[2]) }).unref();
  process.on("disconnect", die);
  // Ctrl-C and systemd signal the parent and its children alike.
  for (const signal of ["SIGINT", "SIGTERM"]) process.on(signal, () => (inHand ? inHand.abort(signal) : die()));
  for (const stream of [process.stdout, process.stderr]) stream.on("error", () => undefined);

  const send = process.send?.bind(process);
  // A plug-in must not take this process for its own child, and talk to the parent.
  delete process.send;
  const emit = (event: string, detail: unknown): void => void parent.hear.asEvent(event, detail);
  const parent = openChannel<ParentFunctions, ChildFunctions>(
    {
      async perform(module, name, input) {
        const { signal } = (inHand = new AbortController());
        try {
          const operations = (await modules[module]?.()) as Record<string, Operation>;
          return await (operations[name] as Operation)(input, signal, emit);
        } finally {
          inHand = undefined;
        }
      },
      cancel: () => inHand?.abort("stop"),
    },
    {
      post: (message) => void send?.(message, () => undefined),
      on: (listener) => void process.on("message", listener),
    },
  );
}
