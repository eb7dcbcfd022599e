import { inflateRawSync } from "node:zlib";
import type { Page } from "../../engine/contracts/fetcher.ts";
import type { RunStore } from "../../engine/contracts/run-store.ts";
import { goodPagesSpace, type KeptPage } from "../../engine/drift/memory.ts";
import type { Values } from "../../engine/values.ts";
import type { FilterResult } from "../../engine/workers/protocol.ts";

/** A page as it was when a filter last read it well. */
export interface GoodPage {
  run: number;
  /** The start of that run. */
  keptAt: number;
  page: Page;
  /** The filter that read the page: the one that was asked for or, if that reads a key's text, its ancestor. */
  filter: string;
  /** The values of the rows above that the filter refers to. */
  ancestors: Record<string, Values>;
  /** What that filter, and those that read its text, made of the page. */
  result: FilterResult;
  /** The rows of the filter that was asked for. */
  rows: Values[];
}

/** Up to three, the newest first. A run replaces them only if nothing that reads them has fallen. */
export async function goodPages(store: RunStore, task: string, filter: string): Promise<GoodPage[]> {
  const [last] = await store.runs({ task, limit: 1 });
  for (const reader of (last?.layout.paths[filter] ?? [filter]).toReversed()) {
    const kept = Object.values(await store.recall(task, goodPagesSpace(reader))) as unknown as KeptPage[];
    const pages = kept
      .sort((a, b) => b.run - a.run)
      // A run that read few pages leaves the older copies in the other slots.
      .filter((page) => !kept.some((other) => other.url === page.url && other.run > page.run))
      .map((page) => unpack(page, filter))
      .filter(({ rows }) => rows.length > 0);
    if (pages.length > 0) return pages;
  }
  return [];
}

function unpack({ run, startedAt, bytes, ancestors, result, ...page }: KeptPage, asked: string): GoodPage {
  return {
    run,
    keptAt: startedAt,
    page: { ...page, bytes: inflateRawSync(Buffer.from(bytes, "base64")) },
    filter: result.filter,
    ancestors,
    result,
    rows: rowsOf(result, asked),
  };
}

function rowsOf({ filter, rows }: FilterResult, asked: string): Values[] {
  if (filter === asked) return rows.map(({ values }) => values);
  return rows.flatMap(({ children = [] }) => children.flatMap((child) => rowsOf(child, asked)));
}
