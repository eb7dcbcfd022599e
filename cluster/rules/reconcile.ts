// What becomes of one file of a node's rule folder, as a pure function.

/** A file as the cluster has it. The revision rises with each change. */
export interface Shared {
  digest: string;
  revision: number;
  /** The digest is then that of its last content. */
  isDeleted: boolean;
}

export interface Situation {
  /** The digest of the file on this node's disk. */
  local: string | undefined;
  /** What the cluster had when this folder last agreed with it. */
  base: Shared | undefined;
  shared: Shared | undefined;
  /** What this node has now may go to the others: it belongs to a rule without a mistake, or is gone for good. */
  isSettled: boolean;
}

/** `yield` takes the cluster's file in place of a change that was made here, which is put aside. */
export type Move = "none" | "agree" | "push" | "pull" | "yield";

const contentOf = (file: Shared | undefined): string | undefined => (file?.isDeleted ? undefined : file?.digest);

export function reconcile({ local, base, shared, isSettled }: Situation): Move {
  const offer = isSettled ? "push" : "none";
  if (!shared) return local === undefined ? "none" : offer;
  const isKnown = base?.revision === shared.revision && contentOf(base) === contentOf(shared);
  if (local === contentOf(shared)) return isKnown ? "none" : "agree";
  // A database that was restored from a backup is behind the folders.
  if (isKnown || (base && base.revision > shared.revision)) return offer;
  if (local === undefined || local === (base ?? shared).digest) return "pull";
  return shared.isDeleted ? offer : "yield";
}
