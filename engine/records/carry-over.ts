// Puts stored values in the place of those that a run did not read, or only counted from the clock.
import { digestOf, type Value } from "../values.ts";
import type { RecordPayload, RecordView } from "./record-view.ts";
import { ancestorId, type PlacedRow } from "./rows.ts";

/** Gives the very same record if it has nothing to take from the stored one. */
export function carryOver(stored: RecordView, read: RecordView): RecordView {
  const { payload } = read;
  const isLoose = (row: PlacedRow): boolean => row.unread !== undefined || row.relative !== undefined;
  if (!payload.unread && !payload.lineage.some(isLoose) && !Object.values(payload.branches).flat().some(isLoose))
    return read;
  const merged: RecordPayload = {
    ...payload,
    lineage: payload.lineage.flatMap((row) => withStoredValues([row], stored.rowsOf(row.filter))),
    branches: {},
    unread: undefined,
  };
  for (const [filter, rows] of Object.entries(payload.branches)) {
    merged.branches[filter] = withStoredValues(rows, stored.rowsOf(filter));
    if (!payload.unread?.includes(filter)) continue;
    merged.branches[filter] = [...merged.branches[filter], ...rowsNotRead(filter, stored, read)].sort(inPageOrder);
    if (!(filter in stored.payload.branches) || stored.payload.unread?.includes(filter))
      (merged.unread ??= []).push(filter);
  }
  return read.with(merged);
}

/** What the search index holds of a record was made from the values that were read, so it must stay with those that stay. */
export function withStoredDocuments(stored: RecordView, record: RecordView): RecordView {
  const { lineage, branches } = record.payload;
  const keep = (rows: PlacedRow[]): PlacedRow[] =>
    rows.map((row, index) => ({ ...row, documents: stored.rowsOf(row.filter)[index]?.documents ?? row.documents }));
  return record.with({
    ...record.payload,
    lineage: lineage.flatMap((row) => keep([row])),
    branches: Object.fromEntries(Object.entries(branches).map(([filter, rows]) => [filter, keep(rows)])),
  });
}

const inPageOrder = (a: PlacedRow, b: PlacedRow): number => (a.id < b.id ? -1 : Number(a.id > b.id));

/** The stored rows of a branch that came from other pages than this run's did, moved to this run's place in the tree. */
function rowsNotRead(filter: string, stored: RecordView, read: RecordView): PlacedRow[] {
  const pages = new Set(read.rowsOf(filter).map(({ values }) => values._url));
  const [path = [], ownPath = []] = [read.layout.paths[filter], read.layout.paths[read.row.filter]];
  const depth = path.filter((id, index) => id === ownPath[index]).length;
  const moved = (id: string): string => ancestorId(read.row.id, depth) + id.slice(ancestorId(id, depth).length);
  return (stored.payload.branches[filter] ?? [])
    .filter(({ values }) => !pages.has(values._url))
    .map((row) => ({ ...row, id: moved(row.id), page: undefined, revisit: undefined }));
}

/** Each row takes from the stored row that has its other values or, in a list of the same length, its position. */
function withStoredValues(rows: PlacedRow[], stored: PlacedRow[]): PlacedRow[] {
  const loose = new Set(rows.flatMap(({ unread = [], relative = [] }) => [...unread, ...relative]));
  if (loose.size === 0) return rows;
  const firm = Object.keys(rows[0]?.values ?? {}).filter(
    (key) => !loose.has(key) && !/^(#|_url$)/.test(key) && key in (stored[0]?.values ?? {}),
  );
  const digest = ({ values }: PlacedRow): string => digestOf(firm.map((key) => values[key]));
  const alike = new Map<string, PlacedRow[]>();
  for (const row of stored) if (!alike.get(digest(row))?.push(row)) alike.set(digest(row), [row]);
  return rows.map((row, index) => {
    const twin = alike.get(digest(row))?.shift() ?? (rows.length === stored.length ? stored[index] : undefined);
    return twin ? takeFrom(twin, row) : row;
  });
}

function takeFrom(twin: PlacedRow, row: PlacedRow): PlacedRow {
  const values = { ...row.values };
  const relative = new Set(row.relative);
  const unread: string[] = [];
  for (const key of row.relative ?? []) if (isFilled(twin.values[key])) values[key] = twin.values[key] ?? null;
  for (const key of row.unread ?? []) {
    if (!(key in twin.values) || twin.unread?.includes(key)) unread.push(key);
    else {
      values[key] = twin.values[key] ?? null;
      if (twin.relative?.includes(key)) relative.add(key);
    }
  }
  return {
    ...row,
    values,
    unread: unread.length > 0 ? unread : undefined,
    relative: relative.size > 0 ? [...relative] : undefined,
  };
}

const isFilled = (value: Value | undefined): boolean => value !== undefined && value !== null;
