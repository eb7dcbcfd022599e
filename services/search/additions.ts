import { ConflictError } from "../../engine/errors.ts";
import { KeyedQueue } from "../../engine/waiting.ts";
import { type SearchDocument, textOf } from "../../search/document.ts";
import type { SearchService } from "../../search/service.ts";
import type { AddResult } from "../../search/store/writer.ts";
import type { IndexPlace } from "../subscriptions/matching.ts";

/** Adds the documents that people and programs send to a server. */
export class Additions {
  /** Additions take turns, so that of two people who add one id the second is told. */
  readonly #queue = new KeyedQueue();

  constructor(
    private readonly search: SearchService,
    private readonly place: IndexPlace,
  ) {}

  async add(documents: SearchDocument[], { replace }: { replace: boolean }): Promise<AddResult> {
    const { NewDocuments } = await import("../subscriptions/new-documents.ts");
    const leave = await this.#queue.enter("");
    try {
      const news = await NewDocuments.open(this.search, this.place);
      for (const document of documents) {
        const id = textOf(document.id);
        if (!replace && (await this.search.document(id)))
          throw new ConflictError(
            "exists",
            `there is already a document with the id "${id}"; choose another id, or replace it`,
          );
        await news.note(document);
      }
      const result = await this.search.add(documents);
      await news.announce();
      return result;
    } finally {
      leave();
    }
  }
}
