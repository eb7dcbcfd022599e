import type { Changes, Counts } from "../contracts/run-store.ts";

export function noChanges(): Changes {
  return {
    finished: [],
    parked: [],
    jobs: [],
    barrierRows: [],
    seenKeys: [],
    cache: [],
    records: [],
    texts: [],
    aliases: [],
    forget: [],
    memory: [],
    problems: [],
    counts: {},
    released: [],
  };
}

/** Most lists of a job's changes are empty, and each costs something on its way to another thread. */
export function withoutEmptyLists(changes: Changes): Partial<Changes> {
  const filled: Record<string, unknown> = {};
  for (const name in changes) {
    const value = changes[name as keyof Changes];
    if (!Array.isArray(value) || value.length > 0) filled[name] = value;
  }
  return filled;
}

export function count(counts: Counts, name: string, amount = 1): void {
  if (amount !== 0) counts[name] = (counts[name] ?? 0) + amount;
}

/** This runs several times for each page, and `for…in` is far quicker here than `Object.entries`. */
export function addChanges(into: Changes, more: Partial<Changes>): void {
  for (const name in more) {
    const value = more[name as keyof Changes];
    // Not push(...items): one page can give more of them than a call takes arguments.
    if (Array.isArray(value)) for (const item of value) (into[name as "seenKeys"] as unknown[]).push(item);
  }
  for (const name in more.counts) count(into.counts, name, more.counts[name]);
}
