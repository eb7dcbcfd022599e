import { setTimeout as sleep } from "node:timers/promises";
import { StateFolder } from "../../adapters/state/state-folder.ts";
import { codeOf, messageOf, SluiceError, UnavailableError } from "../../engine/errors.ts";
import type { Emit } from "../../engine/processes/serve.ts";
import { secretsOf } from "../../engine/secrets/secrets.ts";
import { pinCode } from "../rules/plugin-code.ts";
import { Runtime } from "../run/runtime.ts";
import type { RunResult } from "./run-decisions.ts";
import { HEARTBEAT_MS, type RunEvents, type RunOrder } from "./run-process.ts";

const CLOSE_TIMEOUT_MS = 5000;

/** Runs one task, in a child process that is ended afterwards. */
export async function run(
  { task, trigger, mode, state }: RunOrder,
  signal: AbortSignal,
  emit: Emit<RunEvents>,
): Promise<RunResult> {
  const { redact } = secretsOf(task.plan);
  const failure = (error: unknown): RunResult => ({
    kind: "error",
    code: codeOf(error),
    message: redact(messageOf(error)),
    isLasting: error instanceof SluiceError && !(error instanceof UnavailableError),
  });
  const uncaught = new Promise((resolve) => process.on("uncaughtException", resolve)).then(failure);

  async function runToEnd(): Promise<RunResult> {
    pinCode(task.code);
    const runtime = new Runtime(new StateFolder(...state), { sharesHosts: true });
    const started = runtime.start(task, { trigger, mode, signal, onEvent: (event) => emit("event", event) });
    const beat = (): void => emit("heartbeat", started.progress);
    setInterval(beat, HEARTBEAT_MS);
    const result = await started.done.then((summary): RunResult => ({ kind: "summary", summary }), failure);
    beat();
    await Promise.race([runtime.close().catch(() => undefined), sleep(CLOSE_TIMEOUT_MS)]);
    return result;
  }

  return Promise.race([runToEnd().catch(failure), uncaught]);
}
