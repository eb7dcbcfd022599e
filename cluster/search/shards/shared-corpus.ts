import type { Corpus } from "../../../search/corpus.ts";
import { Bm25 } from "../../../search/query/bm25.ts";
import type { Answers } from "./answers.ts";
import type { ShardSet } from "./shard-set.ts";
import type { Replay } from "./replay.ts";

const WORDS_WITH_A_KEY = 20;

export const sum = (numbers: number[]): number => numbers.reduce((total, number) => total + number, 0);

/** A set of shards as one corpus. Use it only within `replay.settle`. */
export function sharedCorpus(shardSet: ShardSet, replay: Replay, fieldWeights: Map<string, number>): Corpus {
  const merged =
    <Name extends keyof Answers, Merged>(
      name: Name,
      guess: Merged,
      merge: (answers: ReturnType<Answers[Name]>[]) => Merged,
    ) =>
    (...args: Parameters<Answers[Name]>): Merged =>
      replay.fact([name, ...args], guess, async () => merge(await shardSet.ask(name, ...args)));
  const hasAll = merged("hasAll", true, (answers) => answers.includes(true));
  const startingWith = merged("startingWith", [], commonestFirst);
  return {
    bm25: new Bm25(shardSet.whole, fieldWeights),
    fields: shardSet.fields,
    hasAll: (phrases, scope = "full") => hasAll(phrases, scope),
    frequency: merged("frequency", 1, sum),
    count: merged("count", 1, sum),
    vocabulary: {
      countOf: merged<"countOf", number | undefined>("countOf", 1, (counts) => sum(counts) || undefined),
      spreadOf: merged<"spreadOf", [number, number]>("spreadOf", [1, 1], (spreads) => [
        sum(spreads.map(([having]) => having)),
        sum(spreads.map(([, all]) => all)),
      ]),
      withKey: merged("withKey", [], (lists) => commonestFirst(lists).slice(0, WORDS_WITH_A_KEY)),
      // A word can be among the commonest of all without being so in any one shard.
      startingWith: (key, prefix, limit) => startingWith(key, prefix, 3 * limit).slice(0, limit),
      near: merged("near", [], commonestFirst),
    },
  };
}

function commonestFirst(lists: [word: string, count: number][][]): string[] {
  const counts = new Map<string, number>();
  for (const [word, count] of lists.flat()) counts.set(word, (counts.get(word) ?? 0) + count);
  return [...counts]
    .sort(([a, ofA], [b, ofB]) => ofB - ofA || b.length - a.length || (a < b ? -1 : 1))
    .map(([word]) => word);
}
