import { once } from "../../engine/lazy.ts";
import { asList } from "../../engine/values.ts";
import { hasOpener } from "../../filters/keys/rows.ts";
import type { FilterPlan, KeyPlan } from "../../rdf/plan.ts";
import { plural } from "../../services/text.ts";
import { shareOf } from "../samples.ts";
import type { Workpiece } from "../trial/inputs.ts";
import { judgeKey, type KeyVerdict } from "./key.ts";
import { layoutsFor } from "./layouts.ts";
import { repairPager } from "./pager.ts";
import {
  distinctTokens,
  isShownOn,
  type Keepsake,
  knownRowsOn,
  pagesOf,
  type Pair,
  pairUp,
  type PresentRow,
  type Row,
  rowsOn,
  weightOf,
} from "./records.ts";
import { Renames } from "./renames.ts";
import type { Part } from "./report.ts";

export interface FilterRepair {
  /** As it should be. */
  filter: FilterPlan;
  changes: (Part & { evidence: string })[];
  abstentions: (Part & { reason: string })[];
}

/** What one way of dividing the pages into rows comes to. */
interface Attempt {
  filter: FilterPlan;
  present: PresentRow[];
  pairs: Pair[];
  verdicts: Map<string, KeyVerdict>;
  /** How many keys read well, mended or not. */
  working: number;
}

const MOST_LAYOUTS = 12;
/** How much better than the rule's own rows others must be. */
const LEAD_OVER_THE_RULE = 1.08;

const readsInput = ({ refinesClass, attempts }: KeyPlan): boolean =>
  !refinesClass && attempts[0]?.select?.kind !== "value";

/** Compares the pages on which a filter worked with today's, and mends what it can be sure of. */
export function repairFilter(filter: FilterPlan, before: Keepsake[], today: Workpiece[]): FilterRepair {
  const renames = once(
    () =>
      new Renames(
        before.map(({ workpiece }) => workpiece),
        today,
      ),
  );
  const known = before.flatMap((keepsake) => knownRowsOn(keepsake, filter));
  const keys = filter.keys.filter(
    (key) => readsInput(key) && known.some(({ values }) => asList(values[key.id]).length > 0),
  );
  const isOneRow = known.every(({ isPage }) => isPage);

  const rowsBy = (layout: FilterPlan): Pick<Attempt, "filter" | "present" | "pairs"> => {
    // On a page that is one row, a first key that fails must not take the others' row away.
    const reading =
      isOneRow && hasOpener(layout)
        ? { ...layout, keys: [{ ...(layout.keys[0] as KeyPlan), id: "", attempts: [] }, ...layout.keys] }
        : layout;
    const present = today.flatMap((workpiece) => {
      const rows = rowsOn(workpiece, layout);
      return reading === layout || rows[0]?.isPage ? rows : rowsOn(workpiece, reading);
    });
    return { filter: layout, present, pairs: pairUp(known, present) };
  };
  const judge = (rows: ReturnType<typeof rowsBy>): Attempt => {
    const comparison = { ...rows, known, renames };
    const own = rows.filter.keys.filter(({ id }) => keys.some((key) => key.id === id));
    const verdicts = new Map(own.map((key) => [key.id, rows.present.length > 0 ? judgeKey(comparison, key) : NO_ROWS]));
    // New markers for the key that opens the rows would change the rows themselves.
    const opener = !isOneRow && hasOpener(rows.filter) ? (own[0]?.id ?? "") : "";
    if (verdicts.get(opener)?.kind === "mended") verdicts.set(opener, NO_ROWS);
    return { ...rows, verdicts, working: [...verdicts.values()].filter(({ kind }) => kind !== "broken").length };
  };

  const current = judge(rowsBy(filter));
  let best = current;
  if (!isOneRow && keys.length > 0 && !isConvincing(current, known, today)) {
    const seen = new Set([JSON.stringify(filter)]);
    for (const layout of layoutsFor({ filter, known, today, renames })) {
      if (seen.has(JSON.stringify(layout))) continue;
      if (seen.add(JSON.stringify(layout)).size > MOST_LAYOUTS) break;
      const rows = rowsBy(layout);
      if (rows.present.length === 0 || rows.pairs.length < best.pairs.length * 0.8) continue;
      const attempt = judge(rows);
      const lead = best === current ? LEAD_OVER_THE_RULE : 1;
      if (missedBy(attempt, known, today) <= rows.pairs.length && isBetter(attempt, best, known, lead)) best = attempt;
      if (best !== current && isConvincing(best, known, today) && surplusOf(best, known) === 0) break;
    }
  }
  const repair = describe(filter, best, known);
  const pager = repairPager(filter, before, today, renames);
  if (pager && "page" in pager) repair.filter.page = pager.page;
  if (pager && "page" in pager) repair.changes.push({ filter: filter.id, part: "page", evidence: pager.evidence });
  else if (pager) repair.abstentions.push({ filter: filter.id, part: "page", reason: pager.reason });
  return repair;
}

const NO_ROWS: KeyVerdict = { kind: "broken", reason: "its rows were not found" };

/** The rows in which no key gives anything are dropped by a run, and do no harm. */
function liveRows({ present, verdicts }: Attempt): PresentRow[] {
  const isMending = [...verdicts.values()].some(({ kind }) => kind === "mended");
  return isMending ? present : present.filter(({ values }) => [...verdicts.keys()].some((id) => values[id] !== null));
}

/** Every key reads well, and the rows hold nearly all the known records that are still on the pages. */
function isConvincing(attempt: Attempt, known: Row[], today: Workpiece[]): boolean {
  const { present, pairs, verdicts, working } = attempt;
  if (present.length === 0 || working < verdicts.size) return false;
  return missedBy(attempt, known, today) <= pairs.length * 0.1 && surplusOf(attempt, known) <= 0.1;
}

/** How many known records are still on the pages, and have no row of their own. */
function missedBy({ pairs }: Attempt, known: Row[], today: Workpiece[]): number {
  const paired = new Set(pairs.map((pair) => pair.known));

  return [...distinctTokens(known)].filter(([row, tokens]) => {
    const own = tokens.filter((token) => weightOf(token) >= 12 && !/^https?:/.test(token));
    return !paired.has(row) && shareOf(own, (token) => isShownOn(today, token)) >= 0.6;
  }).length;
}

/** The share of the rows that were on the old pages too, and were no rows then. */
function surplusOf(attempt: Attempt, known: Row[]): number {
  const paired = new Set(attempt.pairs.map(({ present }) => present));
  const before = pagesOf(known);
  const inRows = new Set(known.flatMap(({ tokens }) => [...tokens]));
  return shareOf(liveRows(attempt), (row) => {
    const own = [...row.tokens].filter((token) => !/^https?:/.test(token));
    return !paired.has(row) && own.length > 0 && own.every((token) => !inRows.has(token) && isShownOn(before, token));
  });
}

function isBetter(attempt: Attempt, best: Attempt, known: Row[], lead: number): boolean {
  const { pairs, working, verdicts } = attempt;
  // Without one known record to go by, only a list in which most keys find their like is believed.
  if (working === 0 || (pairs.length === 0 && (working < verdicts.size * 0.75 || (working < 2 && verdicts.size > 1))))
    return false;
  if (surplusOf(attempt, known) > 0.3 && best.present.length === 0) return false;
  const worth = (each: Attempt): number => each.working * (each.pairs.length + 1) * (1 - surplusOf(each, known));
  return worth(attempt) > worth(best) * lead;
}

function describe(old: FilterPlan, { filter, present, pairs, verdicts }: Attempt, known: Row[]): FilterRepair {
  const repair: FilterRepair = { filter: { ...filter, keys: [...filter.keys] }, changes: [], abstentions: [] };
  const about = (key?: string): Part =>
    key === undefined ? { filter: old.id, part: "rows" } : { filter: old.id, part: "key", key };
  if (present.length === 0 && verdicts.size > 0) {
    const reason = `none of its ${plural(known.length, "known record")} is in a list on today's pages, and no list there looks like them`;
    return { ...repair, abstentions: [{ ...about(old.rows ? undefined : old.keys[0]?.id), reason }] };
  }
  const evidence =
    pairs.length > 0
      ? `${pairs.length} of today's ${plural(present.length, "row")} ${pairs.length === 1 ? "is a known record" : "are known records"}`
      : "no known record is left, but the list is built as before; check the rows";
  if (filter.rows !== old.rows) repair.changes.push({ ...about(), evidence });
  for (const [at, key] of filter.keys.entries()) {
    const verdict = verdicts.get(key.id);
    if (verdict?.kind === "mended") repair.filter.keys[at] = verdict.key;
    if (verdict?.kind === "mended" || key !== old.keys[at])
      repair.changes.push({ ...about(key.id), evidence: verdict?.kind === "mended" ? verdict.evidence : evidence });
  }
  const isRedesigned = repair.changes.length > 0;
  for (const [id, verdict] of verdicts)
    if (verdict.kind === "broken" || (verdict.kind === "doubtful" && isRedesigned))
      repair.abstentions.push({ ...about(id), reason: verdict.reason });
  return repair;
}
