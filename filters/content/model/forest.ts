import type { Table } from "../features/table.ts";

/**
 * A tree as pairs of numbers in preorder. A split is a feature and the highest value that goes left. A leaf is -1 and
 * what it adds to the log-odds.
 */
export type Tree = number[];

export const sigmoid = (logOdds: number): number => 1 / (1 + Math.exp(-logOdds));

/** Boosted trees, laid out for prediction. */
export class Forest {
  readonly #roots: number[] = [];
  readonly #features: Int16Array;
  readonly #values: Float32Array;
  /** A split's left child follows it, and this is its right one. */
  readonly #rights: Int32Array;

  constructor(trees: Tree[]) {
    const count = trees.reduce((sum, { length }) => sum + length / 2, 0);
    [this.#features, this.#values, this.#rights] = [
      new Int16Array(count),
      new Float32Array(count),
      new Int32Array(count),
    ];
    let node = 0;
    for (const tree of trees) {
      this.#roots.push(node);
      const waiting: number[] = [];
      for (let i = 0; i < tree.length; i += 2, node++) {
        this.#features[node] = tree[i] ?? -1;
        this.#values[node] = tree[i + 1] ?? 0;
        if (tree[i] !== -1) waiting.push(node);
        else if (waiting.length > 0) this.#rights[waiting.pop() ?? 0] = node + 1;
      }
    }
  }

  /** The probability for each row. */
  predict({ width, values: cells }: Table): Float32Array {
    const [features, values, rights] = [this.#features, this.#values, this.#rights];
    const sums = new Float32Array(width && cells.length / width);
    for (const root of this.#roots)
      for (let row = 0, start = 0; row < sums.length; row++, start += width) {
        let node = root;
        for (let feature; (feature = features[node] as number) >= 0;)
          node = (cells[start + feature] as number) <= (values[node] as number) ? node + 1 : (rights[node] as number);
        sums[row] = (sums[row] as number) + (values[node] as number);
      }
    return sums.map(sigmoid);
  }
}
