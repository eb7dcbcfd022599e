import { distance } from "fastest-levenshtein";

/** The names that may be meant by one that is not there, the likeliest first: slips, and longer or shorter forms. */
export function nearest(name: string, known: Iterable<string>, most = 5): string[] {
  const typed = name.toLowerCase();
  const letters = (word: string): string => Array.from(word).sort().join("");
  const costOf = (other: string): number => {
    const longest = Math.max(typed.length, other.length);
    const edits = letters(other) === letters(typed) ? Math.min(1, distance(typed, other)) : distance(typed, other);
    const isPart = Math.min(typed.length, other.length) >= 3 && (other.includes(typed) || typed.includes(other));
    return isPart ? Math.min(0.4, edits / longest) + edits / 1000 : edits / longest;
  };
  return [...new Set(known)]
    .filter((other) => other !== name && other.length < 200)
    .map((other) => ({ other, cost: costOf(other.toLowerCase()) }))
    .filter(({ cost }) => cost <= 0.45)
    .sort((a, b) => a.cost - b.cost)
    .slice(0, most)
    .map(({ other }) => other);
}
