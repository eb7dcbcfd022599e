import type { StateFolder } from "../../adapters/state/state-folder.ts";
import { ConflictError } from "../../engine/errors.ts";
import { KeyedQueue } from "../../engine/waiting.ts";
import { type SearchDocument, textOf } from "../../search/document.ts";
import type { Operations } from "../../search/operations.ts";
import type { SearchService } from "../../search/service.ts";
import type { AddResult } from "../../search/store/writer.ts";
import type { IndexPlace } from "../subscriptions/matching.ts";

/** Adds a stream of documents, and brings them to the feeds of the saved searches that find them. */
export async function addDocuments(
  state: StateFolder,
  index: Operations,
  documents: AsyncIterable<SearchDocument>,
): Promise<AddResult> {
  if (!state.hasServices) return index.add(documents);
  const { NewDocuments } = await import("../subscriptions/new-documents.ts");
  const db = await state.openServices();
  try {
    const news = await NewDocuments.open(index, { folder: state.path, db });
    const result = await index.add(news.among(documents));
    await news.announce();
    return result;
  } finally {
    await db.destroy();
  }
}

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
