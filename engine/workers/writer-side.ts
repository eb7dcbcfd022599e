import type { BlockPlan } from "../../rdf/plan.ts";
import type { RunState, RunStore, StoredRun } from "../contracts/run-store.ts";
import type { RecordSink, Target } from "../contracts/target.ts";
import { pack } from "../processes/channel.ts";
import { Writer } from "../publish/writer.ts";
import type { RunFacts } from "../read/context.ts";
import { SharedTexts } from "../records/shared-texts.ts";
import type { BoundStatement } from "../templates.ts";
import type { Remote } from "./link.ts";
import type { RunWriting, RunWritingListener } from "./writer-thread.ts";

type Methods = Record<string, (...values: unknown[]) => Promise<unknown>>;

export interface WriterParts {
  store: Pick<RunStore, "publishedRecords"> & { attach(run: StoredRun): RunState };
  createTarget(block: BlockPlan, signal: AbortSignal): Promise<Target>;
  openSinks(): Promise<RecordSink[]>;
}

/** One run on the writer thread. */
export class WriterSide implements RunWriting {
  readonly #stop = new AbortController();
  readonly #targets = new Map<string, Target>();
  #sinks: RecordSink[] = [];
  #writer: Writer | undefined;

  constructor(
    private readonly parts: WriterParts,
    private readonly listener: Remote<RunWritingListener>,
  ) {}

  async addTarget(block: BlockPlan): Promise<void> {
    this.#targets.set(block.id, await this.parts.createTarget(block, this.#stop.signal));
  }

  callTarget(block: string, method: keyof Target, values: unknown[]): Promise<unknown> {
    return call(this.#targets.get(block), method, values);
  }

  async query(block: string, statements: BoundStatement[], number: number): Promise<void> {
    await this.#targets.get(block)?.query(statements, (rows) => this.listener.takeRows(number, rows));
  }

  async openSinks(): Promise<void> {
    this.#sinks = await this.parts.openSinks();
  }

  begin(facts: RunFacts): void {
    const { listener, parts } = this;
    const state = parts.store.attach(facts.run);
    const context = {
      ...facts,
      store: parts.store,
      state,
      texts: new SharedTexts((digest) => state.text(digest)),
      targets: this.#targets,
      sinks: this.#sinks,
      signal: this.#stop.signal,
      fail: (error: unknown) => void listener.fail(pack(error)),
      notice: (message: string) => void listener.notice(message),
      warn: (message: string) => void listener.warn(message),
    };
    this.#writer = new Writer(context, (tally) => void listener.onPublished(tally));
  }

  callWriter(method: keyof Writer, values: unknown[]): Promise<unknown> {
    return call(this.#writer, method, values);
  }

  stop(): void {
    this.#stop.abort();
  }

  async close(): Promise<void> {
    await Promise.allSettled([...this.#targets.values(), ...this.#sinks].map((resource) => resource.close()));
  }
}

function call(object: object | undefined, method: string, values: unknown[]): Promise<unknown> {
  return ((object as Methods)[method] as Methods[string]).apply(object, values);
}
