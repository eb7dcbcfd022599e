import { closest, holds, type Span } from "./boxes.ts";
import { type LeafBox, commonBox, type Leaf, sizeOf } from "./leaves.ts";

/** One of a run of parallel records. Its span is wider than its box where a list has no element for each record. */
export interface PageRecord<L extends Leaf> extends Span {
  box: LeafBox;
  anchor: L;
}

/** Says what kind of seed a leaf is, if any. A seed is text that the caller expects in the records. */
export type SeedKind<L> = (leaf: L) => string | undefined;

const MAX_RECORD_LEAVES = 200;
const MAX_LEAD_LEAVES = 8;
/** A depth at which fewer of the records part from their neighbours is an accident. */
const MIN_DEPTH_SHARE = 0.15;
const MIN_GAP_SHARE = 0.6;
const CHANGING_CLASS = /\d\d|odd|even$|first|last|active|current|selected|^(?:is|has)-|--/;

export function groupBy<Item, Key>(items: Iterable<Item>, keyOf: (item: Item) => Key): Map<Key, Item[]> {
  const groups = new Map<Key, Item[]>();
  for (const item of items) {
    const key = keyOf(item);
    const group = groups.get(key);
    if (group) group.push(item);
    else groups.set(key, [item]);
  }
  return groups;
}

/** A box's tag with those of its classes that do not look like a state or a serial number. */
export function shapeOf({ tag, attributes }: LeafBox): string {
  const classes = attributes.class?.split(/\s+/).filter((name) => name && !CHANGING_CLASS.test(name)) ?? [];
  return [tag, ...classes].join(".");
}

/** The same for leaves that play the same part in their records: path, column and the classes close around them. */
export function slotOf({ box }: Leaf): string {
  const wrapper = box.parent && sizeOf(box.parent) === sizeOf(box) && !box.attributes.class ? shapeOf(box.parent) : "";
  return `${box.path} ${box.column} ${wrapper} ${shapeOf(box)}`;
}

/** Marks the leaves under the parents of runs: the smallest boxes around neighbouring seeds of one kind and path. */
export function seededLeaves<L extends Leaf>(leaves: L[], kindOf: SeedKind<L>): L[] {
  const opened = new Int32Array(leaves.length + 1);
  for (const seeds of groupBy(leaves.filter(kindOf), (leaf) => `${kindOf(leaf)} ${leaf.box.path}`).values())
    for (const [at, seed] of seeds.slice(1).entries()) {
      const { first, end } = commonBox(seed, seeds[at]?.index ?? 0);
      opened[first] = (opened[first] ?? 0) + 1;
      opened[end] = (opened[end] ?? 0) - 1;
    }
  let depth = 0;
  return leaves.filter(({ index }) => (depth += opened[index] ?? 0) > 0);
}

/** Finds the runs of parallel records on a page, by the leaves that repeat in them. */
export class RunFinder<L extends Leaf> {
  readonly #seedsBefore = [0];
  /** For each seed, the places of the nearest ones in the same markup before and after it. */
  readonly #twins: { before: number; after: number }[] = [];

  constructor(
    private readonly leaves: L[],
    private readonly kindOf: SeedKind<L>,
  ) {
    let count = 0;
    for (const leaf of leaves) this.#seedsBefore.push((count += kindOf(leaf) ? 1 : 0));
    const markupOf = (leaf: L): string =>
      `${kindOf(leaf)} ${leaf.box.path} ${shapeOf(leaf.box)} ${shapeOf(leaf.box.parent ?? leaf.box)}`;
    for (const same of groupBy(leaves.filter(kindOf), markupOf).values())
      for (const [at, { index }] of same.entries())
        this.#twins[this.#seedsBefore[index] ?? 0] = {
          before: same[at - 1]?.index ?? -1,
          after: same[at + 1]?.index ?? -1,
        };
  }

  seedsIn({ first, end }: Span): number {
    return (this.#seedsBefore[end] ?? 0) - (this.#seedsBefore[first] ?? 0);
  }

  /**
   * Sets of leaves that may each stand once in every record of a run. Markup can be too uniform to tell slots apart, or
   * vary within a slot, so a leaf is offered in several sets, and the caller judges which of them are real.
   */
  anchorSets(candidates: L[]): L[][] {
    const sets: L[][] = [];
    for (const samePath of groupBy(candidates, ({ box }) => box.path).values()) {
      const slots = [...groupBy(samePath, slotOf).values()];
      for (const set of slots.length > 1 ? [samePath, ...slots] : slots) {
        const ranks = this.#byRank(set);
        sets.push(set, ...(ranks.length > 1 ? ranks.slice(0, 6) : []));
      }
    }
    return sets.filter((set) => set.length > 1);
  }

  /** Divides the page into a record for each anchor. The anchors share a path, and are in page order. */
  recordsAround(anchors: L[]): PageRecord<L>[] {
    const apart = anchors.map((anchor, at) => {
      const [before, after] = [anchors[at - 1]?.index ?? -1, anchors[at + 1]?.index ?? -1];
      const isAlone = (box: LeafBox): boolean => !holds(box, before) && !holds(box, after);
      let box = anchor.box;
      while (
        box.parent &&
        isAlone(box.parent) &&
        sizeOf(box.parent) <= MAX_RECORD_LEAVES &&
        !this.#hasTwin(box, box.parent)
      )
        box = box.parent;
      return { anchor, box };
    });
    const depths = apart.map(({ box }) => box.depth).sort((a, b) => b - a);
    const depth = depths[Math.floor(depths.length * MIN_DEPTH_SHARE)] ?? 0;
    const perBox = groupBy(anchors, ({ box }) => box);
    const records: PageRecord<L>[] = [];
    for (const { anchor, box: own } of apart) {
      const level = own.depth > depth && this.seedsIn(own) > 0 ? own.depth : depth;
      const box = closest(anchor.box, (above) => above.depth <= level) ?? own;
      // Lines of one element, parted by <br>, are records without a box of their own.
      const isLine = box === anchor.box && this.seedsIn(box) > 1 && (perBox.get(box)?.length ?? 0) > 1;
      const { first, end } = isLine ? { first: anchor.index, end: anchor.index + 1 } : box;
      if (end - first <= MAX_RECORD_LEAVES && first >= (records.at(-1)?.end ?? 0))
        records.push({ anchor, box: isLine ? { ...box, parent: box, first, end } : box, first, end });
    }
    let stretch = 0;
    const stretches = groupBy(records.keys(), (at) =>
      records[at]?.box.parent === records[at - 1]?.box.parent ? stretch : ++stretch,
    );
    for (const positions of stretches.values()) {
      const [from = 0, to = 0] = [positions[0], positions.at(-1)];
      this.#shareGaps(records.slice(from, to + 1), {
        first: records[from - 1]?.end ?? 0,
        end: records[to + 1]?.first ?? Infinity,
      });
    }
    return records;
  }

  /** Whether seeds like those in a span stand around it. They belong to another record, though that may have no anchor. */
  #hasTwin({ first, end }: Span, around: Span): boolean {
    const twins = this.#twins.slice(this.#seedsBefore[first], this.#seedsBefore[end]);
    return twins.some(
      ({ before, after }) => (before < first && holds(around, before)) || (after >= end && holds(around, after)),
    );
  }

  /** The first, second and later leaves of a set after each seed or within each seeded box. */
  #byRank(set: L[]): L[][] {
    let [rank, last, lastHost]: [number, number, LeafBox | undefined] = [0, 0, undefined];
    const ranks = groupBy(set, (leaf) => {
      const host = closest(leaf.box, (box) => this.seedsIn(box) > 0);
      const isFlat = host && sizeOf(host) > 12 && this.seedsIn({ first: last + 1, end: leaf.index + 1 }) > 0;
      rank = host === lastHost && !isFlat ? rank + 1 : 0;
      [last, lastHost] = [leaf.index, host];
      return rank;
    });
    return [...ranks.values()];
  }

  /**
   * Gives the text between sibling records to one of them, as in `<dt>` and `<dd>`, or a heading and its paragraphs.
   * It belongs to the record before, except from a seed of a kind that also stands before the first record.
   */
  #shareGaps(records: PageRecord<L>[], room: Span): void {
    const [head] = records;
    const parent = head?.box.parent;
    const gaps = records.filter((record, at) => {
      const gap = { first: record.end, end: records[at + 1]?.first ?? 0 };
      return sizeOf(gap) > 0 && !this.#hasTwin(record, gap);
    }).length;
    // Text between only a few of the records is no part of them.
    if (!head || !parent || gaps === 0 || gaps < (records.length - 1) * MIN_GAP_SHARE) return;
    const keyOf = (leaf: L): string => `${this.kindOf(leaf)} ${leaf.box.path}`;
    const lead = this.leaves.slice(Math.max(parent.first, room.first, head.first - MAX_LEAD_LEAVES), head.first);
    const leading = new Set(lead.filter(this.kindOf).map(keyOf));
    const repeated = new Set<string>();
    let widestGap = 0;
    for (const [at, record] of records.slice(1).entries()) {
      const before = records[at] ?? head;
      if (record.first - before.end > MAX_RECORD_LEAVES) continue;
      const leaders = this.leaves.slice(before.end, record.first).filter((leaf) => leading.has(keyOf(leaf)));
      for (const leaf of leaders) repeated.add(keyOf(leaf));
      record.first = leaders[0]?.index ?? record.first;
      widestGap = Math.max(widestGap, record.first - before.end);
      before.end = record.first;
    }
    head.first = lead.find((leaf) => repeated.has(keyOf(leaf)))?.index ?? head.first;
    const tail = records.at(-1) ?? head;
    tail.end = Math.min(parent.end, room.end, tail.end + widestGap);
  }
}
