import type { Operations } from "./operations.ts";
import type { SearchService } from "./service.ts";
import type { Thread } from "./threads.ts";

/**
 * One index as a SearchService. SQLite blocks its thread, so the index is never on the caller's; and changes, which
 * may wait for a crawl's lock, are on another than the queries.
 */
export class LocalSearch implements SearchService {
  readonly #threads: Promise<Record<"reading" | "writing", Thread>>;

  constructor(folder: string) {
    this.#threads = import("./local-thread.ts").then(({ indexThread }) => ({
      reading: indexThread(folder),
      writing: indexThread(folder),
    }));
  }

  readonly search = this.#on("reading", "search");
  readonly suggest = this.#on("reading", "suggest");
  readonly related = this.#on("reading", "related");
  readonly click = this.#on("reading", "click");
  readonly document = this.#on("reading", "document");
  readonly stats = this.#on("reading", "stats");
  readonly words = this.#on("reading", "words");
  readonly weights = this.#on("reading", "weights");
  readonly queryLog = this.#on("reading", "queryLog");
  readonly clearLog = this.#on("reading", "clearLog");
  readonly add = this.#on("writing", "add");
  readonly remove = this.#on("writing", "remove");
  readonly removeSource = this.#on("writing", "removeSource");
  readonly rebuild = this.#on("writing", "rebuild");
  readonly tidy = this.#on("writing", "tidy");
  readonly addWords = this.#on("writing", "addWords");
  readonly removeWords = this.#on("writing", "removeWords");
  readonly setWeight = this.#on("writing", "setWeight");
  readonly setLogging = this.#on("writing", "setLogging");

  async close(): Promise<void> {
    await Promise.all(Object.values(await this.#threads).map((thread) => thread.close()));
  }

  #on<Name extends keyof Operations>(thread: "reading" | "writing", method: Name): SearchService[Name] {
    return (async (...args: unknown[]) => (await this.#threads)[thread].call(method, args)) as SearchService[Name];
  }
}
