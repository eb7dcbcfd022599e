import type { Bm25 } from "./query/bm25.ts";
import { matches } from "./query/match.ts";
import type { Condition } from "./query/plan.ts";
import type { Store } from "./store/schema.ts";
import type { Scope, Snapshot } from "./store/snapshot.ts";
import { Vocabulary } from "./store/vocabulary.ts";

/** What understanding and scoring a query ask about the documents as a whole, in one index or in many shards. */
export interface Corpus {
  bm25: Bm25;
  fields: ReadonlySet<string>;
  vocabulary: Pick<Vocabulary, "countOf" | "spreadOf" | "withKey" | "startingWith" | "near">;
  /** Whether some document has all the phrases. */
  hasAll(phrases: string[][], scope?: Scope): boolean;
  /** The number of documents that have a token. */
  frequency(token: string, scope: Scope): number;
  count(condition: Condition, scope: Scope): number;
}

export function corpusOf(store: Store, snapshot: Snapshot): Corpus {
  return {
    bm25: snapshot.bm25,
    fields: new Set(store.column<string>("select name from fields")),
    vocabulary: new Vocabulary(store),
    hasAll: (phrases, scope) => snapshot.hasAll(phrases, scope),
    frequency: (token, scope) => snapshot.postings(token, scope).numbers.length,
    count(condition, scope) {
      const phrases = scope === "full" ? anyOf(condition) : undefined;
      return phrases?.length ? snapshot.count(phrases) : matches(condition, snapshot, scope).length;
    },
  };
}

/** The phrases of a condition that only asks for any of them, which FTS5 can count without listing the documents. */
function anyOf(condition: Condition): string[][] | undefined {
  if (condition.kind === "phrase") return condition.field === undefined ? [condition.tokens] : undefined;
  if (condition.kind !== "or" && !(condition.kind === "and" && condition.operands.length === 1)) return undefined;
  const parts = condition.operands.map(anyOf);
  return parts.every((part) => part !== undefined) ? parts.flat() : undefined;
}
