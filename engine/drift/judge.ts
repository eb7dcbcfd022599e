// Decides whether a run has drifted from the good ones before it. It is pure, so a run can be judged again.
import type { Drift } from "../contracts/run-summary.ts";
import type { Measure } from "./measures.ts";

const GOOD_RUNS_KEPT = 5;
/** Fewer rows or inputs than this say nothing, on either side of a comparison. */
const LEAST_SAMPLE = 5;
/** A share that was not 0 before and is not now needs a larger one. */
const LEAST_SAMPLE_OF_PART = 10;
/** The more often a key is missing anyway, the larger one it needs, up to this. */
const LEAST_SAMPLE_OF_OPTIONAL = 20;
const ALMOST_ALWAYS = 0.85;
const OFTEN = 0.5;
/** A list of fewer pages may have shrunk to one. */
const LEAST_PAGES = 4;

type Sample = { run: number; part: number; whole: number };

type Judged = Measure & { isFull: boolean };

type Track = {
  definition: string;
  /** The oldest first. A run that fell never joins them, so a lasting break never becomes normal. */
  good: Sample[];
  /** The runs since then, which all fell. Those that are too small to judge count together. */
  doubtful: Sample[];
  /** What was reported when it was last measured. */
  drift?: Pick<Drift, keyof Drift>;
};

/** What recent good runs measured, by the measure's name. */
export type Baseline = Record<string, Track>;

export interface Judgement {
  drift: Drift[];
  /** The filters in which something fell, whether or not the sample was large enough to say so. */
  fallen: Set<string>;
  /** For the next run. */
  baseline: Baseline;
}

export function judge(run: number, measures: Measure[], before: Baseline): Judgement {
  const judgement: Judgement = { drift: [], fallen: new Set(), baseline: {} };
  for (const measure of measures) {
    const { kind, filter, key, definition, whole } = measure;
    const name = `${kind} ${filter}${key === undefined ? "" : `.${key}`}`;
    const judged = { ...measure, isFull: isFull(filter, measures, before) };
    const tracks = [judged, ...(measure.sinceStops ?? [])].flatMap((stretch) =>
      stretch.whole > 0 ? advance(run, { ...judged, ...stretch }, before[name]) : [],
    );
    const fallen = tracks.filter(({ doubtful }) => doubtful.length > 0);
    const track = fallen.find(({ drift }) => drift) ?? fallen[0] ?? tracks[0] ?? before[name];
    if (!track) continue;
    judgement.baseline[name] = track;
    // A run that read nothing does not end a break, unless the rule was edited meanwhile.
    if (whole === 0 && track.definition !== definition) continue;
    if (track.doubtful.length > 0) judgement.fallen.add(filter);
    const isTold = key === undefined && judgement.drift.some((drift) => drift.filter === filter);
    if (track.drift && !isTold) judgement.drift.push(track.drift);
  }
  return judgement;
}

/** Whether a filter's pages have as many rows as they used to. A list that has really ended seldom fills its last. */
function isFull(filter: string, measures: Measure[], before: Baseline): boolean {
  const rows = measures.find((measure) => measure.kind === "rows" && measure.filter === filter);
  const good = before[`rows ${filter}`]?.good ?? [];
  return rows !== undefined && good.length > 0 && rows.part / rows.whole >= rateOf(good);
}

function advance(run: number, measure: Judged, track: Track | undefined): Track {
  const { definition, part, whole } = measure;
  // An edit may be meant to find less, but hardly to find nothing.
  const isComparable = track?.definition === definition || part === 0;
  const earlier = (samples: Sample[] = []): Sample[] =>
    isComparable ? samples.filter((sample) => sample.run !== run) : [];
  const [good, sample] = [earlier(track?.good), { run, part, whole }];
  if (!track || good.length === 0 || !hasFallen(measure, good))
    return { definition, good: [...good, sample].slice(-GOOD_RUNS_KEPT), doubtful: [] };
  const doubtful = [...earlier(track.doubtful), sample].slice(-LEAST_SAMPLE_OF_OPTIONAL);
  const fallen = { definition: track.definition, good, doubtful };
  return isSure(measure, good, doubtful) ? { ...fallen, drift: describe(measure, rateOf(good)) } : fallen;
}

const sum = (samples: Sample[], of: "part" | "whole"): number => samples.reduce((total, each) => total + each[of], 0);
const rateOf = (samples: Sample[]): number => sum(samples, "part") / sum(samples, "whole");

function hasFallen({ kind, isRoot, isFull, part, whole }: Judged, good: Sample[]): boolean {
  const [before, now] = [rateOf(good), part / whole];
  const alwaysWentOn = good.every((sample) => sample.part > sample.whole);
  if (kind === "pages") return now <= 1 && (before >= LEAST_PAGES || (alwaysWentOn && isFull));
  // Below a start address the pages differ from run to run, and so does the number of their rows.
  if (kind === "rows") return isRoot ? now <= before / 4 && before > 0 : now === 0 && before >= 1;
  return before >= ALMOST_ALWAYS ? now <= before / 2 : before >= OFTEN && now === 0;
}

function isSure({ kind, isRoot, whole }: Measure, good: Sample[], doubtful: Sample[]): boolean {
  const before = rateOf(good);
  if (kind === "pages") return true;
  if (kind === "rows") {
    const usual = sum(good, "whole") / good.length;
    const least = rateOf(doubtful) === 0 ? LEAST_SAMPLE : LEAST_SAMPLE_OF_PART;
    // The few pages that are new since the last run may well have no comments yet.
    return before * whole >= least && (isRoot || whole >= usual / 2);
  }
  const leastIfUsual = rateOf(doubtful) === 0 ? LEAST_SAMPLE : LEAST_SAMPLE_OF_PART;
  const rarity = Math.max(0, ALMOST_ALWAYS - before) / (ALMOST_ALWAYS - OFTEN);
  const least = leastIfUsual + rarity * (LEAST_SAMPLE_OF_OPTIONAL - leastIfUsual);
  return sum(good, "whole") >= LEAST_SAMPLE && sum(doubtful, "whole") >= least;
}

function describe({ kind, filter, key, part, whole }: Measure, rate: number): Drift {
  const round = (value: number): number => Math.round(value * 100) / 100;
  const [before, now] = [round(rate), round(part / whole)];
  const [usually, usualShare] = [Math.round(before * 10) / 10, `${Math.round(before * 100)}%`];
  const message = {
    rows: `filter "${filter}" found ${part} ${part === 1 ? "row" : "rows"} in ${whole === 1 ? "its input" : `its ${whole} inputs`}, down from ${usually} in each`,
    match: `filter "${filter}" found rows in ${part} of its ${whole} inputs, down from ${usualShare}`,
    pages: `filter "${filter}" got no further than its first page, down from ${usually} pages; check its <page>`,
    key: `key "${filter}.${key}" has a value in ${part} of ${whole} rows, down from ${usualShare}`,
  }[kind];
  return { filter, ...(key === undefined ? {} : { key }), before, now, message };
}
