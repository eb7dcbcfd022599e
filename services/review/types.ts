// What review shows and takes. The command line, the API and the console share these.
import type { Value } from "../../engine/values.ts";
import type { KeyType } from "../../rdf/plan.ts";

export type { Paged } from "../rows.ts";

/**
 * `approved` is on its way to being `published`. `dropped` is a near-duplicate that nobody had to reject. `withdrawn`
 * needed no decision in the end, since a later run published a sound version.
 */
export const STATUSES = ["pending", "approved", "published", "rejected", "dropped", "withdrawn"] as const;
export type Status = (typeof STATUSES)[number];

/** Why a record last came to review. */
export const REASONS = ["new", "changed", "drift", "subpage"] as const;
export type Reason = (typeof REASONS)[number];

/** Whether some version of a record is in its database. One that is `leaving` is being unpublished. */
export const PRESENCES = ["absent", "published", "leaving"] as const;
export type Presence = (typeof PRESENCES)[number];

export interface ReviewItem {
  id: number;
  /** Rises with every change. Send it back with an edit or a decision. */
  version: number;
  task: string;
  database: string;
  run: number;
  status: Status;
  presence: Presence;
  reason: Reason;
  title: string;
  url: string;
  isEdited: boolean;
  hasDuplicates: boolean;
  /** Why it could not be published, or unpublished. */
  problem: string | null;
  receivedAt: string;
  updatedAt: string;
}

/** A part of a field that can be cut out. */
export interface Block {
  text: string;
  /** For an `html` field. It is scraped, so sanitise it before showing it. */
  html?: string;
}

export interface Field {
  name: string;
  type: KeyType;
  array: boolean;
  value: Value;
  /** What the site has. */
  original: Value;
  isEdited: boolean;
  /** The site has changed it since the record was last decided on. */
  isChanged: boolean;
  /** What each typed value must match as a whole, as a regular expression with the `u` flag. */
  pattern: string | null;
  /** Numbered from 1 in a `cut`. Only content that has several parts has any. */
  blocks: Block[];
}

/** A record that is linked, or could be. */
export interface Relative {
  /** What `link` and `unlink` take: its id in review, or else its hashcode. */
  ref: string;
  id: number | null;
  task: string;
  title: string;
  url: string;
  status: Status | "missing";
}

export interface Duplicate extends Relative {
  /** It has the same hashcode, so only one of the two can be published. */
  isExact: boolean;
  /** From 0 to 1. */
  similarity: number;
}

export interface LogEntry {
  id: number;
  record: number;
  at: string;
  by: string;
  action: string;
  detail: string;
}

export interface ReviewDetail extends ReviewItem {
  hashcode: string;
  fields: Field[];
  links: Relative[];
  duplicates: Duplicate[];
  /** The addresses that approval will download. */
  downloads: string[];
  /** The links that remain in the content, which can be fetched as sub-pages. */
  outlinks: { url: string; text: string }[];
  hasPage: boolean;
  log: LogEntry[];
}

export interface Edit {
  /** Without it the edit applies to whatever is there. */
  version?: number;
  set?: Record<string, Value>;
  /** By field, the numbers of its blocks. */
  cut?: Record<string, number[]>;
  /** Fields that go back to what the site has. */
  reset?: string[];
  link?: string[];
  unlink?: string[];
}

export interface Choice {
  id: number;
  version?: number;
}

export interface Decided {
  done: number[];
  /** Of rejected records, those of which an earlier version stays published. */
  stillPublished?: number[];
  refused: { id: number; code: string; message: string }[];
}

export interface Related {
  subpages: Relative[];
  sameRun: Relative[];
  published: Relative[];
}

export interface Subpage {
  url: string;
  record: Relative | null;
  problem: string | null;
}
