export const fold = (text: string): string => text.normalize("NFKC").toLowerCase();

/** Words, with each Han character as one. */
export function tokensOf(text: string): string[] {
  return fold(text).match(/\p{Script=Han}|(?:(?!\p{Script=Han})[\p{L}\p{N}])+/gu) ?? [];
}

/** A text without case, spaces and punctuation. */
export const keyOf = (text: string): string => fold(text).replace(/[^\p{L}\p{N}]/gu, "");

/** The Dice coefficient of two texts' words: 1 for the same words, 0 for none in common. */
export function likeness(a: string, b: string): number {
  const [left, right] = [new Set(tokensOf(a)), new Set(tokensOf(b))];
  return (2 * [...left].filter((token) => right.has(token)).length) / (left.size + right.size || 1);
}

/** A length that compares across scripts: a Han character says about as much as two or three letters. */
export const widthOf = (text: string): number => text.length + 1.5 * (text.match(/[\u3400-\u9fff]/g)?.length ?? 0);

export const trimMarks = (text: string): string =>
  text.replace(/^[\s,;:|/·•@>–—，：；、-]+|(?<![\s,;:|/·•@–—，：；、。-])[\s,;:|/·•@–—，：；、。-]+$/g, "");

export function share<Item>(items: readonly Item[], test: (item: Item) => unknown): number {
  return items.filter(test).length / (items.length || 1);
}

/** The first of the items with the highest score, if that is above `floor`. */
export function best<Item>(
  items: Iterable<Item>,
  scoreOf: (item: Item) => number,
  floor = -Infinity,
): Item | undefined {
  let [found, top]: [Item | undefined, number] = [undefined, floor];
  for (const item of items) {
    const score = scoreOf(item);
    if (score > top) [found, top] = [item, score];
  }
  return found;
}

/** Adds up weighted evidence. Each piece is a fact, or a share between 0 and 1. */
export function weigh(...evidence: [weight: number, strength: unknown][]): number {
  return evidence.reduce(
    (sum, [weight, strength]) => sum + weight * (typeof strength === "number" ? strength : strength ? 1 : 0),
    0,
  );
}
