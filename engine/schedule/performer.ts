import { withBackoff } from "../backoff.ts";
import type { Changes, Job } from "../contracts/run-store.ts";
import { PageError, SluiceError } from "../errors.ts";
import { openFilters } from "../read/expansion.ts";
import { chooseRound } from "../read/frontier.ts";
import { JobOutput } from "../read/job-output.ts";
import { PageRows } from "../read/page-rows.ts";
import { addNextPart, PartWriter, sourceOfPart } from "../read/parts.ts";
import { ordinal, type Origin } from "../records/rows.ts";
import type { JobContext } from "../run/context.ts";
import { bind } from "../templates.ts";
import type { Json } from "../values.ts";
import type { ExtractedRow, Source } from "../workers/protocol.ts";
import { Downloads } from "./downloads.ts";
import { extractionFor } from "./extractions.ts";
import { PageJob } from "./page-job.ts";
import { PageReader } from "./page-reader.ts";
import { leadsOn, scopeOf } from "./requests.ts";
import { type FilesWork, filtersOf, type MergeWork, type QueryWork, type ResultsWork, type Work } from "./work.ts";

/** Sees each kind of job through, with the workers' help, and says what changed. It writes nothing itself. */
export class Performer {
  readonly #downloads: Downloads;
  readonly #reader: PageReader;

  constructor(private readonly context: JobContext) {
    this.#downloads = new Downloads(context);
    this.#reader = new PageReader(context, this.#downloads);
  }

  /** The first jobs of a run. */
  async seed(): Promise<Partial<Changes>> {
    const output = new JobOutput(this.context);
    await openFilters(this.context, output, { lineage: [], gates: [] });
    return output.finish();
  }

  isUrgent(job: Job): boolean {
    // Few jobs are of a series, and the others need not be parsed for this.
    if (!job.work.includes('"series"')) return false;
    const work = JSON.parse(job.work) as Work;
    return work.kind === "page" && leadsOn(work);
  }

  async perform(job: Job): Promise<Partial<Changes>> {
    const { context } = this;
    const work = await context.texts.parse<Work>(job.work);
    let output = new JobOutput(context);
    try {
      await this.#do(work, job.work, output);
      output.changes.finished.push(job.id);
    } catch (error) {
      context.signal.throwIfAborted();
      if (!(error instanceof PageError)) throw error;
      // The failure of a page that was read ahead is cached, and counts only if the series gets that far.
      if (work.kind === "prefetch" || work.kind === "probe") return { finished: [job.id] };
      output = new JobOutput(context);
      output.changes.parked.push(job.id);
      await this.#fail(work, output, error);
    }
    const changes = await output.finish();
    for (const warning of output.warnings) context.warn(warning);
    return changes;
  }

  async #do(work: Work, stored: string, output: JobOutput): Promise<unknown> {
    const { context } = this;
    switch (work.kind) {
      case "page":
        return new PageJob(context, work, output).perform(this.#reader, stored);
      case "prefetch":
        return this.#reader.read(work);
      case "probe":
        return new PageJob(context, work, output).probe(this.#reader);
      case "frontier":
        return chooseRound(context, work, output);
      case "query":
        return this.#query(work, output);
      case "results": {
        const origin = work.parts?.table ?? { at: Math.max(Date.now(), context.earliest) };
        return this.#rows(work, stored, output, await sourceOfPart(context.reads, work), origin);
      }
      case "merge":
        return this.#merge(work, stored, output);
      case "record":
        return output.add(await context.readers.carryOut({ work: stored }));
      case "files":
        return this.#files(work, output);
    }
  }

  async #fail(work: Work, output: JobOutput, { code, message }: PageError): Promise<void> {
    const { lineage } = work.kind === "files" ? work.payload : work;
    const parent = lineage.at(-1);
    const filters = "block" in work ? [parent?.filter ?? ""] : filtersOf(work);
    const url = "url" in work ? work.url : String(parent?.values._url ?? "");
    const page = work.kind === "page" ? new PageRows(this.context, work, output) : undefined;
    const kind = "block" in work ? "record" : "page";
    output.addProblem({ kind, url, code, message }, filters, page?.place ?? { lineage, gates: work.gates });
    // Some series can go on without this page.
    await page?.pager?.advance(output, { kind: "failed" });
    if (work.kind === "results") addNextPart(work, output);
  }

  async #merge(work: MergeWork, stored: string, output: JobOutput): Promise<void> {
    const { state, topology } = this.context;
    const pages = (await state.barrierRows(work.series)).map(
      (row) => JSON.parse(row) as (ExtractedRow & { origin: Origin }) | null,
    );
    const rows = pages.filter((row) => row !== null);
    const unread = rows.length < pages.length ? topology.filter(work.filter).page?.merge : undefined;
    const origin = rows[0] && { ...rows[0].origin, unread };
    if (origin)
      await this.#rows(work, stored, output, { kind: "merge", rows, charset: origin.charset ?? "utf-8" }, origin);
  }

  async #rows(
    work: ResultsWork | MergeWork,
    stored: string,
    output: JobOutput,
    source: Source,
    origin: Origin,
  ): Promise<void> {
    const extraction = await extractionFor(this.context, [work.filter], work.lineage, source);
    output.add(await this.context.readers.carryOut({ work: stored, extraction, origin }));
  }

  async #query(work: QueryWork, output: JobOutput): Promise<void> {
    const { topology, targets, clock, reads } = this.context;
    const filter = topology.filter(work.filter);
    const [input] = filter.inputs;
    const target = input?.kind === "query" ? targets.get(input.database) : undefined;
    if (input?.kind !== "query" || !target) throw new Error(`filter "${filter.id}" has no query`);
    const statements = input.statements.map((statement) => bind(statement, scopeOf(clock, work.lineage)));
    const attempt = async (): Promise<Pick<ResultsWork, "results" | "parts">> => {
      const writer = new PartWriter(reads);
      let [last, room] = [[] as Json[], filter.limit ?? Infinity];
      await target.query(statements, async (rows) => {
        if (room <= 0) return;
        if (last.length > 0) await writer.add(last);
        last = rows.slice(0, room);
        room -= last.length;
      });
      if (writer.count === 0) return { results: last };
      await writer.add(last);
      return { parts: { name: writer.name, index: 0, count: writer.count, rows: 0 } };
    };
    const found = await withBackoff(this.context, attempt).catch((error: unknown) => {
      throw error instanceof SluiceError && error.code === "sql"
        ? new PageError("query", `its query failed: ${error.message}`)
        : error;
    });
    if (found.results?.length === 0) output.count(`absent ${filter.id}`);
    else output.addJob({ ...work, kind: "results", order: ordinal(0), ...found });
  }

  async #files({ block, payload, gates }: FilesWork, output: JobOutput): Promise<void> {
    await this.#downloads.store(payload);
    await output.addFinishedRecords([{ block: this.context.topology.block(block), payload, gates }]);
  }
}
