// Which stored record a reading belongs to. A record keeps the hashcode that it was first published under, so one that
// was stored under other keys, or read in part, is found by an alias: a digest of the keys that both versions have.
import type { KeyReference } from "../../rdf/plan.ts";
import { asList, digestOf, type Scalar } from "../values.ts";
import type { BlockPast } from "./block-past.ts";
import { instantOf, isNear, isRespelled, mapValue, mayCorrect, wallClockOf } from "./corrections.ts";
import { isEqual } from "./decide.ts";
import { identityKeys, nameOf, type RecordView } from "./record-view.ts";

/** A way to make an alias. `place` stands for the record's position on its page. */
export type Probe = { keys: KeyReference[]; spelling: keyof typeof SPELLINGS | "place" };

/** A stored record that an alias has led to. */
export interface Candidate {
  record: RecordView;
  /** This run has read a record under its hashcode already. */
  isMet: boolean;
  /** No version of it has reached its database. */
  isRefused?: boolean;
}

/** `same` on every key of the identity; `overlap` on those that both have; `corrected` but for a better reading. */
type Agreement = "same" | "overlap" | "corrected";

const SPELLINGS = { exact: (value: Scalar): Scalar => value, wall: wallClockOf, instant: instantOf };

/** The keys by which a reading is looked for. One whose whole hashcode is unread goes by its other values. */
export function knownKeys(read: RecordView): KeyReference[] {
  const isRead = (key: KeyReference): boolean => read.readingOf(key) === "read";
  const keys = identityKeys(read.block);
  const isUnread = keys.length > 0 && keys.every((key) => read.readingOf(key) === "unread");
  return (isUnread ? read.block.uses : keys).filter(isRead);
}

/** How a reading that knows these keys can find a stored record. None is needed where its hashcode finds it. */
export function probesOf(stored: RecordView, known: KeyReference[]): Probe[] {
  const { block } = stored;
  if (known.length === 0) return identityKeys(block).length > 0 ? [{ keys: [], spelling: "place" }] : [];
  const isRead = (key: KeyReference): boolean => stored.readingOf(key) === "read";
  let keys = known.filter(isRead);
  // Part of a hashcode that the rule names identifies nothing, so such a record goes by the hashcode that it had.
  if (!block.hashcodeIsDefault && !known.every((key) => stored.has(key)))
    keys = block.past?.formerHashcodes.find((former) => former.every((key) => stored.has(key)))?.filter(isRead) ?? [];
  const isFoundAnyway = keys.length === identityKeys(block).length && stored.hashcode === stored.ownHashcode;
  const probes: Probe[] = isFoundAnyway ? [] : [{ keys, spelling: "exact" }];
  if (keys.some((key) => stored.wasReadOtherwise(key))) {
    const steady = keys.filter((key) => !stored.wasEdited(key));
    probes.push({ keys: [], spelling: "place" });
    if (steady.length < keys.length) probes.push({ keys: steady, spelling: "exact" });
    for (const spelling of ["wall", "instant"] as const)
      if (keys.some((key) => !isEqual(mapValue(stored.valueAt(key), SPELLINGS[spelling]), stored.valueAt(key))))
        probes.push({ keys, spelling });
  }
  return probes.filter((probe) => probe.spelling === "place" || probe.keys.some((key) => !stored.isEmpty(key)));
}

const placeOf = ({ url, row }: RecordView): Scalar[] => [url, /[^-]*$/.exec(row.id)?.[0] ?? ""];

/** `constants` stands for the parts of the hashcode that are no keys, where the record says what they were. */
export function aliasOf(record: RecordView, { keys, spelling }: Probe, constants: string | undefined): string {
  const { layout, block } = record;
  const values =
    spelling === "place"
      ? placeOf(record)
      : keys.map((key) => [nameOf(key), mapValue(record.valueAt(key), SPELLINGS[spelling])]);
  return digestOf([layout.task, block.id, spelling, record.constants && constants, values]);
}

/**
 * Chooses among candidates, of which the most recently read come first. One that agrees only in part goes to the first
 * reading that asks for it, so it is given out last, once the readings that agree wholly have met theirs.
 */
export function identify(read: RecordView, candidates: Candidate[], isLast: boolean): RecordView | "wait" | undefined {
  const judged = candidates.map((each) => ({ ...each, agreement: agreementOf(each.record, read) }));
  const own = judged.find(({ record, agreement }) => record.hashcode === read.hashcode && agreement !== undefined);
  const same = own ?? judged.find(({ agreement }) => agreement === "same");
  if (same) return same.record;
  // Once a record has been read anew under the present rule, its older versions are history, and no misreadings.
  const mayBeCorrected = !judged.some(({ record, isMet }) => !isMet && !record.isOfEarlierRule);
  // A list that moves while a run stands still has a record read twice, perhaps across an upgrade or a redesign.
  const isRepeat = (record: RecordView): boolean =>
    record.payload.now === read.payload.now && (record.isOfFirstFormat || isEqual(placeOf(record), placeOf(read)));
  const free = (wanted: Agreement): RecordView | undefined =>
    judged.find(({ record, agreement, isMet }) => agreement === wanted && (!isMet || isRepeat(record)))?.record;
  const partial = free("overlap") ?? (mayBeCorrected ? free("corrected") : undefined);
  // An empty key may turn out to have drifted, and then the record may be a stored one after all.
  const isUnsure = partial !== undefined || identityKeys(read.block).some((key) => read.isEmpty(key));
  return !isLast && isUnsure ? "wait" : partial;
}

/** The hashcode of a new record. Its own may belong to another, which was stored under an earlier `hashcode`. */
export function freeHashcodes(read: RecordView): [string, string] {
  return [read.hashcode, digestOf([read.hashcode, identityKeys(read.block).map(nameOf)])];
}

function agreementOf(stored: RecordView, read: RecordView): Agreement | undefined {
  if (stored.hashcode !== read.hashcode && !hasSameConstants(stored, read)) return undefined;
  let [isPartial, isCorrected, agreeing, excused] = [false, false, 0, 0];
  for (const key of identityKeys(read.block)) {
    const [before, now] = [stored.valueAt(key), read.valueAt(key)];
    const [was, is] = [stored.readingOf(key), read.readingOf(key)];
    isPartial ||= was !== is;
    if (was === "unread" || is === "unread") continue;
    if (is === "relative") {
      if (was === "relative" && stored.row.twin !== read.row.twin) return undefined;
    } else if (was === "relative") {
      if (!isNear(before, now, stored.payload.now)) return undefined;
    } else if (isEqual(before, now) || (stored.wasReadOtherwise(key) && isRespelled(before, now)))
      agreeing += Math.sign(asList(now).length);
    else {
      isCorrected = true;
      if (!stored.wasReadOtherwise(key) || !isOfSameSource(stored, read)) return undefined;
      // Any key can lose hidden text, but only one that is read in a new way can gain or lose its whole value.
      if (!stored.wasEdited(key) && (before === null || now === null)) return undefined;
      if (mayCorrect(before, now, stored.payload.now)) agreeing += Number(before !== null && now !== null);
      else if (read.block.past?.keys[nameOf(key)]?.isOfClass) excused++;
      else return undefined;
    }
  }
  // A better class may choose quite another title or author, but not for most of a record's keys.
  if (excused * 2 > agreeing) return undefined;
  return isCorrected ? "corrected" : isPartial ? "overlap" : "same";
}

function hasSameConstants(stored: RecordView, read: RecordView): boolean {
  if (read.constants === undefined) return true;
  // The first format did not store them, and only the hashcode tells whether they were today's.
  const isUnknown = stored.isOfFirstFormat && stored.hashcode !== stored.ownHashcode;
  return (stored.payload.constants ?? (isUnknown ? undefined : stored.constants)) === read.constants;
}

function isOfSameSource(stored: RecordView, read: RecordView): boolean {
  return stored.source === undefined || stored.source === read.source;
}

/**
 * Whether the records that a block has stored can be found again under its present hashcode.
 *
 * @param latest The one that was published last, unless the state has none.
 */
export function isDecidable(before: BlockPast, now: BlockPast, latest: RecordView | undefined): boolean {
  const constantsOf = ({ identity }: BlockPast): number => identity.filter((part) => part === "").length;
  const isUnknown = before.identity.length === 0;
  const hasSameKeys = digestOf(before.hashcode) === digestOf(now.hashcode) && constantsOf(before) === constantsOf(now);
  if (hasSameKeys || before.identity.join() === now.identity.join()) return true;
  if (!latest || now.hashcode.length === 0) return isUnknown;
  if (constantsOf(before) > 0 && constantsOf(now) > 0 && constantsOf(before) !== constantsOf(now)) return false;
  const probes = probesOf(latest, now.hashcode);
  return latest.hashcode === latest.ownHashcode || probes.some(({ spelling }) => spelling !== "place");
}
