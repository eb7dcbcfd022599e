import { type ChildProcess, fork } from "node:child_process";
import { getPriority, setPriority } from "node:os";
import type { BirpcReturn } from "birpc";
import { messageOf, SluiceError } from "../errors.ts";
import { packageFile } from "../package.ts";
import { type ChildFunctions, openChannel, type ParentFunctions } from "./channel.ts";

const NICENESS = 5;
const LOWEST_PRIORITY = 19;
const LONGEST_LINE = 2000;
const LAST_MESSAGE_MS = 500;

export interface ChildOptions {
  /** It calls `serveParent`. */
  script?: string;
  env?: Record<string, string>;
  /** It yields the processor to this process. */
  isBackground?: boolean;
  /** Takes each line that it prints; a very long one is cut. Without it, its standard error is this process's. */
  onOutput?: (line: string) => void;
}

export type Listeners<Events> = { [Name in keyof Events]: (detail: Events[Name]) => void };

/**
 * A process for slow or untrusted work. A thread would not do: ending one by force leaves its browser running, and can
 * take the process down if it is inside SQLite.
 */
export class Child {
  /** Says how it ended, such as "exited with status 1". */
  readonly ended: Promise<string>;
  readonly #process: ChildProcess;
  readonly #channel: BirpcReturn<ChildFunctions, ParentFunctions>;
  #listeners: Partial<Record<string, (detail: unknown) => void>> = {};

  constructor({ script = packageFile("dist/app/child.js"), env, isBackground, onOutput }: ChildOptions = {}) {
    const child = (this.#process = fork(script, [String(process.pid)], {
      serialization: "advanced",
      execArgv: [],
      env: { ...process.env, ...env },
      stdio: onOutput ? ["ignore", "pipe", "pipe", "ipc"] : ["ignore", "ignore", "inherit", "ipc"],
    }));
    if (isBackground) lowerPriority(child);
    if (onOutput) readLines(child, onOutput);
    this.#channel = openChannel<ChildFunctions, ParentFunctions>(
      { hear: (event, detail) => this.#listeners[event]?.(detail) },
      {
        post: (message) => void (child.connected && child.send(message, () => undefined)),
        on: (listener) => void child.on("message", listener),
      },
    );
    this.ended = endOf(child);
    void this.ended.then((how) => this.#channel.$close(new CrashError(how)));
  }

  get isAlive(): boolean {
    return this.#process.connected && !this.#process.killed;
  }

  /** Errors keep their class. If the process ends first, the error is a CrashError. */
  call<Result, Events = object>(
    module: string,
    name: string,
    input: unknown,
    listeners?: Listeners<Events>,
  ): Promise<Result> {
    this.#listeners = (listeners ?? {}) as Listeners<Record<string, unknown>>;
    return this.#channel.perform(module, name, input) as Promise<Result>;
  }

  /** Aborts the signal of the operation in hand. */
  cancel(): void {
    if (this.isAlive) void this.#channel.cancel.asEvent();
  }

  kill(): void {
    this.#process.kill("SIGKILL");
  }
}

export class CrashError extends SluiceError {
  constructor(readonly how: string) {
    super("crash", "the process that did the work ended early; a plug-in may have ended it");
  }
}

function endOf(child: ChildProcess): Promise<string> {
  return new Promise((resolve) => {
    child.on("error", (error) => child.pid ?? resolve(`could not be started: ${messageOf(error)}`));
    child.on("exit", (status, signal) => {
      const gone = (): void => resolve(signal ? `was ended by ${signal}` : `exited with status ${status}`);
      // Its last message may still be on its way.
      if (child.connected) child.once("disconnect", () => setImmediate(gone));
      setTimeout(gone, child.connected ? LAST_MESSAGE_MS : 0);
    });
  });
}

function lowerPriority({ pid }: ChildProcess): void {
  try {
    if (pid !== undefined) setPriority(pid, Math.min(LOWEST_PRIORITY, getPriority() + NICENESS));
  } catch {
    // Some sandboxes forbid it, and the work can be done without.
  }
}

function readLines(child: ChildProcess, listener: (line: string) => void): void {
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
