import type { Changes, Counts } from "../contracts/run-store.ts";

export function noChanges(): Changes {
  return {
    finished: [],
    parked: [],
    jobs: [],
    gathered: [],
    marks: [],
    cache: [],
    records: [],
    aliases: [],
    forget: [],
    memory: [],
    problems: [],
    counts: {},
    released: [],
  };
}

export function count(counts: Counts, name: string, amount = 1): void {
  if (amount !== 0) counts[name] = (counts[name] ?? 0) + amount;
}

/** This runs several times for each page, and `for…in` is far quicker here than `Object.entries`. */
export function addChanges(into: Changes, more: Partial<Changes>): void {
  for (const name in more) {
    const value = more[name as keyof Changes];
    // Not push(...items): one page can give more of them than a call takes arguments.
    if (Array.isArray(value)) for (const item of value) (into[name as "marks"] as unknown[]).push(item);
  }
  for (const name in more.counts) count(into.counts, name, more.counts[name]);
}
