import type { KnownBlock } from "../records/block-past.ts";
import { isEqual } from "../records/decide.ts";
import { type Layout, nameOf, type RecordPayload, RecordView } from "../records/record-view.ts";
import { asText, type Value } from "../values.ts";

const KEYS_SHOWN = 3;
const LONGEST_VALUE = 60;

const shown = (value: Value): string =>
  value === null ? "null" : JSON.stringify(asText(value).slice(0, LONGEST_VALUE));

/** Shows where two records with one hashcode differ. */
export function describeCollision(
  layout: Layout,
  block: KnownBlock,
  first: RecordPayload,
  dropped: RecordPayload,
): string {
  const viewOf = (payload: RecordPayload): RecordView => new RecordView(layout, block, payload);
  const [kept, other] = [viewOf(first), viewOf(dropped)];
  const keys = block.uses.filter((key) => !isEqual(kept.valueAt(key), other.valueAt(key))).slice(0, KEYS_SHOWN);
  const valuesOf = (record: RecordView): string =>
    keys.map((key) => `${nameOf(key)} ${shown(record.valueAt(key))}`).join(", ");
  return `two different records have the hashcode ${kept.identity.map(shown).join(", ")} in database "${block.name}": the one with ${valuesOf(kept)} is kept, and the one with ${valuesOf(other)} is dropped; if both are wanted, add a key that tells them apart to the hashcode`;
}
