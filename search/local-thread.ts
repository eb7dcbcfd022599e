// Import this only dynamically: the build then gives it a file of its own, which a thread can start from.
import { parentPort, Worker, workerData } from "node:worker_threads";
import type { Fields } from "./document.ts";
import { SearchError } from "./errors.ts";
import { SearchIndex } from "./search-index.ts";
import type { SearchService } from "./service.ts";
import { INDEX_FILE, Store } from "./store/schema.ts";

export type Method = Exclude<keyof SearchService, "close">;
type Operations = {
  [Name in Method]: (
    ...args: Parameters<SearchService[Name]>
  ) => ReturnType<SearchService[Name]> | Awaited<ReturnType<SearchService[Name]>>;
};
type Answer = { id: number; result?: unknown; error?: { code?: string; message: string } };

const ROLE = "sluicebox:search";

function operationsOn(folder: string): Operations {
  const index = new SearchIndex(folder);
  const store = new Store(folder, INDEX_FILE);
  const { settings } = index;
  return {
    search: (query, options) => ({ ...index.search(query, options), partial: false }),
    suggest: (typed, limit) => index.suggest(typed, limit),
    related: (query, limit) => index.related(query, limit),
    click: (query, id) => index.click(query, id),
    document(id) {
      const [fields] = store.column<string>(
        "select fields from documents join contents using (number) where id = ?",
        id,
      );
      return fields === undefined ? undefined : (JSON.parse(fields) as Fields);
    },
    add: (documents) => index.add(documents),
    remove: (ids) => index.remove(ids),
    removeSource: (source) => index.removeSource(source),
    rebuild: () => index.rebuild(),
    tidy: async () => void (await index.rebuild()),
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

function answerCalls(folder: string): void {
  let operations: Operations | undefined;
  const answer = async ({ id, method, args }: { id: number; method: Method; args: unknown[] }): Promise<Answer> => {
    try {
      operations ??= operationsOn(folder);
      return { id, result: await (operations[method] as (...args: unknown[]) => unknown)(...args) };
    } catch (error) {
      const code = error instanceof SearchError ? error.code : undefined;
      return { id, error: { code, message: (error as Error).message } };
    }
  };
  parentPort?.on("message", (call: Parameters<typeof answer>[0]) => {
    void answer(call).then((reply) => parentPort?.postMessage(reply));
  });
}

const started = workerData as { role?: string; folder: string } | null;
if (started?.role === ROLE) answerCalls(started.folder);

/** An index on a thread of its own, which is started when needed, and again if it dies. */
export class IndexThread {
  readonly #waiting = new Map<number, { resolve(result: unknown): void; reject(error: unknown): void }>();
  #worker: Worker | undefined;
  #lastId = 0;

  constructor(private readonly folder: string) {}

  call(method: Method, args: unknown[]): Promise<unknown> {
    const id = ++this.#lastId;
    (this.#worker ??= this.#start()).postMessage({ id, method, args });
    return new Promise((resolve, reject) => this.#waiting.set(id, { resolve, reject }));
  }

  async close(): Promise<void> {
    await this.#worker?.terminate();
  }

  #start(): Worker {
    let cause: unknown = new Error("the search index was closed");
    return new Worker(new URL(import.meta.url), { workerData: { role: ROLE, folder: this.folder }, execArgv: [] })
      .on("message", ({ id, result, error }: Answer) => {
        const caller = this.#waiting.get(id);
        this.#waiting.delete(id);
        if (!error) caller?.resolve(result);
        else caller?.reject(error.code ? new SearchError(error.code, error.message) : new Error(error.message));
      })
      .on("error", (error) => (cause = error))
      .on("exit", () => {
        this.#worker = undefined;
        for (const caller of this.#waiting.values()) caller.reject(cause);
        this.#waiting.clear();
      });
  }
}
