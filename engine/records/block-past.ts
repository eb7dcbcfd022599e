// What a task remembers of each <database> block, so that an edit of the rule is understood and not taken for news.
import type { BlockPlan, KeyReference, Plan } from "../../rdf/plan.ts";

/** A run's start stands for each time. */
export interface KeyPast {
  definition: string;
  /** When the block took the key up, if not from the start. */
  usedSince?: number;
  /** When the way in which it is read last changed. */
  readSince?: number;
  /** Its constant `default`, which stands for no value. */
  fallback?: string;
  isOfClass?: boolean;
}

/** Where a block writes, by which it is known again wherever it stands in the file. */
export interface Destination {
  /** The `id` that the rule gives it. */
  name?: string;
  /** A digest of its database's address. */
  place: string;
  tables: string[];
  class?: string;
  statements: string;
}

export interface BlockPast extends Destination {
  /** What its records and hashcodes are stored under, for good. */
  id: string;
  /** By `filter.key`. */
  keys: Record<string, KeyPast>;
  /** The definition of each part of its hashcode, where "" is a part that is no key. */
  identity: string[];
  hashcode: KeyReference[];
  /** The latest first. */
  formerHashcodes: KeyReference[][];
  params: string;
  /** Records from before this were stored in the first format, by other readers of dates, numbers and text. */
  upgradedAt?: number;
  /** Its identity has changed, or may have, so records may be stored under other hashcodes than their own. */
  hasChanged?: boolean;
}

/** A block under the id that it is stored by. */
export type KnownBlock = BlockPlan & { name: string; past: BlockPast };
export type KnownPlan = Omit<Plan, "blocks"> & { blocks: KnownBlock[] };
