import { secretsOf } from "../../engine/secrets/secrets.ts";
import type { Values } from "../../engine/values.ts";
import { filterOf, type FilterPlan } from "../../rdf/plan.ts";
import type { RuleText } from "../rule-text/rule-text.ts";
import { explanationsOf, inspectionOf } from "./explanations.ts";
import type { FilterReport, PageReport, TrialReport } from "./report.ts";
import { resultsOf, type Trial, type Visit } from "./trial.ts";

/** The rows that a visit gave a filter, with the keys that a user knows. */
export function rowsIn({ isPlaced, result }: Visit, { id, columns }: FilterPlan): Values[] {
  const rows = isPlaced ? resultsOf(id, result.results).flatMap((each) => each.rows) : [];
  return rows.map(({ values }) => Object.fromEntries(columns.map((column) => [column.id, values[column.id] ?? null])));
}

/** With the rule's text, the report has line numbers. */
export function describeTrial(trial: Trial, rule?: RuleText): TrialReport {
  const { plan, filter: only, warnings } = trial;
  const wanted = only === undefined ? plan.filters : filterOf(plan, only).path.map((id) => filterOf(plan, id));
  const all = wanted.map((filter) => describeFilter(trial, filter, rule));
  // Those above the chosen filter matter only if they left it nothing to read.
  const filters = only === undefined || all.at(-1)?.pages.length === 0 ? all : all.slice(-1);
  const isWell = ({ explanations, problems }: FilterReport): boolean =>
    explanations.every(({ severity }) => severity !== "error") && problems.every(({ kind }) => kind !== "page");
  return { task: plan.id, ok: filters.every(isWell), filters, warnings };
}

function describeFilter(trial: Trial, filter: FilterPlan, rule?: RuleText): FilterReport {
  const { plan } = trial;
  const { redact } = secretsOf(plan);
  const lineOf = (part?: string, key?: string): number | undefined =>
    rule?.lineOf({ task: plan.id, filter: filter.id, part, key });
  const visits = trial.visits.filter(({ result }) => resultsOf(filter.id, result.results).length > 0);
  const rows = visits.flatMap((visit) => rowsIn(visit, filter).map((values) => ({ page: visit.id, values })));
  const pages = new Map(
    visits.filter(({ exchange }) => exchange).map((visit) => [visit.id, describePage(visit, filter, redact)]),
  );
  const keys = filter.columns.map(({ id, type }) => {
    const filled = rows.filter(({ values }) => values[id] !== null).length;
    return { id, type, line: lineOf("key", id), filled, fillRate: filled / Math.max(1, rows.length) };
  });
  return {
    id: filter.id,
    parent: filter.path.at(-2),
    line: lineOf(),
    pages: [...pages.values()],
    hasMore: trial.cutShort.has(filter.id),
    rowCount: rows.length,
    dropped: visits
      .flatMap(({ result }) => resultsOf(filter.id, result.results))
      .reduce((sum, { dropped }) => sum + dropped, 0),
    rows,
    keys,
    explanations: explanationsOf(trial, filter, visits).map(({ message, hint, url, ...rest }) => ({
      ...rest,
      message: redact(message),
      hint: redact(hint),
      url: url ? redact(url) : undefined,
      line: lineOf(rest.subject, rest.key) ?? lineOf(),
    })),
    problems: trial.problems
      .filter((problem) => problem.filter.split(", ").includes(filter.id))
      .map(({ kind, url, code, message }) => ({ kind, url, code, message })),
  };
}

function describePage(visit: Visit, filter: FilterPlan, redact: (text: string) => string): PageReport {
  const { id, result, exchange } = visit;
  return {
    id,
    url: redact(result.url),
    fetchedAt: new Date(exchange?.answer.fetchedAt ?? 0).toISOString(),
    cached: !exchange?.isFresh,
    rows: resultsOf(filter.id, result.results).reduce((sum, { rows }) => sum + rows.length, 0),
    elements: inspectionOf(visit, filter.id)?.elements,
  };
}
