import type { Knex } from "knex";

export interface OtherNode {
  id: string;
  versions: Record<string, string>;
}

/** Whether this node may do what only one node should, such as firing the schedules. */
export interface Leadership {
  readonly isLeader: boolean;
  /** An admin has asked that this node take no further work. What it has in hand is left to the others. */
  readonly isDraining: boolean;
  /** Commits only while this node leads. Otherwise it rejects with the code `not-leader`, and writes nothing. */
  transaction<Result>(action: (db: Knex.Transaction) => Promise<Result>): Promise<Result>;
  /** Calls the listener whenever `isLeader` or `isDraining` changes. */
  onChange(listener: () => void): void;
  /** The other nodes that are alive, each with the version of every task that it serves. */
  otherNodes(): Promise<OtherNode[]>;
}

/** A server on its own always leads. */
export function soleLeadership(db: Knex): Leadership {
  return {
    isLeader: true,
    isDraining: false,
    transaction: (action) => db.transaction(action),
    onChange: () => undefined,
    otherNodes: () => Promise.resolve([]),
  };
}
