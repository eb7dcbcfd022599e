// The main thread's side of the writer thread. writer-side.ts is that thread's own.
import { Worker } from "node:worker_threads";
import type { BlockPlan, Plan } from "../../rdf/plan.ts";
import type { Target } from "../contracts/target.ts";
import { messageOf, SluiceError } from "../errors.ts";
import { type PackedError, unpack } from "../processes/channel.ts";
import type { Tally, Writer } from "../publish/writer.ts";
import type { RunFacts } from "../read/context.ts";
import type { BoundStatement } from "../templates.ts";
import type { Json } from "../values.ts";
import { Link, type Opened, type Remote } from "./link.ts";

/** What the writer tells its run. */
export interface WriterListener {
  onPublished(tally: Tally): void;
  fail(error: unknown): void;
  notice(message: string): void;
  warn(message: string): void;
}

/** The databases, the sinks and the Writer of one task's run, as the writer thread offers them. */
export interface RunWriting {
  addTarget(block: BlockPlan): Promise<void>;
  callTarget(block: string, method: keyof Target, values: unknown[]): Promise<unknown>;
  /** Its rows go to the listener's `takeRows`, under the same number. */
  query(block: string, statements: BoundStatement[], number: number): Promise<void>;
  openSinks(): Promise<void>;
  begin(facts: RunFacts): void;
  callWriter(method: keyof Writer, values: unknown[]): Promise<unknown>;
  stop(): void;
}

export interface RunWritingListener extends Omit<WriterListener, "fail"> {
  fail(error: PackedError): void;
  takeRows(number: number, rows: Json[]): Promise<void>;
}

/** One run's place on the writer thread. Closing it closes the databases and the sinks. */
export interface Writing {
  createTarget(block: BlockPlan): Promise<Target>;
  openSinks(): Promise<undefined>;
  begin(facts: RunFacts): Promise<Remote<Writer>>;
  close(): Promise<void>;
}

/** One for the process, so that tasks which share a SQLite file share its one connection. */
export class WriterThread {
  readonly #thread: Worker;
  readonly #link: Link;
  readonly #state: Opened<object>;

  constructor(file: string) {
    this.#thread = new Worker(file, { resourceLimits: { maxYoungGenerationSizeMb: 16 } });
    this.#link = new Link(this.#thread);
    const fail = (cause: unknown): void =>
      this.#link.fail(new SluiceError("crash", `the thread that writes has ended: ${messageOf(cause)}`, { cause }));
    this.#thread.on("error", fail).on("exit", fail);
    this.#state = this.#link.open("state", undefined);
  }

  /** `folder` is the state's, and the same for every run. */
  open(folder: string, plan: Plan, listener: WriterListener, signal: AbortSignal): Writing {
    const takers = new Map<number, (rows: Json[]) => Promise<void>>();
    let lastQuery = 0;
    const offered: RunWritingListener = {
      ...listener,
      fail: (error) => listener.fail(unpack(error)),
      takeRows: async (number, rows) => takers.get(number)?.(rows),
    };
    const opened = this.#link.open<RunWriting>("run", { plan, folder }, offered);
    const { remote } = opened;
    signal.addEventListener("abort", () => void remote.stop().catch(() => undefined), { once: true });
    // The other thread has only a copy of the reason, which callers compare.
    const asStopped = (error: unknown): never => {
      throw signal.aborted ? signal.reason : error;
    };
    const proxy = (call: (method: never, values: unknown[]) => Promise<unknown>, own: object): object =>
      new Proxy(own, {
        get: (_, name) =>
          name in own ? own[name as never] : (...values: unknown[]) => call(name as never, values).catch(asStopped),
      });
    return {
      async createTarget(block) {
        await remote.addTarget(block);
        const query: Target["query"] = async (statements, take) => {
          const number = ++lastQuery;
          takers.set(number, take);
          await remote.query(block.id, statements, number).finally(() => takers.delete(number));
        };
        const own = { then: undefined, finishHook: undefined, query };
        return proxy((method, values) => remote.callTarget(block.id, method, values), own) as Target;
      },
      openSinks: () => remote.openSinks().then(() => undefined),
      async begin(facts) {
        await remote.begin(facts);
        return proxy(remote.callWriter, { then: undefined }) as Remote<Writer>;
      },
      close: () => opened.close(),
    };
  }

  /** A thread that is ended inside SQLite can take the process down, so it first closes its own connection. */
  async close(): Promise<void> {
    await this.#state.close();
    await this.#thread.terminate();
  }
}
