// Calls a DatabaseTask, which holds a connection and its locks for as long as it runs.
import { createContext, Script } from "node:vm";
import { SluiceError, UnavailableError } from "../../engine/errors.ts";
import { formatDuration } from "../../engine/time.ts";
import { AbandonedError, isGone, PluginRefusal, reasonOf } from "./failures.ts";
import type { Session } from "./session.ts";

const DEFAULT_TIMEOUT_MS = 30_000;
/** A call that is under way when the run is stopped may still finish within this time. */
const GRACE_MS = 2000;
/** A class that waits for something which is down would otherwise hold the database for each record in turn. */
const MAX_TIMEOUTS_IN_A_ROW = 3;

export class PluginCaller {
  /** A timer cannot end a loop on its own thread, but a script's time limit can. */
  readonly #script = new Script("call()");
  readonly #sandbox = createContext({});
  #timeoutsInARow = 0;

  constructor(
    private readonly name: string,
    private readonly timeoutMs = DEFAULT_TIMEOUT_MS,
    private readonly signal?: AbortSignal,
  ) {}

  async call(session: Session, call: () => unknown): Promise<void> {
    if (this.signal?.aborted) throw stopped();
    if (this.#timeoutsInARow >= MAX_TIMEOUTS_IN_A_ROW)
      throw new SluiceError(
        "class-timeout",
        `class "${this.name}" ran past its timeout for ${MAX_TIMEOUTS_IN_A_ROW} records in a row; the others wait for the next run`,
      );
    try {
      await this.#withinLimits(call);
      this.#timeoutsInARow = 0;
    } catch (error) {
      if (error instanceof AbandonedError || (!isGone(error) && !(error instanceof SluiceError))) throw error;
      // The plug-in's own network error looks like the database's, so the connection is asked whether it is really gone.
      await session.query("select 1");
      throw new PluginRefusal(reasonOf(error), { cause: error });
    }
    // PostgreSQL answers COMMIT with a silent rollback if the plug-in swallowed an error. Any other statement fails.
    await session.query("select 1");
  }

  async #withinLimits(call: () => unknown): Promise<void> {
    const { timeoutMs: timeout, signal } = this;
    const timers: NodeJS.Timeout[] = [];
    let onStop = (): void => undefined;
    const limit = new Promise<never>((_, reject) => {
      timers.push(setTimeout(() => reject(this.#timedOut()), timeout));
      onStop = () => timers.push(setTimeout(() => reject(new AbandonedError("it was stopped", stopped())), GRACE_MS));
    });
    signal?.addEventListener("abort", onStop);
    try {
      this.#sandbox.call = call;
      await Promise.race([this.#script.runInContext(this.#sandbox, { timeout, displayErrors: false }), limit]);
    } catch (error) {
      throw (error as { code?: unknown } | null)?.code === "ERR_SCRIPT_EXECUTION_TIMEOUT" ? this.#timedOut() : error;
    } finally {
      signal?.removeEventListener("abort", onStop);
      for (const timer of timers) clearTimeout(timer);
    }
  }

  #timedOut(): AbandonedError {
    this.#timeoutsInARow++;
    return new AbandonedError(
      `class "${this.name}" ran past its timeout of ${formatDuration(this.timeoutMs)}; see <database timeout>`,
    );
  }
}

/** The record is not refused, but waits as it does for a database that is away. */
function stopped(): UnavailableError {
  return new UnavailableError("unavailable", "the run is stopping");
}
