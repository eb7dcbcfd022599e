import type { FilterPlan } from "../../rdf/plan.ts";
import type { Changes, Job } from "../contracts/run-store.ts";
import { PageError, SluiceError } from "../errors.ts";
import { gatheringOf, ordinal, type PlacedRow } from "../records/rows.ts";
import { bind } from "../templates.ts";
import { hostOf } from "../web/address.ts";
import type { ExtractedRow, FilterResult, PageResult, Source } from "../workers/protocol.ts";
import type { RunContext } from "./context.ts";
import { Downloads } from "./downloads.ts";
import { furtherOrder, levelGathering, openFilters, type Origin, placeRows, visitMark } from "./expansion.ts";
import { Outcome } from "./outcome.ts";
import { classSpace, PageReader } from "./page-reader.ts";
import { Pager, type Turn } from "./paging.ts";
import { patiently } from "./patience.ts";
import { scopeOf } from "./requests.ts";
import type { FilesWork, MergeWork, PageWork, QueryWork, RecordWork, ResultsWork, Work } from "./work.ts";

const RESULTS_PER_JOB = 200;

/** Does the work of each kind of job, and says what changed. It writes nothing itself. */
export class Performer {
  readonly #downloads: Downloads;
  readonly #reader: PageReader;

  constructor(private readonly context: RunContext) {
    this.#downloads = new Downloads(context);
    this.#reader = new PageReader(context, this.#downloads);
  }

  /** The first jobs of a run. */
  async seed(): Promise<Changes> {
    const outcome = new Outcome(this.context, this.#downloads);
    await openFilters(this.context, outcome, { lineage: [], gates: [] });
    return outcome.finish();
  }

  async perform(job: Job): Promise<Changes> {
    const work = JSON.parse(job.work) as Work;
    let outcome = new Outcome(this.context, this.#downloads);
    try {
      await this.#do(work, outcome);
      outcome.changes.finished.push(job.id);
    } catch (error) {
      this.context.signal.throwIfAborted();
      if (!(error instanceof PageError)) throw error;
      outcome = new Outcome(this.context, this.#downloads);
      // The failure of a page that was read ahead is cached, and counts only if the series gets that far.
      outcome.changes[work.kind === "prefetch" ? "finished" : "parked"].push(job.id);
      if (work.kind !== "prefetch") await this.#fail(work, outcome, error);
    }
    return outcome.finish();
  }

  #do(work: Work, outcome: Outcome): Promise<unknown> {
    switch (work.kind) {
      case "page":
        return this.#page(work, outcome);
      case "prefetch":
        return this.#reader.read(work);
      case "query":
        return this.#query(work, outcome);
      case "results":
        return this.#rows(work, outcome, { kind: "query", results: work.results }, { at: Date.now() });
      case "merge":
        return this.#merge(work, outcome);
      case "record":
        return this.#record(work, outcome);
      case "files":
        return this.#files(work, outcome);
    }
  }

  async #fail(work: Work, outcome: Outcome, { code, message }: PageError): Promise<void> {
    const parent = (work.kind === "files" ? work.payload : work).lineage.at(-1);
    const filter =
      "filters" in work ? work.filters.join(", ") : "filter" in work ? work.filter : (parent?.filter ?? "");
    const url = "url" in work ? work.url : String(parent?.values._url ?? "");
    const pager = work.kind === "page" ? this.#pager(work) : undefined;
    outcome.addProblem({ kind: "block" in work ? "record" : "page", filter, url, code, message }, [
      ...work.gates,
      ...(pager?.gate ? [pager.gate] : []),
    ]);
    await pager?.advance(outcome, { kind: "failed" });
  }

  #pager(work: PageWork): Pager | undefined {
    const filter = this.context.topology.filter(work.filters[0] ?? "");
    return work.series && filter.page && new Pager(this.context, work, work.series, filter, filter.page);
  }

  async #page(work: PageWork, outcome: Outcome): Promise<void> {
    const { context } = this;
    const filter = context.topology.filter(work.filters[0] ?? "");
    const pager = this.#pager(work);
    if (await pager?.isPastKnown()) return;
    const at = Date.now();
    const reading = await this.#reader.read(work);
    if (reading.kind !== "read") {
      const isExpected = reading.kind === "gone" && pager?.expectsAbsence;
      if (work.via === "rule" && !isExpected)
        throw new PageError(reading.kind, `${reading.reason}; check the filter's "in"`);
      if (isExpected) outcome.count(`absent ${filter.id}`);
      else
        outcome.addProblem(
          { kind: reading.kind, filter: filter.id, url: work.url, code: reading.kind, message: reading.reason },
          [],
        );
      return this.#endOrAdvance(work, outcome, filter, pager, { kind: "absent" });
    }

    const { result: page, cacheKey, skipped } = reading;
    const revisit = filter.revisitMs > 0 ? { key: cacheKey, skipped } : undefined;
    const origin: Origin = { at, charset: page.charset === "utf-8" ? undefined : page.charset, revisit };
    const place = { lineage: work.lineage, gates: pager?.gate ? [...work.gates, pager.gate] : work.gates };
    this.#note(page, outcome);
    if (pager || filter.follow) outcome.changes.marks.push(visitMark(work, filter.id, page.url));
    for (const result of page.results) {
      const turn: Turn = (await pager?.judge(outcome, result)) ?? { kind: "read", result };
      await this.#endOrAdvance(work, outcome, filter, pager, turn, page.url);
      if (turn.kind !== "read") outcome.count(`inputs ${filter.id}`);
      else if (work.series && filter.page?.merge) gatherForMerge(work.series.id, work.order, outcome, result, origin);
      else await placeRows(context, outcome, place, work.order, result, origin);
      follow(work, outcome, filter, result, page.url);
    }
  }

  async #endOrAdvance(
    work: PageWork,
    outcome: Outcome,
    filter: FilterPlan,
    pager: Pager | undefined,
    turn: Turn,
    finalUrl?: string,
  ): Promise<void> {
    if (!pager || !work.series || (await pager.advance(outcome, turn, finalUrl)) || !filter.page?.merge) return;
    const { lineage, gates, order, series } = work;
    outcome.addJob({ kind: "merge", filter: filter.id, lineage, gates, order, series: series.id }, { priority: 1 });
  }

  async #merge(work: MergeWork, outcome: Outcome): Promise<void> {
    const rows = (await this.context.state.gathered(work.series)).map(
      (row) => JSON.parse(row) as ExtractedRow & { origin: Origin },
    );
    const origin = rows[0]?.origin;
    if (origin) await this.#rows(work, outcome, { kind: "merge", rows, charset: origin.charset ?? "utf-8" }, origin);
  }

  async #rows(work: ResultsWork | MergeWork, outcome: Outcome, source: Source, origin: Origin): Promise<void> {
    const page = JSON.parse(await this.#reader.extract([work.filter], work.lineage, source)) as PageResult;
    this.#note(page, outcome);
    const place = { lineage: work.lineage, gates: work.gates };
    for (const result of page.results) await placeRows(this.context, outcome, place, work.order, result, origin);
  }

  async #query(work: QueryWork, outcome: Outcome): Promise<void> {
    const { topology, targets, clock } = this.context;
    const filter = topology.filter(work.filter);
    const [input] = filter.inputs;
    const target = input?.kind === "query" ? targets.get(input.database) : undefined;
    if (input?.kind !== "query" || !target) throw new Error(`filter "${filter.id}" has no query`);
    const statements = input.statements.map((statement) => bind(statement, scopeOf(clock, work.lineage)));
    const all = await patiently(this.context, () => target.execute(statements)).catch((error: unknown) => {
      throw error instanceof SluiceError && error.code === "sql"
        ? new PageError("query", `its query failed: ${error.message}`)
        : error;
    });
    const results = all.slice(0, filter.limit);
    if (results.length === 0) outcome.count(`absent ${filter.id}`);
    for (let from = 0; from < results.length; from += RESULTS_PER_JOB)
      outcome.addJob({
        ...work,
        kind: "results",
        order: ordinal(from),
        results: results.slice(from, from + RESULTS_PER_JOB),
      });
  }

  async #record({ block: id, lineage, gates }: RecordWork, outcome: Outcome): Promise<void> {
    const { topology, state, clock } = this.context;
    const block = topology.block(id);
    const branches: Record<string, PlacedRow[]> = {};
    for (const { filter, depth, all } of block.needs) {
      const rows = await state.gathered(gatheringOf(lineage, depth, filter), all ? undefined : 1);
      branches[filter] = rows.map((row) => JSON.parse(row) as PlacedRow);
    }
    await outcome.addRecord(block, { now: clock.now, lineage, branches }, gates);
  }

  async #files({ block, payload, gates }: FilesWork, outcome: Outcome): Promise<void> {
    await this.#downloads.store(payload);
    await outcome.addFinishedRecord(this.context.topology.block(block), payload, gates);
  }

  #note({ url, warnings, remembered }: PageResult, outcome: Outcome): void {
    for (const warning of warnings) this.context.warn(warning);
    for (const { class: name, key, value } of remembered)
      outcome.changes.memory.push({ space: classSpace(name, url), key, value });
  }
}

function gatherForMerge(series: string, order: string, outcome: Outcome, result: FilterResult, origin: Origin): void {
  for (const [index, row] of result.rows.entries())
    outcome.changes.gathered.push({
      gathering: series,
      id: `${order}-${ordinal(index)}`,
      row: JSON.stringify({ ...row, origin }),
    });
}

function follow(
  work: PageWork,
  outcome: Outcome,
  filter: FilterPlan,
  { links = [] }: FilterResult,
  finalUrl: string,
): void {
  const depth = (work.depth ?? Infinity) + 1;
  // A link that redirects to another host does not take the crawl there, but a start address may.
  const strayed = depth > 1 && hostOf(finalUrl) !== hostOf(work.url);
  if (!filter.follow || strayed || depth === Infinity || depth > (filter.follow.depth ?? Infinity)) return;
  // With a limit, one level ends before the next begins, so that each page is first reached by its shortest way.
  const levels = filter.follow.depth && {
    holds: [levelGathering(work, filter.id, depth)],
    waitsFor: [levelGathering(work, filter.id, depth - 1)],
    impatient: true,
  };
  for (const [index, url] of links.entries()) {
    const unique = visitMark(work, filter.id, url);
    const series =
      filter.page?.kind === "links" ? { id: unique, input: 0, index: 0, counted: 0, failuresInARow: 0 } : undefined;
    const { kind, filters, lineage, gates } = work;
    const order = furtherOrder(work.order.replace(/\..*/, ""), index, unique);
    outcome.addJob(
      { kind, filters, lineage, gates, url, via: "link", depth, series, order },
      { unique, ...(levels || {}) },
    );
  }
}
