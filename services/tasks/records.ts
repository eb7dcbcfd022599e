import { setImmediate as nextTurn } from "node:timers/promises";
import { encodeRecords, type Format } from "../../adapters/files/export.ts";
import type { RunStore } from "../../engine/contracts/run-store.ts";
import { UsageError } from "../../engine/errors.ts";
import type { Layout } from "../../engine/records/record-view.ts";
import { RecordCursor } from "../../engine/records/stored.ts";
import { suggest } from "../../rdf/diagnostic.ts";

/** Few enough that a server answers others between two pages of long articles. */
const PAGE_SIZE = 100;

/** The block that a user means: by default, the one whose records `--out` writes. */
export function chooseBlock({ task, blocks, output }: Layout, database?: string): string {
  const block = blocks.find(({ id, name = id }) => (database === undefined ? id === output : name === database));
  if (block) return block.id;
  const hint = suggest(
    database ?? output,
    blocks.map(({ id, name = id }) => name),
    "it has",
  );
  throw new UsageError("unknown-database", `task "${task}" has no database "${database}"; ${hint}`);
}

/** The latest published version of each of a block's records, as the bytes of a file. */
export function encodePublished(
  store: RunStore,
  layout: Layout,
  { database, format }: { database?: string; format: Format },
  warn: (message: string) => void,
): AsyncGenerator<string | Uint8Array> {
  const block = chooseBlock(layout, database);
  const records = new RecordCursor(layout, async (afterId) => {
    await nextTurn();
    return store.published(layout.task, block, afterId, PAGE_SIZE);
  });
  return encodeRecords(format, layout.columns, records, warn);
}
