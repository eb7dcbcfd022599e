// Grows the run's tree: places the rows that a worker found, and makes jobs for the pages that they lead to.
import { pathToFileURL } from "node:url";
import path from "node:path";
import { type FilterPlan, hasReference, type Input } from "../../rdf/plan.ts";
import { listOf, noting, partialCount, sourceOf } from "../coverage/sources.ts";
import { countSample } from "../drift/measures.ts";
import { ordinal, type Origin, type PlacedRow, rowId, valueIn } from "../records/rows.ts";
import { secretsOf } from "../secrets/secrets.ts";
import { expand } from "../templates.ts";
import { asList, asText, digestOf } from "../values.ts";
import { isWebAddress, resolveAddress } from "../web/address.ts";
import type { ExtractedRow, FilterResult } from "../workers/protocol.ts";
import type { ReadContext } from "./context.ts";
import type { JobOutput } from "./job-output.ts";
import { tokenAt } from "./page-tokens.ts";
import { expandAddress, listedAddresses, requestFor, scopeOf } from "../schedule/requests.ts";
import { newSeries, type PageWork, type Place, visitKey } from "../schedule/work.ts";

export function levelBarrier(place: Place, filter: string, depth: number): string {
  return `${place.lineage.at(-1)?.id ?? ""}@${filter} ${depth}`;
}

export async function placeRows(
  context: ReadContext,
  output: JobOutput,
  place: Place,
  order: string,
  result: FilterResult,
  origin: Origin,
  /** The result is a further part of one input. */
  isContinued = false,
): Promise<void> {
  const { filter } = result;
  const position = ordinal(context.plan.filters.indexOf(context.topology.filter(filter)));
  if (!isContinued) output.count(`inputs ${filter}`);
  output.count(`matched ${filter}`, result.matched + (result.requests ? 1 : 0));
  output.count(`rows ${filter}`, result.rows.length);
  output.count(`dropped ${filter}`, result.dropped);
  if (!origin.revisit?.skipped)
    countSample(output.changes.counts, context.topology.filter(filter), result, isContinued);
  for (const { id } of context.topology.filter(filter).keys)
    if (result.rows.some(({ values }) => values[id] !== null)) output.count(`filled ${filter}.${id}`);
  const { limit, follow } = context.topology.filter(filter);
  const isLimited = result.rows.length === limit && result.matched > limit;
  if (isLimited || result.isCut || follow?.topic) output.count(partialCount(filter));
  const hasChildren = context.topology.filter(filter).children.length > 0;
  const twins = rankTwins(result.rows);
  for (const [index, extracted] of result.rows.entries()) {
    const { values, documents, relative, children = [] } = extracted;
    const row: PlacedRow = {
      id: rowId(place.lineage, `${position}${order}-${ordinal(index)}`),
      filter,
      values,
      documents,
      relative,
      twin: twins.get(extracted),
      ...origin,
    };
    const below = { lineage: [...place.lineage, row], gates: place.gates };
    output.addRow(below);
    for (const [nth, child] of children.entries())
      await placeRows(context, output, below, `!${ordinal(nth)}`, child, originBelow(context, origin, child));
    if (hasChildren) await openFilters(context, output, below);
  }
  for (const [index, { url, priority, data, headers, api }] of (result.requests ?? []).entries()) {
    const seenKey = visitKey(place, filter, url);
    const work: PageWork = {
      kind: "page",
      ...place,
      filters: [filter],
      url,
      via: "class",
      data,
      headers,
      api,
      source: origin.source,
      order: furtherOrder(order, index, digestOf([order, url, data])),
    };
    output.addJob(work, {
      unique: data === undefined ? seenKey : undefined,
      priority: Math.max(0, Math.min(1, priority)),
    });
  }
}

/** What is read from a text that lacks a part may lack anything. */
function originBelow({ topology }: ReadContext, origin: Origin, { filter }: FilterResult): Origin {
  return { ...origin, source: undefined, unread: origin.unread && topology.filter(filter).columns.map(({ id }) => id) };
}

/** Rows that differ only in how long ago they were written are told apart by their order, which time does not change. */
function rankTwins(rows: ExtractedRow[]): Map<ExtractedRow, number> {
  const ranks = new Map<ExtractedRow, number>();
  const seen = new Map<string, number>();
  const dateOf = ({ values, relative = [] }: ExtractedRow): string => asText(values[relative[0] ?? ""]);
  for (const row of rows.filter(({ relative }) => relative).sort((a, b) => dateOf(a).localeCompare(dateOf(b)))) {
    const firm = digestOf(
      Object.entries(row.values).filter(([key]) => !row.relative?.includes(key) && !key.startsWith("#")),
    );
    const rank = seen.get(firm) ?? 0;
    seen.set(firm, rank + 1);
    if (rank > 0) ranks.set(row, rank);
  }
  return ranks;
}

/** Sorts after the page that led to it, and stays short however long the chain of pages grows. */
export function furtherOrder(order: string, index: number, digest: string): string {
  const [first = "", generation = "10"] = order.split("~");
  return `${first}~${ordinal(parseInt(generation.slice(1), 36) + 1)}~${ordinal(index)}${digest.slice(0, 12)}`;
}

/** Makes the jobs of the filters below a row, or of the root filters. */
export async function openFilters(context: ReadContext, output: JobOutput, place: Place): Promise<void> {
  const children = context.topology.childrenOf(place.lineage.at(-1)?.filter);
  /** Filters that send the same request share one job, and so one parse of the page. */
  const works = new Map<string, PageWork>();
  for (const filter of children) {
    let position = 0;
    for (const [inputIndex, input] of filter.inputs.entries()) {
      if (input.kind === "query") output.addJob({ kind: "query", filter: filter.id, ...place });
      const token = filter.page && tokenAt(filter.page, 0, context.clock);
      if (token === null) continue;
      for (const url of await firstAddresses(context, filter, input, place, token)) {
        const isStart = place.lineage.length === 0 && input.kind !== "library";
        const via = input.kind === "key" && input.use === "download" ? "download" : isStart ? "rule" : "input";
        const work: PageWork = {
          kind: "page",
          ...place,
          filters: [filter.id],
          url,
          via,
          token,
          order: ordinal(position++),
        };
        if (filter.page) work.series = newSeries(digestOf([visitKey(place, filter.id, url), work.order]), inputIndex);
        if (work.series && filter.page?.untilKnown)
          work.series.list = digestOf([filter.id, listOf(context, work, filter)]);
        if (filter.follow) work.depth = 0;
        if (place.lineage.length === 0) work.source = sourceOf(context, work, filter);
        const isShared = children.length > 1 && !filter.page && !filter.follow;
        const key = JSON.stringify(
          isShared
            ? [requestFor(work, filter, context.clock), filter.revisitMs, via, work.order]
            : [filter.id, work.order],
        );
        if (works.has(key)) works.get(key)?.filters.push(filter.id);
        else works.set(key, work);
      }
    }
  }
  for (const work of works.values()) {
    const filter = context.topology.filter(work.filters[0] ?? "");
    if (filter.follow || filter.page || filter.class)
      output.changes.seenKeys.push(visitKey(place, filter.id, work.url));
    if (work.source) output.changes.barrierRows.push(...noting(work.source));
    const goesInLevels = filter.follow?.depth ?? filter.follow?.topic;
    output.addJob(work, { holds: goesInLevels ? [levelBarrier(place, filter.id, 0)] : [] });
  }
}

async function firstAddresses(
  context: ReadContext,
  filter: FilterPlan,
  input: Input,
  place: Place,
  token: string | undefined,
): Promise<string[]> {
  if (input.kind === "query") return [];
  if (input.kind === "text" || input.kind === "library") return listedAddresses(context, input, place.lineage);
  if (input.kind === "key") {
    const values = input.use === "read" ? [] : asList(valueIn(place.lineage, input.filter, input.key));
    return values
      .map(String)
      .filter(isWebAddress)
      .flatMap((value) => resolveAddress(value, undefined, filter.request.charset) ?? []);
  }
  if (input.kind === "path" && !hasReference(input.template, "page"))
    return context.reads.listFiles(expand(input.template, { clock: context.clock }));
  const url = addressAt(context, filter, input, place, token);
  if (url === null) return [];
  const first = filter.page?.first;
  if (first === undefined) return [url];
  if (input.kind === "path") return [new URL(first, url).href];
  return [secretsOf(context.plan).maskAddress(resolveAddress(first, url, filter.request.charset) ?? url)];
}

/** The address of an input for one value of `{page}`. */
export function addressAt(
  context: ReadContext,
  filter: FilterPlan,
  input: Extract<Input, { template: unknown }>,
  place: Place,
  token: string | undefined,
): string | null {
  const scope = scopeOf(context.clock, place.lineage, token);
  if (input.kind === "address") {
    const url = expandAddress(input.template, filter, place.lineage, scope);
    return url && secretsOf(context.plan).maskAddress(url);
  }
  // A cursor is scraped text, which never leads to a local file.
  if (filter.page?.kind === "cursor" && token) return null;
  return pathToFileURL(path.resolve(context.plan.directory, expand(input.template, scope))).href;
}
