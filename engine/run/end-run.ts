import type { Counts, StoredRun } from "../contracts/run-store.ts";
import type { Drift } from "../contracts/run-summary.ts";
import { extendCoverage } from "../coverage/lists.ts";
import { findMissing } from "../coverage/missing.ts";
import type { UnreadPage } from "../coverage/unread-pages.ts";
import { type Baseline, judge } from "../drift/judge.ts";
import { measure } from "../drift/measures.ts";
import { BASELINE_SPACE, stopsOf } from "../drift/memory.ts";
import { admitWaiting } from "../publish/admit-waiting.ts";
import { revisitKeys } from "../publish/versions.ts";
import { count } from "../publish/changes.ts";
import type { RunContext } from "./context.ts";
import { branchesOf } from "../read/job-output.ts";
import { findUnmatched } from "./summary.ts";
import type { Work } from "../schedule/work.ts";

/** In fewer rows, an optional key may well be missing. */
const ROWS_TO_JUDGE_A_KEY = 3;

/**
 * Judges a run that has no work left, publishes what waited for that, and ends it. A kill may come at any point, so no
 * step counts twice.
 */
export async function endRun(context: RunContext, isRetry: boolean): Promise<StoredRun> {
  const { plan, state, journal, writer } = context;
  const before = (await state.recall(BASELINE_SPACE)) as Baseline;
  const measures = measure(plan, await state.counts(), await stopsOf(state));
  const { drift, fallen, baseline } = judge(state.run.id, measures, before);
  // Under ondrift="hold" a person is shown what the run read.
  const goesToReview = plan.onDrift === "hold" && drift.length > 0;
  const publish = (): Promise<void> => writer.drain(goesToReview);
  await admitWaiting(context, goesToReview ? [] : drift);
  await publish();
  await context.desk?.catchUp();
  // A retry began with the refused records. Any other run takes them last, so that a newer extraction can replace them.
  if (!isRetry) await state.requeueRefused(false);
  await publish();

  await countFailures(context);
  await judgeCoverage(context, drift);
  await publish();
  journal.add({ memory: Object.entries(baseline).map(([key, value]) => ({ space: BASELINE_SPACE, key, value })) });
  journal.add({ memory: (await context.keeper?.goodPages(fallen)) ?? [] });
  journal.add({ memory: context.suspects?.memory(drift) ?? [] });
  await journal.commit();

  const counts = await state.counts();
  warnOfEmptyKeys(context, counts);
  const status = counts.unmatched || counts["failed pages"] || counts["failed records"] ? "failed" : "ok";
  await state.end(status, drift);
  return { ...state.run, counts, status, drift, endedAt: Date.now() };
}

async function countFailures(context: RunContext): Promise<void> {
  const { state, journal, layout } = context;
  const before = await state.counts();
  const unmatched = findUnmatched(layout, before);
  if (unmatched && !before.unmatched)
    journal.add({ problems: [{ kind: "page", url: "", code: "no-match", ...unmatched }], counts: { unmatched: 1 } });
  const stranded = (await countStranded(context)) - (before.stranded ?? 0);
  journal.add({ counts: { stranded, "failed records": stranded } });
  await journal.commit();
}

/** A run that has drifted may have overlooked any record, so it covers nothing and finds none missing. */
async function judgeCoverage(context: RunContext, drift: Drift[]): Promise<void> {
  const { state, journal, unread } = context;
  // An archive tells nothing of what the site has today.
  if (!unread || context.plan.replayAt !== undefined) return;
  const [pages, counts] = [await unread.all(), await state.counts()];
  await extendCoverage(context, drift.length > 0);
  const ownPages = drift.length === 0 ? await findMissing(context, unread, pages) : undefined;
  const suspects: Counts = {};
  for (const { kind, filters } of pages) if (kind === "suspect") count(suspects, filters[0] ?? "");
  const isWell = ({ filters: [id = ""] }: UnreadPage): boolean => (counts[`inputs ${id}`] ?? 0) >= (suspects[id] ?? 0);
  journal.add({
    memory: unread.memoryAfter(pages, isWell, ({ url }) => context.isFirstRun || ownPages?.has(url) === true),
  });
}

/** A mistyped selector beside keys that work gives a column of nulls, and no failure. */
function warnOfEmptyKeys({ plan, warn }: RunContext, counts: Counts): void {
  // A key without text may still have markup for another filter to read.
  const inputs = plan.filters.flatMap((filter) => filter.inputs.filter((input) => input.kind === "key"));
  for (const { id: filter, keys, sink } of plan.filters) {
    const rows = counts[`rows ${filter}`] ?? 0;
    for (const { id, attempts } of rows < ROWS_TO_JUDGE_A_KEY ? [] : keys) {
      // A field that is only copied to the index has no selector to be wrong.
      if (sink && attempts.every(({ select }) => select?.kind === "value")) continue;
      if (counts[`filled ${filter}.${id}`] || inputs.some((input) => input.filter === filter && input.key === id))
        continue;
      warn(
        `key "${filter}.${id}" has no value in any of the ${rows} rows; compare its settings with the page's source`,
      );
    }
  }
}

/** The records that were not published because a page that they need failed. Their other pages are to be read again. */
async function countStranded({ plan, state, topology, journal }: RunContext): Promise<number> {
  const skipsPages = plan.filters.some(({ revisitMs }) => revisitMs > 0);
  let stranded = 0;
  for await (const json of state.stranded()) {
    const work = JSON.parse(json) as Work;
    if (work.kind !== "record") continue;
    const [block, { lineage }] = [topology.block(work.block), work];
    if (block.connection) stranded++;
    if (skipsPages) journal.add({ forget: revisitKeys({ lineage, ...(await branchesOf(state, block, lineage)) }) });
  }
  return stranded;
}
