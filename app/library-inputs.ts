import type { Fetcher } from "../engine/contracts/fetcher.ts";
import type { Plan } from "../rdf/plan.ts";
import type { StateFolder } from "./state-folder.ts";

/** Lets a task's fetcher read `text:`, `keywords:` and `urls:` inputs. A task without any loads nothing for them. */
export async function withLibraries(fetcher: Fetcher, plan: Plan, folder: StateFolder): Promise<Fetcher> {
  const inputs = plan.filters.flatMap((filter) => filter.inputs);
  if (!inputs.some(({ kind }) => kind === "text" || kind === "library")) return fetcher;
  const { libraryFetcher } = await import("../services/discovery/library-fetcher.ts");
  const sources = inputs.flatMap((input) => (input.kind === "library" ? [input.source] : []));
  return libraryFetcher(fetcher, sources, () => folder.openServices());
}
