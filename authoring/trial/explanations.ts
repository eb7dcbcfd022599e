// Decides, from all the pages that a filter read, which of their misses are worth telling.
import type { FilterPlan } from "../../rdf/plan.ts";
import { plural } from "../../services/text.ts";
import type { Miss } from "../explain/explanation.ts";
import type { Inspection } from "../explain/inspect.ts";
import type { Explanation } from "./report.ts";
import { resultsOf, type Trial, type Visit } from "./trial.ts";

export function inspectionOf({ result }: Visit, filter: string): Inspection | undefined {
  return (result.inspections as Inspection[] | undefined)?.find((inspection) => inspection.filter === filter);
}

export function explanationsOf(trial: Trial, filter: FilterPlan, visits: Visit[]): Explanation[] {
  if (visits.length === 0) return explainIdle(trial, filter);
  const seen = visits.flatMap((visit) => {
    const inspection = inspectionOf(visit, filter.id);
    return inspection ? { ...inspection, visit } : [];
  });
  type Seen = (typeof seen)[number];
  const sum = (count: (each: Seen) => number): number => seen.reduce((total, each) => total + count(each), 0);
  const explain = (
    isError: boolean,
    about: Pick<Explanation, "subject" | "key">,
    pick: (each: Seen) => Miss | undefined,
    lead = "",
  ): Explanation[] => {
    const [best] = seen.filter(pick).sort((a, b) => (pick(b)?.reach ?? 0) - (pick(a)?.reach ?? 0));
    const miss = best && pick(best);
    if (!miss) return [];
    const { step, message, hint } = miss;
    return [
      {
        severity: isError ? "error" : "note",
        ...about,
        step,
        message: lead + message,
        hint,
        url: best.visit.result.url,
      },
    ];
  };

  const contexts = sum((each) => each.contexts);
  const results = visits.flatMap(({ result }) => resultsOf(filter.id, result.results));
  const hasRows = results.some(({ rows }) => rows.length > 0);
  // A page without rows is how a list ends, and what a crawl mostly finds.
  const mayBeEmpty = ({ visit }: Seen): boolean => contexts > 0 && (visit.isFurther || filter.follow !== undefined);
  const rows = explain(
    contexts === 0,
    { subject: "rows" },
    (each) => (mayBeEmpty(each) ? undefined : each.rows),
    contexts > 0 ? "some inputs give no rows: " : "",
  );

  const keys = filter.keys.flatMap(({ id, default: fallback, attempts }) => {
    const found = sum((each) => each.keys[id]?.found ?? 0);
    // A key without text may still have markup for another filter to read.
    const feeds = trial.plan.filters.some(
      (other) =>
        other.inputs.some((input) => input.kind === "key" && input.filter === filter.id && input.key === id) &&
        trial.visits.some(({ result }) => resultsOf(other.id, result.results).length > 0),
    );
    if (found === 0 && feeds) return [];
    // A key that only copies a value has no selector to be wrong.
    const isCopy = attempts.every(({ select }) => select?.kind === "value");
    const lead = found > 0 ? "in some rows, " : fallback ? "every row has the default: " : "";
    const pick = (each: Seen): Miss | undefined =>
      found > 0 && mayBeEmpty(each) && !each.keys[id]?.found ? undefined : each.keys[id]?.miss;
    return explain(found === 0 && !fallback && !isCopy, { subject: "key", key: id }, pick, lead);
  });

  const conditions = new Map(
    seen.flatMap(({ drops }) => drops.map(({ key, miss }) => [`${key} ${miss.step}`, { key, step: miss.step }])),
  );
  const drops = [...conditions.values()].flatMap(({ key, step }) => {
    const dropIn = (each: Seen): Inspection["drops"][number] | undefined =>
      each.drops.find((drop) => drop.key === key && drop.miss.step === step);
    const count = plural(
      sum((each) => dropIn(each)?.count ?? 0),
      "row",
    );
    return explain(!hasRows, { subject: "key", key }, (each) => dropIn(each)?.miss, `${count} dropped: `);
  });

  // The last page has no next one, so only a pager that never gave any is remarked on. The list may be that short.
  const neverGoesOn = (name: "page" | "follow"): boolean =>
    seen.every((each) => each[name] ?? each.visit.extraction.source.kind === "merge");
  const ways = (["page", "follow"] as const).flatMap((subject) =>
    neverGoesOn(subject)
      ? explain(false, { subject }, (each) => each[subject], subject === "page" ? "no next page: " : "")
      : [],
  );
  return [...rows, ...keys, ...drops, ...ways];
}

/** Why a filter had nothing to read. */
function explainIdle(trial: Trial, { id, path, inputs }: FilterPlan): Explanation[] {
  if (trial.problems.some(({ filter, kind }) => kind === "page" && filter.split(", ").includes(id))) return [];
  const idle = (severity: Explanation["severity"], message: string, hint: string): Explanation[] => [
    { severity, subject: "input", step: "input", message: `it had nothing to read: ${message}`, hint },
  ];
  const parent = path.at(-2);
  const hasRows = (filter: string): boolean =>
    trial.visits.some(({ result }) => resultsOf(filter, result.results).some(({ rows }) => rows.length > 0));
  if (parent !== undefined && !hasRows(parent))
    return idle("note", `filter "${parent}" gave no rows`, "mend that filter first");
  if (trial.problems.some(({ filter }) => filter.split(", ").includes(id)))
    return idle(
      "error",
      "every page that it asked for is gone or forbidden",
      'check the addresses that its "in" gives',
    );
  const [input] = inputs;
  if (input?.kind === "query")
    return idle("note", "its query has no result", "try it again when the table has rows, with --refresh");
  if (input?.kind === "key")
    return idle("error", `${input.filter}.${input.key} has no value that it can read`, "mend that key first");
  return idle(
    "error",
    'its "in" gave no address',
    "an address needs a value for every key in it, and must begin with http",
  );
}
