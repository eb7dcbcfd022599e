import type { BlockPlan, FlatColumn, KeyReference, MissingMode, Plan } from "../../rdf/plan.ts";
import type { ScrapedRecord } from "../contracts/database-task.ts";
import type { IndexDocument } from "../contracts/filter-thread.ts";
import { SluiceError } from "../errors.ts";
import { resolve, type Scope } from "../templates.ts";
import { asList, asText, digestOf, digestOfText, type Value, type Values } from "../values.ts";
import type { BlockPast } from "./block-past.ts";
import { ancestorId, type Lineage, type PlacedRow } from "./rows.ts";

export type BlockLayout = Pick<BlockPlan, "id" | "for" | "hashcode" | "uses"> & {
  hashcodeIsDefault?: boolean;
  past?: BlockPast;
};

/** As much of a plan as it takes to read its records. It is stored with each run, so it holds no secrets. */
export interface Layout {
  task: string;
  timezone?: string;
  /** Each filter's line of ancestors. */
  paths: Record<string, string[]>;
  keys: Record<string, string[]>;
  columns: FlatColumn[];
  /** `name` is what the rule calls a block, where that is not the id under which it is stored. */
  blocks: (Pick<BlockPlan, "id" | "for"> & { name?: string })[];
  output: string;
}

/** A record that a person has linked to another in review. */
export type Link = { task: string; hashcode: string; url: string; title: string };

/** The key that gives a record's links, as JSON. */
export const LINKS = "_links";

/** A record as it is stored. */
export interface RecordPayload {
  /** The start of its run. */
  now: number;
  lineage: Lineage;
  /** The rows that it needs from off its own line, by filter. */
  branches: Record<string, PlacedRow[]>;
  links?: Link[];
  /** The branches that lack the rows of a page which was not to be had. */
  unread?: string[];
  /** A digest of the parts of its hashcode that are no keys, if it has any. */
  constants?: string;
  missing?: { since: number; mode: MissingMode };
}

export const nameOf = ({ filter, key }: Pick<KeyReference, "filter" | "key">): string => `${filter}.${key}`;

export function identityKeys({ hashcode }: Pick<BlockPlan, "hashcode">): KeyReference[] {
  return hashcode.filter((reference) => reference.kind === "key");
}

export function layoutOf(plan: Omit<Plan, "blocks"> & { blocks: Layout["blocks"] }): Layout {
  return {
    task: plan.id,
    timezone: plan.timezone,
    paths: Object.fromEntries(plan.filters.map(({ id, path }) => [id, path])),
    keys: Object.fromEntries(plan.filters.map(({ id, columns }) => [id, columns.map((column) => column.id)])),
    columns: plan.columns,
    blocks: plan.blocks.map((block) => ({
      id: block.id,
      for: block.for,
      name: block.name === block.id ? undefined : block.name,
    })),
    output: plan.output,
  };
}

export function rowsIn({ lineage, branches }: Pick<RecordPayload, "lineage" | "branches">): PlacedRow[] {
  return lineage.concat(...Object.values(branches));
}

/** A record with every key under its column's name. */
export function flatten(columns: FlatColumn[], { lineage, branches }: RecordPayload): Values {
  const rowOf = (filter: string): PlacedRow | undefined =>
    lineage.find((row) => row.filter === filter) ?? branches[filter]?.[0];
  return Object.fromEntries(columns.map(({ name, filter, id }) => [name, rowOf(filter)?.values[id] ?? null]));
}

/** Reads a stored record as one block sees it. */
export class RecordView implements ScrapedRecord {
  readonly row: PlacedRow;
  readonly #groups = new Map<string, Map<string, PlacedRow[]>>();
  #ownHashcode: string | undefined;
  #digest: string | undefined;

  /** @param before The version that was published last, once the record has been compared with it. */
  constructor(
    readonly layout: Layout,
    readonly block: BlockLayout,
    readonly payload: RecordPayload,
    private readonly known?: { hashcode: string; digest?: string },
    readonly before?: RecordView,
  ) {
    this.#digest = known?.digest;
    this.row = payload.lineage.at(-1) as PlacedRow;
  }

  /** The same record with other contents. */
  with(payload: RecordPayload): RecordView {
    return new RecordView(this.layout, this.block, payload, this.known && { hashcode: this.known.hashcode });
  }

  /** This reading as the next version of a stored record. */
  after(stored: RecordView | undefined): RecordView {
    return this.under(stored?.hashcode ?? this.hashcode, stored);
  }

  under(hashcode: string, before?: RecordView): RecordView {
    return new RecordView(this.layout, this.block, this.payload, { hashcode, digest: this.#digest }, before);
  }

  get identity(): Value[] {
    const scope = this.scope();
    // A date that is counted from the clock is another at each reading.
    return this.block.hashcode.map((reference) =>
      reference.kind === "key" && this.readingOf(reference) === "relative"
        ? `relative ${this.row.twin ?? 0}`
        : resolve(reference, scope),
    );
  }

  /** The one that it was first published under. */
  get hashcode(): string {
    return this.known?.hashcode ?? this.ownHashcode;
  }

  /** The one that its values give under the present rule. */
  get ownHashcode(): string {
    return (this.#ownHashcode ??= digestOf([this.layout.task, this.block.id, this.identity]));
  }

  get constants(): string | undefined {
    const parts = this.block.hashcode.filter((reference) => reference.kind !== "key");
    return parts.length > 0 ? digestOf(parts.map((part) => resolve(part, this.scope()))) : undefined;
  }

  get source(): string | undefined {
    return this.payload.lineage[0]?.source;
  }

  /** Differs when the record has changed. Keys without a value are left out, so that adding one changes nothing. */
  get digest(): string {
    if (this.#digest !== undefined) return this.#digest;
    let text = "";
    for (const use of this.block.uses) {
      const value = this.#valueOf(use, this.row);
      // Escaping a long text as JSON costs more than hashing it. Its length keeps it apart from what follows.
      const spelled = typeof value === "string" ? `${value.length}:${value}` : JSON.stringify(value);
      if (value !== null) text += `${use.filter}.${use.key}=${spelled};`;
    }
    if (this.payload.links?.length) text += this.links;
    return (this.#digest = digestOfText(text));
  }

  get extractedAt(): number {
    return this.row.at;
  }

  get url(): string {
    return String(this.row.values._url ?? "");
  }

  get values(): Values {
    return flatten(this.layout.columns, this.payload);
  }

  get old(): Values | null {
    return this.before?.values ?? null;
  }

  get links(): string {
    return JSON.stringify(this.payload.links ?? []);
  }

  get documents(): IndexDocument[] {
    return rowsIn(this.payload).flatMap((row) => row.documents ?? []);
  }

  /** False for a record that an earlier version of the rule extracted, if it lacks what the block now asks of it. */
  get fitsBlock(): boolean {
    const keys = [...this.block.uses, ...identityKeys(this.block)];
    return this.row.filter === this.block.for && keys.every((key) => this.#holds(key));
  }

  /** Whether it was stored before the last edit of one of the block's keys, or before an upgrade. */
  get isOfEarlierRule(): boolean {
    const keys = Object.values(this.block.past?.keys ?? {});
    return this.isOfFirstFormat || keys.some(({ readSince = 0 }) => this.payload.now < readSince);
  }

  get isOfFirstFormat(): boolean {
    return this.payload.now < (this.block.past?.upgradedAt ?? 0);
  }

  /** Whether the rule that extracted it had the key, and its block used it. */
  has(key: KeyReference): boolean {
    return this.#holds(key) && this.payload.now >= (this.block.past?.keys[nameOf(key)]?.usedSince ?? 0);
  }

  /** Whether the key has been given another selector, type, class or reader since. */
  wasEdited(key: KeyReference): boolean {
    return this.payload.now < (this.block.past?.keys[nameOf(key)]?.readSince ?? 0);
  }

  /** Whether the same page might give another value today. */
  wasReadOtherwise(key: KeyReference): boolean {
    return this.isOfFirstFormat || this.wasEdited(key);
  }

  /** A key that was `read` has a value or is absent. An `unread` one says nothing. */
  readingOf(key: KeyReference): "read" | "relative" | "unread" {
    const rows = this.rowsOf(key.filter).slice(0, key.all ? undefined : 1);
    const isBranchUnread = this.payload.unread?.includes(key.filter) && (key.all || rows.length === 0);
    if (isBranchUnread || !this.has(key) || rows.some(({ unread }) => unread?.includes(key.key))) return "unread";
    return rows.some(({ relative }) => relative?.includes(key.key)) ? "relative" : "read";
  }

  isEmpty(key: KeyReference): boolean {
    const fallback = this.block.past?.keys[nameOf(key)]?.fallback;
    return asList(this.valueAt(key)).every((value) => asText(value) === fallback);
  }

  valueAt(key: KeyReference): Value {
    return this.#valueOf(key, this.row);
  }

  get(reference: string): Value {
    const [, filter = "", key = "", brackets] = /^(?:\$\{)?([^.]+)\.(.+?)(\[\])?\}?$/.exec(reference) ?? [];
    if (!this.layout.keys[filter]?.concat("_url", LINKS).includes(key))
      throw new SluiceError("unknown-key", `the task has no key "${reference}": write filter.key`);
    return this.#valueOf({ kind: "key", filter, key, all: Boolean(brackets) }, this.row);
  }

  /** References as they read from one row: the record's own, or one that a `<sql for>` is at. */
  scope(from: PlacedRow = this.row): Scope {
    return {
      clock: { now: this.payload.now, timezone: this.layout.timezone },
      key: (reference) => this.#valueOf(reference, from),
      old: (reference) => this.#oldValueOf(reference, from),
    };
  }

  /** The rows of a filter that lie under the nearest ancestor which it shares with `from`. */
  rowsOf(filter: string, from: PlacedRow = this.row): PlacedRow[] {
    const own = this.payload.lineage.find((row) => row.filter === filter);
    if (own) return [own];
    const rows = this.payload.branches[filter] ?? [];
    if (from === this.row) return rows;
    const [path = [], fromPath = []] = [this.layout.paths[filter], this.layout.paths[from.filter]];
    const depth = path.filter((id, index) => id === fromPath[index]).length;
    let group = this.#groups.get(`${depth}:${filter}`);
    if (!group) {
      this.#groups.set(`${depth}:${filter}`, (group = new Map<string, PlacedRow[]>()));
      for (const row of rows) {
        const siblings = group.get(ancestorId(row.id, depth));
        if (siblings) siblings.push(row);
        else group.set(ancestorId(row.id, depth), [row]);
      }
    }
    return group.get(ancestorId(from.id, depth)) ?? [];
  }

  #holds({ filter, key }: KeyReference): boolean {
    if (key === LINKS) return true;
    const row = this.payload.lineage.find((candidate) => candidate.filter === filter);
    return (row ? [row] : this.payload.branches[filter])?.every(({ values }) => key in values) ?? false;
  }

  /** From a row of a branch, the earlier version is read at the row that had the same position. */
  #oldValueOf(reference: KeyReference, from: PlacedRow): Value {
    const { before } = this;
    const twin = from === this.row ? before?.row : before?.rowsOf(from.filter)[this.rowsOf(from.filter).indexOf(from)];
    return before && twin ? before.#valueOf(reference, twin) : null;
  }

  #valueOf({ filter, key, all }: KeyReference, from: PlacedRow): Value {
    if (key === LINKS && !this.layout.keys[filter]?.includes(key)) return this.links;
    const rows = this.rowsOf(filter, from);
    return all ? (rows.map(({ values }) => values[key] ?? null) as Value) : (rows[0]?.values[key] ?? null);
  }
}
