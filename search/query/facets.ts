import type { Catalogue, Labels } from "../store/catalogue.ts";
import { foldName } from "../text/fold.ts";

export interface FacetValue {
  value: string;
  count: number;
}

/** `date` counts by month, newest first; the others have the commonest first. */
export type Facets = Record<"kind" | "source" | "date", FacetValue[]>;

const commonestFirst = (a: FacetValue, b: FacetValue): number => b.count - a.count || a.value.localeCompare(b.value);

function tally(numbers: number[], keyOf: (number: number) => number): [number, number][] {
  const counts = new Map<number, number>();
  for (const key of numbers.map(keyOf)) counts.set(key, (counts.get(key) ?? 0) + 1);
  return [...counts];
}

export function facetsOf(numbers: number[], { kinds, sources, days }: Catalogue): Facets {
  const byLabel = ({ names, codes }: Labels): FacetValue[] =>
    tally(numbers, (number) => codes[number] as number)
      .map(([code, count]) => ({ value: names[code] as string, count }))
      .filter(({ value }) => value !== "")
      .sort(commonestFirst);
  const date = tally(numbers, (number) => Math.floor((days[number] as number) / 100))
    .filter(([month]) => month > 0)
    .sort(([a], [b]) => b - a)
    .map(([month, count]) => ({ value: String(month).replace(/\d\d$/, "-$&"), count }));
  return { kind: byLabel(kinds), source: byLabel(sources), date };
}

/** The facets of several sets that have no document in common. */
export function sumOfFacets(parts: Facets[]): Facets {
  const sum = (name: keyof Facets): FacetValue[] => {
    const counts = new Map<string, number>();
    for (const { value, count } of parts.flatMap((part) => part[name]))
      counts.set(value, (counts.get(value) ?? 0) + count);
    return [...counts].map(([value, count]) => ({ value, count }));
  };
  const date = sum("date").sort((a, b) => b.value.localeCompare(a.value));
  return { kind: sum("kind").sort(commonestFirst), source: sum("source").sort(commonestFirst), date };
}

/** Keeps the documents that have one of the labels. No label asked for keeps all. */
export function withLabel(numbers: number[], { names, codes }: Labels, wanted: string[]): number[] {
  if (wanted.length === 0) return numbers;
  const folded = wanted.map(foldName);
  const isWanted = names.map((name) => folded.includes(foldName(name)));
  return numbers.filter((number) => isWanted[codes[number] as number]);
}
