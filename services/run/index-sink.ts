import { troubleIn } from "../../adapters/database/failures.ts";
import type { StateFolder } from "../../adapters/state/state-folder.ts";
import type { SharedStore } from "../../cluster/search/shared-store.ts";
import type { Published, RecordSink } from "../../engine/contracts/target.ts";
import { diskError, SluiceError } from "../../engine/errors.ts";
import { type RecordView, rowsIn } from "../../engine/records/record-view.ts";
import { digestOf } from "../../engine/values.ts";
import { ANALYSED } from "../../filters/index/analysed.ts";
import { type Content, contentOf, digestOfContent, tagSource, textOf } from "../../search/document.ts";
import { SearchError } from "../../search/errors.ts";
import { INDEX_FILE, Store } from "../../search/store/schema.ts";
import { type Entry, Writer } from "../../search/store/writer.ts";

/** Keeps the search index of a state, on one machine or shared, in step with a task's published records. */
export async function openIndexSink(state: StateFolder): Promise<RecordSink> {
  if (state.url === undefined) return new IndexSink(state.path);
  const { SharedStore } = await import("../../cluster/search/shared-store.ts");
  const db = await state.openServices();
  let store: SharedStore | undefined;
  return {
    async accept(records) {
      if (records.length === 0) return;
      try {
        await (store ??= await SharedStore.open(db)).replaceOwned(ownedBy(records));
      } catch (error) {
        if (error instanceof SearchError) throw new SluiceError(error.code, error.message);
        throw troubleIn(error, { dialect: "postgres", location: state.name }) ?? error;
      }
    },
    close: () => db.destroy(),
  };
}

class IndexSink implements RecordSink {
  readonly #store: Store;

  constructor(private readonly folder: string) {
    this.#store = this.#explained(() => new Store(folder, INDEX_FILE));
  }

  accept(records: Published[]): Promise<void> {
    this.#explained(() => new Writer(this.#store).replaceOwned(ownedBy(records)));
    return Promise.resolve();
  }

  close(): Promise<void> {
    this.#store.close();
    return Promise.resolve();
  }

  #explained<Result>(work: () => Result): Result {
    try {
      return work();
    } catch (error) {
      if (error instanceof SearchError) throw new SluiceError(error.code, error.message);
      throw diskError(error, `the search index in ${this.folder}`) ?? error;
    }
  }
}

function ownedBy(records: Published[]): Map<string, Entry[]> {
  const isDeleted = ({ payload }: RecordView): boolean => payload.missing?.mode === "delete";
  return new Map(records.map(({ record }) => [record.hashcode, isDeleted(record) ? [] : entriesOf(record)]));
}

export function entriesOf(record: RecordView): Entry[] {
  const { task, paths } = record.layout;
  let own = 0;
  return rowsIn(record.payload).flatMap(({ filter, documents = [] }) =>
    documents.map((document): Entry => {
      const content = tagSource((document[ANALYSED] as Content | undefined) ?? contentOf(document), task);
      // A row above or beside the record's own belongs to other records too, and all must give it the same id.
      const isShared = !paths[filter]?.includes(record.block.for);
      const id = isShared ? digestOf([task, digestOfContent(content)]) : `${record.hashcode}${own ? `-${own}` : ""}`;
      if (!isShared) own++;
      return { ...content, id: textOf(document.id).toWellFormed() || id };
    }),
  );
}
