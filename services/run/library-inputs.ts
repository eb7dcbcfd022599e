import type { StateFolder } from "../../adapters/state/state-folder.ts";
import type { Fetcher } from "../../engine/contracts/fetcher.ts";
import type { Plan } from "../../rdf/plan.ts";

/**
 * Lets a task's fetcher read `text:`, `keywords:` and `urls:` inputs, and search the `shared:` index. A task without any
 * loads nothing for them.
 */
export async function withLibraries(fetcher: Fetcher, plan: Plan, folder: StateFolder): Promise<Fetcher> {
  if (plan.filters.some((filter) => filter.class?.options.url === "shared:")) {
    const { SHARED_INDEX_ORIGIN } = await import("../../filters/websearch/providers/own-index.ts");
    const { sharedIndexFetcher } = await import("../../cluster/search/index-fetcher.ts");
    fetcher = sharedIndexFetcher(fetcher, folder, SHARED_INDEX_ORIGIN);
  }
  const inputs = plan.filters.flatMap((filter) => filter.inputs);
  if (!inputs.some(({ kind }) => kind === "text" || kind === "library")) return fetcher;
  const { libraryFetcher } = await import("../discovery/library-fetcher.ts");
  const sources = inputs.flatMap((input) => (input.kind === "library" ? [input.source] : []));
  return libraryFetcher(fetcher, sources, () => folder.openServices());
}
