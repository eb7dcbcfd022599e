import type { Knex } from "knex";
import type { Logger } from "pino";
import { Gauge, type Registry } from "prom-client";
import type { StateFolder } from "../../adapters/state/state-folder.ts";
import { diskError } from "../../engine/errors.ts";
import { Cipher } from "../../engine/secrets/cipher.ts";
import { LocalSearch } from "../../search/local-service.ts";
import type { SearchService } from "../../search/service.ts";
import { type Leadership, soleLeadership } from "../leadership.ts";
import { openNodeSearch } from "../search/node-search.ts";
import { ClusterNode } from "./node.ts";
import { type ClusterOptions, socketsFrom } from "./options.ts";

const GOOD_SECRET_LENGTH = 16;

/** Of a node that listens for others. The cipher is that of the cluster's secret. */
export interface Membership {
  node: ClusterNode;
  cipher: Cipher;
}

export interface OpenNode {
  leadership: Leadership;
  search: SearchService;
  cluster?: Membership;
  close(): Promise<void>;
}

/** What a server needs of the cluster, or its stand-ins on one machine. Close it before the database. */
export async function openNode(
  options: ClusterOptions,
  { state, db, log, metrics }: { state: StateFolder; db: Knex; log: Logger; metrics: Registry },
): Promise<OpenNode> {
  const { url } = state;
  const sockets = await socketsFrom(options, url !== undefined);
  if (url === undefined) {
    const search = new LocalSearch(state.path);
    return { leadership: soleLeadership(db), search, close: () => search.close() };
  }
  if (sockets && sockets.security.secret.length < GOOD_SECRET_LENGTH)
    log.warn(`SLUICE_CLUSTER_SECRET is short enough to be guessed; use ${GOOD_SECRET_LENGTH} characters or more`);
  const node = await ClusterNode.open({
    url,
    db,
    log,
    sockets,
    priority: options.priority ?? 0,
    onRemoved() {
      log.warn("an admin has removed this node from the cluster, so it stops");
      process.emit("SIGTERM", "SIGTERM");
    },
  });
  const search = await openNodeSearch(node, { path: state.path, url }).catch(async (error: unknown) => {
    await node.close();
    throw diskError(error, `the search index in ${state.path}`) ?? error;
  });
  measure(node, metrics);
  const cluster = sockets && { node, cipher: new Cipher(sockets.security.secret) };
  return { leadership: node, search, cluster, close: () => node.close().finally(() => search.close()) };
}

function measure(node: ClusterNode, metrics: Registry): void {
  for (const [name, help, read] of [
    ["leader", "1 while this node leads", () => Number(node.isLeader)],
    ["epoch", "The latest epoch that this node knows of", () => node.epoch],
    ["members", "The members that this node knows of, itself included", () => node.members.length],
  ] as const)
    new Gauge({
      name: `sluice_cluster_${name}`,
      help,
      registers: [metrics],
      collect() {
        this.set(read());
      },
    });
}
