import type { Arrival, Fate } from "../../engine/contracts/review-desk.ts";
import type { ItemRow } from "./tables.ts";

export interface Case {
  /** What review knows of the record. */
  item: Pick<ItemRow, "status" | "digest" | "is_edited"> | undefined;
  /** Of the version that has just been extracted. */
  digest: string;
  /** That very version is the published one. */
  isPublished: boolean;
  reason: Arrival["reason"];
  /** Its block has `review="true"`, and is not just held for drift. */
  isReviewed: boolean;
}

export interface Ruling {
  fate: Fate;
  /** `queue` puts the new version before a person, and `withdraw` takes the old one away. */
  step?: "queue" | "withdraw";
}

/** Decides what becomes of a record that a run has extracted. */
export function rulingOn({ item, digest, isPublished, reason, isReviewed }: Case): Ruling {
  const mustWait = reason !== undefined && !isPublished;
  if (!item || item.status === "withdrawn") return mustWait ? { fate: "waiting", step: "queue" } : { fate: "free" };
  const isSame = item.digest === digest;
  const isRefused = item.status === "rejected" || item.status === "dropped";
  // Under drift alone, what was rejected is a broken version, and not the record.
  if (isRefused && (isReviewed || isSame)) return { fate: "rejected" };
  if (isSame && item.status !== "pending") return { fate: "published" };
  const hasPersonsWork = (item.is_edited === 1 && !isRefused) || item.status === "approved";
  if (isSame && (isReviewed || mustWait || hasPersonsWork)) return { fate: "waiting" };
  return mustWait || hasPersonsWork ? { fate: "waiting", step: "queue" } : { fate: "free", step: "withdraw" };
}
