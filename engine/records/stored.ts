import type { StoredRecord } from "../contracts/run-store.ts";
import type { Values } from "../values.ts";
import { flatten, type Layout, type RecordPayload } from "./record-view.ts";

const PAGE_SIZE = 500;

/** Walks through stored records a page at a time. It can be read again for those that have come since. */
export class RecordCursor {
  #lastId = 0;

  constructor(
    private readonly layout: Layout,
    private readonly readPage: (afterId: number, limit: number) => Promise<StoredRecord[]>,
  ) {}

  async *[Symbol.asyncIterator](): AsyncGenerator<Values> {
    for (let page; (page = await this.readPage(this.#lastId, PAGE_SIZE)).length > 0;) {
      for (const { id, payload } of page) {
        this.#lastId = id;
        yield flatten(this.layout.columns, JSON.parse(payload) as RecordPayload);
      }
    }
  }
}
