import type { Changes, Job } from "../contracts/run-store.ts";
import { PageError, SluiceError } from "../errors.ts";
import { ordinal } from "../records/rows.ts";
import { bind } from "../templates.ts";
import type { ExtractedRow, PageResult, Source } from "../workers/protocol.ts";
import type { RunContext } from "../run/context.ts";
import { Downloads } from "./downloads.ts";
import { openFilters, type Origin, placeRows } from "../read/expansion.ts";
import { chooseRound } from "../read/frontier.ts";
import { branchesOf, JobOutput } from "../read/job-output.ts";
import { PageJob } from "../read/page-job.ts";
import { PageReader } from "./page-reader.ts";
import { probe } from "../read/paging.ts";
import { withBackoff } from "../backoff.ts";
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
    const output = new JobOutput(this.context, this.#downloads);
    await openFilters(this.context, output, { lineage: [], gates: [] });
    return output.finish();
  }

  isUrgent(job: Job): boolean {
    // Few jobs are of a series, and the others need not be parsed for this.
    if (!job.work.includes('"series"')) return false;
    const work = JSON.parse(job.work) as Work;
    return work.kind === "page" && leadsOn(work);
  }

  async perform(job: Job): Promise<Changes> {
    const work = JSON.parse(job.work) as Work;
    let output = new JobOutput(this.context, this.#downloads);
    try {
      await this.#do(work, output);
      output.changes.finished.push(job.id);
    } catch (error) {
      this.context.signal.throwIfAborted();
      if (!(error instanceof PageError)) throw error;
      output = new JobOutput(this.context, this.#downloads);
      // The failure of a page that was read ahead is cached, and counts only if the series gets that far.
      if (work.kind === "prefetch" || work.kind === "probe") return { ...output.changes, finished: [job.id] };
      output.changes.parked.push(job.id);
      await this.#fail(work, output, error);
    }
    return output.finish();
  }

  #do(work: Work, output: JobOutput): Promise<unknown> {
    switch (work.kind) {
      case "page":
        return new PageJob(this.context, work, output).perform(this.#reader);
      case "prefetch":
        return this.#reader.read(work);
      case "probe":
        return probe(this.context, this.#reader, work, output);
      case "frontier":
        return chooseRound(this.context, work, output);
      case "query":
        return this.#query(work, output);
      case "results":
        return this.#rows(
          work,
          output,
          { kind: "query", results: work.results },
          { at: Math.max(Date.now(), this.context.earliest) },
        );
      case "merge":
        return this.#merge(work, output);
      case "record":
        return this.#record(work, output);
      case "files":
        return this.#files(work, output);
    }
  }

  async #fail(work: Work, output: JobOutput, { code, message }: PageError): Promise<void> {
    const { lineage } = work.kind === "files" ? work.payload : work;
    const parent = lineage.at(-1);
    const filters = "block" in work ? [parent?.filter ?? ""] : filtersOf(work);
    const url = "url" in work ? work.url : String(parent?.values._url ?? "");
    const page = work.kind === "page" ? new PageJob(this.context, work, output) : undefined;
    const kind = "block" in work ? "record" : "page";
    output.addProblem({ kind, url, code, message }, filters, page?.place ?? { lineage, gates: work.gates });
    await page?.goOnAfterFailure();
  }

  async #merge(work: MergeWork, output: JobOutput): Promise<void> {
    const { state, topology } = this.context;
    const pages = (await state.gathered(work.series)).map(
      (row) => JSON.parse(row) as (ExtractedRow & { origin: Origin }) | null,
    );
    const rows = pages.filter((row) => row !== null);
    const unread = rows.length < pages.length ? topology.filter(work.filter).page?.merge : undefined;
    const origin = rows[0] && { ...rows[0].origin, unread };
    if (origin) await this.#rows(work, output, { kind: "merge", rows, charset: origin.charset ?? "utf-8" }, origin);
  }

  async #rows(work: ResultsWork | MergeWork, output: JobOutput, source: Source, origin: Origin): Promise<void> {
    const page = JSON.parse(await this.#reader.extract([work.filter], work.lineage, source)) as PageResult;
    output.note(page);
    const place = { lineage: work.lineage, gates: work.gates };
    for (const result of page.results) await placeRows(this.context, output, place, work.order, result, origin);
  }

  async #query(work: QueryWork, output: JobOutput): Promise<void> {
    const { topology, targets, clock } = this.context;
    const filter = topology.filter(work.filter);
    const [input] = filter.inputs;
    const target = input?.kind === "query" ? targets.get(input.database) : undefined;
    if (input?.kind !== "query" || !target) throw new Error(`filter "${filter.id}" has no query`);
    const statements = input.statements.map((statement) => bind(statement, scopeOf(clock, work.lineage)));
    const all = await withBackoff(this.context, () => target.query(statements)).catch((error: unknown) => {
      throw error instanceof SluiceError && error.code === "sql"
        ? new PageError("query", `its query failed: ${error.message}`)
        : error;
    });
    const results = all.slice(0, filter.limit);
    if (results.length === 0) output.count(`absent ${filter.id}`);
    for (let from = 0; from < results.length; from += RESULTS_PER_JOB)
      output.addJob({
        ...work,
        kind: "results",
        order: ordinal(from),
        results: results.slice(from, from + RESULTS_PER_JOB),
      });
  }

  async #record({ block: id, lineage, gates }: RecordWork, output: JobOutput): Promise<void> {
    const { topology, state, clock } = this.context;
    const block = topology.block(id);
    const payload = { now: clock.now, lineage, ...(await branchesOf(state, block, lineage)) };
    await output.addRecords([{ block, payload, gates }]);
  }

  async #files({ block, payload, gates }: FilesWork, output: JobOutput): Promise<void> {
    await this.#downloads.store(payload);
    await output.addFinishedRecords([{ block: this.context.topology.block(block), payload, gates }]);
  }
}
