// A record between its stored form and the one that is read.
import type { MissingMode } from "../../rdf/plan.ts";
import type { NewRecord, OutboxRecord } from "../contracts/run-store.ts";
import { type BlockLayout, type Layout, type RecordPayload, RecordView, rowsIn } from "../records/record-view.ts";
import type { SharedText, SharedTexts } from "../records/shared-texts.ts";
import { digestOf } from "../values.ts";

export const pageDigest = (url: string): string => digestOf(url).slice(0, 16);

export function viewOfStored(
  layout: Layout,
  block: BlockLayout,
  { hashcode, digest, payload }: OutboxRecord,
): RecordView {
  return new RecordView(layout, block, JSON.parse(payload) as RecordPayload, { hashcode, digest });
}

/** For a record from a RunState, whose payload may refer to shared texts. */
export async function viewOfPacked(
  texts: SharedTexts,
  layout: Layout,
  block: BlockLayout,
  { hashcode, digest, payload }: OutboxRecord,
): Promise<RecordView> {
  return new RecordView(layout, block, await texts.parse<RecordPayload>(payload), { hashcode, digest });
}

/** Writes a payload as JSON. */
export type Packer = (payload: RecordPayload) => string;

/** The texts that its payloads refer to are added to `into`. */
export function packerOf(texts: SharedTexts, into: SharedText[]): Packer {
  return (payload) => texts.stringify(payload, payload.lineage, into, payload.lineage.at(-1));
}

export function asNewRecord(record: RecordView, quiet: boolean, pack: Packer = JSON.stringify): NewRecord {
  const { block, hashcode, digest, payload, source, url } = record;
  const missing = payload.missing?.mode;
  return {
    block: block.id,
    hashcode,
    digest,
    payload: pack(payload),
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
