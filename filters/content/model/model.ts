// The learned model: first a page's kind, then a score for each line, then a second score in view of the first ones.
import { readFileSync } from "node:fs";
import { once } from "../../../engine/lazy.ts";
import { packageFile } from "../../../engine/package.ts";
import { contextFeatures } from "../features/context.ts";
import { nameFeatures, type NameShares } from "../features/names.ts";
import type { Sample } from "../features/sample.ts";
import { sideBySide, type Table, tableOf } from "../features/table.ts";
import { Forest, type Tree } from "./forest.ts";

export const KINDS = ["article", "forum", "product", "collection", "listing", "documentation", "service"] as const;
export type Kind = (typeof KINDS)[number];

/** What training writes. Words appear only as hashes. */
export interface Weights {
  /** How many features the trees for kinds and for the second scores were trained on. */
  widths: [kinds: number, lines: number];
  /** Rows of a word's hash and its weight for each kind, in hundredths. */
  kindWords: number[][];
  kindTrees: Tree[][];
  /** Rows of a word's hash and its `NameShares`. */
  nameShares: number[][];
  firstTrees: Tree[];
  secondTrees: Tree[];
}

export interface Prediction {
  kind: Kind;
  /** For each line, the chance that it is content. */
  scores: Float32Array;
}

export type WordTable = ReadonlyMap<number, readonly number[]>;
export const byHash = (rows: number[][]): WordTable => new Map(rows.map(([hash = 0, ...values]) => [hash, values]));

export function normalized(values: number[]): number[] {
  const sum = values.reduce((a, b) => a + b, 0);
  return values.map((value) => value / sum);
}

/** The chance of each kind by the page's words alone: a softmax regression. */
export function kindsByWords(words: number[], weights: WordTable): number[] {
  const known = words.map((word) => weights.get(word)).filter((row) => row !== undefined);
  const scale = 100 * Math.sqrt(known.length + 1);
  return normalized(KINDS.map((_, kind) => Math.exp(known.reduce((sum, row) => sum + (row[kind] ?? 0), 0) / scale)));
}

export function kindInput({ page }: Sample, weights: WordTable): Table {
  return tableOf(1, () => [page.numbers, kindsByWords(page.words, weights)]);
}

export const kindChances = (input: Table, forests: Forest[]): number[] =>
  normalized(forests.map((forest) => forest.predict(input)[0] ?? 0));

export function firstInput(sample: Sample, shares: NameShares, kinds: number[]): Table {
  return sideBySide(sample.lines, nameFeatures(sample, shares, kinds));
}

export function secondInput(sample: Sample, first: Table, scores: Float32Array): Table {
  return sideBySide(first, contextFeatures(sample, scores));
}

/** Collections and listings are much alike, so they count together against the other kinds. */
export function likeliestKind(chances: number[]): Kind {
  const chanceOf = (kind: Kind): number => chances[KINDS.indexOf(kind)] ?? 0;
  const list = chanceOf("collection") > chanceOf("listing") ? "collection" : "listing";
  const pooled = (kind: Kind): number =>
    kind === list ? chanceOf("collection") + chanceOf("listing") : chanceOf(kind);
  return KINDS.reduce((best, kind) => (pooled(kind) > pooled(best) ? kind : best));
}

/** Losing content does more harm than keeping a line too many. */
const LENIENCE = 0.8;
/** A product's short description is easily drowned by what stands around it, and a list's entries are easily missed. */
const LENIENCE_OF: Partial<Record<Kind, number>> = { product: 1.1, collection: 0.6, listing: 0.6 };
/** On articles, the densest text is the safer guide for markup unlike that of the training pages. */
const DENSEST_TEXT_VOTE = 0.35;

/** The lines to keep: the best ones, as long as each raises the F1 that the scores lead one to expect. */
export function chooseLines({ kind, scores }: Prediction, { sizes, isDense, copies, notices }: Sample): number[] {
  const vote = kind === "article" ? DENSEST_TEXT_VOTE : 0;
  const scoreOf = (line: number): number => (1 - vote) * (scores[line] ?? 0) + vote * Number(isDense[line]);
  const expected = sizes.reduce((sum, size, line) => sum + size * scoreOf(line), 0);
  const chosen: number[] = [];
  // An article's credits have keys of their own.
  const taken = new Set(kind === "article" ? notices : []);
  let [right, total] = [0, 0];
  for (const line of [...scores.keys()].sort((a, b) => scoreOf(b) - scoreOf(a))) {
    if (scoreOf(line) < ((LENIENCE_OF[kind] ?? LENIENCE) * right) / (expected + total)) break;
    if (taken.has(copies[line] ?? line)) continue;
    taken.add(copies[line] ?? line);
    chosen.push(line);
    right += (sizes[line] ?? 0) * scoreOf(line);
    total += sizes[line] ?? 0;
  }
  return chosen.sort((a, b) => a - b);
}

export class Model {
  readonly #widths: Weights["widths"];
  readonly #kindWords: WordTable;
  readonly #kindForests: Forest[];
  readonly #nameShares: NameShares;
  readonly #first: Forest;
  readonly #second: Forest;

  constructor(weights: Weights) {
    this.#widths = weights.widths;
    this.#kindWords = byHash(weights.kindWords);
    this.#kindForests = weights.kindTrees.map((trees) => new Forest(trees));
    this.#nameShares = byHash(weights.nameShares);
    this.#first = new Forest(weights.firstTrees);
    this.#second = new Forest(weights.secondTrees);
  }

  /** `known` is the page's kind, if that need not be told. */
  predict(sample: Sample, known?: Kind): Prediction {
    const page = kindInput(sample, this.#kindWords);
    const kinds = known ? KINDS.map((kind) => Number(kind === known)) : kindChances(page, this.#kindForests);
    const first = firstInput(sample, this.#nameShares, kinds);
    const second = secondInput(sample, first, this.#first.predict(first));
    if (page.width !== this.#widths[0] || (second.width > 0 && second.width !== this.#widths[1]))
      throw new Error("the content model was trained on other features; train it again");
    return { kind: likeliestKind(kinds), scores: this.#second.predict(second) };
  }
}

export const shippedModel = once(
  () => new Model(JSON.parse(readFileSync(packageFile("filters/content/data/model.json"), "utf8")) as Weights),
);
