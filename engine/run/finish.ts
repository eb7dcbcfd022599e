import { messageOf, SluiceError } from "../errors.ts";
import type { FinishHook, RunSummary } from "../contracts/run-summary.ts";

/** Tells each plug-in that the run has ended. One that fails keeps no other from it, and one that hangs does not outlast a stop. */
export async function callFinishHooks(hooks: FinishHook[], summary: RunSummary, signal: AbortSignal): Promise<void> {
  const stopped = new Promise((resolve) => signal.addEventListener("abort", resolve, { once: true }));
  let failure: SluiceError | undefined;
  for (const hook of hooks) {
    if (signal.aborted) break;
    try {
      await Promise.race([hook.finish(summary), stopped]);
    } catch (error) {
      const message = `the run has ended, but onRunEnd of ${hook.name} failed: ${messageOf(error)}`;
      failure ??= new SluiceError("finish", message, { cause: error });
    }
  }
  if (failure) throw failure;
}
