// Keeps the coverage of the lists that have `until="known"`. What a run finds below each page of such a list is
// gathered under that page's barrier, and the run's end turns it into coverage.
import type { Changes } from "../contracts/run-store.ts";
import { type Coverage, isCovered, type ListPage, newlyCovered, recordsAfter } from "../records/coverage.ts";
import type { JobContext } from "../run/context.ts";
import { withBackoff } from "../backoff.ts";
import { definitionOfLists } from "../run/rule-digests.ts";
import type { WaitingPage, Series } from "../schedule/work.ts";
import { ENDED, type Ended, waitingPageOf, type Met } from "./list-notes.ts";

const PROOF_RECORDS = 50;

const spaceOf = (list: string): string => `coverage 1 ${list}`;

/** Drops a list's coverage if the rule has changed, or a database has lost what was covered. Comes with its first page. */
export async function checkCoverage(context: JobContext, { list }: Series): Promise<Changes["memory"]> {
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
export async function isPastKnown(context: JobContext, { list, after }: Series): Promise<boolean> {
  const coverage = after && (await coverageOf(context, list));
  return coverage ? isCovered(await pageAt(context, after), new Set(coverage.records)) : false;
}

/** For a run that has published all its records. One that has drifted covers nothing. */
export async function extendCoverage(context: JobContext, hasDrifted: boolean): Promise<void> {
  const { plan, state, journal, clock, warn } = context;
  for (const row of await state.barrierRows(ENDED)) {
    const { series, list, filter, pages: count, ending: how } = JSON.parse(row) as Ended;
    const pages = await Promise.all(
      Array.from({ length: count }, (_, index) => pageAt(context, waitingPageOf(series, index))),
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

async function coverageOf({ state }: JobContext, list: string | undefined): Promise<Coverage | undefined> {
  return list === undefined ? undefined : ((await state.recall(spaceOf(list)))[""] as Coverage | undefined);
}

async function pageAt({ state }: JobContext, waitingPage: WaitingPage): Promise<ListPage> {
  const rows = (await state.barrierRows(waitingPage.id)).map((row) => JSON.parse(row) as Met | null);
  return { records: rows.filter((row) => row !== null), isTroubled: rows.includes(null) };
}

async function held(context: JobContext, database: string, hashcodes: string[]): Promise<string[]> {
  const target = context.targets.get(database);
  return target && hashcodes.length > 0 ? withBackoff(context, () => target.holds(hashcodes)) : [];
}
