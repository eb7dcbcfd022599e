// Trains the steps of the model in turn. Each learns from what the steps before it say about sites that they were not
// trained on, as they will in use. Those same predictions are the cross-validation.
import { groupBy } from "../../outline/runs.ts";
import type { Table } from "../features/table.ts";
import { Forest, type Tree } from "../model/forest.ts";
import {
  byHash,
  firstInput,
  type Kind,
  kindChances,
  kindInput,
  KINDS,
  likeliestKind,
  type Prediction,
  secondInput,
  type Weights,
} from "../model/model.ts";
import { boost, examplesOf, seededRandom, type Settings } from "./boosting.ts";
import type { LabelledPage } from "./labelled-pages.ts";
import { learnKindWords, learnNameShares } from "./words.ts";

const FOLDS = 5;
const MIN_SITES = 20;
const LEAST_WEIGHT = 0.02;
export const SETTINGS: Record<"kinds" | "first" | "second", Settings> = {
  kinds: { trees: 100, leaves: 6, rate: 0.08, rowShare: 0.4, featureShare: 0.3, minWeight: 1, shrinkage: 3 },
  first: { trees: 190, leaves: 40, rate: 0.06, rowShare: 0.2, featureShare: 0.2, minWeight: 0.3, shrinkage: 2 },
  second: { trees: 110, leaves: 24, rate: 0.05, rowShare: 0.2, featureShare: 0.15, minWeight: 0.5, shrinkage: 3 },
};

/** What the model said of a page without having seen its site. */
export interface Trial extends Prediction {
  page: LabelledPage;
}

/** A step trained on all pages, and for each page the same step trained without that page's fold. */
interface Step<Learned, Used> {
  whole: Learned;
  without: (page: LabelledPage) => Used;
}

type Includes = (page: LabelledPage) => boolean;

function crossTrain<Learned, Used>(
  learn: (includes: Includes) => Learned,
  load: (learned: Learned) => Used,
): Step<Learned, Used> {
  const folds = Array.from({ length: FOLDS }, (_, fold) => load(learn(({ site }) => site % FOLDS !== fold)));
  return { whole: learn(() => true), without: ({ site }) => folds[site % FOLDS] as Used };
}

/**
 * A line weighs what it can add to its page's F1. A site with many pages weighs less than as many sites, and a rare kind
 * or a small set, such as one in another language, weighs more than its share.
 */
function lineWeights(pages: LabelledPage[]): Float32Array {
  const sites = groupBy(pages, ({ site }) => site);
  const sets = groupBy(pages, ({ set, kind }) => set + kind);
  return Float32Array.from(
    pages.flatMap(({ words, expected, labels, site, set, kind }) => {
      const found = words.reduce((sum, { length }, line) => sum + length * (labels[line] ?? 0), 0);
      // A page whose expected text is not in its markup teaches nothing.
      if (found <= expected.length * 0.4) return words.map(() => 0);
      const trust =
        (pages.length / 2 / (sets.get(set + kind)?.length ?? 1)) ** 0.3 / Math.sqrt(sites.get(site)?.length ?? 1);
      return words.map(({ length }) => (trust * (length + 1)) / (found + 100));
    }),
  );
}

/** Most lines are a word or two of a menu. A few of those, weighted up, stand for the others. */
function thinned(weights: Float32Array): Float32Array {
  const random = seededRandom(1);
  return weights.map((weight) =>
    weight >= LEAST_WEIGHT ? weight : random() * LEAST_WEIGHT < weight ? LEAST_WEIGHT : 0,
  );
}

function trainLines(pages: LabelledPage[], inputs: Table[], settings: Settings): Step<Tree[], Forest> {
  const weights = thinned(lineWeights(pages));
  const examples = examplesOf(inputs, Float32Array.from(pages.flatMap(({ labels }) => labels)), weights);
  const owners = pages.flatMap((page) => page.labels.map(() => page));
  const rows = Int32Array.from(owners.keys()).filter((row) => weights[row] !== 0);
  return crossTrain(
    (includes) =>
      boost(
        examples,
        rows.filter((row) => includes(owners[row] as LabelledPage)),
        settings,
      ),
    (trees) => new Forest(trees),
  );
}

function trainKinds(pages: LabelledPage[], inputs: Table[], settings: Settings): Step<Tree[][], Forest[]> {
  // Each page also counts without its words, which mean little on a site in another language.
  const wordless = pages.map(({ sample }) => kindInput(sample, new Map()));
  const owners = [...pages, ...pages];
  const weights = Float32Array.from(owners, (_, row) => (row < pages.length ? 1 : 0.5));
  const examples = examplesOf([...inputs, ...wordless], new Float32Array(owners.length), weights);
  return crossTrain(
    (includes) => {
      const rows = Int32Array.from(owners.keys()).filter((row) => includes(owners[row] as LabelledPage));
      const labelsFor = (kind: Kind): Float32Array => Float32Array.from(owners, (page) => Number(page.kind === kind));
      return KINDS.map((kind) => boost({ ...examples, labels: labelsFor(kind) }, rows, settings));
    },
    (forests) => forests.map((trees) => new Forest(trees)),
  );
}

export function train(pages: LabelledPage[], settings = SETTINGS): { weights: Weights; trials: Trial[] } {
  if (new Set(pages.map(({ site }) => site)).size < MIN_SITES)
    throw new Error(`training needs pages from at least ${MIN_SITES} sites`);
  const kindWords = crossTrain((includes) => learnKindWords(pages.filter(includes)), byHash);
  const kindInputs = pages.map((page) => kindInput(page.sample, kindWords.without(page)));
  const kindTrees = trainKinds(pages, kindInputs, settings.kinds);
  const kinds = pages.map((page, i) => kindChances(kindInputs[i] as Table, kindTrees.without(page)));

  const nameShares = crossTrain((includes) => learnNameShares(pages.filter(includes)), byHash);
  const firstInputs = pages.map((page, i) => firstInput(page.sample, nameShares.without(page), kinds[i] ?? []));
  const first = trainLines(pages, firstInputs, settings.first);
  const secondInputs = pages.map((page, i) => {
    const input = firstInputs[i] as Table;
    return secondInput(page.sample, input, first.without(page).predict(input));
  });
  const second = trainLines(pages, secondInputs, settings.second);

  const trials = pages.map((page, i) => {
    const scores = second.without(page).predict(secondInputs[i] as Table);
    return { page, kind: likeliestKind(kinds[i] ?? []), scores };
  });
  const weights: Weights = {
    widths: [kindInputs[0]?.width ?? 0, secondInputs.find(({ width }) => width > 0)?.width ?? 0],
    kindWords: kindWords.whole,
    kindTrees: kindTrees.whole,
    nameShares: nameShares.whole,
    firstTrees: first.whole,
    secondTrees: second.whole,
  };
  return { weights, trials };
}
