// Features made from what the model has learned: the words in class names, and the chances of the page's kinds.
import type { Sample } from "./sample.ts";
import { type Table, tableOf } from "./table.ts";

/**
 * By the hash of a word, the percentage of the text in elements so named that is content: on any page, and then on
 * each kind of page.
 */
export type NameShares = ReadonlyMap<number, readonly number[]>;

const NEUTRAL = 45;
/** The names of a larger element describe the page rather than a part of it. */
const MAX_SHARE = 0.8;
const WIDTH = 8;

export function nameFeatures({ parts, inners }: Sample, shares: NameShares, kinds: number[]): Table {
  const onThisPage = new Map<number, number>();
  const rows: number[][] = [];
  for (const { parent, words, share } of parts) {
    const row = rows[parent]?.slice() ?? new Array<number>(WIDTH).fill(NEUTRAL);
    rows.push(row);
    for (const word of share > MAX_SHARE ? [] : words) {
      const known = shares.get(word);
      if (!known) continue;
      let here = onThisPage.get(word);
      if (here === undefined)
        onThisPage.set(word, (here = kinds.reduce((sum, chance, kind) => sum + chance * (known[kind + 1] ?? 0), 0)));
      include(row, 0, known[0] ?? NEUTRAL);
      include(row, WIDTH / 2, here);
    }
  }
  return tableOf(inners.length, (line) => [rows[inners[line] ?? 0] ?? [], kinds]);
}

/** Keeps the lowest and the highest share so far, and two means in which nearer elements count for more. */
function include(row: number[], at: number, share: number): void {
  row[at] = Math.min(row[at] ?? 0, share);
  row[at + 1] = Math.max(row[at + 1] ?? 0, share);
  row[at + 2] = (row[at + 2] ?? 0) * 0.7 + share * 0.3;
  row[at + 3] = (row[at + 3] ?? 0) * 0.93 + share * 0.07;
}
