import type { Knex } from "knex";
import type { Operations } from "../../search/operations.ts";
import { readStatus } from "../node/status.ts";
import { isAddress } from "../sockets/address.ts";
import { Links } from "../sockets/links.ts";
import { Follower } from "./shards/follower.ts";
import type { ShardLink } from "./shards/shard-set.ts";
import { Shard } from "./shards/shard.ts";
import { SLOTS } from "./shards/slots.ts";
import { ownLink, socketLink } from "./shard-links.ts";
import { SharedSearch } from "./shared-search.ts";
import { SharedStore } from "./shared-store.ts";

const CATCH_UP_MS = 2000;

export interface Visitor {
  db: Knex;
  /** For the word lists, and for a copy of the index if one is needed. */
  folder: string;
  secret?: string;
  onCopy(): void;
}

/**
 * The search of a cluster, for a process that is no member. Queries go to the nodes if these answer for every slot.
 * Otherwise it copies the whole index into its folder, and brings that up to date on later visits.
 */
export async function visitSearch(visitor: Visitor, use: (search: Operations) => Promise<void> | void): Promise<void> {
  const { db, folder, secret } = visitor;
  const store = await SharedStore.open(db);
  const [follower, shard] = [new Follower(folder, store), new Shard(folder)];
  const sockets = secret ? new Links({ secret }) : undefined;
  const follow = async (slots: number[]): Promise<void> => {
    while (!(await follower.step(slots)));
  };

  async function choose(): Promise<ShardLink[]> {
    const nodes = sockets ? await nodesOf(db, sockets) : [];
    const { sequence } = await store.head();
    const held = await Promise.allSettled(nodes.map((link) => link.holdings(sequence, CATCH_UP_MS)));
    const slots = new Set(held.flatMap((one) => (one.status === "fulfilled" ? one.value.slots : [])));
    if (slots.size === SLOTS.length) return nodes;
    if (follower.progress.slots.length === 0 && sequence > 0) visitor.onCopy();
    await follow(SLOTS);
    return [ownLink("", shard, () => follow(SLOTS))];
  }

  let chosen: Promise<ShardLink[]> | undefined;
  try {
    await follower.followSettings();
    await use(
      new SharedSearch(db, store, {
        links: () => (chosen ??= choose()),
        preferences: () => shard.preferences(),
        catchUp: () => Promise.resolve(),
        tidy: () => follower.tidy(),
      }),
    );
  } finally {
    sockets?.close();
    shard.close();
    await follower.close();
  }
}

async function nodesOf(db: Knex, sockets: Links): Promise<ShardLink[]> {
  const members = (await readStatus(db))?.members ?? [];
  return members.filter(({ id }) => isAddress(id)).map(({ id }) => socketLink(id, sockets.request.bind(sockets)));
}
