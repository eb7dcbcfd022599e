import { groupBy } from "../../outline/runs.ts";
import { layoutOf } from "../features/layout.ts";
import { chooseLines, type Kind } from "../model/model.ts";
import { withScores } from "../scored-page.ts";
import { findPosts, threadLines } from "../thread/find-posts.ts";
import { wordF1 } from "./labels.ts";
import type { Trial } from "./train.ts";

/** The lines that the class would make the page's body. */
function bodyLines(trial: Trial): number[] {
  const { page, kind } = trial;
  if (kind !== "forum" && kind !== "product") return chooseLines(trial, page.sample);
  const survey = page.open();
  const scored = withScores(survey, layoutOf(survey.outline), page.sample, trial);
  const lines = kind === "forum" ? threadLines(scored, findPosts(scored).places) : scored.content;
  return lines.map(({ index }) => index);
}

/** Word F1 and the share of right kinds, for each set and for each kind in it. */
export function summaryOf(trials: Trial[]): Record<string, { pages: number; f1: number; kind: number }> {
  const pooled = (kind: Kind): Kind => (kind === "collection" ? "listing" : kind);
  const scored = trials.map((trial) => {
    const { expected, words } = trial.page;
    return {
      ...trial,
      f1: wordF1(
        expected,
        bodyLines(trial).flatMap((line) => words[line] ?? []),
      ),
    };
  });
  const groups = [...groupBy(scored, ({ page }) => page.set)].flatMap(([set, own]) => {
    const kinds = [...groupBy(own, ({ page }) => `${set}: ${page.kind}`)];
    return [[set, own] as const, ...(kinds.length > 1 ? kinds : [])];
  });
  return Object.fromEntries(
    groups.map(([name, own]) => {
      const mean = (valueOf: (trial: (typeof scored)[number]) => number): number =>
        Number((own.reduce((sum, trial) => sum + valueOf(trial), 0) / own.length).toFixed(3));
      const kind = mean((trial) => Number(pooled(trial.kind) === pooled(trial.page.kind)));
      return [name, { pages: own.length, f1: mean(({ f1 }) => f1), kind }];
    }),
  );
}
