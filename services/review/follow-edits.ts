// A run derives things from a key before anyone edits it: other keys, index documents, and the rows of filters that read
// its text. Each such filter is run on the site's value and on the edited one, and what differs is applied to the record.
import { isDeepStrictEqual } from "node:util";
import type { IndexDocument } from "../../engine/contracts/filter-thread.ts";
import { type RecordPayload, rowsIn } from "../../engine/records/record-view.ts";
import { ordinal, type PlacedRow } from "../../engine/records/rows.ts";
import type { Scope } from "../../engine/templates.ts";
import { asList, digestOf, sourceName, type Value, type Values } from "../../engine/values.ts";
import { isWebAddress, resolveAddress } from "../../engine/web/address.ts";
import type { ExtractedRow } from "../../engine/workers/protocol.ts";
import { ANALYSED } from "../../filters/index/analysed.ts";
import { computeKey, type Results } from "../../filters/keys/expression.ts";
import { takeKey } from "../../filters/keys/key.ts";
import { filterOf, type FilterPlan, keysIn, type Plan, templatesOfKey } from "../../rdf/plan.ts";
import type { Content } from "../../search/document.ts";
import { contentOf } from "./dependent-fields.ts";
import { isTitle, rowOf } from "./draft.ts";
import type { TaskResources } from "./task-resources.ts";
import { cutPassages, withoutPassages } from "./mirror.ts";

/** Changes `edited`, which is `source` with the edits. */
export async function followEdits(
  resources: TaskResources,
  source: RecordPayload,
  edited: RecordPayload,
): Promise<void> {
  const isEdited = editedKeys(source, edited);
  await recomputeKeys(resources.plan, source, edited);
  patchPlainDocuments(source, edited);
  for (const filter of resources.plan.filters.filter(({ id }) => id in edited.branches)) {
    const input = filter.inputs.find((each) => each.kind === "key");
    const references = filter.sink ? filter.keys.flatMap(templatesOfKey).flatMap(keysIn) : [];
    if (!input || ![input, ...references].some(isEdited)) continue;
    const [holder, value] = [rowOf(edited, input.filter), rowOf(source, input.filter)?.values[input.key]];
    // Only the first row of a branch can be edited.
    const parent = rowOf(edited, filter.path.at(-2) ?? "");
    if (!holder || !parent) continue;
    const rows = (edited.branches[filter.id] ?? []).filter(({ id }) => id.startsWith(parent.id));
    const readsText =
      input.use === "read" || (input.use === "either" && !asList(value).map(String).every(isWebAddress));
    const run = (payload: RecordPayload): Promise<ExtractedRow[]> =>
      runOn(resources, filter, payload, input.filter, readsText ? input.key : undefined);
    if (!readsText && isEdited(input) && holder.values[input.key] === null) remove(edited, rows);
    else if (readsText || filter.sink) {
      const [before, after] = [await run(source), await run(edited)];
      if (!filter.sink) replaceRows(edited, parent, filter, rows, before, after);
      else if (before.length === after.length) patchIndexRows(rows, before, after);
      else {
        remove(edited, rows);
        placeRows(edited, parent, filter.id, after);
      }
    }
  }
  cutFromDocuments(resources.plan, source, edited);
}

function editedKeys(source: RecordPayload, edited: RecordPayload): (key: { filter: string; key: string }) => boolean {
  return ({ filter, key }) =>
    !isDeepStrictEqual(rowOf(source, filter)?.values[key], rowOf(edited, filter)?.values[key]);
}

/** A key with a `value` or an `expr` that refers to an edited key is worked out again, unless it was edited itself. */
async function recomputeKeys(plan: Plan, source: RecordPayload, edited: RecordPayload): Promise<void> {
  const isEdited = editedKeys(source, edited);
  const clock = { now: edited.now, timezone: plan.timezone };
  const computed: Results = new Map();
  const scope: Scope = { clock, computed, key: ({ filter, key }) => rowOf(edited, filter)?.values[key] ?? null };
  for (const filter of plan.filters.filter(({ sink }) => !sink)) {
    const row = rowOf(edited, filter.id);
    if (!row) continue;
    const resolve = (link: string): string | null => resolveAddress(link, String(row.values._url));
    for (const key of filter.keys.filter(({ attempts }) => attempts.every(({ select }) => select?.kind === "value"))) {
      const isStale = templatesOfKey(key).flatMap(keysIn).some(isEdited);
      if (!isStale || isEdited({ filter: filter.id, key: key.id })) continue;
      await computeKey(key, scope, computed, filter.timeoutMs);
      row.values[key.id] = takeKey(key, [], scope, { clock, resolve, warn: () => undefined }).value;
    }
  }
}

/** A document that was made from the page itself, and not from a key, still has the passages that were cut. */
function cutFromDocuments(plan: Plan, source: RecordPayload, edited: RecordPayload): void {
  const passages = plan.columns.flatMap((column) => {
    const [before, after] = [source, edited].map((each) =>
      contentOf(column, rowOf(each, column.filter)?.values[column.id]),
    );
    if (!before || before.source === after?.source || isTitle(column.id)) return [];
    return cutPassages({ before: before.source, after: after?.source ?? "", format: before.format });
  });
  const without = <Item>(fields: Record<string, Item>): Record<string, Item | string> => {
    const cut = ([name, value]: [string, Item]): [string, Item | string] =>
      typeof value === "string" && ["body", "describe"].includes(name)
        ? [name, withoutPassages({ source: value, format: "text" }, passages) ?? ""]
        : [name, value];
    return Object.fromEntries(Object.entries(fields).map(cut));
  };
  for (const row of passages.length > 0 ? rowsIn(edited) : [])
    row.documents = row.documents?.map((document) => {
      const analysed = document[ANALYSED] as Content | undefined;
      const shortened = analysed && { ...analysed, fields: without(analysed.fields) };
      const patched = shortened && patchDocument(document, document, { ...document, [ANALYSED]: shortened });
      return without(patched ?? document);
    });
}

/** Without a key the filter reads a page or a file that no edit changes, and only its own keys matter. */
async function runOn(
  resources: TaskResources,
  filter: FilterPlan,
  payload: RecordPayload,
  holder: string,
  key: string | undefined,
): Promise<ExtractedRow[]> {
  const above = filter.path.slice(0, -1).flatMap((id) => rowOf(payload, id) ?? []);
  const values = rowOf(payload, holder)?.values ?? {};
  const type = filterOf(resources.plan, holder).columns.find(({ id }) => id === key)?.type;
  const rows: ExtractedRow[] = [];
  for (const text of key === undefined ? ["-"] : asList(values[key]).map(String)) {
    const contentType = type === "html" || type === "raw" || filter.sink ? "text/html" : "text/plain";
    const page = { url: String(values._url), contentType, charset: "utf-8", bytes: Buffer.from(text) };
    const { results } = await resources.extract(filter.id, { kind: "page", status: 200, ...page }, above, payload.now);
    rows.push(...(results[0]?.rows ?? []));
  }
  return rows;
}

function patchIndexRows(rows: PlacedRow[], before: ExtractedRow[], after: ExtractedRow[]): void {
  for (const [index, row] of rows.entries()) {
    const [was, is] = [before[index] ?? before[0], after[index] ?? after[0]];
    if (!was || !is) continue;
    row.values = patch(row.values, was.values, is.values);
    row.documents = row.documents?.map((each, nth) => patchDocument(each, was.documents?.[nth], is.documents?.[nth]));
  }
}

function patchDocument(stored: IndexDocument, was: IndexDocument = {}, is: IndexDocument = {}): IndexDocument {
  const [kept, before, after] = [stored, was, is].map((document) => document[ANALYSED] as Content | undefined);
  const patched = patch(stored, was, is);
  if (!kept || !before || !after) return patched;
  // Left without its analysis, the document is analysed again when it is indexed.
  const weight = before.weight === after.weight ? kept.weight : after.weight;
  return { ...patched, [ANALYSED]: { fields: patch(kept.fields, before.fields, after.fields), weight } };
}

/** Makes in `stored` the changes that lead from `was` to `is`. */
function patch<Item>(
  stored: Record<string, Item>,
  was: Record<string, Item>,
  is: Record<string, Item>,
): Record<string, Item> {
  const isChanged = ([name]: [string, Item]): boolean => !isDeepStrictEqual(was[name], is[name]);
  const kept = Object.entries(stored).filter((entry) => !isChanged(entry));
  return Object.fromEntries([...kept, ...Object.entries(is).filter(isChanged)]);
}

function replaceRows(
  payload: RecordPayload,
  parent: PlacedRow,
  filter: FilterPlan,
  rows: PlacedRow[],
  before: ExtractedRow[],
  after: ExtractedRow[],
): void {
  const nameOf = ({ values }: { values: Values }): string => digestOf(filter.columns.map(({ id }) => values[id]));
  const [was, is] = [new Set(before.map(nameOf)), new Set(after.map(nameOf))];
  const gone = rows.filter((row) => was.has(nameOf(row)) && !is.has(nameOf(row)));
  remove(payload, gone);
  const added = after.filter((row) => !was.has(nameOf(row)));
  placeRows(payload, parent, filter.id, added);
}

/** Adds rows, and those that were read from their text, to the branches that the record has. */
export function placeRows(payload: RecordPayload, parent: PlacedRow, filter: string, rows: ExtractedRow[]): void {
  for (const [index, { values, documents, children = [] }] of rows.entries()) {
    const row: PlacedRow = { id: `${parent.id}~${filter}${ordinal(index)}/`, filter, values, documents, at: parent.at };
    payload.branches[filter]?.push(row);
    for (const child of children) placeRows(payload, row, child.filter, child.rows);
  }
}

/** With the rows below them. */
function remove({ branches }: RecordPayload, gone: PlacedRow[]): void {
  for (const [filter, rows] of Object.entries(branches))
    branches[filter] = rows.filter((row) => !gone.some(({ id }) => row.id.startsWith(id)));
}

/** A plug-in's document cannot be made again without its page, so a field that repeats a key follows that key. */
function patchPlainDocuments(source: RecordPayload, edited: RecordPayload): void {
  const replacements = new Map<unknown, Value>();
  const originals = new Map(rowsIn(source).map(({ id, values }) => [id, values]));
  for (const row of rowsIn(edited)) {
    const before = originals.get(row.id) ?? {};
    for (const [key, value] of Object.entries(row.values)) {
      if (isDeepStrictEqual(value, before[key])) continue;
      if (typeof before[key] === "string") replacements.set(before[key], value);
      // What was cut must not live on in the markup that was kept for other filters.
      if (sourceName(key) in row.values) row.values[sourceName(key)] = null;
    }
  }
  for (const document of rowsIn(edited).flatMap(({ documents = [] }) => documents))
    for (const [field, value] of Object.entries(document))
      if (replacements.has(value)) document[field] = replacements.get(value) ?? null;
}
