// What is learned about single words of class names and addresses.
import { groupBy } from "../../outline/runs.ts";
import { Totals } from "../features/layout.ts";
import { KINDS, normalized } from "../model/model.ts";
import { seededRandom } from "./boosting.ts";
import type { LabelledPage } from "./labelled-pages.ts";

/** A word that fewer sites use is no convention, and might identify one of them. */
const MIN_SITES = 8;
const EPOCHS = 12;
const RATE = 2;
const DECAY = 0.002;
/** How many sites' worth of evidence it takes to move a share halfway from its prior. */
const PRIOR_SITES = 3;

const sitesOf = (pages: LabelledPage[]): LabelledPage[][] => [...groupBy(pages, ({ site }) => site).values()];

/** Softmax regression from a page's words to its kind, by stochastic gradient descent. */
export function learnKindWords(pages: LabelledPage[]): number[][] {
  const used = sitesOf(pages).flatMap((site) => [...new Set(site.flatMap(({ sample }) => sample.page.words))]);
  const weights = new Map<number, Float64Array>();
  for (const [word, { length }] of groupBy(used, (word) => word))
    if (length >= MIN_SITES) weights.set(word, new Float64Array(KINDS.length));
  const examples = pages.map(({ sample, kind }) => ({
    rows: sample.page.words.map((word) => weights.get(word)).filter((row) => row !== undefined),
    kind: KINDS.indexOf(kind),
  }));
  const random = seededRandom(1);
  for (let step = 0, steps = EPOCHS * pages.length; step < steps; step++) {
    const { rows = [], kind } = examples[Math.floor(random() * examples.length)] ?? {};
    const [scale, rate] = [Math.sqrt(rows.length + 1), RATE * (1 - step / steps)];
    const chances = normalized(
      KINDS.map((_, k) => Math.exp(rows.reduce((sum, row) => sum + (row[k] ?? 0), 0) / scale)),
    );
    chances.forEach((chance, k) => {
      const change = (rate * (Number(k === kind) - chance)) / scale;
      for (const row of rows) row[k] = (row[k] ?? 0) * (1 - rate * DECAY) + change;
    });
  }
  return Array.from(weights, ([word, row]) => [word, ...Array.from(row, (weight) => Math.round(weight * 100))]);
}

/** For each word of a page's class names, the share of the text under it that is content. */
function sharesOn({ sample: { parts, sizes }, labels }: LabelledPage): [word: number, share: number][] {
  const kept = new Totals(sizes.length, (i) => (sizes[i] ?? 0) * (labels[i] ?? 0));
  const all = new Totals(sizes.length, (i) => sizes[i] ?? 0);
  const sums = new Map<number, { kept: number; all: number }>();
  for (const { words, first, end } of parts)
    for (const word of words) {
      const sum = sums.get(word) ?? { kept: 0, all: 0 };
      sum.kept += kept.between(first, end);
      sum.all += all.between(first, end);
      sums.set(word, sum);
    }
  return Array.from(sums, ([word, sum]) => [word, sum.kept / (sum.all || 1)]);
}

/** The rows of `NameShares`. Each site has one vote, however many of its pages there are. */
export function learnNameShares(pages: LabelledPage[]): number[][] {
  // For any page and then for each kind, a sum of shares and a sum of votes.
  const tallies = new Map<number, { shares: number; votes: number }[]>();
  for (const site of sitesOf(pages)) {
    const seen = site.flatMap((page) => sharesOn(page).map(([word, share]) => ({ word, share, kind: page.kind })));
    for (const [word, same] of groupBy(seen, (vote) => vote.word)) {
      const own = tallies.get(word) ?? [];
      tallies.set(word, own);
      for (const { share, kind } of same)
        for (const at of [0, KINDS.indexOf(kind) + 1]) {
          const tally = (own[at] ??= { shares: 0, votes: 0 });
          tally.shares += share / same.length;
          tally.votes += 1 / same.length;
        }
    }
  }
  return [...tallies]
    .filter(([, [all]]) => Math.round(all?.votes ?? 0) >= MIN_SITES)
    .map(([word, own]) => {
      const meanAt = (at: number, prior: number): number =>
        ((own[at]?.shares ?? 0) + prior * PRIOR_SITES) / ((own[at]?.votes ?? 0) + PRIOR_SITES);
      const overall = meanAt(0, 0.35);
      return [
        word,
        ...[overall, ...KINDS.map((_, kind) => meanAt(kind + 1, overall))].map((share) => Math.round(share * 100)),
      ];
    });
}
