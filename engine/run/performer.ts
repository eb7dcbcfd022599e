import type { Changes, Job } from "../contracts/run-store.ts";
import { PageError, SluiceError } from "../errors.ts";
import { ordinal } from "../records/rows.ts";
import { bind } from "../templates.ts";
import type { ExtractedRow, PageResult, Source } from "../workers/protocol.ts";
import type { RunContext } from "./context.ts";
import { Downloads } from "./downloads.ts";
import { openFilters, type Origin, placeRows } from "./expansion.ts";
import { chooseRound } from "./frontier.ts";
import { branchesOf, Outcome } from "./outcome.ts";
import { PageJob } from "./page-job.ts";
import { PageReader } from "./page-reader.ts";
import { probe } from "./paging.ts";
import { patiently } from "./patience.ts";
import { leadsOn, scopeOf } from "./requests.ts";
import {
  type FilesWork,
  filtersOf,
  type MergeWork,
  type QueryWork,
  type RecordWork,
  type ResultsWork,
  type Work,
} from "./work.ts";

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

  isUrgent(job: Job): boolean {
    // Few jobs are of a series, and the others need not be parsed for this.
    if (!job.work.includes('"series"')) return false;
    const work = JSON.parse(job.work) as Work;
    return work.kind === "page" && leadsOn(work);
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
      if (work.kind === "prefetch" || work.kind === "probe") return { ...outcome.changes, finished: [job.id] };
      outcome.changes.parked.push(job.id);
      await this.#fail(work, outcome, error);
    }
    return outcome.finish();
  }

  #do(work: Work, outcome: Outcome): Promise<unknown> {
    switch (work.kind) {
      case "page":
        return new PageJob(this.context, work, outcome).perform(this.#reader);
      case "prefetch":
        return this.#reader.read(work);
      case "probe":
        return probe(this.context, this.#reader, work, outcome);
      case "frontier":
        return chooseRound(this.context, work, outcome);
      case "query":
        return this.#query(work, outcome);
      case "results":
        return this.#rows(
          work,
          outcome,
          { kind: "query", results: work.results },
          { at: Math.max(Date.now(), this.context.earliest) },
        );
      case "merge":
        return this.#merge(work, outcome);
      case "record":
        return this.#record(work, outcome);
      case "files":
        return this.#files(work, outcome);
    }
  }

  async #fail(work: Work, outcome: Outcome, { code, message }: PageError): Promise<void> {
    const { lineage } = work.kind === "files" ? work.payload : work;
    const parent = lineage.at(-1);
    const filters = "block" in work ? [parent?.filter ?? ""] : filtersOf(work);
    const url = "url" in work ? work.url : String(parent?.values._url ?? "");
    const page = work.kind === "page" ? new PageJob(this.context, work, outcome) : undefined;
    const kind = "block" in work ? "record" : "page";
    outcome.addProblem({ kind, url, code, message }, filters, page?.place ?? { lineage, gates: work.gates });
    await page?.goOnAfterFailure();
  }

  async #merge(work: MergeWork, outcome: Outcome): Promise<void> {
    const { state, topology } = this.context;
    const pages = (await state.gathered(work.series)).map(
      (row) => JSON.parse(row) as (ExtractedRow & { origin: Origin }) | null,
    );
    const rows = pages.filter((row) => row !== null);
    const unread = rows.length < pages.length ? topology.filter(work.filter).page?.merge : undefined;
    const origin = rows[0] && { ...rows[0].origin, unread };
    if (origin) await this.#rows(work, outcome, { kind: "merge", rows, charset: origin.charset ?? "utf-8" }, origin);
  }

  async #rows(work: ResultsWork | MergeWork, outcome: Outcome, source: Source, origin: Origin): Promise<void> {
    const page = JSON.parse(await this.#reader.extract([work.filter], work.lineage, source)) as PageResult;
    outcome.note(page);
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
    const all = await patiently(this.context, () => target.query(statements)).catch((error: unknown) => {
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
    const payload = { now: clock.now, lineage, ...(await branchesOf(state, block, lineage)) };
    await outcome.addRecords([{ block, payload, gates }]);
  }

  async #files({ block, payload, gates }: FilesWork, outcome: Outcome): Promise<void> {
    await this.#downloads.store(payload);
    await outcome.addFinishedRecords([{ block: this.context.topology.block(block), payload, gates }]);
  }
}
