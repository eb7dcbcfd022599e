import type { ChildProcess } from "node:child_process";
import { type Compilation, mistakeIn, type RuleSource } from "../../engine/contracts/rule-version.ts";
import { messageOf, UnavailableError } from "../../engine/errors.ts";
import { KeyedQueue } from "../../engine/waiting.ts";
import { formatDuration } from "../../engine/time.ts";
import { describeExit } from "./child-process.ts";

/** Files take turns in one process, but one that takes longer than this holds up the next no further. */
const TURN_MS = 2000;
const IDLE_MS = 60_000;

/** What the compiling process tells the server. */
export type CompileMessage =
  | { kind: "plugin"; specifier: string; dependencies: Compilation["dependencies"] }
  | { kind: "compiled"; compilation: Compilation; isReusable: boolean };

/**
 * Compiles rules in another process, since a plug-in may hang or exit while it loads. A ProcessPool would not do: a few
 * plug-ins that hang would fill it, it hears nothing before the answer, and it keeps a process that has loaded one.
 */
export class Compiler {
  readonly #turns = new KeyedQueue();
  readonly #children = new Set<ChildProcess>();
  /** When each process that is running a plug-in's code began to. */
  readonly #inPlugins = new Map<ChildProcess, number>();
  #pending = 0;
  #idle: { child: ChildProcess; timer: NodeJS.Timeout } | undefined;
  #isClosed = false;

  constructor(
    private readonly launch: () => ChildProcess,
    private readonly timeoutMs: number,
  ) {}

  /** Rejects only once the compiler is closed. */
  async compile(source: RuleSource): Promise<Compilation> {
    this.#pending++;
    const leave = await this.#turns.enter("");
    const turn = setTimeout(leave, TURN_MS);
    try {
      const compilation = this.#isClosed ? undefined : await this.#ask(this.#take(), source);
      if (!compilation || this.#isClosed) throw new UnavailableError("stopping", "the server is stopping");
      return compilation;
    } finally {
      this.#pending--;
      clearTimeout(turn);
      leave();
    }
  }

  /** True when all that is left to do is to wait for plug-ins that have been loading for this long. */
  isHeldUp(forMs: number): boolean {
    const slow = [...this.#inPlugins.values()].filter((since) => Date.now() - since > forMs);
    return slow.length > 0 && slow.length === this.#pending;
  }

  close(): void {
    this.#isClosed = true;
    for (const child of this.#children) child.kill("SIGKILL");
  }

  #take(): ChildProcess {
    const idle = this.#idle;
    this.#idle = undefined;
    clearTimeout(idle?.timer);
    if (idle?.child.connected) return idle.child;
    const child = this.launch();
    this.#children.add(child);
    child.on("error", () => undefined).on("exit", () => this.#children.delete(child));
    for (const stream of [child.stdout, child.stderr]) stream?.resume();
    return child;
  }

  #giveBack(child: ChildProcess, isReusable: boolean): void {
    const end = (): void => {
      if (this.#idle?.child === child) this.#idle = undefined;
      child.kill("SIGKILL");
    };
    if (isReusable && !this.#idle) this.#idle = { child, timer: setTimeout(end, IDLE_MS).unref() };
    else end();
  }

  #ask(child: ChildProcess, source: RuleSource): Promise<Compilation> {
    return new Promise((resolve) => {
      const dependencies: Compilation["dependencies"] = {};
      let subject = "the rule";
      const finish = (compilation: Compilation, isReusable: boolean): void => {
        clearTimeout(timer);
        this.#inPlugins.delete(child);
        child.off("message", hear).off("exit", onExit).off("error", onError);
        this.#giveBack(child, isReusable);
        resolve({ ...compilation, dependencies: { ...dependencies, ...compilation.dependencies } });
      };
      const fail = (what: string): void => {
        const hint = "a plug-in must do its work in run(), not while it is loaded";
        const diagnostics = [mistakeIn(source.file, "load-failed", `loading ${subject} ${what}`, hint)];
        finish({ plans: [], diagnostics, code: { entries: {}, modules: {} }, dependencies }, false);
      };
      const hear = (message: CompileMessage): void => {
        if (message.kind === "compiled") return finish(message.compilation, message.isReusable);
        subject = message.specifier;
        Object.assign(dependencies, message.dependencies);
        if (!this.#inPlugins.has(child)) this.#inPlugins.set(child, Date.now());
      };
      const onExit = (): void => fail(`failed: the process ${describeExit(child)}`);
      const onError = (error: unknown): void => fail(`failed: ${messageOf(error)}`);
      const timer = setTimeout(() => fail(`took more than ${formatDuration(this.timeoutMs)}`), this.timeoutMs);
      child.on("message", hear).on("exit", onExit).on("error", onError).send(source);
    });
  }
}
