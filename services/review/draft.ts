import type { Knex } from "knex";
import { NotFoundError, UsageError } from "../../engine/errors.ts";
import {
  type BlockLayout,
  flatten,
  type Layout,
  layoutOf,
  type RecordPayload,
  RecordView,
} from "../../engine/records/record-view.ts";
import { ancestorId, type PlacedRow } from "../../engine/records/rows.ts";
import { asText, digestOf, type Values } from "../../engine/values.ts";
import { suggest } from "../../rdf/diagnostic.ts";
import type { BlockPlan, FlatColumn, Plan } from "../../rdf/plan.ts";
import { type ContentRow, type ItemRow, table } from "./tables.ts";

const TITLE = /(title|headline|subject|name|标题|名称|题目)$/i;
const MAX_TITLE_LENGTH = 200;

/** As much of a rule as it takes to show and edit its records, whatever has become of the rule since. */
export interface Form {
  layout: Layout;
  block: BlockLayout;
}

/** The values that a person has given, by `filter.key`. */
export type Edits = Values;

/** A record in review: the site's version, and what people have made of it. */
export interface Draft {
  item: ItemRow;
  form: Form;
  source: RecordPayload;
  edits: Edits;
  /** The `ref`s of the linked records. */
  links: string[];
  /** The keys that the site has changed since the last decision. */
  changed: string[];
  page: string | null;
}

export function formOf(plan: Plan, block: BlockPlan): Form {
  return {
    layout: layoutOf(plan),
    block: { id: block.id, for: block.for, hashcode: block.hashcode, uses: block.uses },
  };
}

export const keyOf = ({ filter, id }: FlatColumn): string => `${filter}.${id}`;

export const isTitle = (key: string): boolean => TITLE.test(key);

/** The row that a field's value comes from. */
export function rowOf({ lineage, branches }: RecordPayload, filter: string): PlacedRow | undefined {
  return lineage.find((row) => row.filter === filter) ?? branches[filter]?.[0];
}

/** The row on whose page a record is best seen: its own, or for a row of a list, that of the one page it links to. */
export function homeRowOf({ lineage, branches }: RecordPayload): PlacedRow {
  const own = lineage.at(-1) as PlacedRow;
  const isDetail = ({ id, page }: PlacedRow): boolean =>
    page !== undefined && page !== own.page && ancestorId(id, lineage.length + 1) === id && id.startsWith(own.id);
  return Object.values(branches).find((rows) => rows.length === 1 && rows.every(isDetail))?.[0] ?? own;
}

export function withEdits({ layout }: Pick<Form, "layout">, source: RecordPayload, edits: Edits): RecordPayload {
  const payload = structuredClone(source);
  for (const column of layout.columns.filter((each) => keyOf(each) in edits)) {
    const { filter, id } = column;
    let row = rowOf(payload, filter);
    if (!row) {
      // A person may fill in a field of a branch that found nothing.
      const own = payload.lineage.at(-1) as PlacedRow;
      const values = Object.fromEntries((layout.keys[filter] ?? []).map((key) => [key, null]));
      row = { id: `${own.id}+${filter}/`, filter, values: { ...values, _url: own.values._url ?? null }, at: own.at };
      payload.branches[filter] = [row];
    }
    row.values[id] = edits[keyOf(column)] ?? null;
    // A person's value is neither counted from the clock nor unread, so no stored one takes its place.
    row.relative &&= row.relative.filter((key) => key !== id);
    row.unread &&= row.unread.filter((key) => key !== id);
    payload.unread &&= payload.unread.filter((each) => each !== filter);
  }
  return payload;
}

export function viewOf({ form, source, edits }: Pick<Draft, "form" | "source" | "edits">): RecordView {
  return new RecordView(form.layout, form.block, withEdits(form, source, edits));
}

export function columnNamed({ layout: { columns } }: Form, name: string): FlatColumn {
  const column = columns.find((each) => each.name === name || keyOf(each) === name);
  if (column) return column;
  const names = columns.map((each) => each.name);
  throw new UsageError("unknown-field", `the record has no field "${name}"; ${suggest(name, names, "its fields are")}`);
}

/** What a list shows of a record. */
export function labelOf(layout: Layout, payload: RecordPayload): { title: string; url: string } {
  const values = flatten(layout.columns, payload);
  const texts = layout.columns.filter(({ name, type }) => type === "text" && values[name] !== null);
  const column = texts.findLast(({ id }) => isTitle(id)) ?? texts[0];
  const url = asText(homeRowOf(payload).values._url).replaceAll("\0", "");
  const title = asText(column && values[column.name]).slice(0, MAX_TITLE_LENGTH);
  return { title: title.replace(/[\s\0]+/g, " ").trim() || url, url };
}

/** The columns of the queue that follow from a record's edited values. */
export function headOf(record: RecordView): Pick<ItemRow, "hashcode" | "title" | "url"> {
  return { hashcode: record.hashcode, ...labelOf(record.layout, record.payload) };
}

export async function saveForm(db: Knex, form: Form): Promise<string> {
  const id = digestOf(form);
  await table(db, "forms")
    .insert({ id, form: JSON.stringify(form) })
    .onConflict("id")
    .ignore();
  return id;
}

export async function loadForm(db: Knex, id: string): Promise<Form> {
  return JSON.parse((await table(db, "forms").where({ id }).first())?.form ?? "") as Form;
}

export function noSuchRecord(id: number | string): NotFoundError {
  return new NotFoundError("unknown-record", `there is no record ${id} in review; "sluice review" lists them`);
}

/** In a transaction, the record is locked until its end. */
export async function loadDraft(db: Knex, id: number): Promise<Draft> {
  const query = table(db, "items").where({ id }).first();
  const item = await (db.isTransaction ? query.forUpdate() : query);
  if (!item) throw noSuchRecord(id);
  const content = (await table(db, "contents").where({ item: id }).first()) as ContentRow;
  return {
    item,
    form: await loadForm(db, item.form),
    source: JSON.parse(content.payload) as RecordPayload,
    edits: JSON.parse(content.edits) as Edits,
    links: JSON.parse(content.links) as string[],
    changed: JSON.parse(content.changed) as string[],
    page: content.page,
  };
}
