import type { Knex } from "knex";
import type { Fetcher, PageResponse } from "../../engine/contracts/fetcher.ts";
import { once } from "../../engine/lazy.ts";
import { addressOfText } from "../../engine/schedule/requests.ts";
import type { LibraryKind } from "./entries.ts";
import { Libraries } from "./libraries.ts";

/** Adds to a fetcher the libraries that `sources` name (`keywords:name`, `urls:name`), and `text:` addresses. */
export function libraryFetcher(fetcher: Fetcher, sources: string[], openDatabase: () => Promise<Knex>): Fetcher {
  const addresses = once(async () => (sources.length > 0 ? read(sources, await openDatabase()) : undefined));
  return {
    async open() {
      // A library that does not exist is a mistake in the rule, and leaves no run behind.
      await addresses();
      await fetcher.open();
    },
    fetch: (request, validators) =>
      request.url.startsWith("text:") ? Promise.resolve(pageOfText(request.url)) : fetcher.fetch(request, validators),
    listFiles: async (pattern) => (await addresses())?.get(pattern) ?? fetcher.listFiles(pattern),
    download: (...values) => fetcher.download(...values),
    readStored: (file) => fetcher.readStored(file),
    close: () => fetcher.close(),
  };
}

async function read(sources: string[], db: Knex): Promise<Map<string, string[]>> {
  try {
    const libraries = await Libraries.open(db);
    const addresses = new Map<string, string[]>();
    for (const source of sources) {
      const [kind, name] = source.split(":") as [LibraryKind, string];
      const values = await libraries.values({ kind, name });
      addresses.set(source, kind === "keywords" ? values.map(addressOfText) : values);
    }
    return addresses;
  } finally {
    await db.destroy();
  }
}

function pageOfText(url: string): PageResponse {
  const bytes = Buffer.from(decodeURIComponent(url.slice("text:".length)));
  return { kind: "page", page: { url, bytes, contentType: "text/plain", charset: "utf-8" } };
}
