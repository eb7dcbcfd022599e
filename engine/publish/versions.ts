// A record between its stored form and the one that is read.
import type { MissingMode } from "../../rdf/plan.ts";
import type { NewRecord, OutboxRecord } from "../contracts/run-store.ts";
import { type BlockLayout, type Layout, type RecordPayload, RecordView, rowsIn } from "../records/record-view.ts";
import { digestOf } from "../values.ts";

export const pageDigest = (url: string): string => digestOf(url).slice(0, 16);

export function viewOfStored(
  layout: Layout,
  block: BlockLayout,
  { hashcode, digest, payload }: OutboxRecord,
): RecordView {
  return new RecordView(layout, block, JSON.parse(payload) as RecordPayload, { hashcode, digest });
}

export function asNewRecord(record: RecordView, quiet: boolean): NewRecord {
  const { block, hashcode, digest, payload, source, url } = record;
  const missing = payload.missing?.mode;
  return {
    block: block.id,
    hashcode,
    digest,
    payload: JSON.stringify(payload),
    quiet,
    source,
    page: pageDigest(url),
    missing,
  };
}

/** The version of a stored record that says it is missing. A database takes only one that is later than its own. */
export function asMissing(stored: RecordView, mode: MissingMode, since: number): RecordView {
  const { layout, block, payload, row, hashcode, digest } = stored;
  const lineage = [...payload.lineage.slice(0, -1), { ...row, at: Math.max(Date.now(), row.at + 1) }];
  const missing = { since: payload.missing?.since ?? since, mode };
  return new RecordView(layout, block, { ...payload, lineage, missing }, { hashcode, digest });
}

/** The pages that `revisit` must not skip while a record of theirs is not published whole. */
export function revisitKeys(payload: Pick<RecordPayload, "lineage" | "branches">): string[] {
  return rowsIn(payload).flatMap(({ revisit }) => revisit?.key ?? []);
}
