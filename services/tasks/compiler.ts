import { type Compilation, mistakeIn, type RuleSource } from "../../engine/contracts/rule-version.ts";
import { messageOf, UnavailableError } from "../../engine/errors.ts";
import { Child, CrashError } from "../../engine/processes/child.ts";
import { formatDuration } from "../../engine/time.ts";
import { KeyedQueue } from "../../engine/waiting.ts";
import type { Compiled, CompileEvents } from "./compile-operation.ts";

/** Files take turns in one process, but one that takes longer than this holds up the next no further. */
const TURN_MS = 2000;
const IDLE_MS = 60_000;

/**
 * Compiles rules in another process, since a plug-in may hang or exit while it loads. A ProcessPool would not do: a few
 * plug-ins that hang would fill it, and it keeps a process that has loaded one.
 */
export class Compiler {
  readonly #lock = new KeyedQueue();
  readonly #children = new Set<Child>();
  /** When each process that is running a plug-in's code began to. */
  readonly #inPlugins = new Map<Child, number>();
  #pending = 0;
  #idle: { child: Child; timer: NodeJS.Timeout } | undefined;
  #isClosed = false;

  constructor(private readonly timeoutMs: number) {}

  /** Rejects only once the compiler is closed. */
  async compile(source: RuleSource): Promise<Compilation> {
    this.#pending++;
    const leave = await this.#lock.enter("");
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
    for (const child of this.#children) child.kill();
  }

  #take(): Child {
    const idle = this.#idle;
    this.#idle = undefined;
    clearTimeout(idle?.timer);
    if (idle?.child.isAlive) return idle.child;
    const child = new Child({ onOutput: () => undefined });
    this.#children.add(child);
    void child.ended.then(() => this.#children.delete(child));
    return child;
  }

  async #ask(child: Child, source: RuleSource): Promise<Compilation> {
    const dependencies: Compilation["dependencies"] = {};
    let subject = "the rule";
    let overrun: string | undefined;
    let isKept = false;
    const timer = setTimeout(() => {
      overrun = `took more than ${formatDuration(this.timeoutMs)}`;
      child.kill();
    }, this.timeoutMs);
    try {
      const { compilation, isReusable } = await child.call<Compiled, CompileEvents>("compile", "compile", source, {
        plugin: (plugin) => {
          subject = plugin.specifier;
          Object.assign(dependencies, plugin.dependencies);
          if (!this.#inPlugins.has(child)) this.#inPlugins.set(child, Date.now());
        },
      });
      isKept = isReusable && !this.#idle?.child.isAlive;
      return { ...compilation, dependencies: { ...dependencies, ...compilation.dependencies } };
    } catch (error) {
      const what = overrun ?? `failed: ${error instanceof CrashError ? `the process ${error.how}` : messageOf(error)}`;
      const hint = "a plug-in must do its work in run(), not while it is loaded";
      const diagnostics = [mistakeIn(source.file, "load-failed", `loading ${subject} ${what}`, hint)];
      return { plans: [], diagnostics, code: { entries: {}, modules: {} }, dependencies };
    } finally {
      clearTimeout(timer);
      this.#inPlugins.delete(child);
      if (isKept) this.#idle = { child, timer: setTimeout(() => child.kill(), IDLE_MS).unref() };
      else child.kill();
    }
  }
}
