// Features made from the first scores of the lines, so that a line can follow the lines that it belongs with.
import { Totals } from "./layout.ts";
import type { Sample } from "./sample.ts";
import { ratio, type Table, tableOf } from "./table.ts";

/** The part whose text is most nearly the content. */
function bestPart({ parts }: Sample, kept: Totals, all: Totals): { first: number; end: number; fit: number } {
  const expected = kept.between(0, Infinity);
  let best = { first: 0, end: 0, fit: 0 };
  for (const { first, end } of parts) {
    const fit = ratio(2 * kept.between(first, end), expected + all.between(first, end));
    if (fit > best.fit) best = { first, end, fit };
  }
  return best;
}

/** For each line, how many lines lie between it and the nearest sure one in a direction. */
function gaps(scores: Float32Array, step: 1 | -1): Int32Array {
  const found = new Int32Array(scores.length);
  let gap = 1000;
  for (let i = step > 0 ? 0 : scores.length - 1; i >= 0 && i < scores.length; i += step) {
    found[i] = gap;
    gap = (scores[i] ?? 0) > 0.6 ? 0 : gap + 1;
  }
  return found;
}

export function contextFeatures(sample: Sample, scores: Float32Array): Table {
  const { sizes, parts, surroundings, groupings } = sample;
  const count = sizes.length;
  const keptAt = (i: number): number => (sizes[i] ?? 0) * (scores[i] ?? 0);
  const [kept, all] = [new Totals(count, keptAt), new Totals(count, (i) => sizes[i] ?? 0)];
  const expected = kept.between(0, count);
  const mean = (first: number, end: number): number => ratio(kept.between(first, end), all.between(first, end));
  const groups = groupings.map((groupOf) => {
    const [keptIn, allIn] = [new Float64Array(count), new Float64Array(count)];
    groupOf.forEach((group, i) => {
      keptIn[group] = (keptIn[group] ?? 0) + keptAt(i);
      allIn[group] = (allIn[group] ?? 0) + (sizes[i] ?? 0);
    });
    return { groupOf, keptIn, allIn };
  });
  const best = bestPart(sample, kept, all);
  const [before, after] = [gaps(scores, 1), gaps(scores, -1)];
  const highest = scores.reduce((a, b) => Math.max(a, b), 0);
  const sizeAbove = new Float64Array(count);
  let passed = 0;
  for (const i of [...scores.keys()].sort((a, b) => (scores[b] ?? 0) - (scores[a] ?? 0)))
    sizeAbove[i] = passed += sizes[i] ?? 0;
  return tableOf(count, (i) => {
    const cells = [
      scores[i] ?? 0,
      ratio(scores[i] ?? 0, highest),
      scores[i - 1] ?? 0,
      scores[i + 1] ?? 0,
      mean(i - 3, i),
      mean(i + 1, i + 4),
      mean(i - 12, i),
      mean(i + 1, i + 13),
      before[i] ?? 0,
      after[i] ?? 0,
      kept.between(0, i),
      ratio(kept.between(0, i), expected),
      kept.between(i + 1, count),
      expected,
      Number(best.first <= i && i < best.end),
      best.fit,
      ratio(sizeAbove[i] ?? 0, expected),
      sizeAbove[i] ?? 0,
    ];
    for (const place of surroundings[i] ?? []) {
      const { first = 0, end = 0 } = parts[place] ?? {};
      cells.push(mean(first, end), ratio(kept.between(first, end), expected));
    }
    for (const { groupOf, keptIn, allIn } of groups) {
      const [own = 0, size = 0] = [keptIn[groupOf[i] ?? 0], allIn[groupOf[i] ?? 0]];
      cells.push(ratio(own, size), ratio(own, expected));
    }
    return [cells];
  });
}
