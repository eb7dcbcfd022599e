import type { Knex } from "knex";
import type { Value, Values } from "../values.ts";
import type { RunSummary } from "./run-summary.ts";

export type Transaction = Knex.Transaction;

export interface ScrapedRecord {
  /** The record's identity, as the table `sluice_hashcode` has it. */
  readonly hashcode: string;
  /** Every key of the task under its id, as in an export. */
  readonly values: Values;
  /** The values that it was last published with, or null for a new record. */
  readonly old: Values | null;
  /** The value of a reference: `filter.key`, `filter.key[]` or `filter._url`. Throws if the task has no such key. */
  get(reference: string): Value;
}

/** The base of database plug-ins. */
export abstract class DatabaseTask {
  /**
   * @param options The block's `<option>`s.
   * @param directory The rule file's folder, to which paths in options are relative.
   */
  constructor(
    readonly options: Readonly<Record<string, string>> = {},
    readonly directory: string = ".",
  ) {}

  /** Stores a new or changed record, in the transaction that writes its hashcode. Throw to refuse it. */
  abstract run(record: ScrapedRecord, db: Transaction, status: "new" | "changed"): unknown;

  /** If a class has this, it is called in the same way for a record that has gone missing from the site. */
  missing?(record: ScrapedRecord, db: Transaction): unknown;

  /** If a class has this, it is called once a run has ended, well or with failures, in a transaction of its own. */
  onRunEnd?(summary: RunSummary, db: Transaction): unknown;
}

export type DatabaseClass = new (options: Record<string, string>, directory: string) => DatabaseTask;
