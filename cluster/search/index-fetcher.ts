// Answers the searches that the `index` provider makes of a shared state's index.
import path from "node:path";
import type { StateFolder } from "../../adapters/state/state-folder.ts";
import type { Fetcher, PageResponse } from "../../engine/contracts/fetcher.ts";
import { messageOf } from "../../engine/errors.ts";
import { KeyedQueue } from "../../engine/waiting.ts";
import { visitSearch } from "./visit.ts";

export function sharedIndexFetcher(fetcher: Fetcher, state: StateFolder, origin: string): Fetcher {
  const visits = new KeyedQueue();

  async function answer(url: string): Promise<PageResponse> {
    const leave = await visits.enter("");
    const [status, text] = await search(state, new URL(url).searchParams)
      .then(
        (found) => [200, found] as const,
        (error: unknown) => [503, messageOf(error)] as const,
      )
      .finally(leave);
    return { kind: "page", page: { url, status, contentType: "application/json", bytes: Buffer.from(text) } };
  }

  return {
    open: () => fetcher.open(),
    fetch: (request, validators) =>
      request.api && request.url.startsWith(`${origin}/`) ? answer(request.url) : fetcher.fetch(request, validators),
    listFiles: (pattern) => fetcher.listFiles(pattern),
    download: (...values) => fetcher.download(...values),
    readStored: (file) => fetcher.readStored(file),
    close: () => fetcher.close(),
  };
}

async function search(state: StateFolder, query: URLSearchParams): Promise<string> {
  if (state.url === undefined)
    throw new Error('its url is "shared:", but --state is a folder; name that folder instead');
  const db = await state.openServices();
  // A node's own folder holds its shard, so a copy of the whole, if the nodes cannot be asked, lies apart.
  const folder = state.node === undefined ? state.path : path.join(state.path, "whole");
  const visitor = { db, folder, secret: process.env.SLUICE_CLUSTER_SECRET?.trim(), onCopy: () => undefined };
  const [page, limit] = [Number(query.get("page")), Number(query.get("limit"))];
  let found = "";
  await visitSearch(visitor, async (index) => {
    const options = { mode: "all", plain: true, rewrite: false, log: false, page, limit } as const;
    found = JSON.stringify(await index.search(query.get("q") ?? "", options));
  }).finally(() => db.destroy());
  return found;
}
