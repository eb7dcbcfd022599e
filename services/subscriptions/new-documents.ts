import { contentOf, type Fields, type SearchDocument, textOf } from "../../search/document.ts";
import { type Match, remember } from "./matches.ts";
import { type IndexPlace, matchDocuments } from "./matching.ts";
import type { Subscription } from "./subscription.ts";
import { Subscriptions } from "./subscriptions.ts";

const BATCH_SIZE = 200;

interface Index {
  document(id: string): Fields | undefined | Promise<Fields | undefined>;
}

/** Brings documents that are added by hand, and not by a task, to the feeds of the saved searches that find them. */
export class NewDocuments {
  readonly #matches: Match[] = [];
  #batch: { id: string; fields: Fields }[] = [];

  private constructor(
    private readonly index: Index,
    private readonly place: IndexPlace,
    private readonly following: Subscription[],
  ) {}

  static async open(index: Index, place: IndexPlace): Promise<NewDocuments> {
    const all = await (await Subscriptions.open(place.db)).list();
    return new NewDocuments(
      index,
      place,
      all.filter(({ search }) => search),
    );
  }

  /** Call it before the document is added. One whose id is there already is no news. */
  async note(document: SearchDocument): Promise<void> {
    const id = textOf(document.id);
    if (this.following.length === 0 || (await this.index.document(id))) return;
    if (this.#batch.push({ id, fields: contentOf(document).fields }) >= BATCH_SIZE) await this.#match();
  }

  async *among(documents: AsyncIterable<SearchDocument>): AsyncGenerator<SearchDocument> {
    for await (const document of documents) {
      await this.note(document);
      yield document;
    }
  }

  /** Call it once they are added. */
  async announce(): Promise<void> {
    await this.#match();
    if (this.#matches.length > 0) await this.place.db.transaction((db) => remember(db, this.#matches));
  }

  async #match(): Promise<void> {
    const batch = this.#batch;
    this.#batch = [];
    if (batch.length === 0) return;
    const found = await matchDocuments(
      this.place,
      batch.map(({ fields }) => fields),
      this.following.flatMap(({ search }) => search ?? []),
    );
    for (const [at, { id: subscription }] of this.following.entries())
      for (const [place, { id }] of batch.entries())
        if (found[at]?.has(place)) this.#matches.push({ subscription, document: { id } });
  }
}
