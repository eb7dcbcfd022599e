// The log of a task's changes, as people and programs are shown it.
import { setImmediate as nextTurn } from "node:timers/promises";
import { encodeRecords, type Format } from "../../adapters/files/export.ts";
import { readDate } from "../../dates/read-date.ts";
import type { ChangeFilter, RunStore, StoredChange } from "../../engine/contracts/run-store.ts";
import { UsageError } from "../../engine/errors.ts";
import type { Change } from "../../engine/records/decide.ts";
import { flatten, type Layout, type RecordPayload } from "../../engine/records/record-view.ts";
import { exported } from "../../engine/records/stored.ts";
import { inZone, shift } from "../../engine/time.ts";
import { asText, type ExportedRecord } from "../../engine/values.ts";
import { parsePeriod } from "../../rdf/compile/references.ts";
import { chooseBlock } from "./records.ts";

const PAGE_SIZE = 100;

export type ChangeQuery = Omit<ChangeFilter, "task" | "block"> & { database?: string };

export type ShownChange = {
  change: Change;
  run: number;
  at: string;
  hashcode: string;
  url: string;
  record: ExportedRecord;
  /** Of a changed record. */
  old: ExportedRecord | null;
  /** The record was missing until this change. */
  returned?: true;
};

/** A number is a run, after which the changes begin. A time without an offset is in the task's zone, or this machine's. */
export function stretchSince(since: string, timezone: string | undefined): Pick<ChangeQuery, "fromRun" | "since"> {
  if (/^\d{1,7}$/.test(since.trim())) return { fromRun: Number(since) + 1 };
  const clock = { now: Date.now(), timezone: timezone ?? Intl.DateTimeFormat().resolvedOptions().timeZone };
  const period = parsePeriod(since);
  if (period)
    return { since: shift(inZone(clock.now, timezone), { ...period, amount: -Math.abs(period.amount) }).getTime() };
  const date = readDate(since, clock).value;
  const time = typeof date === "string" && !date.includes("T") ? readDate(`${date} 00:00`, clock).value : date;
  if (typeof time === "string") return { since: Date.parse(time) };
  throw new UsageError(
    "usage",
    `"${since}" is no run and no time; write a run's number, a date such as 2026-03-01, or a period such as 7d`,
  );
}

export async function listChanges(
  store: RunStore,
  layout: Layout,
  query: ChangeQuery,
): Promise<(ShownChange & { id: number })[]> {
  const changes = await store.changes({ ...query, task: layout.task, block: chooseBlock(layout, query.database) });
  return changes.map((change) => ({ id: change.id, ...show(layout, change) }));
}

/** The oldest first, as the bytes of a file. A format with columns has a record's earlier values beside its present ones. */
export function encodeChanges(
  store: RunStore,
  layout: Layout,
  { format, ...query }: Omit<ChangeQuery, "limit"> & { format: Format },
  warn: (message: string) => void,
): AsyncGenerator<string | Uint8Array> {
  const block = chooseBlock(layout, query.database);
  const heads = [
    { name: "change", type: "text" },
    { name: "run", type: "integer" },
    { name: "at", type: "datetime" },
  ] as const;
  const nameOf = (name: string): string => (heads.some((head) => head.name === name) ? `record.${name}` : name);
  const flat = ({ change, run, at, record, old }: ShownChange): ExportedRecord => {
    const row: ExportedRecord = { change, run, at };
    for (const { name } of layout.columns)
      Object.assign(row, { [nameOf(name)]: record[name], [`old.${name}`]: old?.[name] });
    return row;
  };
  async function* all(): AsyncGenerator<ExportedRecord> {
    for (let after: number | undefined; ; await nextTurn()) {
      const page = await store.changes({ ...query, task: layout.task, block, after, limit: PAGE_SIZE });
      for (const change of page) yield format.startsWith("json") ? show(layout, change) : flat(show(layout, change));
      if (page.length < PAGE_SIZE) return;
      after = page.at(-1)?.id;
    }
  }
  const columns = [
    ...heads.map((head) => ({ ...head, array: false })),
    ...layout.columns.map((column) => ({ ...column, name: nameOf(column.name) })),
    ...layout.columns.map((column) => ({ ...column, name: `old.${column.name}` })),
  ];
  return encodeRecords(format, columns, all(), warn);
}

function show({ columns }: Layout, { change, run, at, hashcode, payload, old }: StoredChange): ShownChange {
  const [now, before] = [payload, old].map((text) => JSON.parse(text ?? "null") as RecordPayload | null);
  const valuesOf = (version: RecordPayload): ExportedRecord => exported(columns, flatten(columns, version));
  return {
    change,
    run,
    at: new Date(at).toISOString(),
    hashcode,
    url: asText(now?.lineage.at(-1)?.values._url),
    record: now ? valuesOf(now) : {},
    old: change === "changed" && before ? valuesOf(before) : null,
    ...(change === "changed" && before?.missing && { returned: true }),
  };
}
