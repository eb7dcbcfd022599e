import type { Logger } from "pino";
import type { StateAddress } from "../../adapters/state/state-folder.ts";
import type { ServedTask } from "../../engine/contracts/rule-version.ts";
import { messageOf } from "../../engine/errors.ts";
import { Child, CrashError } from "../../engine/processes/child.ts";
import type { RunEvent } from "../../engine/run/context.ts";
import type { RunSummary } from "../../engine/run/summary.ts";
import { secretsOf } from "../../engine/secrets/secrets.ts";
import { formatDuration } from "../../engine/time.ts";
import { type RunResult, stallLimitMs } from "./run-decisions.ts";

export const HEARTBEAT_MS = 500;
/** The history has every failure, and a chatty plug-in must not fill the disk. */
const MAX_LOG_LINES = 1000;
/** On a busy machine a process takes long to begin its run, however short the limits are. */
const LEAST_START_MS = 60_000;

export interface RunOrder {
  state: StateAddress;
  task: ServedTask;
  trigger: string;
  mode: "fresh" | "retry" | "join" | undefined;
}

/** What a run's process tells the server. */
export interface RunEvents {
  heartbeat: RunSummary | undefined;
  event: RunEvent;
}

export interface RunTimeouts {
  /** For a process that gives no sign of life. */
  silenceMs: number;
  /** For a run that gets nowhere. */
  stallMs: number;
  /** For a process that was asked to stop. */
  stopMs: number;
}

/** The server's end of one run's process. It notices a hang, and ends it. */
export class RunProcess {
  /** Resolves once the process is gone. */
  readonly ended: Promise<RunResult>;
  progress: RunSummary | undefined;
  hasProgressed = false;
  /** How long the run has got nowhere. Times are counted in ticks, so that a suspended machine looks like no hang. */
  idleMs = 0;
  #silentMs = 0;
  #stoppingMs: number | undefined;
  readonly #child: Child;
  #hang: string | undefined;
  #linesLogged = 0;

  constructor(
    private readonly order: RunOrder,
    private readonly timeouts: RunTimeouts,
    private readonly log: Logger,
    private readonly onBegun: () => void,
    script?: string,
  ) {
    const { redact } = secretsOf(order.task.plan);
    const onOutput = (line: string): void => this.#say("info", { from: "output" }, redact(line));
    this.#child = new Child({ script, isBackground: true, onOutput });
    this.ended = this.#watch();
  }

  get wasStopped(): boolean {
    return this.#stoppingMs !== undefined && this.#hang === undefined;
  }

  /** The run stays open, and can be resumed. */
  stop(): void {
    if (this.#stoppingMs !== undefined) return;
    this.#stoppingMs = 0;
    this.#child.cancel();
  }

  async #watch(): Promise<RunResult> {
    const watchdog = setInterval(() => this.#tick(), HEARTBEAT_MS);
    const crash = (message: string): RunResult => ({
      kind: "error",
      code: "crash",
      message: this.#hang ?? message,
      isLasting: false,
    });
    const result = await this.#child
      .call<RunResult, RunEvents>("run", "run", this.order, {
        heartbeat: (progress) => this.#note(progress),
        event: (event) => this.#report(event),
      })
      .catch((error: unknown) => crash(error instanceof CrashError ? `its process ${error.how}` : messageOf(error)));
    clearInterval(watchdog);
    // It may have a worker thread that is stuck, or a timer that a plug-in has left.
    this.#child.kill();
    await this.#child.ended;
    const wasCutShort = result.kind === "summary" && result.summary.status === "interrupted";
    return this.#hang && wasCutShort ? crash(this.#hang) : result;
  }

  #report(event: RunEvent): void {
    this.#silentMs = 0;
    if (event.kind !== "problem") return this.#say(event.kind === "warning" ? "warn" : "info", {}, event.message);
    const { kind, filter, url, code } = event.problem;
    this.#say("warn", { kind, filter, url, code }, event.problem.message);
  }

  #note(progress: RunSummary | undefined): void {
    this.#silentMs = 0;
    if (JSON.stringify(progress) === JSON.stringify(this.progress)) return;
    const isFirst = this.progress === undefined;
    this.progress = progress;
    this.idleMs = 0;
    if (isFirst) this.onBegun();
    else this.hasProgressed = true;
  }

  #tick(): void {
    const { stopMs } = this.timeouts;
    const leastMs = this.progress ? 0 : LEAST_START_MS;
    const silenceMs = Math.max(this.timeouts.silenceMs, leastMs);
    const stallMs = Math.max(this.timeouts.stallMs, leastMs);
    this.idleMs += HEARTBEAT_MS;
    this.#silentMs += HEARTBEAT_MS;
    if (this.#stoppingMs !== undefined) {
      this.#stoppingMs += HEARTBEAT_MS;
      if (this.#stoppingMs > stopMs) this.#child.kill();
    } else if (this.#silentMs > silenceMs) {
      this.#hang = `its process gave no sign of life for ${formatDuration(silenceMs)}, and was ended`;
      this.#child.kill();
    } else if (this.idleMs > stallLimitMs(this.order.task.plan, stallMs)) {
      this.#hang = `it got nowhere for ${formatDuration(this.idleMs)}, and was ended`;
      this.stop();
    }
  }

  #say(level: "info" | "warn", detail: object, message: string): void {
    if (++this.#linesLogged <= MAX_LOG_LINES) this.log[level](detail, message);
    else if (this.#linesLogged === MAX_LOG_LINES + 1) this.log.warn("further messages of this run are not logged");
  }
}
