import type { PublishedRecord } from "../../engine/contracts/run-store.ts";
import { flatten, type Layout, type RecordPayload } from "../../engine/records/record-view.ts";
import type { Diagnostic } from "../../rdf/diagnostic.ts";
import type { FlatColumn, Plan } from "../../rdf/plan.ts";
import type { Caller } from "../users/roles.ts";
import type { TaskDetail, TaskRecord } from "./schemas.ts";

export function isoTime(instant: number | null | undefined): string | null {
  return typeof instant === "number" ? new Date(instant).toISOString() : null;
}

/** A line of a rule may hold a password, and only an admin may read rules. */
export function shownTo<Item extends { diagnostics: Diagnostic[] }>({ role }: Caller, item: Item): Item {
  if (role === "admin") return item;
  return { ...item, diagnostics: item.diagnostics.map((each) => ({ ...each, sourceLine: "" })) };
}

export function columnsOf(columns: FlatColumn[]): TaskDetail["columns"] {
  return columns.map(({ name, filter, id, type, array }) => ({ name, filter, key: id, type, array }));
}

export function shapeOf(plan: Plan): Pick<TaskDetail, "filters" | "columns" | "databases"> {
  return {
    filters: plan.filters.map((filter) => ({
      id: filter.id,
      parent: filter.path.at(-2) ?? null,
      children: filter.children,
      class: filter.class?.name ?? null,
      keys: filter.columns.map(({ id }) => id),
    })),
    columns: columnsOf(plan.columns),
    databases: plan.blocks.map((block) => ({
      id: block.id,
      for: block.for,
      dialect: block.connection?.dialect ?? null,
      table: block.table ?? null,
      review: block.review !== undefined,
      isDefault: block.id === plan.output,
    })),
  };
}

export function recordViewOf(
  { hashcode, block, publishedAt, payload }: PublishedRecord,
  { columns, blocks }: Layout,
): TaskRecord {
  const parsed = JSON.parse(payload) as RecordPayload;
  return {
    hashcode,
    database: blocks.find(({ id }) => id === block)?.name ?? block,
    publishedAt: new Date(publishedAt).toISOString(),
    url: String(parsed.lineage.at(-1)?.values._url ?? ""),
    missingSince: isoTime(parsed.missing?.since),
    values: flatten(columns, parsed),
  };
}
