import type { Counts, StoredRun } from "../contracts/run-store.ts";
import { type Baseline, judge, type Judgement } from "../drift/judge.ts";
import { measure } from "../drift/measures.ts";
import { BASELINE_SPACE } from "../drift/memory.ts";
import type { RunContext } from "./context.ts";
import { findUnmatched } from "./summary.ts";
import type { Work } from "./work.ts";

/** In fewer rows, an optional key may well be missing. */
const ROWS_TO_JUDGE_A_KEY = 3;

/** Judges a run that has no work left, and ends it. A kill may come at any point, so no step counts twice. */
export async function endRun(context: RunContext): Promise<StoredRun> {
  const { state, journal, layout } = context;
  const before = await state.counts();
  const unmatched = findUnmatched(layout, before);
  if (unmatched && !before.unmatched)
    journal.add({ problems: [{ kind: "page", url: "", code: "no-match", ...unmatched }], counts: { unmatched: 1 } });
  const stranded = (await countStranded(context)) - (before.stranded ?? 0);
  journal.add({ counts: { stranded, "failed records": stranded } });
  const { drift, fallen, baseline } = await judgeDrift(context);
  journal.add({ memory: Object.entries(baseline).map(([key, value]) => ({ space: BASELINE_SPACE, key, value })) });
  journal.add({ memory: (await context.keeper?.goodPages(fallen)) ?? [] });
  await journal.commit();

  const counts = await state.counts();
  warnOfEmptyKeys(context, counts);
  const status = unmatched || counts["failed pages"] || counts["failed records"] ? "failed" : "ok";
  await state.end(status, drift);
  return { ...state.run, counts, status, drift, endedAt: Date.now() };
}

/** Gives the same answer however often, and on whichever node, it is asked once the run's pages are read. */
export async function judgeDrift({ plan, state }: RunContext): Promise<Judgement> {
  return judge(state.run.id, measure(plan, await state.counts()), (await state.recall(BASELINE_SPACE)) as Baseline);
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

/** The records that were not published because a page that they need failed. */
async function countStranded({ state, targets }: RunContext): Promise<number> {
  let stranded = 0;
  for await (const json of state.stranded()) {
    const work = JSON.parse(json) as Work;
    if (work.kind === "record" && targets.has(work.block)) stranded++;
  }
  return stranded;
}
