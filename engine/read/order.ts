// The part of a job that a worker does: it runs the filters, places their rows and completes their records.
import type { Secret } from "../../rdf/secrets/secret.ts";
import type { Changes } from "../contracts/run-store.ts";
import type { Origin } from "../records/rows.ts";
import type { MergeWork, PageWork, RecordWork, ResultsWork, Work } from "../schedule/work.ts";
import { type PageSummary, summaryOf } from "../suspects/summary.ts";
import type { Echo } from "../secrets/secrets.ts";
import type { Extraction, PageResult } from "../workers/protocol.ts";
import type { ReadContext } from "./context.ts";
import { placeRows } from "./expansion.ts";
import { branchesOf, JobOutput } from "./job-output.ts";
import { PageRows } from "./page-rows.ts";
import { placePart, splitTable, type TableSplitter } from "./parts.ts";

/** A result with more characters than this is not worth keeping, and may not fit in a string. */
const LARGEST_KEPT_RESULT = 32 * 1024 * 1024;

export interface Order {
  /** As the queue has it. Without it the page is only read. */
  work?: string;
  extraction?: Extraction;
  /** In place of an extraction, the JSON of an earlier one's result. */
  cached?: string;
  origin?: Origin;
  /** A class has to finish its row without a page that it asked for. */
  isPartial?: boolean;
  wantsResult?: boolean;
  /** All further work waits for it. */
  isUrgent?: boolean;
  /** Those that the run has learnt are known only to the main thread. */
  secrets?: readonly Secret[];
}

/** Nothing has been written yet, so the main thread may still throw it away. */
export interface Report {
  changes: Partial<Changes>;
  warnings: string[];
  summary?: PageSummary;
  /** The JSON of a page's result, if that was wanted or the page may turn out suspect. */
  result?: string;
  echoes?: Echo[];
}

export interface Filters {
  extract(extraction: Extraction): Promise<PageResult>;
  split?: TableSplitter;
}

export async function carryOut(context: ReadContext, order: Order, filters: Filters): Promise<Report> {
  const { extraction, cached, origin = { at: 0 } } = order;
  const work = order.work === undefined ? undefined : await context.texts.parse<Work>(order.work);
  const output = new JobOutput(context);
  const report: Report = { changes: {}, warnings: output.warnings };
  if (work?.kind === "record") await completeRecord(context, work, output);
  else if (work?.kind === "results" || work?.kind === "merge")
    await placeSource(context, work, output, await filters.extract(extraction as Extraction), origin);
  else if (!(
    work &&
    extraction &&
    (await splitTable(context, work as PageWork, output, extraction, origin, filters))
  )) {
    const page = extraction ? await filters.extract(extraction) : (JSON.parse(cached ?? "") as PageResult);
    if (order.isPartial) page.isPartial = true;
    report.summary = summaryOf(context.topology, page);
    if (extraction && (order.wantsResult || page.look) && sizeOf(page.results) < LARGEST_KEPT_RESULT)
      report.result = JSON.stringify(page);
    if (work) await new PageRows(context, work as PageWork, output).take(page, origin);
  }
  report.changes = await output.finish();
  return report;
}

async function placeSource(
  context: ReadContext,
  work: ResultsWork | MergeWork,
  output: JobOutput,
  page: PageResult,
  origin: Origin,
): Promise<void> {
  output.note(page);
  const place = { lineage: work.lineage, gates: work.gates };
  for (const result of page.results)
    await (work.kind === "results"
      ? placePart(context, work, output, result, origin)
      : placeRows(context, output, place, work.order, result, origin));
}

async function completeRecord(context: ReadContext, work: RecordWork, output: JobOutput): Promise<void> {
  const { lineage, gates } = work;
  const block = context.topology.block(work.block);
  const payload = { now: context.clock.now, lineage, ...(await branchesOf(context.reads, block, lineage)) };
  await output.addRecords([{ block, payload, gates }]);
}

function sizeOf(results: PageResult["results"]): number {
  let size = 0;
  for (const { rows } of results)
    for (const { values, children } of rows) {
      for (const key in values) size += key.length + String(values[key]).length;
      if (children) size += sizeOf(children);
    }
  return size;
}
