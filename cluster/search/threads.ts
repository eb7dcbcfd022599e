// Import this only dynamically: the build then gives it a file of its own, which a thread can start from.
import { setTimeout as sleep } from "node:timers/promises";
import { type MessagePort, parentPort, workerData } from "node:worker_threads";
import { reasonOf } from "../../adapters/database/failures.ts";
import { openServiceDatabase } from "../../adapters/state/service-database.ts";
import { openCalls, type Remote, remote, Thread } from "../../search/threads.ts";
import type { Member } from "../protocol/messages.ts";
import { Keeper } from "./keeper.ts";
import { Follower } from "./shards/follower.ts";
import type { ShardLink } from "./shards/shard-set.ts";
import { Shard } from "./shards/shard.ts";
import { type Ask, ownLink, socketLink } from "./shard-links.ts";
import { SharedSearch } from "./shared-search.ts";
import { SharedStore } from "./shared-store.ts";

const ROLE = "sluicebox:shard";
const CATCH_UP_MS = 10_000;

export interface Place {
  id: string;
  path: string;
  url: string;
}

/** What the threads ask of the node's main thread. */
export interface Host {
  /** With this node first. Empty while it is joining. */
  members(): Member[];
  ask: Ask;
  /** These two reach the writing thread. */
  reach(sequence: number, waitMs: number): Promise<void>;
  tidy(): Promise<void>;
  warn(message: string): void;
}

export type Querying = SharedSearch & Omit<ShardLink, "id">;

async function openKeeper(place: Place, host: Remote<Host>): Promise<Keeper> {
  const follower = new Follower(place.path, await SharedStore.open(openServiceDatabase(place)));
  // The word lists must be there before the first query.
  await follower.followSettings();
  return new Keeper(follower, {
    members: () => host.members(),
    keptBy: (id) => socketLink(id, host.ask).kept(),
    onTrouble: (error) => void host.warn(`the search index falls behind: ${reasonOf(error)}`),
  });
}

async function openQuerying(place: Place, host: Remote<Host>): Promise<Querying> {
  const db = openServiceDatabase(place);
  const store = await SharedStore.open(db);
  const shard = new Shard(place.path);
  // The writing thread may be busy for longer than a query can wait.
  const own = ownLink(place.id, shard, (sequence, waitMs) =>
    Promise.race([host.reach(sequence, waitMs), sleep(waitMs)]),
  );
  const links = async (): Promise<ShardLink[]> => [
    own,
    ...(await host.members()).slice(1).map(({ id }) => socketLink(id, host.ask)),
  ];
  const search = new SharedSearch(db, store, {
    links,
    preferences: () => shard.preferences(),
    tidy: () => host.tidy(),
    async catchUp() {
      const { sequence } = await store.head();
      await Promise.allSettled((await links()).map((link) => link.holdings(sequence, CATCH_UP_MS)));
    },
  });
  return Object.assign(search, own);
}

function serve(port: MessagePort, open: (host: Remote<Host>) => Promise<object>): void {
  let opened: Promise<object> | undefined;
  const calls = openCalls(port, () => {
    // A thread that could not open is ended, and started again by the next call.
    opened ??= open(remote<Host>((method, args) => calls.call(method, args)));
    opened.catch(() => setImmediate(() => process.exit(1)));
    return opened;
  });
}

const started = workerData as { role?: string; job: "keeping" | "querying"; place: Place } | null;
if (parentPort && started?.role === ROLE)
  serve(parentPort, (host) => (started.job === "keeping" ? openKeeper : openQuerying)(started.place, host));

/** SQLite blocks its thread. Neither the heartbeats nor the queries may wait for indexing, so each has its own. */
export function shardThread(job: "keeping" | "querying", place: Place, host: Host): Thread {
  return new Thread(new URL(import.meta.url), { role: ROLE, job, place }, host);
}
