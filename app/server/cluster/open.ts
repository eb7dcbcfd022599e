import { type Leadership, soleLeadership } from "../../../cluster/leadership.ts";
import { LocalSearch } from "../../../search/local-service.ts";
import type { SearchService } from "../../../search/service.ts";
import type { ClusterOptions } from "../../cli/commands/cluster.ts";
import type { ServerContext } from "../context.ts";

export interface OpenNode {
  leadership: Leadership;
  search: SearchService;
  close(): Promise<void>;
}

/** What a server needs of the cluster, or its stand-ins on one machine. Close it before the database. */
export function openNode(
  _options: ClusterOptions,
  { state, db }: Pick<ServerContext, "state" | "store" | "db" | "log" | "metrics">,
): Promise<OpenNode> {
  const search = new LocalSearch(state.path);
  return Promise.resolve({ leadership: soleLeadership(db), search, close: () => search.close() });
}
