// Turns a page's expected text into a label for each of its lines.

const WORD = /\p{sc=Han}|(?:(?!\p{sc=Han})[\p{L}\p{N}_])+/gu;
const SEED_WORDS = 3;
/** A phrase that a text repeats more often than this says nothing about where a line belongs. */
const MAX_REPEATS = 30;

/** A Chinese character counts as a word. */
export const wordsOf = (text: string): string[] => text.toLowerCase().match(WORD) ?? [];

/** F1 of two bags of words. */
export function wordF1(expected: string[], found: string[]): number {
  if (expected.length + found.length === 0) return 1;
  const left = new Map<string, number>();
  for (const word of expected) left.set(word, (left.get(word) ?? 0) + 1);
  const shared = found.filter((word) => take(left, word)).length;
  return (2 * shared) / (expected.length + found.length);
}

function take(bag: Map<string, number>, word: string): boolean {
  const count = bag.get(word) ?? 0;
  if (count > 0) bag.set(word, count - 1);
  return count > 0;
}

/** The stretches of words that two texts share, longest first. */
function commonRuns(page: string[], expected: string[]): { at: number; from: number; length: number }[] {
  const seedAt = (words: string[], at: number): string => words.slice(at, at + SEED_WORDS).join(" ");
  const places = new Map<string, number[]>();
  for (let from = 0; from + SEED_WORDS <= expected.length; from++) {
    const seed = seedAt(expected, from);
    const known = places.get(seed) ?? [];
    if (known.length < MAX_REPEATS) places.set(seed, [...known, from]);
  }
  const runs = [];
  for (let at = 0; at + SEED_WORDS <= page.length; at++)
    for (const from of places.get(seedAt(page, at)) ?? []) {
      if (at > 0 && from > 0 && page[at - 1] === expected[from - 1]) continue;
      let length = SEED_WORDS;
      while (at + length < page.length && page[at + length] === expected[from + length]) length++;
      runs.push({ at, from, length });
    }
  return runs.sort((a, b) => b.length - a.length);
}

/**
 * The share of each line's words that belongs to the expected text. An expected word is given to one line only, so a
 * menu entry or a second copy of a paragraph gets nothing from the words that it has in common with the content.
 */
export function labelLines(lines: string[][], expected: string[]): number[] {
  const page = lines.flat();
  const [isMatched, isUsed] = [new Uint8Array(page.length), new Uint8Array(expected.length)];
  for (const { at, from, length } of commonRuns(page, expected))
    for (let i = 0; i < length; i++)
      if (!isMatched[at + i] && !isUsed[from + i]) isMatched[at + i] = isUsed[from + i] = 1;

  const left = new Map<string, number>();
  for (const [from, word] of expected.entries()) if (!isUsed[from]) left.set(word, (left.get(word) ?? 0) + 1);
  let end = 0;
  const missing = lines.map((words) => {
    const start = (end += words.length) - words.length;
    return words.filter((_, i) => !isMatched[start + i]);
  });
  const shares = lines.map((words, i) => (words.length > 0 ? 1 - (missing[i]?.length ?? 0) / words.length : 0));
  // Short and reworded lines take what is left, those nearest to matched text first.
  for (const i of byNearness(shares)) {
    const [words = [], size = 0] = [missing[i], lines[i]?.length];
    const offered = words.filter((word) => left.get(word)).length;
    if (words.length === 0 || (shares[i] ?? 0) + offered / size < 0.7) continue;
    shares[i] = (shares[i] ?? 0) + words.filter((word) => take(left, word)).length / size;
  }
  return shares;
}

/** The lines within a few of a matched one, nearest first. */
function byNearness(shares: number[]): number[] {
  const order = new Set<number>();
  for (let distance = 0; distance <= 6; distance++)
    for (const i of shares.keys())
      if ((shares[i - distance] ?? 0) >= 0.5 || (shares[i + distance] ?? 0) >= 0.5) order.add(i);
  return [...order];
}
