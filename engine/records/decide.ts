// What happens to a record. This is pure, and nothing else decides it.
import type { KeyReference } from "../../rdf/plan.ts";
import type { Drift } from "../contracts/run-summary.ts";
import { asList, asText, type Value } from "../values.ts";
import { carryOver, withStoredDocuments } from "./carry-over.ts";
import { isRespelled } from "./corrections.ts";
import { nameOf, type RecordView } from "./record-view.ts";
import type { PlacedRow } from "./rows.ts";

export type Change = "new" | "changed" | "missing";

export interface Decision {
  /** `held`: it has lost a value, and waits until the run can tell whether that key has drifted. */
  change: Change | "unchanged" | "held";
  /** What to store. Its `before` is the stored version. */
  record: RecordView;
  /** The keys that the block has taken up since the stored version. They are written, but are no news. */
  filled: KeyReference[];
  /** It was missing, and has been met again. */
  hasReturned: boolean;
}

/**
 * @param stored The record's last published version.
 * @param read What a run has read of it, or the stored version marked as missing.
 * @param drift What has drifted in that run. Left out while the run cannot be judged yet.
 */
export function decide(stored: RecordView | undefined, read: RecordView, drift?: Drift[]): Decision {
  const marked = withDriftUnread(read, drift ?? []);
  const nothingMore = { filled: [], hasReturned: false };
  if (read.payload.missing) return { change: "missing", record: read.after(stored), ...nothingMore };
  if (!stored) return { change: "new", record: marked, ...nothingMore };

  const record = carryOver(stored, marked);
  const { uses } = read.block;
  const filled = uses.filter((key) => !stored.has(key) && record.has(key));
  const differing = uses.filter((key) => stored.has(key) && differs(stored, record, key));
  // A key that was unread is not taken for absent either, until the run knows that it has not drifted.
  const mayHaveValue = (key: KeyReference): boolean =>
    stored.has(key) && (!stored.isEmpty(key) || stored.readingOf(key) === "unread");
  const hasLost = uses.some((key) => record.isEmpty(key) && record.readingOf(key) !== "unread" && mayHaveValue(key));
  const isChanged = differing.length > 0 || stored.links !== record.links;
  const keepsDocuments = record !== marked && !isChanged && filled.length === 0 && !stored.isOfEarlierRule;
  return {
    change: hasLost && !drift ? "held" : isChanged ? "changed" : "unchanged",
    record: (keepsDocuments ? withStoredDocuments(stored, record) : record).after(stored),
    filled,
    hasReturned: stored.payload.missing !== undefined,
  };
}

/** What the log of changes, and all that reads it, is told of a decision. */
export function newsOf({ change, record, hasReturned }: Decision): Change | undefined {
  if (change === "missing") return record.before?.payload.missing ? undefined : change;
  if (change === "new" || change === "changed") return change;
  return hasReturned ? "changed" : undefined;
}

function differs(stored: RecordView, record: RecordView, key: KeyReference): boolean {
  const [before, now] = [stored.valueAt(key), record.valueAt(key)];
  return !isEqual(before, now) && !(stored.wasReadOtherwise(key) && isRespelled(before, now));
}

export function isEqual(a: Value, b: Value): boolean {
  return a === b || (Array.isArray(a) && Array.isArray(b) && asText(a) === asText(b));
}

/** An empty key says nothing about the site while that key, or its filter, has drifted: it counts as unread. */
export function withDriftUnread(record: RecordView, drift: Drift[]): RecordView {
  if (drift.length === 0) return record;
  const { payload, layout, block } = record;
  const mark = (row: PlacedRow): PlacedRow => {
    const isEmpty = (key: string): boolean => {
      const value = row.values[key] ?? null;
      return asList(value).length === 0 || asText(value) === block.past?.keys[nameOf({ ...row, key })]?.fallback;
    };
    const keys = drift.flatMap(({ filter, key }) => (filter === row.filter && key && isEmpty(key) ? key : []));
    return keys.length > 0 ? { ...row, unread: [...new Set([...(row.unread ?? []), ...keys])] } : row;
  };
  // A branch loses its rows when its filter finds none, and when a key that they require, or that leads to them, is gone.
  const hasFallen = (filter: string): boolean => drift.some((each) => layout.paths[filter]?.includes(each.filter));
  const branches = Object.entries(payload.branches);
  const emptied = branches.flatMap(([filter, rows]) => (rows.length === 0 && hasFallen(filter) ? filter : []));
  const unread = [...new Set([...(payload.unread ?? []), ...emptied])];
  return record.with({
    ...payload,
    lineage: payload.lineage.map(mark),
    branches: Object.fromEntries(branches.map(([filter, rows]) => [filter, rows.map(mark)])),
    unread: unread.length > 0 ? unread : undefined,
  });
}
