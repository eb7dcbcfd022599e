import type { SearchService } from "../../search/service.ts";
import { type Remote, remote } from "../../search/threads.ts";
import type { ClusterNode } from "../node/node.ts";
import { REPORT_MS } from "../node/roster.ts";
import { LEASE_MS } from "../protocol/state.ts";
import type { Keeper } from "./keeper.ts";
import { searchRequestIn } from "./requests.ts";
import type { Host, Querying } from "./threads.ts";

/** A node that has found no leader by then goes by the members that it knows. */
const JOINING_MS = 2 * LEASE_MS;

/** Starts a node's shard of the index, and answers the search's requests on its socket. */
export async function openNodeSearch(node: ClusterNode, place: { path: string; url: string }): Promise<SearchService> {
  const { shardThread } = await import("./threads.ts");
  let joiningUntil = performance.now() + JOINING_MS;
  const host: Host = {
    members() {
      if (node.leader !== undefined) joiningUntil = 0;
      return performance.now() < joiningUntil ? [] : node.members;
    },
    ask: (id, request, timeoutMs) => node.ask(id, request, timeoutMs),
    reach: (sequence, waitMs) => keeper.reach(sequence, waitMs),
    tidy: () => keeper.tidy(),
    warn: (message) => node.warn(message),
  };
  const keeping = shardThread("keeping", { ...place, id: node.id }, host);
  const querying = shardThread("querying", { ...place, id: node.id }, host);
  const keeper: Remote<Keeper> = remote<Keeper>((method, args) => keeping.call(method, args));
  const search = remote<Querying>((method, args) => querying.call(method, args));

  let documents = 0;
  node.report(() => ({ documents }));
  // This also starts the thread again if it has died.
  const count = async (): Promise<void> => void (documents = await keeper.documents());
  const counting = setInterval(() => void count().catch(() => undefined), REPORT_MS);
  async function close(): Promise<void> {
    clearInterval(counting);
    await Promise.all([keeping.close(), querying.close()]);
  }
  await Promise.all([count(), search.measure()]).catch(async (error: unknown) => {
    await close();
    throw error;
  });

  node.onRequest((message) => {
    const request = searchRequestIn(message);
    if (request.type === "search") return search.search(request.query, request.options);
    return (request.method === "kept" ? keeping : querying).call(request.method, request.args);
  });
  return remote<SearchService>((method, args) => (method === "close" ? close() : querying.call(method, args)));
}
