import type { Operations } from "../../search/operations.ts";

/** The ids of the best hits for some plain words. It is no user's search, so it is not logged. */
export async function searchIds(index: Pick<Operations, "search">, words: string, limit: number): Promise<string[]> {
  const { hits } = await index.search(words, { limit, plain: true, snippets: false, log: false });
  return hits.map(({ id }) => id);
}
