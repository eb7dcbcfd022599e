// A source that is too large for one job, a query or a CSV file, is first stored in parts. Only the job's own commit
// names them, so a source that was read halfway gives no row. The parts are then read one after another, in order.
import { randomUUID } from "node:crypto";
import type { FilterPlan } from "../../rdf/plan.ts";
import { partialCount } from "../coverage/sources.ts";
import { ordinal, type Origin } from "../records/rows.ts";
import type { PageWork, ResultsWork } from "../schedule/work.ts";
import { secretsOf } from "../secrets/secrets.ts";
import type { Json } from "../values.ts";
import type { Extraction, FilterResult, Source, TableHead } from "../workers/protocol.ts";
import type { ReadContext, RunReads } from "./context.ts";
import { placeRows } from "./expansion.ts";
import type { JobOutput } from "./job-output.ts";

/** Gives nothing for a page that is better read whole. */
export type TableSplitter = (
  filter: FilterPlan,
  page: Extract<Source, { kind: "page" }>,
  store: (lines: string[][]) => Promise<void>,
  warn: (message: string) => void,
) => Promise<TableHead | undefined>;

const partName = (name: string, index: number | "head"): string => `part ${name} ${index}`;

/** Stores the parts of one attempt to read a source. */
export class PartWriter {
  readonly name = randomUUID();
  count = 0;

  constructor(
    private readonly reads: Pick<RunReads, "storePart">,
    private readonly mask: (json: string) => string = (json) => json,
  ) {}

  readonly add = (rows: Json[]): Promise<void> => this.#store(this.count++, rows);

  addHead(head: TableHead): Promise<void> {
    return this.#store("head", head);
  }

  #store(index: number | "head", data: unknown): Promise<void> {
    return this.reads.storePart(partName(this.name, index), this.mask(JSON.stringify(data)));
  }
}

export async function sourceOfPart(reads: RunReads, { results = [], parts }: ResultsWork): Promise<Source> {
  if (!parts) return { kind: "query", results };
  const read = async <Data>(index: number | "head"): Promise<Data> =>
    JSON.parse((await reads.barrierRows(partName(parts.name, index)))[0] ?? "") as Data;
  return parts.table
    ? { kind: "table", ...(await read<TableHead>("head")), lines: await read(parts.index) }
    : { kind: "query", results: await read(parts.index) };
}

/** Gives whether the page was a large table, which later jobs will now read. */
export async function splitTable(
  context: ReadContext,
  work: PageWork,
  output: JobOutput,
  { source, filters }: Extraction,
  origin: Origin,
  { split }: { split?: TableSplitter },
): Promise<boolean> {
  const filter = context.topology.filter(filters[0] ?? "");
  // What `revisit` skips is given from the cache, whole.
  const isAlone = filters.length === 1 && !filter.class && !filter.page && !filter.follow && filter.revisitMs === 0;
  if (!split || source.kind !== "page" || !source.held || !filter.rows?.csv || !isAlone) return false;
  const writer = new PartWriter(context.reads, secretsOf(context.plan).mask);
  const head = await split(filter, source, writer.add, (message) => output.warnings.push(message));
  if (!head) return false;
  await writer.addHead(head);
  const { lineage, gates, order } = work;
  const table = { ...origin, charset: head.charset === "utf-8" ? undefined : head.charset };
  const parts = { name: writer.name, index: 0, count: writer.count, rows: 0, table };
  output.addJob({ kind: "results", filter: filter.id, lineage, gates, order, parts });
  return true;
}

export async function placePart(
  context: ReadContext,
  work: ResultsWork,
  output: JobOutput,
  result: FilterResult,
  origin: Origin,
): Promise<void> {
  const { lineage, gates, order, parts } = work;
  const room = (context.topology.filter(work.filter).limit ?? Infinity) - (parts?.rows ?? 0);
  const rows = result.rows.slice(0, room);
  const ownOrder = parts ? `${order}.${ordinal(parts.index)}` : order;
  const isContinued = parts?.table !== undefined && parts.index > 0;
  await placeRows(context, output, { lineage, gates }, ownOrder, { ...result, rows }, origin, isContinued);
  if (rows.length < room) addNextPart(work, output, rows.length);
  else if (parts?.table) output.count(partialCount(work.filter));
}

/** It also follows a part that has failed, and so must not be added again when that is retried. */
export function addNextPart(work: ResultsWork, output: JobOutput, rows = 0): void {
  const { parts } = work;
  if (!parts || parts.index + 1 >= parts.count) return;
  const next = { ...parts, index: parts.index + 1, rows: parts.rows + rows };
  output.addJob({ ...work, parts: next }, { unique: partName(next.name, next.index) });
}
