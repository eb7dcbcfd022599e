// What a run counts in order to notice that a site has changed under its rule.
import { type FilterPlan, filterOf, type Plan } from "../../rdf/plan.ts";
import type { Counts } from "../contracts/run-store.ts";
import { count } from "../publish/changes.ts";
import { digestOf } from "../values.ts";
import type { FilterResult } from "../workers/protocol.ts";

/** A ratio that stays level while only a site's content changes. */
export interface Measure {
  /** `rows` for each input, inputs with a `match`, `pages` for each start address, or rows in which a `key` is filled. */
  kind: "rows" | "match" | "pages" | "key";
  filter: string;
  key?: string;
  /** The filter reads start addresses, and so the same pages in every run. */
  isRoot: boolean;
  /** Changes when the part of the rule that it measures does. */
  definition: string;
  part: number;
  /** 0 if the run has nothing to say about it. */
  whole: number;
  /** The same for what was read since each time that the run was resumed, as a site may change while a run stands still. */
  sinceStops?: Pick<Measure, "part" | "whole">[];
}

/** Adds what a filter made of one input that was really read, and not skipped by `revisit`. */
export function countSample(counts: Counts, filter: FilterPlan, result: FilterResult, isContinued = false): void {
  const { id } = filter;
  // A class that asks for a further page has not given its answer yet.
  if (result.matched === 0 && result.requests) return;
  if (!isContinued) {
    count(counts, `sample inputs ${id}`);
    count(counts, `sample hits ${id}`, Math.sign(result.matched));
  }
  // Rows that `keep`, `min` and the like drop were found all the same.
  count(counts, `sample matched ${id}`, result.matched);
  count(counts, `sample rows ${id}`, result.rows.length);
  for (const { id: key } of filter.columns) {
    const fallback = filter.keys.find((candidate) => candidate.id === key)?.default;
    const constant = fallback?.length === 1 && typeof fallback[0] === "string" ? fallback[0] : undefined;
    let filled = 0;
    for (const { values } of result.rows) {
      const value = values[key] ?? null;
      const isEmpty = Array.isArray(value) ? value.length === 0 : value === null || String(value) === constant;
      if (!isEmpty) filled++;
    }
    count(counts, `sample filled ${id}.${key}`, filled);
    count(counts, `sample lacking ${id}.${key}`, result.lacking?.[key] ?? 0);
  }
}

/** `stops` are the run's counts at each time that it was resumed. */
export function measure(plan: Pick<Plan, "filters">, counts: Counts, stops: Counts[] = []): Measure[] {
  const of = (counted: Counts): Measure[] =>
    plan.filters.filter(({ sink }) => !sink).flatMap((filter) => measureFilter(plan, filter, counted));
  const before = stops.map(of);
  return of(counts).map((all, index) => {
    if (all.kind !== "key" || stops.length === 0) return all;
    const since = before.map((measures) => ({
      part: all.part - (measures[index]?.part ?? 0),
      whole: all.whole - (measures[index]?.whole ?? 0),
    }));
    return { ...all, sinceStops: since.filter(({ whole }) => whole > 0) };
  });
}

function measureFilter(plan: Pick<Plan, "filters">, filter: FilterPlan, counts: Counts): Measure[] {
  const { id, page } = filter;
  const get = (name: string, key = ""): number => counts[`${name} ${id}${key && `.${key}`}`] ?? 0;
  const source = filter.path.map((each) => filterOf(plan, each).inputs);
  const isRoot = filter.path.length === 1;
  const of = (kind: Measure["kind"], defined: unknown, part: number, whole: number, key?: string): Measure => ({
    kind,
    filter: id,
    key,
    isRoot,
    definition: digestOf([source, defined]),
    part,
    whole,
  });

  const rows = [filter.rows, filter.class?.name, filter.class?.options, filter.follow, filter.limit];
  // A day without a page's worth of news, and a query without results, are content.
  const mayBeEmpty = page?.kind === "dates" || filter.inputs.some(({ kind }) => kind === "query");
  const inputs = mayBeEmpty ? 0 : get("sample inputs");
  const hasSteadyLength = isRoot && page && !mayBeEmpty && !page.untilKnown && !page.merge;
  const isWhole = !counts["failed pages"] && !counts.skipped;
  return [
    of("rows", rows, get("sample matched"), inputs),
    of("match", rows, get("sample hits"), inputs),
    of("pages", page, get("sample hits"), hasSteadyLength && isWhole ? filter.inputs.length : 0),
    ...filter.columns.map(({ id: key }) =>
      of(
        "key",
        filter.keys.find((candidate) => candidate.id === key),
        get("sample filled", key),
        get("sample rows") + get("sample lacking", key),
        key,
      ),
    ),
  ];
}
