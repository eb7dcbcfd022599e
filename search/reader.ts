import { isDeepStrictEqual } from "node:util";
import type { Size } from "./query/bm25.ts";
import { Searcher } from "./searcher.ts";
import { Catalogue } from "./store/catalogue.ts";
import { CommonTokens } from "./store/common-tokens.ts";
import { type Store, totalsOf } from "./store/schema.ts";
import { Settings } from "./store/settings.ts";
import { Snapshot } from "./store/snapshot.ts";

/** Keeps a Searcher for as long as the index does not change. */
export class Reader {
  #searcher: Searcher | undefined;
  #common = new CommonTokens();

  constructor(private readonly store: Store) {}

  /** `work` sees one state of the index. A shard scores by the size of the `whole`. */
  read<Result>(work: (searcher: Searcher) => Result, whole?: Size): Result {
    const { store } = this;
    return store.read(() => {
      const own = totalsOf(store);
      const totals = { ...own, ...whole };
      if (!this.#searcher || this.#common.takeExpiry() || !isDeepStrictEqual(this.#searcher.snapshot.totals, totals)) {
        const known = this.#searcher?.snapshot.catalogue;
        const catalogue = known?.epoch === totals.epoch ? known : new Catalogue(totals.epoch);
        if (catalogue !== known) this.#common = new CommonTokens();
        catalogue.catchUp(store);
        const carried = { common: this.#common, gaps: catalogue.size - own.documents };
        const settings = new Settings(store);
        this.#searcher = new Searcher(store, new Snapshot(store, totals, catalogue, settings, carried), settings);
      }
      return work(this.#searcher);
    });
  }
}
