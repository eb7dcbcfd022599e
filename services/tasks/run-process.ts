import type { ChildProcess } from "node:child_process";
import type { Logger } from "pino";
import type { ServedTask } from "../../engine/contracts/rule-version.ts";
import { messageOf } from "../../engine/errors.ts";
import type { RunEvent } from "../../engine/run/context.ts";
import type { RunSummary } from "../../engine/run/summary.ts";
import { secretsOf } from "../../engine/secrets/secrets.ts";
import { formatDuration } from "../../engine/time.ts";
import { describeExit, onOutput } from "./child-process.ts";
import { type Outcome, stallLimitMs } from "./run-decisions.ts";

export const HEARTBEAT_MS = 500;
/** The history has every failure, and a chatty plug-in must not fill the disk. */
const MAX_LOG_LINES = 1000;
/** On a busy machine a process takes long to begin its run, however short the limits are. */
const LEAST_START_MS = 60_000;

export interface RunOrder {
  task: ServedTask;
  trigger: string;
  mode: "fresh" | "retry" | "join" | undefined;
}

/** What a run's process tells the server. */
export type RunMessage = { kind: "heartbeat"; progress?: RunSummary } | { kind: "event"; event: RunEvent } | Outcome;

export interface Patience {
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
  readonly ended: Promise<Outcome>;
  progress: RunSummary | undefined;
  hasProgressed = false;
  /** How long the run has got nowhere. Times are counted in ticks, so that a suspended machine looks like no hang. */
  idleMs = 0;
  #silentMs = 0;
  #stoppingMs: number | undefined;
  #outcome: Outcome | undefined;
  #hang: string | undefined;
  #linesLogged = 0;

  constructor(
    private readonly child: ChildProcess,
    private readonly task: ServedTask,
    private readonly patience: Patience,
    private readonly log: Logger,
    private readonly onBegun: () => void,
  ) {
    const { redact } = secretsOf(task.plan);
    onOutput(child, (line) => this.#say("info", { from: "output" }, redact(line)));
    child.on("message", (message) => this.#hear(message as RunMessage));
    const watchdog = setInterval(() => this.#tick(), HEARTBEAT_MS);
    this.ended = new Promise<string>((resolve) => {
      child.on("error", (error) => child.pid ?? resolve(`its process could not be started: ${messageOf(error)}`));
      // Its last message may still be on its way.
      child.on("exit", () => {
        const gone = (): void => resolve(`its process ${describeExit(child)}`);
        if (child.connected) child.once("disconnect", gone);
        setTimeout(gone, child.connected ? HEARTBEAT_MS : 0).unref();
      });
    }).then((how) => {
      clearInterval(watchdog);
      const crash: Outcome = { kind: "error", code: "crash", message: this.#hang ?? how, isLasting: false };
      const outcome = this.#outcome ?? crash;
      const wasCutShort = outcome.kind === "summary" && outcome.summary.status === "interrupted";
      return this.#hang && wasCutShort ? crash : outcome;
    });
  }

  get wasStopped(): boolean {
    return this.#stoppingMs !== undefined && this.#hang === undefined;
  }

  /** The run stays open, and can be resumed. */
  stop(): void {
    if (this.#stoppingMs !== undefined) return;
    this.#stoppingMs = 0;
    this.child.send("stop", () => undefined);
  }

  #hear(message: RunMessage): void {
    this.#silentMs = 0;
    if (message.kind === "heartbeat") this.#note(message.progress);
    else if (message.kind === "event") {
      const { event } = message;
      if (event.kind !== "problem") return this.#say(event.kind === "warning" ? "warn" : "info", {}, event.message);
      const { kind, filter, url, code } = event.problem;
      this.#say("warn", { kind, filter, url, code }, event.problem.message);
    } else if (["summary", "error"].includes(message.kind)) this.#outcome = message;
  }

  #note(progress: RunSummary | undefined): void {
    if (JSON.stringify(progress) === JSON.stringify(this.progress)) return;
    const isFirst = this.progress === undefined;
    this.progress = progress;
    this.idleMs = 0;
    if (isFirst) this.onBegun();
    else this.hasProgressed = true;
  }

  #tick(): void {
    const { stopMs } = this.patience;
    const leastMs = this.progress ? 0 : LEAST_START_MS;
    const silenceMs = Math.max(this.patience.silenceMs, leastMs);
    const stallMs = Math.max(this.patience.stallMs, leastMs);
    this.idleMs += HEARTBEAT_MS;
    this.#silentMs += HEARTBEAT_MS;
    if (this.#stoppingMs !== undefined) {
      this.#stoppingMs += HEARTBEAT_MS;
      if (this.#stoppingMs > stopMs) this.child.kill("SIGKILL");
    } else if (this.#silentMs > silenceMs) {
      this.#hang = `its process gave no sign of life for ${formatDuration(silenceMs)}, and was ended`;
      this.child.kill("SIGKILL");
    } else if (this.idleMs > stallLimitMs(this.task.plan, stallMs)) {
      this.#hang = `it got nowhere for ${formatDuration(this.idleMs)}, and was ended`;
      this.stop();
    }
  }

  #say(level: "info" | "warn", detail: object, message: string): void {
    if (++this.#linesLogged <= MAX_LOG_LINES) this.log[level](detail, message);
    else if (this.#linesLogged === MAX_LOG_LINES + 1) this.log.warn("further messages of this run are not logged");
  }
}
