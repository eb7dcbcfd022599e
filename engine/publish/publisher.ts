import { setImmediate as nextTurn } from "node:timers/promises";
import type { Page } from "../contracts/fetcher.ts";
import type { ReviewDesk } from "../contracts/review-desk.ts";
import {
  type Acknowledgement,
  type OutboxRecord,
  type RunState,
  type RunStore,
  SET_ASIDE,
} from "../contracts/run-store.ts";
import type { RecordSink, Target } from "../contracts/target.ts";
import type { RunFacts } from "../read/context.ts";
import type { SharedTexts } from "../records/shared-texts.ts";
import { secretsOf } from "../secrets/secrets.ts";
import { packerOf, revisitKeys } from "./versions.ts";
import type { KnownBlock } from "../records/block-past.ts";
import { type RecordPayload, RecordView } from "../records/record-view.ts";
import { count } from "./changes.ts";
import { type Batch, type Delivery, publish } from "./delivery.ts";
import { withBackoff } from "../backoff.ts";
import { Notifier } from "../waiting.ts";

const BATCH_SIZE = 200;
/** Each transaction waits for the disk, so a steady trickle of records is collected for this long. */
const BATCH_INTERVAL_MS = 300;
const MAX_BACKLOG = 2000;

/** What publishing needs of a run. */
export interface PublishContext extends Pick<RunFacts, "plan" | "clock"> {
  store: Pick<RunStore, "publishedRecords">;
  state: RunState;
  texts: SharedTexts;
  /** By the ids that the rule gives the blocks. */
  targets: Map<string, Target>;
  /** They follow the first block. */
  sinks: RecordSink[];
  /** Only for a task whose records may have to wait for a person. */
  desk?: ReviewDesk;
  copyOf?: (page: string) => Promise<Page | undefined>;
  signal: AbortSignal;
  /** Stops the run. */
  fail: (error: unknown) => void;
  notice: (message: string) => void;
  warn: (message: string) => void;
}

interface Entry {
  id: number;
  record: RecordView;
}

/** Moves one block's records from the outbox to its database, and acknowledges them only after that has committed. */
export class Publisher {
  readonly #notifier = new Notifier();
  #backlog = 0;
  #isFinishing = false;
  /** Set when the run has failed its drift check under `ondrift="hold"`. */
  hasDrifted = false;

  constructor(
    private readonly context: PublishContext,
    readonly block: KnownBlock,
    private readonly sinks: RecordSink[],
    private readonly onAcknowledge: (acknowledgement: Acknowledgement) => void,
  ) {}

  /** True while the database is so far behind that fetching should pause. */
  get isBacklogged(): boolean {
    return this.#backlog > MAX_BACKLOG;
  }

  expect(records: number): void {
    this.#backlog += records;
    if (this.#backlog >= BATCH_SIZE) this.#notifier.notify();
  }

  /** Publishes records as they come, until `finish` is called and none is left. */
  async run(): Promise<void> {
    while (!this.#isFinishing) {
      await this.drain(BATCH_SIZE);
      await this.#notifier.wait(BATCH_INTERVAL_MS);
    }
    await this.drain();
  }

  finish(): void {
    this.#isFinishing = true;
    this.#notifier.notify();
  }

  /** Publishes until a batch has fewer than `least` records. */
  drain(least = 1): Promise<void> {
    return publish(this.#batches(least), (action) => withBackoff(this.context, action));
  }

  async *#batches(least: number): AsyncGenerator<Batch> {
    for (let size = least; size >= least; await nextTurn()) {
      this.context.signal.throwIfAborted();
      const batch = await this.context.state.outbox(this.block.id, BATCH_SIZE);
      size = batch.length;
      // Doubles within a run never enter the outbox, so the count is set right whenever its end is in sight.
      if (size < BATCH_SIZE) this.#backlog = size;
      if (size > 0) yield await this.#prepare(batch);
      this.#backlog = Math.max(0, this.#backlog - size);
    }
  }

  async #prepare(batch: OutboxRecord[]): Promise<Batch> {
    const { context, block } = this;
    const done: Acknowledgement = {
      published: [],
      silent: [],
      history: [],
      refused: [],
      forget: [],
      problems: [],
      counts: {},
    };
    const payloads = await Promise.all(batch.map(({ payload }) => context.texts.parse<RecordPayload>(payload)));
    const read = this.#read(batch, payloads, done);
    // That a record is missing is nothing for a person to approve.
    const isMissing = ({ record }: Entry): boolean => record.payload.missing !== undefined;
    const free = new Set(
      await this.#holdBack(
        read.filter((entry) => !isMissing(entry)),
        done,
      ),
    );
    const entries = read.filter((entry) => isMissing(entry) || free.has(entry));
    return {
      records: entries.map(({ record }) => record),
      route: { store: context.store, target: context.targets.get(block.name), sinks: this.sinks },
      pack: packerOf(context.texts, (done.texts = [])),
      acknowledge: async (deliveries, history) => {
        for (const [index, { id }] of entries.entries()) this.#note(id, deliveries[index] as Delivery, done);
        done.history = history;
        await context.state.acknowledge(done);
        this.onAcknowledge(done);
      },
    };
  }

  /** Shows records to the review desk, if the task has one, and gives those that may be published now. */
  async #holdBack(entries: Entry[], done: Acknowledgement): Promise<Entry[]> {
    const { block, hasDrifted } = this;
    const { plan, desk, state, copyOf } = this.context;
    if (!desk || entries.length === 0 || (!block.review && plan.onDrift !== "hold")) return entries;
    if (!block.connection) {
      // Exports must not show what the databases were spared.
      done.held = hasDrifted ? entries.map(({ id }) => id) : [];
      return hasDrifted ? [] : entries;
    }
    const fates = await desk.receive(block, {
      run: state.run.id,
      reason: hasDrifted ? "drift" : block.review && "review",
      records: entries.map(({ record }) => record),
      copyOf: async (page) => copyOf?.(page),
    });
    done.held = entries.filter((_, index) => fates[index] !== "free").map(({ id }) => id);
    for (const fate of fates)
      if (fate !== "free") count(done.counts, fate === "published" ? `unchanged ${block.id}` : `review ${fate}`);
    for (const [index, { record }] of entries.entries())
      if (hasDrifted && fates[index] !== "free") done.forget.push(...revisitKeys(record.payload));
    return entries.filter((_, index) => fates[index] === "free");
  }

  /** Sets aside the records that an earlier version of the rule left, if the block can no longer use them. */
  #read(batch: OutboxRecord[], payloads: RecordPayload[], done: Acknowledgement): Entry[] {
    const { context, block } = this;
    return batch.flatMap((stored, index) => {
      const { id } = stored;
      const payload = payloads[index] as RecordPayload;
      const isOfThisRun = payload.now === context.clock.now || payload.missing !== undefined;
      const record = new RecordView(
        context.state.run.layout,
        block,
        payload,
        isOfThisRun ? stored : { hashcode: stored.hashcode },
      );
      if (isOfThisRun || record.fitsBlock) return { id, record };
      done.refused.push({ id, message: SET_ASIDE });
      context.warn(
        `some records from an earlier version of the rule lack keys that database "${block.name}" now uses; they are kept aside until they are extracted again`,
      );
      return [];
    });
  }

  #note(id: number, { record, verdict, news, change }: Delivery, done: Acknowledgement): void {
    const { context, block } = this;
    if (verdict?.status === "refused") {
      const { redact } = secretsOf(context.plan);
      const message = redact(`database "${block.name}" refused it: ${verdict.message}`);
      done.refused.push({ id, message });
      done.problems.push({
        kind: "record",
        filter: block.for,
        url: redact(record.url),
        code: "refused",
        message,
      });
      done.forget.push(...revisitKeys(record.payload));
      count(done.counts, "failed records");
      return;
    }
    done.published.push(id);
    if (change === "unchanged" && record.before?.digest !== record.digest) done.silent.push(id);
    if (verdict && (change !== "missing" || news)) count(done.counts, `${verdict.status} ${block.id}`);
    if (verdict?.untaken) count(done.counts, `untaken ${block.id}`);
    if (verdict?.stale)
      context.warn(
        `database "${block.name}" has later versions of some records, and keeps them; if no other process publishes this task, check this machine's clock`,
      );
  }
}
