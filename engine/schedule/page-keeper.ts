import { promisify } from "node:util";
import zlib from "node:zlib";
import type { Plan } from "../../rdf/plan.ts";
import type { Page } from "../contracts/fetcher.ts";
import type { Changes, StoredRun } from "../contracts/run-store.ts";
import { goodPagesSpace, type KeptPage } from "../drift/memory.ts";
import type { Json, Values } from "../values.ts";
import type { FilterResult, PageResult } from "../workers/protocol.ts";
import type { Journal } from "../publish/journal.ts";

const deflate = promisify(zlib.deflateRaw);
const GOOD_PAGES = 3;
/** A filter that finds nothing must not have every page copied for it. */
const MAX_TRIES = 50;
const MAX_ROWS = 500;
const MAX_PAGE_BYTES = 5_000_000;

interface Candidate {
  page: Page;
  ancestors: Record<string, Values>;
  result: FilterResult;
}

/** Keeps the few pages of each filter that a repair starts from, and the pages of records that may come to review. */
export class PageKeeper {
  readonly #candidates = new Map<string, { tries: number; kept: Candidate[] }>();
  /** The filters on whose pages such records stand. */
  readonly #copied: Set<string>;

  constructor(
    private readonly plan: Plan,
    private readonly run: StoredRun,
    private readonly journal: Journal,
  ) {
    const blocks = plan.blocks.filter(({ review }) => review || plan.onDrift === "hold");
    const own = plan.filters.filter(({ id }) => blocks.some((block) => block.for === id));
    // A row of a list is best seen on the page that it links to.
    const details = plan.filters.filter(
      (filter) =>
        !filter.sink &&
        filter.class?.name !== "document" &&
        own.some(({ rows, children }) => rows && children.includes(filter.id)),
    );
    this.#copied = new Set([...own, ...details].flatMap(({ path }) => path));
  }

  copiesPagesOf(filters: string[]): boolean {
    return filters.some((id) => this.#copied.has(id));
  }

  /** Whether `keep` is to be given the page, once its filters have read it. */
  wants(filters: string[], { bytes, held }: Page): boolean {
    const wanted = filters.filter((id) => this.#wantsPage(id));
    return (this.copiesPagesOf(filters) || wanted.length > 0) && (held?.size ?? bytes.length) <= MAX_PAGE_BYTES;
  }

  async keep(
    key: string,
    filters: string[],
    page: Page,
    ancestors: Record<string, Values>,
    { results }: PageResult,
  ): Promise<void> {
    const fruitful = results.filter(({ rows }) => rows.length > 0);
    for (const result of fruitful) {
      const kept = this.#candidates.get(result.filter)?.kept;
      if (kept && kept.length < GOOD_PAGES) kept.push({ page, ancestors, result: excerptOf(result) });
    }
    if (this.copiesPagesOf(filters) && fruitful.length > 0) await this.#copy(key, page);
  }

  /** Its bytes are deflated. */
  async copyOf(key: string): Promise<Page | undefined> {
    const entry = await this.journal.cached(`copy ${key}`);
    return entry?.bytes && { ...(JSON.parse(entry.text) as Omit<Page, "bytes">), bytes: entry.bytes };
  }

  /** Replaces the last good pages, except where a filter that reads them has fallen. */
  async goodPages(fallen: Set<string>): Promise<Changes["memory"]> {
    const spoiled = new Set([...fallen].flatMap((id) => this.#readersOf(id)));
    const memory: Changes["memory"] = [];
    for (const [filter, { kept }] of this.#candidates) {
      for (const [slot, { page, ancestors, result }] of spoiled.has(filter) ? [] : kept.entries()) {
        const bytes = (await deflate(page.bytes, { level: 1 })).toString("base64");
        const value: KeptPage = { run: this.run.id, startedAt: this.run.startedAt, ...page, bytes, ancestors, result };
        memory.push({ space: goodPagesSpace(filter), key: String(slot), value: value as unknown as Json });
      }
    }
    return memory;
  }

  #wantsPage(filter: string): boolean {
    const candidates = this.#candidates.get(filter) ?? { tries: 0, kept: [] };
    this.#candidates.set(filter, candidates);
    return candidates.kept.length < GOOD_PAGES && candidates.tries++ < MAX_TRIES;
  }

  /** A filter, and those above it whose pages it may read. */
  #readersOf(id: string): string[] {
    const { inputs = [], path = [] } = this.plan.filters.find((filter) => filter.id === id) ?? {};
    const parent = path.at(-2);
    const readsText = inputs.some((input) => input.kind === "key" && ["read", "either"].includes(input.use));
    return parent !== undefined && readsText ? [id, ...this.#readersOf(parent)] : [id];
  }

  async #copy(key: string, { bytes, ...rest }: Page): Promise<void> {
    const stamp = { run: this.run.id, checkedAt: Date.now(), keep: false };
    const entry = { key: `copy ${key}`, ...stamp, text: JSON.stringify(rest), bytes: await deflate(bytes) };
    this.journal.add({ cache: [entry] });
  }
}

function excerptOf({ filter, matched, dropped, next, rows }: FilterResult): FilterResult {
  const kept = rows
    .slice(0, MAX_ROWS)
    .map(({ values, children }) => ({ values: { ...values }, children: children?.map(excerptOf) }));
  return { filter, matched, dropped, next, rows: kept };
}
