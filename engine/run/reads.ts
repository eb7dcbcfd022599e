import type { Fetcher } from "../contracts/fetcher.ts";
import type { RunState, RunStore } from "../contracts/run-store.ts";
import { AliasIndex } from "../publish/alias-index.ts";
import type { Journal } from "../publish/journal.ts";
import type { RunReads } from "../read/context.ts";
import type { KnownBlock } from "../records/block-past.ts";

/** The main thread's answers to a run's jobs, wherever those are done. */
export function readsOf(
  store: RunStore,
  state: RunState,
  journal: Journal,
  fetcher: Pick<Fetcher, "listFiles">,
  blocks: KnownBlock[],
): RunReads {
  const aliases = new AliasIndex(store, state, blocks);
  return {
    seenAmong: (seenKeys) => state.seenAmong(seenKeys),
    barrierRows: (...values) => state.barrierRows(...values),
    versions: (hashcode) => state.versions(hashcode),
    aliased: (alias, limit) => state.aliased(alias, limit),
    text: (digest) => state.text(digest),
    hasRecords: (block) => aliases.hasRecords(block),
    probes: (...values) => aliases.probes(...values),
    listFiles: (pattern) => fetcher.listFiles(pattern),
    storePart(name, json) {
      journal.add({ barrierRows: [{ barrier: name, id: "0", row: json }] });
      return journal.commit();
    },
  };
}
