import { setImmediate as nextTurn } from "node:timers/promises";
import type { BlockPlan } from "../../rdf/plan.ts";
import type { Acknowledgement, StoredRecord } from "../contracts/run-store.ts";
import type { RecordSink, Verdict } from "../contracts/target.ts";
import { type RecordPayload, RecordView, rowsIn } from "../records/record-view.ts";
import { count } from "./changes.ts";
import type { RunContext } from "./context.ts";
import { patiently } from "./patience.ts";
import { Doorbell } from "./signals.ts";

const BATCH_SIZE = 200;
/** Each transaction waits for the disk, so a steady trickle of records is collected for this long. */
const BATCH_INTERVAL_MS = 100;
const MAX_BACKLOG = 2000;

/** Moves one block's records from the outbox to its database, and acknowledges them only after that has committed. */
export class Publisher {
  readonly #doorbell = new Doorbell();
  #backlog = 0;
  #isLastRound = false;

  constructor(
    private readonly context: RunContext,
    readonly block: BlockPlan,
    private readonly sinks: RecordSink[],
    private readonly onAcknowledge: (acknowledgement: Acknowledgement) => void,
  ) {}

  /** True while the database is so far behind that fetching should pause. */
  get isBacklogged(): boolean {
    return this.#backlog > MAX_BACKLOG;
  }

  expect(records: number): void {
    this.#backlog += records;
    if (this.#backlog >= BATCH_SIZE) this.#doorbell.ring();
  }

  /** Publishes records as they come, until `finish` is called and none is left. */
  async run(): Promise<void> {
    for (let isLast = false; !isLast; await (isLast || this.#doorbell.wait(BATCH_INTERVAL_MS))) {
      isLast = this.#isLastRound;
      await this.drain(isLast ? 1 : BATCH_SIZE);
    }
  }

  finish(): void {
    this.#isLastRound = true;
    this.#doorbell.ring();
  }

  /** Publishes until a batch has fewer than `least` records. */
  async drain(least = 1): Promise<void> {
    for (let size = least; size >= least; await nextTurn()) {
      this.context.signal.throwIfAborted();
      const batch = await this.context.state.outbox(this.block.id, BATCH_SIZE);
      size = batch.length;
      // Doubles within a run never enter the outbox, so the count is set right whenever its end is in sight.
      if (size < BATCH_SIZE) this.#backlog = size;
      if (size > 0) await this.#publish(batch);
      this.#backlog = Math.max(0, this.#backlog - size);
    }
  }

  async #publish(batch: StoredRecord[]): Promise<void> {
    const { context, block } = this;
    const acknowledgement: Acknowledgement = { published: [], refused: [], forget: [], problems: [], counts: {} };
    const entries = batch.map(({ id, payload }) => ({
      id,
      record: new RecordView(context.layout, block, JSON.parse(payload) as RecordPayload),
    }));
    const fitting = entries.filter(({ id, record }) => {
      if (record.payload.now === context.clock.now || record.fitsBlock) return true;
      acknowledgement.refused.push({ id, message: "an earlier version of the rule extracted it" });
      context.warn(
        `some records from an earlier version of the rule lack keys that database "${block.id}" now uses; they are kept aside until they are extracted again`,
      );
      return false;
    });
    const records = fitting.map(({ record }) => record);
    const target = context.targets.get(block.id);
    const verdicts: Verdict[] = target ? await patiently(context, () => target.publish(records)) : [];
    const accepted: RecordView[] = [];
    for (const [index, { id, record }] of fitting.entries()) {
      const verdict = verdicts[index];
      if (verdict?.status === "refused") {
        const message = context.redact(`database "${block.id}" refused it: ${verdict.message}`);
        acknowledgement.refused.push({ id, message });
        acknowledgement.problems.push({
          kind: "record",
          filter: block.for,
          url: context.redact(record.url),
          code: "refused",
          message,
        });
        // `revisit` skips only the pages of records that were published.
        acknowledgement.forget.push(...rowsIn(record.payload).flatMap(({ revisit }) => revisit?.key ?? []));
        count(acknowledgement.counts, "failed records");
        continue;
      }
      acknowledgement.published.push(id);
      accepted.push(record);
      if (verdict) count(acknowledgement.counts, `${verdict.status} ${block.id}`);
      if (verdict?.untaken) count(acknowledgement.counts, `untaken ${block.id}`);
    }
    for (const sink of this.sinks) await sink.accept(accepted);
    await context.state.acknowledge(acknowledgement);
    this.onAcknowledge(acknowledgement);
  }
}
