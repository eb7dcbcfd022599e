// Sends a task's alerts. Each reads the log of changes, or of runs, from where it last got to, so none is lost.
import { writtenAddress } from "../../rdf/compile/web.ts";
import { hostAndPort } from "../../rdf/host-and-port.ts";
import type { AlertPlan, Plan } from "../../rdf/plan.ts";
import type { Caller } from "../contracts/caller.ts";
import type { RunStore, StoredRun } from "../contracts/run-store.ts";
import { messageOf } from "../errors.ts";
import type { KnownBlock, KnownPlan } from "../records/block-past.ts";
import { layoutOf, type RecordPayload, RecordView } from "../records/record-view.ts";
import { pause } from "../waiting.ts";
import { secretsOf } from "../secrets/secrets.ts";
import { digestOf } from "../values.ts";
import { callFor, isWanted, type Occasion } from "./message.ts";
import { receiverAt, refusalIn } from "./receivers.ts";

const SPACE = "alerts 1";
const PAGE_SIZE = 100;
const FIRST_BACKOFF_MS = 400;

type Cursor = {
  /** The block's id, or "" for the task. */
  owner: string;
  /** The last entry of the log that was dealt with. */
  after: number;
  /** Runs that could not go on, and so have no end in the log. */
  breaks?: { id: number | null; at: number; message: string }[];
};

interface Watcher {
  key: string;
  alert: AlertPlan;
  block?: KnownBlock;
}

export class Alerts {
  #known: KnownPlan | undefined;

  constructor(
    private readonly plan: Plan,
    private readonly world: { store: RunStore; call: Caller; signal: AbortSignal; warn: (message: string) => void },
  ) {}

  /**
   * A new alert begins now, and an edited one where the one before it stopped. Those about runs begin before the run
   * does, and those about records once their blocks are known, before anything is published.
   */
  async begin(known?: KnownPlan): Promise<void> {
    const { store } = this.world;
    const { id: task } = this.plan;
    this.#known = known;
    const [cursors, watchers] = [await this.#cursors(), this.#watchers()];
    const owners = new Set(["", ...(known?.blocks ?? []).map(({ id }) => id)]);
    const dropped = Object.entries(cursors).filter(
      ([key, { owner }]) => owners.has(owner) && !watchers.some((each) => each.key === key),
    );
    const added: Record<string, Cursor> = {};
    for (const { key, block } of watchers.filter((each) => !(each.key in cursors))) {
      const owner = block?.id ?? "";
      const earlier = dropped
        .map(([, cursor]) => cursor)
        .filter((cursor) => cursor.owner === owner)
        .sort((a, b) => a.after - b.after);
      const [latest] = block
        ? await store.changes({ task, block: block.id, newestFirst: true, limit: 1 })
        : (await store.runs({ task, limit: 2 })).filter(({ status }) => status !== "running");
      added[key] = earlier[0] ?? { owner, after: latest?.id ?? 0 };
    }
    await store.remember(task, SPACE, { ...Object.fromEntries(dropped.map(([key]) => [key, null])), ...added });
  }

  /** For a run that could not go on. */
  async noteBreak(id: number | null, message: string): Promise<void> {
    const cursors = Object.entries(await this.#cursors()).filter(([, { owner }]) => owner === "");
    const added = cursors.map(([key, cursor]): [string, Cursor] => [
      key,
      { ...cursor, breaks: [...(cursor.breaks ?? []), { id, at: Date.now(), message }].slice(-PAGE_SIZE) },
    ]);
    await this.world.store.remember(this.plan.id, SPACE, Object.fromEntries(added));
  }

  /** Sends all that is due. What a receiver does not take waits for the next run. */
  async send(): Promise<void> {
    const cursors = await this.#cursors();
    // One after another, since several may share a receiver and its limit.
    for (const watcher of this.#watchers()) {
      const cursor = cursors[watcher.key];
      if (cursor) await this.#catchUp(watcher, cursor);
    }
  }

  async #catchUp({ key, alert, block }: Watcher, start: Cursor): Promise<void> {
    const save = (cursor: Cursor): Promise<void> => this.world.store.remember(this.plan.id, SPACE, { [key]: cursor });
    let [reached, isFirst] = [start, true];
    for await (const [occasion, next] of block ? this.#changes(block, start) : this.#runs(start)) {
      const wanted = await isWanted(alert, occasion).catch((error: unknown) => {
        this.world.warn(`the condition of an alert failed for a record: ${messageOf(error)}`);
        return false;
      });
      if (wanted && !(await this.#deliver(alert, { ...occasion, key: digestOf([key, occasion.key]) }, isFirst))) break;
      reached = next;
      isFirst &&= !wanted;
      if (wanted) await save(reached);
    }
    if (reached !== start) await save(reached);
  }

  /** Gives whether the alert can go on to its next message. */
  async #deliver(alert: AlertPlan, occasion: Occasion, isFirst: boolean): Promise<boolean> {
    const { call, signal, warn } = this.world;
    const url = writtenAddress(alert.url) as URL;
    const { gapMs } = receiverAt(url);
    if (!isFirst) await pause(gapMs, signal);
    for (let attempt = 0; ; attempt++) {
      const answer = await call(callFor(alert, occasion, this.plan.timezone), [hostAndPort(url)], signal).catch(
        messageOf,
      );
      signal.throwIfAborted();
      const refusal = typeof answer === "string" ? { reason: answer, isFinal: false } : refusalIn(answer);
      if (refusal === undefined) return true;
      const { reason, isFinal } = refusal;
      // The rest of the address is often the very key to the receiver.
      if (isFinal) warn(`${url.host} refuses an alert's message (${reason}), which is dropped; check the alert's body`);
      else if (attempt >= this.plan.http.retries)
        warn(`${url.host} did not take an alert (${reason}); it is sent again after the next run`);
      if (isFinal || attempt >= this.plan.http.retries) return isFinal;
      await pause(Math.max(gapMs, FIRST_BACKOFF_MS * 2 ** Math.min(attempt, 6)), signal);
    }
  }

  async *#changes(block: KnownBlock, cursor: Cursor): AsyncGenerator<[Occasion, Cursor]> {
    const { id: task } = this.plan;
    const layout = layoutOf(this.#known as KnownPlan);
    for (
      let { after } = cursor, page;
      (page = await this.world.store.changes({ task, block: block.id, after, limit: PAGE_SIZE })).length > 0;
    )
      for (const { id, run, at, change, hashcode, payload, old } of page) {
        const viewOf = (text: string, before?: RecordView): RecordView =>
          new RecordView(layout, block, JSON.parse(text) as RecordPayload, { hashcode }, before);
        const record = viewOf(payload, old === null ? undefined : viewOf(old));
        yield [
          { task, id: run, change, message: null, at, key: `${id} ${at}`, record },
          { ...cursor, after: (after = id) },
        ];
      }
  }

  async *#runs({ owner, after, breaks = [] }: Cursor): AsyncGenerator<[Occasion, Cursor]> {
    const { id: task } = this.plan;
    for (const [index, each] of breaks.entries())
      yield [
        { task, change: "failure", key: String(each.at), ...each },
        { owner, after, breaks: breaks.slice(index + 1) },
      ];
    const runs = (await this.world.store.runs({ task, limit: PAGE_SIZE })).filter(
      ({ id, status }) => id > after && status !== "running",
    );
    for (const run of runs.reverse()) {
      const common = { task, id: run.id, at: run.endedAt ?? run.startedAt };
      const drift = (run.drift ?? []).map(({ message }) => message).join("; ");
      const failure = run.status === "failed" ? await this.#describe(run) : "";
      if (drift)
        yield [
          { ...common, change: "drift", message: drift, key: `drift ${run.id}` },
          { owner, after: failure ? run.id - 1 : run.id },
        ];
      if (failure)
        yield [
          { ...common, change: "failure", message: failure, key: `failure ${run.id}` },
          { owner, after: run.id },
        ];
    }
  }

  async #describe({ id, counts }: StoredRun): Promise<string> {
    const { store } = this.world;
    const kind = counts["failed pages"] || counts.unmatched ? "page" : "record";
    const {
      items: [first],
      total,
    } = await store.problemPage(id, { kind, limit: 1 });
    const more = total > 1 ? `, and ${total - 1} more` : "";
    return first ? `${first.url ? `${first.url}: ` : ""}${first.message}${more}` : "the run failed";
  }

  #watchers(): Watcher[] {
    const { plan } = this;
    const blocks = (this.#known?.blocks ?? []).flatMap((block) =>
      (block.alerts ?? []).map((alert) => ({ alert, block })),
    );
    const seen = new Map<string, number>();
    return [...blocks, ...(plan.alerts ?? []).map((alert) => ({ alert, block: undefined }))].map(({ alert, block }) => {
      const name = digestOf([block?.id, alert.on, alert.when, secretsOf(plan).maskRule(alert.url)]);
      seen.set(name, (seen.get(name) ?? 0) + 1);
      return { key: `${name} ${seen.get(name)}`, alert, block };
    });
  }

  async #cursors(): Promise<Record<string, Cursor>> {
    return (await this.world.store.recall(this.plan.id, SPACE)) as Record<string, Cursor>;
  }
}
