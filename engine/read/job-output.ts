import type { Changes, NewJob, Problem, RunState } from "../contracts/run-store.ts";
import { trouble } from "../coverage/list-notes.ts";
import { admit } from "../publish/admit.ts";
import { revisitKeys } from "../publish/versions.ts";
import type { KnownBlock } from "../records/block-past.ts";
import type { RecordPayload } from "../records/record-view.ts";
import { barrierOf, type Lineage, type PlacedRow } from "../records/rows.ts";
import { hostOf } from "../web/address.ts";
import type { PageResult } from "../workers/protocol.ts";
import { addChanges, count, noChanges, withoutEmptyLists } from "../publish/changes.ts";
import type { ReadContext } from "./context.ts";
import { firstDownload } from "./files.ts";
import { classSpace, filtersOf, type WaitingPage, type Place, type Work } from "../schedule/work.ts";

// Above any filter's depth: open records are finished before new ones are opened.
const RECORD_PRIORITY = 1000;

export type JobOptions = Partial<Omit<NewJob, "work" | "host">>;

/** Stands among a branch's rows, before them all, for those of a page that was not to be had. */
const UNREAD = { id: "!", row: "null" };

/** The rows that a record needs from off its own line, once they are all there. */
export async function branchesOf(
  state: Pick<RunState, "barrierRows">,
  block: KnownBlock,
  lineage: Lineage,
): Promise<Pick<RecordPayload, "branches" | "unread">> {
  const found: Pick<RecordPayload, "branches" | "unread"> = { branches: {} };
  for (const { filter, depth, all } of block.needs) {
    const rows = await state.barrierRows(barrierOf(lineage, depth, filter), all ? undefined : 2);
    if (rows[0] === UNREAD.row) (found.unread ??= []).push(filter);
    const read = rows.filter((row) => row !== UNREAD.row).slice(0, all ? undefined : 1);
    found.branches[filter] = read.map((row) => JSON.parse(row) as PlacedRow);
  }
  return found;
}

interface Complete {
  block: KnownBlock;
  payload: RecordPayload;
  gates: WaitingPage[];
}

/** Everything that one job brings about: further jobs, rows that records wait for, and records. */
export class JobOutput {
  readonly changes: Changes = noChanges();
  readonly warnings: string[] = [];
  readonly #drafts: { block: KnownBlock; place: Place }[] = [];
  readonly #barrierRows = new Map<string, { anchor: string; rows: PlacedRow[] }>();
  readonly #held = new Set<string>();
  /** Rows that this job made, and rows below which some work is left. */
  readonly #newRows = new Set<string>();
  readonly #openRows = new Set<string>();

  constructor(private readonly context: ReadContext) {}

  /** Takes what a worker made of the job. */
  add({ changes, warnings }: { changes: Partial<Changes>; warnings: string[] }): void {
    addChanges(this.changes, changes);
    this.warnings.push(...warnings);
  }

  count(name: string, amount = 1): void {
    count(this.changes.counts, name, amount);
  }

  addJob(work: Work, options: JobOptions = {}, host = "url" in work ? hostOf(work.url) : ""): void {
    const filters = filtersOf(work);
    const lineage = "lineage" in work ? work.lineage : [];
    const branches = this.context.topology
      .branchesThrough(filters)
      .map(({ depth, filter }) => barrierOf(lineage, depth, filter));
    const holds =
      work.kind === "prefetch" || work.kind === "probe"
        ? []
        : [...branches, ...work.gates.map(({ id }) => id), ...(options.holds ?? [])];
    for (const barrier of holds) this.#held.add(barrier);
    for (const { id } of lineage) this.#openRows.add(id);
    const priority = (filters.length > 0 ? lineage.length * 2 : RECORD_PRIORITY) + (options.priority ?? 0);
    const rows = work.kind === "files" ? work.payload.lineage : lineage;
    const json = this.context.texts.stringify(work, rows, this.changes.texts);
    this.changes.jobs.push({ ...options, work: json, host, priority, holds });
  }

  /** Takes note of the last row of a lineage, for the records that it is or that need it. */
  addRow(place: Place): void {
    const { topology, plan } = this.context;
    const row = place.lineage.at(-1) as PlacedRow;
    this.#newRows.add(row.id);
    for (const { depth } of topology.branchesOf(row.filter)) {
      const name = barrierOf(place.lineage, depth, row.filter);
      const barrier = this.#barrierRows.get(name) ?? { anchor: place.lineage[depth - 1]?.id ?? "", rows: [] };
      barrier.rows.push(row);
      this.#barrierRows.set(name, barrier);
    }
    for (const block of plan.blocks) if (block.for === row.filter) this.#drafts.push({ block, place });
  }

  /** Takes what a page gave besides rows. */
  note({ url, warnings, remembered }: PageResult): void {
    this.warnings.push(...warnings);
    for (const { class: name, key, value } of remembered)
      this.changes.memory.push({ space: classSpace(name, url), key, value });
  }

  /** `place` is that of the work which has failed, or whose page was not to be had. */
  addProblem(problem: Omit<Problem, "filter">, filters: string[], place?: Place): void {
    const { context } = this;
    const isFailure = problem.kind === "page" || problem.kind === "record";
    this.changes.problems.push({
      ...problem,
      filter: filters.join(", "),
      url: context.redact(problem.url),
      message: context.redact(problem.message),
    });
    this.count(isFailure ? `failed ${problem.kind}s` : problem.kind);
    for (const filter of filters) this.count(`absent ${filter}`);
    if (place)
      addChanges(this.changes, { barrierRows: trouble(place.gates), forget: revisitKeys({ ...place, branches: {} }) });
  }

  /** Tells the records that need these filters' rows that some were not read. */
  addUnread(lineage: Lineage, filters: string[]): void {
    for (const { depth, filter } of this.context.topology.branchesThrough(filters))
      this.changes.barrierRows.push({ barrier: barrierOf(lineage, depth, filter), ...UNREAD });
  }

  /** Sends records that have all their rows on to their downloads, or to the outbox. */
  async addRecords(records: Complete[]): Promise<void> {
    const finished = records.filter(({ block, payload, gates }) => {
      // The files of a record under review wait for its approval.
      const address = block.review ? undefined : firstDownload(this.context.topology, payload);
      if (address) this.addJob({ kind: "files", block: block.id, gates, payload }, {}, hostOf(address));
      return !address;
    });
    await this.addFinishedRecords(finished);
  }

  async addFinishedRecords(records: Complete[]): Promise<void> {
    // Side by side, so that a shared store is asked about them all at once.
    const admitted = await Promise.all(
      records.map(({ block, payload, gates }) => admit(this.context, block, payload, gates, this.changes.texts)),
    );
    for (const [index, { block, payload }] of records.entries()) {
      const changes = admitted[index];
      addChanges(this.changes, changes ?? { forget: revisitKeys(payload) });
      if (changes || !block.connection) continue;
      const message = `its hashcode is all null, so database "${block.name}" cannot tell it from others; mark the key required="true" to drop such rows`;
      const url = String(payload.lineage.at(-1)?.values._url ?? "");
      this.addProblem({ kind: "record", url, code: "null-hashcode", message }, [block.for]);
    }
  }

  /** Completes the records that need nothing beyond this job, and leaves the others to wait. */
  async finish(): Promise<Partial<Changes>> {
    const complete: Complete[] = [];
    for (const { block, place } of this.#drafts) {
      const { lineage, gates } = place;
      const needs = block.needs.map((need) => ({ ...need, name: barrierOf(lineage, need.depth, need.filter) }));
      if (needs.every(({ name, depth }) => this.#isNew(lineage, depth) && !this.#held.has(name))) {
        const rowsFor = (name: string, all: boolean): PlacedRow[] =>
          this.#barrierRows.get(name)?.rows.slice(0, all ? undefined : 1) ?? [];
        const branches = Object.fromEntries(needs.map(({ filter, name, all }) => [filter, rowsFor(name, all)]));
        complete.push({ block, payload: { now: this.context.clock.now, lineage, branches }, gates });
      } else
        this.addJob({ kind: "record", block: block.id, lineage, gates }, { waitsFor: needs.map(({ name }) => name) });
    }
    if (complete.length > 0) await this.addRecords(complete);
    for (const [barrier, { anchor, rows }] of this.#barrierRows) {
      if (this.#newRows.has(anchor) && !this.#openRows.has(anchor)) continue;
      for (const row of rows) this.changes.barrierRows.push({ barrier, id: row.id, row: JSON.stringify(row) });
    }
    return withoutEmptyLists(this.changes);
  }

  #isNew(lineage: Lineage, depth: number): boolean {
    return this.#newRows.has(lineage[depth - 1]?.id ?? "");
  }
}
