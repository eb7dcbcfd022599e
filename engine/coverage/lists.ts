// Keeps the coverage of the lists that have `until="known"`. What a run finds below each page of such a list is
// gathered under that page's barrier, and the run's end turns it into coverage.
import type { Changes } from "../contracts/run-store.ts";
import {
  type Coverage,
  type Ending,
  isCovered,
  type ListPage,
  newlyCovered,
  recordsAfter,
} from "../records/coverage.ts";
import type { RunContext } from "../run/context.ts";
import { withBackoff } from "../backoff.ts";
import { definitionOfLists } from "../run/rule-digests.ts";
import type { Gate, Series } from "../schedule/work.ts";

const ENDED = "ended lists";
const PROOF_RECORDS = 50;

type Met = ListPage["records"][number];

interface Ended {
  series: string;
  list: string;
  filter: string;
  pages: number;
  ending: Ending;
}

const spaceOf = (list: string): string => `coverage 1 ${list}`;

export const gateOf = (series: string, index: number): Gate => ({ id: `${series} ${index}` });

export function meeting(gates: Gate[], rowId: string, record: Met): Changes["gathered"] {
  return gates.map(({ id }) => ({ gathering: id, id: `${rowId} ${record.block}`, row: JSON.stringify(record) }));
}

/** Says that something below these pages of a list was not read. */
export function trouble(gates: Gate[]): Changes["gathered"] {
  return gates.map(({ id }) => ({ gathering: id, id: "!", row: "null" }));
}

export function ending({ id, list }: Series, filter: string, pages: number, how: Ending): Changes["gathered"] {
  const ended = list && ({ series: id, list, filter, pages, ending: how } satisfies Ended);
  return ended ? [{ gathering: ENDED, id, row: JSON.stringify(ended) }] : [];
}

/** Drops a list's coverage if the rule has changed, or a database has lost what was covered. Comes with its first page. */
export async function checkCoverage(context: RunContext, { list }: Series): Promise<Changes["memory"]> {
  const coverage = await coverageOf(context, list);
  if (!list || !coverage) return [];
  let isSound = coverage.definition === definitionOfLists(context.plan);
  for (const { id, name } of context.plan.blocks) {
    const proof = coverage.proof[id] ?? [];
    isSound &&= proof.length === 0 || (await held(context, name, proof)).length === proof.length;
  }
  return isSound ? [] : [{ space: spaceOf(list), key: "", value: null }];
}

/** Whether the page before this one of a list had only covered records. */
export async function isPastKnown(context: RunContext, { list, after }: Series): Promise<boolean> {
  const coverage = after && (await coverageOf(context, list));
  return coverage ? isCovered(await pageAt(context, after), new Set(coverage.records)) : false;
}

/** For a run that has published all its records. One that has drifted covers nothing. */
export async function extendCoverage(context: RunContext, hasDrifted: boolean): Promise<void> {
  const { plan, state, journal, clock, warn } = context;
  for (const row of await state.gathered(ENDED)) {
    const { series, list, filter, pages: count, ending: how } = JSON.parse(row) as Ended;
    const pages = await Promise.all(
      Array.from({ length: count }, (_, index) => pageAt(context, gateOf(series, index))),
    );
    if (how === "cut" && !pages.some(({ records }) => records.some(({ isStored }) => isStored)))
      warn(
        `filter "${filter}" was ended by its count, or by a script, before any known record, so the rest of the list is unread; raise <page count> to read on`,
      );
    const before = await coverageOf(context, list);
    const covered = hasDrifted ? [] : newlyCovered(before, pages, how, clock.now);
    const met = covered.flatMap(({ records }) => records);
    if (met.length === 0) continue;
    const proof: Coverage["proof"] = {};
    for (const { id, name } of plan.blocks) {
      const hashcodes = met.filter(({ block }) => block === id).map(({ hashcode }) => hashcode);
      proof[id] = await held(context, name, [...new Set(hashcodes)].slice(0, PROOF_RECORDS));
    }
    const value = { definition: definitionOfLists(plan), at: clock.now, records: recordsAfter(before, covered), proof };
    journal.add({ memory: [{ space: spaceOf(list), key: "", value }] });
  }
}

async function coverageOf({ state }: RunContext, list: string | undefined): Promise<Coverage | undefined> {
  return list === undefined ? undefined : ((await state.recall(spaceOf(list)))[""] as Coverage | undefined);
}

async function pageAt({ state }: RunContext, gate: Gate): Promise<ListPage> {
  const rows = (await state.gathered(gate.id)).map((row) => JSON.parse(row) as Met | null);
  return { records: rows.filter((row) => row !== null), isTroubled: rows.includes(null) };
}

async function held(context: RunContext, database: string, hashcodes: string[]): Promise<string[]> {
  const target = context.targets.get(database);
  return target && hashcodes.length > 0 ? withBackoff(context, () => target.holds(hashcodes)) : [];
}
