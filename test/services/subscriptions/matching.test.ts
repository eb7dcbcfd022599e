import { expect, onTestFinished, test } from "vitest";
import { openServiceDatabase } from "../../../adapters/state/service-database.ts";
import { SearchIndex } from "../../../search/search-index.ts";
import { matchDocuments } from "../../../services/subscriptions/matching.ts";
import { asSearch } from "../../../services/subscriptions/subscription.ts";
import { workspace } from "../../support/workspace.ts";

const DOCUMENTS = [
  { title: "Running kernels", body: "a new laptop", kind: "news", date: "2026-03-01", brand: "acme" },
  { title: "软件包管理", body: "电脑上的 kernel", kind: "book", date: "2025-01-01" },
  { title: "Brand acme", body: "nothing of note", kind: "news" },
];

test("a document alone matches just as it does in the whole index", async () => {
  const { dir } = workspace();
  const place = { folder: dir, db: openServiceDatabase({ path: dir }) };
  const index = new SearchIndex(dir);
  onTestFinished(() => index.close());
  await index.add(DOCUMENTS.map((fields, id) => ({ ...fields, id })));
  index.settings.addWords("synonyms", ["laptop, 电脑"]);
  const cases = [
    [{ q: "kernel" }, [0, 1]],
    [{ q: "kernel -软件" }, [0]],
    [{ q: "电脑" }, [0, 1]],
    [{ q: "brand:acme" }, [0]],
    [{ q: "not kernel" }, [2]],
    [{ q: "kernel laptop new", mode: "all" }, [0]],
    [{ q: "kernel", scope: "metadata" }, [0]],
    [{ q: "", kind: "news" }, [0, 2]],
    [{ q: "kernel", date: "2025" }, [1]],
    [{ q: "kernal" }, []],
  ];
  const searches = cases.map(([search]) => search);
  const alone = await Promise.all(DOCUMENTS.map((fields) => matchDocuments(place, [fields], searches)));
  for (const [at, [search, ids]] of cases.entries()) {
    expect(
      index
        .search(...asSearch(search))
        .hits.map(({ id }) => Number(id))
        .sort(),
      search.q,
    ).toEqual(ids);
    expect(
      [0, 1, 2].filter((id) => alone[id][at].has(0)),
      search.q,
    ).toEqual(ids);
  }
  index.settings.addWords("blocked", ["kernel"]);
  expect(await matchDocuments(place, DOCUMENTS, [{ q: "kernel" }])).toEqual([new Set()]);
});
