import { StateFolder } from "../../../adapters/state/state-folder.ts";
import { diskError, UsageError } from "../../../engine/errors.ts";
import { SearchError } from "../../../search/errors.ts";
import { type Operations, operationsOn } from "../../../search/operations.ts";
import { SearchIndex } from "../../../search/search-index.ts";
import { say } from "../output.ts";

export interface StateOptions {
  state: string;
}

type Use = (index: Operations) => Promise<void> | void;

/** Opens the index for one command, and turns its errors into the command line's. */
export async function withIndex({ state }: StateOptions, access: "create" | "existing", use: Use): Promise<void> {
  const folder = new StateFolder(state, "command-line");
  try {
    if (folder.url !== undefined) return await withSharedIndex(folder, use);
    const index = new SearchIndex(folder.path, { create: access === "create" });
    try {
      await use(operationsOn(index));
    } finally {
      index.close();
    }
  } catch (error) {
    const place = folder.url === undefined ? state : folder.path;
    if (!(error instanceof SearchError)) throw diskError(error, `the search index in ${place}`) ?? error;
    const noIndex = `there is no search index in ${place}; fill one with "sluice index add" or an index filter, or name its folder with --state`;
    throw new UsageError(error.code, error.code === "no-index" ? noIndex : error.message);
  }
}

async function withSharedIndex(state: StateFolder, use: Use): Promise<void> {
  const { visitSearch } = await import("../../../cluster/search/visit.ts");
  const secret = process.env.SLUICE_CLUSTER_SECRET?.trim();
  const why = secret ? "the nodes do not all answer" : "without SLUICE_CLUSTER_SECRET no node can be asked";
  const onCopy = (): void =>
    say(`${why}, so the index is copied to ${state.path}; later searches fetch only the changes`);
  await state.withServices((db) => visitSearch({ db, folder: state.path, secret, onCopy }, use));
}
