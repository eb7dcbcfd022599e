import type { BlockPast } from "../records/block-past.ts";
import type { Change, Decision } from "../records/decide.ts";
import type { BoundStatement } from "../templates.ts";
import type { FinishHook } from "./run-summary.ts";
import type { Json } from "../values.ts";

export type Verdict =
  | {
      status: Change | "unchanged";
      /** It had changed, but no statement runs for changes. */
      untaken?: boolean;
      /** It differs from the stored version, which was extracted later and therefore stays. */
      stale?: boolean;
    }
  | { status: "refused"; message: string };

/** The database of one block. Each method throws UnavailableError while the server cannot be reached. */
export interface Target {
  /** That of the block's class, if it has one. */
  readonly finishHook?: FinishHook;
  connect(): Promise<void>;
  hasTable(name: string): Promise<boolean>;
  /** What the task's blocks left here of themselves. */
  pasts(): Promise<BlockPast[]>;
  /** Has the block's records written again if its tables are gone. Comes before `<setup>`, which may create them anew. */
  noticeDrops(block: string): Promise<void>;
  hasRecords(block: string): Promise<boolean>;
  /** Those of the hashcodes whose records were written here. */
  holds(hashcodes: string[]): Promise<string[]>;
  /** Deletes the hashcodes of all the task's blocks. */
  forget(): Promise<void>;
  /** Runs a `<setup>` statement, outside a transaction. */
  setUp(statement: BoundStatement): Promise<void>;
  /** Creates what publishing needs. Comes after the rule's own `<setup>`, which may create the table in its own way. */
  prepare(past: BlockPast): Promise<void>;
  /** Runs statements outside a transaction, and gives the rows of the last to `take`, some at a time. */
  query(statements: BoundStatement[], take: (rows: Json[]) => Promise<void>): Promise<void>;
  /**
   * Durably writes each record with its hashcode. Publishing one again changes nothing. Gives a verdict for each, or
   * none if the block is only there to be queried.
   */
  publish(decisions: Decision[]): Promise<Verdict[]>;
  close(): Promise<void>;
}

export interface Published extends Decision {
  /** What the log of changes says of it, if anything. */
  news: Change | undefined;
}

/** Something that follows the databases, such as the search index. */
export interface RecordSink {
  /** Resolves once the records are durable. After a crash it is given the same ones again, and unchanged ones too. */
  accept(records: Published[]): Promise<void>;
  close(): Promise<void>;
}
