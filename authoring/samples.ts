// Sampling and weighing lists of rows, values or candidates.

/** At most `count` items, spread evenly, the first among them. */
export function spread<Item>(items: Item[], count: number): Item[] {
  if (items.length <= count) return items;
  return Array.from({ length: count }, (_, at) => items[Math.floor((at * items.length) / count)] as Item);
}

export function shareOf<Item>(items: Item[], test: (item: Item) => unknown): number {
  return items.filter(test).length / (items.length || 1);
}

/** The first that is worth most, if any is worth more than 0. */
export function bestOf<Item>(items: Item[], worth: (item: Item) => number): Item | undefined {
  let best: { item: Item; worth: number } | undefined;
  for (const item of items) {
    const its = worth(item);
    if (its > (best?.worth ?? 0)) best = { item, worth: its };
  }
  return best?.item;
}
