import type { BlockPlan, FlatColumn, KeyReference, Plan } from "../../rdf/plan.ts";
import type { ScrapedRecord } from "../contracts/database-task.ts";
import type { IndexDocument } from "../contracts/filter-thread.ts";
import { SluiceError } from "../errors.ts";
import { resolve, type Scope } from "../templates.ts";
import { digestOf, digestOfText, type Value, type Values } from "../values.ts";
import { ancestorId, type Lineage, type PlacedRow } from "./rows.ts";

export type BlockLayout = Pick<BlockPlan, "id" | "for" | "hashcode" | "uses">;

/** As much of a plan as it takes to read its records. It is stored with each run, so it holds no secrets. */
export interface Layout {
  task: string;
  timezone?: string;
  /** Each filter's line of ancestors. */
  paths: Record<string, string[]>;
  keys: Record<string, string[]>;
  columns: FlatColumn[];
  blocks: Pick<BlockPlan, "id" | "for">[];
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
}

export function layoutOf(plan: Plan): Layout {
  return {
    task: plan.id,
    timezone: plan.timezone,
    paths: Object.fromEntries(plan.filters.map(({ id, path }) => [id, path])),
    keys: Object.fromEntries(plan.filters.map(({ id, columns }) => [id, columns.map((column) => column.id)])),
    columns: plan.columns,
    blocks: plan.blocks.map((block) => ({ id: block.id, for: block.for })),
    output: plan.output,
  };
}

export function rowsIn({ lineage, branches }: RecordPayload): PlacedRow[] {
  return [...lineage, ...Object.values(branches).flat()];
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
  #hashcode: string | undefined;
  #digest: string | undefined;

  constructor(
    readonly layout: Layout,
    readonly block: BlockLayout,
    readonly payload: RecordPayload,
    known?: { hashcode: string; digest: string },
  ) {
    this.#hashcode = known?.hashcode;
    this.#digest = known?.digest;
    this.row = payload.lineage.at(-1) as PlacedRow;
  }

  get identity(): Value[] {
    const scope = this.scope();
    return this.block.hashcode.map((reference) => resolve(reference, scope));
  }

  get hashcode(): string {
    return (this.#hashcode ??= digestOf([this.layout.task, this.block.id, this.identity]));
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

  get links(): string {
    return JSON.stringify(this.payload.links ?? []);
  }

  get documents(): IndexDocument[] {
    return rowsIn(this.payload).flatMap((row) => row.documents ?? []);
  }

  /** False for a record that an earlier version of the rule extracted, if it lacks what the block now asks of it. */
  get fitsBlock(): boolean {
    const references = [...this.block.uses, ...this.block.hashcode.filter((reference) => reference.kind === "key")];
    const has = ({ filter, key }: KeyReference): boolean => {
      const row = this.payload.lineage.find((candidate) => candidate.filter === filter);
      return (row ? [row] : this.payload.branches[filter])?.every(({ values }) => key in values) ?? false;
    };
    return this.row.filter === this.block.for && references.every(has);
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

  #valueOf({ filter, key, all }: KeyReference, from: PlacedRow): Value {
    if (key === LINKS && !this.layout.keys[filter]?.includes(key)) return this.links;
    const rows = this.rowsOf(filter, from);
    return all ? (rows.map(({ values }) => values[key] ?? null) as Value) : (rows[0]?.values[key] ?? null);
  }
}
