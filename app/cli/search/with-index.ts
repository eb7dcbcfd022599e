import { diskError, UsageError } from "../../../engine/errors.ts";
import { openIndex, SearchError, type SearchIndex } from "../../search-api.ts";

export interface StateOptions {
  state: string;
}

/** Opens the index for one command, and turns its errors into the command line's. */
export async function withIndex(
  { state }: StateOptions,
  access: "create" | "existing",
  use: (index: SearchIndex) => Promise<void> | void,
): Promise<void> {
  let index: SearchIndex | undefined;
  try {
    await use((index = await openIndex(state, { create: access === "create" })));
  } catch (error) {
    if (!(error instanceof SearchError)) throw diskError(error, `the search index in ${state}`) ?? error;
    const noIndex = `there is no search index in ${state}; fill one with "sluice index add" or an index filter, or name its folder with --state`;
    throw new UsageError(error.code, error.code === "no-index" ? noIndex : error.message);
  } finally {
    index?.close();
  }
}
