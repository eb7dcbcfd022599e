import type { BlockPlan } from "../../rdf/plan.ts";
import type { Changes, NewJob, Problem } from "../contracts/run-store.ts";
import { type RecordPayload, RecordView, rowsIn } from "../records/record-view.ts";
import { gatheringOf, type Lineage, type PlacedRow } from "../records/rows.ts";
import { asList } from "../values.ts";
import { hostOf } from "../web/address.ts";
import type { PageResult } from "../workers/protocol.ts";
import { count, noChanges } from "./changes.ts";
import type { RunContext } from "./context.ts";
import type { Downloads } from "./downloads.ts";
import { classSpace } from "./page-reader.ts";
import { filtersOf, type Gate, type Place, type Work } from "./work.ts";

// Above any filter's depth: open records are finished before new ones are opened.
const RECORD_PRIORITY = 1000;

export type JobOptions = Partial<Omit<NewJob, "work" | "lane">>;

export const knownMark = (gate: Gate): string => `known ${gate.id}`;
export const freshMark = (gate: Gate): string => `fresh ${gate.id}`;

/** Everything that one job brings about: further jobs, rows that records wait for, and records. */
export class Outcome {
  readonly changes: Changes = noChanges();
  readonly #drafts: { block: BlockPlan; place: Place }[] = [];
  readonly #gathered = new Map<string, { anchor: string; rows: PlacedRow[] }>();
  readonly #held = new Set<string>();
  /** Rows that this job made, and rows below which some work is left. */
  readonly #newRows = new Set<string>();
  readonly #openRows = new Set<string>();

  constructor(
    private readonly context: RunContext,
    private readonly downloads: Downloads,
  ) {}

  count(name: string, amount = 1): void {
    count(this.changes.counts, name, amount);
  }

  addJob(work: Work, options: JobOptions = {}, lane = "url" in work ? hostOf(work.url) : ""): void {
    const filters = filtersOf(work);
    const lineage = "lineage" in work ? work.lineage : [];
    const branches = this.context.topology
      .branchesThrough(filters)
      .map(({ depth, filter }) => gatheringOf(lineage, depth, filter));
    const holds =
      work.kind === "prefetch" ? [] : [...branches, ...work.gates.map(({ id }) => id), ...(options.holds ?? [])];
    for (const gathering of holds) this.#held.add(gathering);
    for (const { id } of lineage) this.#openRows.add(id);
    const priority = (filters.length > 0 ? lineage.length * 2 : RECORD_PRIORITY) + (options.priority ?? 0);
    this.changes.jobs.push({ ...options, work: JSON.stringify(work), lane, priority, holds });
  }

  /** Takes note of the last row of a lineage, for the records that it is or that need it. */
  addRow(place: Place): void {
    const { topology, plan } = this.context;
    const row = place.lineage.at(-1) as PlacedRow;
    this.#newRows.add(row.id);
    for (const { depth } of topology.branchesOf(row.filter)) {
      const name = gatheringOf(place.lineage, depth, row.filter);
      const gathering = this.#gathered.get(name) ?? { anchor: place.lineage[depth - 1]?.id ?? "", rows: [] };
      gathering.rows.push(row);
      this.#gathered.set(name, gathering);
    }
    for (const block of plan.blocks) if (block.for === row.filter) this.#drafts.push({ block, place });
  }

  /** Takes what a page gave besides rows. */
  note({ url, warnings, remembered }: PageResult): void {
    for (const warning of warnings) this.context.warn(warning);
    for (const { class: name, key, value } of remembered)
      this.changes.memory.push({ space: classSpace(name, url), key, value });
  }

  addProblem(problem: Omit<Problem, "filter" | "listPage">, filters: string[], gates: Gate[]): void {
    const { context } = this;
    const isFailure = problem.kind === "page" || problem.kind === "record";
    const listPage = isFailure && gates.length > 0 ? Math.max(...gates.map((gate) => gate.listPage)) : undefined;
    this.changes.problems.push({
      ...problem,
      filter: filters.join(", "),
      url: context.redact(problem.url),
      message: context.redact(problem.message),
      listPage,
    });
    this.count(isFailure ? `failed ${problem.kind}s` : problem.kind);
    for (const filter of filters) this.count(`absent ${filter}`);
    if (isFailure) this.changes.marks.push(...gates.map(freshMark));
  }

  /** Sends a record that has all its rows on to its downloads, or to the outbox. */
  async addRecord(block: BlockPlan, payload: RecordPayload, gates: Gate[]): Promise<void> {
    // The files of a record under review wait for its approval.
    const address = block.review ? undefined : this.downloads.firstAddress(payload);
    if (address) this.addJob({ kind: "files", block: block.id, gates, payload }, {}, hostOf(address));
    else await this.addFinishedRecord(block, payload, gates);
  }

  async addFinishedRecord(block: BlockPlan, payload: RecordPayload, gates: Gate[]): Promise<void> {
    const { layout, state } = this.context;
    const record = new RecordView(layout, block, payload);
    if (record.identity.every((value) => asList(value).length === 0)) {
      const message = `its hashcode is all null, so database "${block.id}" cannot tell it from others; mark the key required="true" to drop such rows`;
      if (block.connection)
        this.addProblem({ kind: "record", url: record.url, code: "null-hashcode", message }, [block.for], []);
      return;
    }
    const { hashcode, digest } = record;
    const revisits = rowsIn(payload).flatMap((row) => row.revisit ?? []);
    const wasSkipped = revisits.length > 0 && revisits.every(({ skipped }) => skipped);
    const published = wasSkipped || gates.length > 0 ? await state.publishedDigest(hashcode) : undefined;
    if (block.connection) this.changes.marks.push(...gates.map(published ? knownMark : freshMark));
    this.changes.records.push({
      block: block.id,
      hashcode,
      digest,
      payload: JSON.stringify(payload),
      quiet: wasSkipped && published === digest,
    });
    this.count(`records ${block.id}`);
  }

  /** Completes the records that need nothing beyond this job, and leaves the others to wait. */
  async finish(): Promise<Changes> {
    for (const { block, place } of this.#drafts) {
      const { lineage, gates } = place;
      const needs = block.needs.map((need) => ({ ...need, name: gatheringOf(lineage, need.depth, need.filter) }));
      if (needs.every(({ name, depth }) => this.#isNew(lineage, depth) && !this.#held.has(name))) {
        const rowsFor = (name: string, all: boolean): PlacedRow[] =>
          this.#gathered.get(name)?.rows.slice(0, all ? undefined : 1) ?? [];
        const branches = Object.fromEntries(needs.map(({ filter, name, all }) => [filter, rowsFor(name, all)]));
        await this.addRecord(block, { now: this.context.clock.now, lineage, branches }, gates);
      } else
        this.addJob({ kind: "record", block: block.id, lineage, gates }, { waitsFor: needs.map(({ name }) => name) });
    }
    for (const [gathering, { anchor, rows }] of this.#gathered) {
      if (this.#newRows.has(anchor) && !this.#openRows.has(anchor)) continue;
      for (const row of rows) this.changes.gathered.push({ gathering, id: row.id, row: JSON.stringify(row) });
    }
    return this.changes;
  }

  #isNew(lineage: Lineage, depth: number): boolean {
    return this.#newRows.has(lineage[depth - 1]?.id ?? "");
  }
}
