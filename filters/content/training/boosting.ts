// Gradient-boosted trees for a weighted logistic loss, grown leaf by leaf on histograms.
import type { Table } from "../features/table.ts";
import { sigmoid, type Tree } from "../model/forest.ts";

export interface Settings {
  trees: number;
  leaves: number;
  rate: number;
  /** The shares of the rows and of the features that a tree sees. */
  rowShare: number;
  featureShare: number;
  /** The least curvature in a leaf, and what is added to it to shrink the leaf's value. */
  minWeight: number;
  shrinkage: number;
}

/** Rows whose features have been replaced by the numbers of their bins. */
export interface Examples {
  width: number;
  bins: Uint8Array;
  /** For each feature, the highest value of each bin but the last. */
  edges: number[][];
  labels: Float32Array;
  weights: Float32Array;
}

const BINS = 32;
const EDGE_SAMPLES = 20_000;

/** Mulberry32, so that the same pages give the same weights. */
export function seededRandom(seed: number): () => number {
  return () => {
    let t = (seed = (seed + 0x6d2b79f5) | 0);
    t = Math.imul(t ^ (t >>> 15), t | 1);
    t ^= t + Math.imul(t ^ (t >>> 7), t | 61);
    return ((t ^ (t >>> 14)) >>> 0) / 2 ** 32;
  };
}

/** Quantiles of the values that are not the commonest, which would otherwise take most bins of a sparse feature. */
function edgesOf(values: Float32Array): number[] {
  values.sort();
  const step = Math.ceil(values.length / BINS);
  const thinned = values.filter((value, i) => value !== values[i - step]);
  const edges = Array.from({ length: BINS - 1 }, (_, i) => thinned[Math.floor((i * thinned.length) / (BINS - 1))] ?? 0);
  return [...new Set(edges.map((edge) => Number(edge.toPrecision(3))))];
}

/** The tables' rows, one after another. Bins are finest where the weight lies. */
export function examplesOf(tables: Table[], labels: Float32Array, weights: Float32Array): Examples {
  const width = tables.reduce((most, table) => Math.max(most, table.width), 0);
  const rows = function* (): Generator<Float32Array> {
    for (const { values } of tables)
      for (let at = 0; at < values.length; at += width) yield values.subarray(at, at + width);
  };
  const step = weights.reduce((a, b) => a + b, 0) / EDGE_SAMPLES;
  const drawn: Float32Array[] = [];
  let [row, passed] = [0, 0];
  for (const cells of rows()) for (passed += weights[row++] ?? 0; passed >= step; passed -= step) drawn.push(cells);
  const edges = Array.from({ length: width }, (_, feature) =>
    edgesOf(Float32Array.from(drawn, (cells) => cells[feature] ?? 0)),
  );
  const limits = new Float32Array(width * BINS).fill(Infinity);
  edges.forEach((own, feature) => limits.set(own, feature * BINS));
  const bins = new Uint8Array(labels.length * width);
  let at = 0;
  for (const cells of rows())
    for (let feature = 0; feature < width; feature++) {
      let bin = 0;
      for (let half = BINS / 2; half >= 1; half >>= 1)
        if ((cells[feature] as number) > (limits[feature * BINS + bin + half - 1] as number)) bin += half;
      bins[at++] = bin;
    }
  return { width, bins, edges, labels, weights };
}

interface Node {
  rows: Int32Array;
  /** The sums of the gradient and of the curvature, for each bin of each feature in use. */
  histogram: Float64Array;
  value: number;
  gain: number;
  feature: number;
  bin: number;
  left?: Node;
  right?: Node;
}

class Booster {
  readonly #random = seededRandom(1);
  readonly #logOdds: Float32Array;
  readonly #gradients: Float32Array;
  readonly #curvatures: Float32Array;
  #features = new Int32Array(0);

  constructor(
    private readonly examples: Examples,
    private readonly rows: Int32Array,
    private readonly settings: Settings,
  ) {
    const { length } = examples.labels;
    [this.#logOdds, this.#gradients, this.#curvatures] = [
      new Float32Array(length),
      new Float32Array(length),
      new Float32Array(length),
    ];
  }

  addTree(): Tree {
    const { width, bins } = this.examples;
    this.#features = Int32Array.from({ length: width }, (_, i) => i).filter(
      () => this.#random() < this.settings.featureShare,
    );
    const drawn = this.#drawRows();
    const root = this.#nodeOf(drawn, this.#histogramOf(drawn));
    const leaves = [root];
    while (leaves.length < this.settings.leaves) {
      const best = leaves.reduce((a, b) => (b.gain > a.gain ? b : a));
      if (best.gain <= 0) break;
      leaves.splice(leaves.indexOf(best), 1, ...this.#split(best));
    }
    for (const row of this.rows) {
      let node = root;
      while (node.left && node.right)
        node = (bins[row * width + node.feature] as number) <= node.bin ? node.left : node.right;
      this.#logOdds[row] = (this.#logOdds[row] as number) + node.value;
    }
    return this.#written(root);
  }

  /** Draws rows in proportion to how much they can still teach, and weights them up to stay unbiased. */
  #drawRows(): Int32Array {
    const { labels, weights } = this.examples;
    const [gradients, curvatures, rows] = [this.#gradients, this.#curvatures, this.rows];
    const importanceOf = (row: number): number => Math.abs(gradients[row] as number) + (curvatures[row] as number);
    let total = 0;
    for (const row of rows) {
      const chance = sigmoid(this.#logOdds[row] as number);
      gradients[row] = (weights[row] as number) * (chance - (labels[row] as number));
      curvatures[row] = (weights[row] as number) * chance * (1 - chance);
      total += importanceOf(row);
    }
    const scale = (rows.length * this.settings.rowShare) / total;
    const drawn = new Int32Array(rows.length);
    let [count, passed] = [0, this.#random()];
    for (const row of rows) {
      const chance = Math.min(1, importanceOf(row) * scale);
      if ((passed += chance) < 1) continue;
      passed--;
      gradients[row] = (gradients[row] as number) / chance;
      curvatures[row] = (curvatures[row] as number) / chance;
      drawn[count++] = row;
    }
    return drawn.subarray(0, count);
  }

  #histogramOf(rows: Int32Array): Float64Array {
    const { width, bins } = this.examples;
    const features = this.#features;
    const histogram = new Float64Array(features.length * BINS * 2);
    for (const row of rows) {
      const gradient = this.#gradients[row] as number;
      const curvature = this.#curvatures[row] as number;
      const start = row * width;
      for (let i = 0; i < features.length; i++) {
        const at = (i * BINS + (bins[start + (features[i] as number)] as number)) * 2;
        histogram[at] = (histogram[at] as number) + gradient;
        histogram[at + 1] = (histogram[at + 1] as number) + curvature;
      }
    }
    return histogram;
  }

  /** A leaf, with the best split that it could take. */
  #nodeOf(rows: Int32Array, histogram: Float64Array): Node {
    const { minWeight, shrinkage, rate } = this.settings;
    let [gradient, curvature] = [0, 0];
    for (let at = 0; at < BINS * 2; at += 2) {
      gradient += histogram[at] ?? 0;
      curvature += histogram[at + 1] ?? 0;
    }
    const value = Number(((-rate * gradient) / (curvature + shrinkage)).toFixed(3));
    const node: Node = { rows, histogram, value, gain: 0, feature: 0, bin: 0 };
    const unsplit = gradient ** 2 / (curvature + shrinkage);
    this.#features.forEach((feature, i) => {
      let leftGradient = 0;
      let left = 0;
      for (let bin = 0; bin < BINS - 1; bin++) {
        leftGradient += histogram[(i * BINS + bin) * 2] as number;
        left += histogram[(i * BINS + bin) * 2 + 1] as number;
        const right = curvature - left;
        if (left < minWeight || right < minWeight) continue;
        const gain =
          leftGradient ** 2 / (left + shrinkage) + (gradient - leftGradient) ** 2 / (right + shrinkage) - unsplit;
        if (gain <= node.gain) continue;
        node.gain = gain;
        node.feature = feature;
        node.bin = bin;
      }
    });
    return node;
  }

  #split(node: Node): Node[] {
    const { width, bins } = this.examples;
    const { rows, feature, bin, histogram } = node;
    const larger: number[] = [];
    let count = 0;
    for (const row of rows)
      if ((bins[row * width + feature] as number) <= bin) rows[count++] = row;
      else larger.push(row);
    rows.set(larger, count);
    const [left, right] = [rows.subarray(0, count), rows.subarray(count)];
    // Only the smaller side is counted. The other is what remains.
    const isLeftSmaller = left.length < right.length;
    const counted = this.#histogramOf(isLeftSmaller ? left : right);
    for (let at = 0; at < counted.length; at++) histogram[at] = (histogram[at] as number) - (counted[at] as number);
    node.left = this.#nodeOf(left, isLeftSmaller ? counted : histogram);
    node.right = this.#nodeOf(right, isLeftSmaller ? histogram : counted);
    return [node.left, node.right];
  }

  #written({ left, right, feature, bin, value }: Node): Tree {
    if (!left || !right) return [-1, value];
    return [feature, this.examples.edges[feature]?.[bin] ?? 0, ...this.#written(left), ...this.#written(right)];
  }
}

/** Trains on those of the examples whose numbers are given. */
export function boost(examples: Examples, rows: Int32Array, settings: Settings): Tree[] {
  const booster = new Booster(examples, rows, settings);
  return Array.from({ length: settings.trees }, () => booster.addTree());
}
