// Publishes approved records. It needs no lock: a record is made final once, and delivering that again changes nothing.
import type { NewChange } from "../../engine/contracts/run-store.ts";
import { messageOf, PageError } from "../../engine/errors.ts";
import { asNewRecord } from "../../engine/publish/versions.ts";
import type { KnownBlock } from "../../engine/records/block-past.ts";
import { layoutOf, type Link, type RecordPayload, RecordView } from "../../engine/records/record-view.ts";
import type { PlacedRow } from "../../engine/records/rows.ts";
import { type Batch, type Delivery, isTaken, publish } from "../../engine/publish/delivery.ts";
import { secretsOf } from "../../engine/secrets/secrets.ts";
import { approvalIn, approvalOf, approvalsOf, markPublished, noteDelay, sendBack } from "./approvals.ts";
import { loadForm, withEdits } from "./draft.ts";
import type { TaskResources } from "./task-resources.ts";
import { FileFetcher } from "./files.ts";
import { followEdits } from "./follow-edits.ts";
import { type ApprovalRow, type Review, table } from "./tables.ts";
import { removals, type Unpublished } from "./unpublishing.ts";

const STALE = "the database has a later version of it; if no other process publishes this task, check the clock";

interface Final {
  block: string;
  digest: string;
  payload: RecordPayload;
}

export interface Publication {
  published: number[];
  /** Back in the queue. */
  returned: { id: number; message: string }[];
  unpublished: Unpublished[];
  /** Whether anything moved, which may have freed records of other tasks that link to these. */
  hasAdvanced: boolean;
  /** Why the rest have to wait, such as a database that is down. */
  delay?: string;
}

/** Publishes all that can be published of one task's approved records. */
export async function publishApproved(review: Review, resources: TaskResources): Promise<Publication> {
  const outbox = new ReviewOutbox(review, resources);
  try {
    await publish(outbox.batches());
    return outbox.result;
  } catch (error) {
    resources.signal.throwIfAborted();
    const delay = secretsOf(resources.plan).redact(messageOf(error));
    await noteDelay(review, resources.plan.id, delay);
    return { ...outbox.result, delay };
  }
}

/** What people have approved or withdrawn, in the order in which it may be published. */
class ReviewOutbox {
  readonly result: Publication = { published: [], returned: [], unpublished: [], hasAdvanced: false };

  constructor(
    private readonly review: Review,
    private readonly resources: TaskResources,
  ) {}

  async *batches(): AsyncGenerator<Batch> {
    yield* removals(this.review, this.resources, this.result.unpublished);
    for await (const entries of approvalsOf(this.review.db, this.resources.plan.id, false)) {
      const files = new FileFetcher(this.resources.fetcher);
      const outcomes = await Promise.allSettled(entries.map((entry) => this.#finalize(entry, files)));
      for (const outcome of outcomes) if (outcome.status === "rejected") throw outcome.reason;
    }
    // Linked records go before those that link to them, and records that link to each other go together.
    while ((yield* this.#ready(false)) || (yield* this.#ready(true)));
  }

  async #finalize(entry: ApprovalRow, files: FileFetcher): Promise<void> {
    const { review, resources } = this;
    const { form: formId, hashcode, source, edits, links } = approvalIn(entry);
    const form = await loadForm(review.db, formId);
    const block = this.#blockOf(form.block.id);
    if (block?.for !== form.block.for)
      return this.#sendBack(entry, `the rule no longer has a database "${form.block.id}" for such records`);
    const payload: RecordPayload = { ...withEdits(form, source, edits), links };
    const layout = layoutOf(resources.plan);
    try {
      if (Object.keys(edits).length > 0) await followEdits(resources, source, payload);
      await files.store(layout, payload);
    } catch (error) {
      resources.signal.throwIfAborted();
      if (!(error instanceof PageError)) throw error;
      return this.#sendBack(entry, error.message);
    }
    // A database takes only a version that is later than its own, and this one is as of now.
    const before = await review.store.publishedRecord(hashcode);
    const lastAt = before ? ((JSON.parse(before.payload) as RecordPayload).lineage.at(-1)?.at ?? 0) : 0;
    (payload.lineage.at(-1) as PlacedRow).at = Math.max(Date.now(), lastAt + 1);
    const final: Final = { block: block.id, digest: new RecordView(layout, block, payload).digest, payload };
    await table(review.db, "approvals")
      .where({ item: entry.item, version: entry.version, final: null })
      .update({ final: JSON.stringify(final) });
    this.result.hasAdvanced = true;
  }

  /** Gives whether any record left. */
  async *#ready(takesCircles: boolean): AsyncGenerator<Batch, boolean> {
    const count = (): number => this.result.published.length + this.result.returned.length;
    const before = count();
    for await (const entries of approvalsOf(this.review.db, this.resources.plan.id, true)) {
      this.resources.signal.throwIfAborted();
      const byBlock = new Map<string, [ApprovalRow, Final][]>();
      for (const entry of entries) {
        const final = JSON.parse(entry.final ?? "") as Final;
        if (await this.#areLinksSound(entry, takesCircles))
          byBlock.set(final.block, [...(byBlock.get(final.block) ?? []), [entry, final]]);
      }
      for (const [id, batch] of byBlock) {
        const block = this.#blockOf(id);
        if (block) yield await this.#batchOf(block, batch);
        else for (const [entry] of batch) await this.#sendBack(entry, `the rule no longer has a database "${id}"`);
      }
    }
    return count() > before;
  }

  async #areLinksSound(entry: ApprovalRow, takesCircles: boolean): Promise<boolean> {
    const { hashcode, links } = approvalIn(entry);
    for (const link of links) {
      // In this order, since a record is in the store before its entry goes.
      const waiting = await approvalOf(this.review.db, link.hashcode);
      if (await this.review.store.publishedRecord(link.hashcode)) continue;
      if (waiting && takesCircles && (await this.#leadsTo(link, hashcode, new Set()))) continue;
      if (!waiting) await this.#sendBack(entry, `it links to "${link.title}", which could not be published`);
      return false;
    }
    return true;
  }

  async #leadsTo(link: Link, hashcode: string, seen: Set<string>): Promise<boolean> {
    if (link.hashcode === hashcode) return true;
    const entry = seen.has(link.hashcode) ? undefined : await approvalOf(this.review.db, link.hashcode);
    seen.add(link.hashcode);
    for (const next of entry?.final ? approvalIn(entry).links : [])
      if (await this.#leadsTo(next, hashcode, seen)) return true;
    return false;
  }

  async #batchOf(block: KnownBlock, batch: [ApprovalRow, Final][]): Promise<Batch> {
    const layout = layoutOf(this.resources.plan);
    const entries = batch.map(([entry]) => entry);
    return {
      records: batch.map(
        ([entry, { payload, digest }]) =>
          new RecordView(layout, block, payload, { hashcode: approvalIn(entry).hashcode, digest }),
      ),
      route: await this.resources.route(block, this.review.store),
      acknowledge: (deliveries, history) => this.#acknowledge(block, entries, deliveries, history),
    };
  }

  async #acknowledge(
    block: KnownBlock,
    entries: ApprovalRow[],
    deliveries: Delivery[],
    history: NewChange[],
  ): Promise<void> {
    const outcomes = deliveries.map((delivery, index) => ({ ...delivery, entry: entries[index] as ApprovalRow }));
    const taken = outcomes.filter(({ verdict }) => isTaken(verdict));
    const versions = taken.map(({ record, entry }) => {
      // No run meets a record under a hashcode that a person's edit gave it, so such a one never counts as missing.
      const isMet = new RecordView(record.layout, block, approvalIn(entry).source).ownHashcode === record.hashcode;
      return { ...asNewRecord(record, true), source: isMet ? record.source : undefined };
    });
    await this.review.store.addPublished(this.resources.plan.id, versions, history);
    await markPublished(
      this.review,
      taken.map(({ entry }) => entry),
    );
    this.result.published.push(...taken.map(({ entry }) => entry.item));
    this.result.hasAdvanced = true;
    for (const { entry, verdict } of outcomes) {
      if (verdict?.status === "refused")
        await this.#sendBack(entry, `database "${block.name}" refused it: ${verdict.message}`);
      else if (verdict?.stale) await this.#sendBack(entry, STALE);
    }
  }

  async #sendBack(entry: ApprovalRow, reason: string): Promise<void> {
    const message = secretsOf(this.resources.plan).redact(reason);
    await sendBack(this.review, entry, message);
    this.result.returned.push({ id: entry.item, message });
    this.result.hasAdvanced = true;
  }

  #blockOf(id: string): KnownBlock | undefined {
    return this.resources.plan.blocks.find((block) => block.id === id && block.connection);
  }
}
