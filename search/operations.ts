import type { SearchIndex } from "./search-index.ts";
import type { SearchService } from "./service.ts";
import type { Documents } from "./store/bulk.ts";
import type { AddResult } from "./store/writer.ts";

type Plain = Omit<SearchService, "add" | "setWeight" | "close">;

/** What a SearchService does, on the caller's own thread. There it can also take a stream of documents. */
export type Operations = {
  [Name in keyof Plain]: (
    ...args: Parameters<Plain[Name]>
  ) => ReturnType<Plain[Name]> | Awaited<ReturnType<Plain[Name]>>;
} & {
  add(documents: Documents): Promise<AddResult>;
  setWeight(
    kind: Parameters<SearchService["setWeight"]>[0],
    name: string,
    weight: number | string,
  ): Promise<void> | void;
};

export function operationsOn(index: SearchIndex): Operations {
  const { settings } = index;
  return {
    search: (query, options) => ({ ...index.search(query, options), partial: false }),
    suggest: (typed, limit, options) => index.suggest(typed, limit, options),
    related: (query, limit, options) => index.related(query, limit, options),
    click: (query, id) => index.click(query, id),
    document: (id) => index.document(id),
    add: (documents) => index.add(documents),
    remove: (ids) => index.remove(ids),
    removeSource: (source) => index.removeSource(source),
    rebuild: () => index.rebuild(),
    tidy: () => index.tidy(),
    stats: () => index.stats(),
    words: (list) => settings.words(list),
    addWords: (list, entries) => settings.addWords(list, entries),
    removeWords: (list, entries) => settings.removeWords(list, entries),
    weights: (kind) => Object.fromEntries(settings.weights(kind)),
    setWeight: (kind, name, weight) => settings.setWeight(kind, name, weight),
    queryLog: (limit) => ({ logging: settings.logging, queries: index.queryLog(limit) }),
    setLogging: (isOn) => void (settings.logging = isOn),
    clearLog: () => index.clearLog(),
  };
}
