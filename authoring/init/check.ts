// Runs a draft as a real run would: compiled from its text, and by the same extractor.
import type { Page } from "../../engine/contracts/fetcher.ts";
import type { FilterThread } from "../../engine/contracts/filter-thread.ts";
import type { FilterResult } from "../../engine/workers/protocol.ts";
import { Extractor } from "../../filters/page/extractor.ts";
import type { Plan } from "../../rdf/plan.ts";
import { READERS } from "./draft.ts";

/** One filter's work on one page. An article's further pages are not read. */
export async function runFilter(plan: Plan, filter: string, page: Page): Promise<FilterResult> {
  const Reader =
    plan.filters.find(({ id }) => id === filter)?.class?.name === "content" ? READERS.content : READERS.article;
  const instantiate = (): Promise<FilterThread> => Promise.resolve(new Reader({}, plan.directory));
  const job = {
    filters: [filter],
    source: { kind: "page" as const, status: 200, ...page },
    now: Date.now(),
    ancestors: {},
    state: {},
  };
  const extractor = new Extractor(plan, { instantiate });
  const [result] = (await extractor.extract(job)).results as [FilterResult];
  const [further] = result.requests ?? [];
  if (!further) return result;
  // The class gives what it has read so far when the next page turns out to be gone.
  const gone = { kind: "page" as const, status: 404, url: further.url, contentType: "", bytes: new Uint8Array() };
  return (await extractor.extract({ ...job, source: gone, data: further.data })).results[0] ?? result;
}
