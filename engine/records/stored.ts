import type { FlatColumn } from "../../rdf/plan.ts";
import type { StoredRecord } from "../contracts/run-store.ts";
import { parseKeepingDigits } from "../exact-numbers.ts";
import type { ExportedRecord, Json, Values } from "../values.ts";
import { flatten, type Layout, type RecordPayload } from "./record-view.ts";

const PAGE_SIZE = 500;

/** A flattened record with the JSON text of its `json` keys parsed. */
export function exported(columns: FlatColumn[], values: Values): ExportedRecord {
  let record: ExportedRecord = values;
  for (const { name, type } of columns) {
    const text = values[name];
    if (type === "json" && typeof text === "string") record = { ...record, [name]: nested(text) };
  }
  return record;
}

function nested(text: string): Json {
  try {
    return parseKeepingDigits(text);
  } catch {
    // The record was stored while the key had another type.
    return text;
  }
}

/** Walks through stored records a page at a time. It can be read again for those that have come since. */
export class RecordCursor {
  #lastId = 0;

  constructor(
    private readonly layout: Layout,
    private readonly readPage: (afterId: number, limit: number) => Promise<StoredRecord[]>,
  ) {}

  async *[Symbol.asyncIterator](): AsyncGenerator<ExportedRecord> {
    for (let page; (page = await this.readPage(this.#lastId, PAGE_SIZE)).length > 0;) {
      for (const { id, payload } of page) {
        this.#lastId = id;
        yield exported(this.layout.columns, flatten(this.layout.columns, JSON.parse(payload) as RecordPayload));
      }
    }
  }
}
