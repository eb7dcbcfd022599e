import { setTimeout as sleep } from "node:timers/promises";
import { StateFolder } from "../../adapters/state/state-folder.ts";
import { codeOf, messageOf, SluiceError, UnavailableError } from "../../engine/errors.ts";
import { secretsOf } from "../../engine/secrets/secrets.ts";
import { pinCode } from "../rules/plugin-code.ts";
import { Runtime } from "../run/runtime.ts";
import type { Outcome } from "./run-decisions.ts";
import { HEARTBEAT_MS, type RunMessage, type RunOrder } from "./run-process.ts";

const CLOSE_PATIENCE_MS = 5000;

export interface ChildOrder extends RunOrder {
  /** It may hold a password, so it is kept off the command line. */
  state: Pick<StateFolder, "location" | "node">;
}

/** Runs one task, in a child process, and ends the process. */
export async function run(
  { task, trigger, mode, state }: ChildOrder,
  tell: (message: RunMessage) => Promise<void>,
  signal: AbortSignal,
): Promise<void> {
  const { redact } = secretsOf(task.plan);
  const failure = (error: unknown): Outcome => ({
    kind: "error",
    code: codeOf(error),
    message: redact(messageOf(error)),
    isLasting: error instanceof SluiceError && !(error instanceof UnavailableError),
  });
  const end = async (outcome: Outcome): Promise<void> => {
    await tell(outcome);
    // process.exit would wait for a worker thread that is stuck, and a plug-in may have left a timer.
    process.kill(process.pid, "SIGKILL");
  };
  process.on("uncaughtException", (error) => void end(failure(error)));
  pinCode(task.code);
  const runtime = new Runtime(new StateFolder(state.location, state.node), { sharesHosts: true });
  const started = runtime.start(task, {
    trigger,
    mode,
    signal,
    onEvent: (event) => void tell({ kind: "event", event }),
  });
  const beat = (): Promise<void> => tell({ kind: "heartbeat", progress: started.progress });
  setInterval(() => void beat(), HEARTBEAT_MS);
  const outcome = await started.done.then((summary): Outcome => ({ kind: "summary", summary }), failure);
  await beat();
  await Promise.race([runtime.close().catch(() => undefined), sleep(CLOSE_PATIENCE_MS)]);
  await end(outcome);
}
