import path from "node:path";
import fc from "fast-check";
import { expect, onTestFinished, test } from "vitest";
import { StateFolder } from "../../adapters/state/state-folder.ts";
import { RecordBrowser } from "../../services/records/browser.ts";
import { catchUp, fileOf } from "../../services/records/catch-up.ts";
import { ColumnCache } from "../../services/records/column-cache.ts";
import { findAll, findPage } from "../../services/records/find.ts";
import { POSTGRES, startPostgres } from "../support/databases.ts";
import { describeWith } from "../support/needs.ts";
import { workspace } from "../support/workspace.ts";

const TYPES = { id: "integer", title: "text", price: "number", date: "date", tags: "text" };
const columns = Object.entries(TYPES).map(([id, type]) => ({ id, name: id, filter: "f", type, array: id === "tags" }));
const layout = { task: "shop", columns, blocks: [{ id: "b", for: "f" }], output: "b" };
const LONG = `${"filler ".repeat(30)}Needle`;
const RECORDS = [
  { id: "9007199254740993", title: "Green TEA", price: 12.5, date: "2026-03-01", tags: ["hot", "loose leaf"] },
  { id: "9007199254740992", title: "ｔｅａ 100%", price: 9, date: "2026-03-01T18:30:00+08:00", tags: ["hotter"] },
  { id: 3, title: "白茶", price: "n/a", date: "2026-04-02", tags: null },
  { id: 4, title: LONG, price: null, date: null, tags: [] },
  { id: 5, title: null, price: 12_000, date: "2025-12-31", tags: ["cold"] },
];

function browse(location?) {
  const { dir } = workspace();
  const store = new StateFolder(location ?? dir).openStore();
  onTestFinished(() => store.close());
  const reading = (cached, read) => {
    const cache = new ColumnCache(fileOf(cached), cached.columns);
    return Promise.resolve(read(cache)).finally(() => cache.close());
  };
  const browser = new RecordBrowser(store, {
    folderOf: (task) => path.join(dir, task),
    catchUp: (cached) => catchUp(store, cached),
    findPage: ({ cached, query, offset, limit }) => reading(cached, (cache) => findPage(cache, query, offset, limit)),
    findAll: ({ cached, query }) => reading(cached, (cache) => findAll(cache, query)),
  });
  const asRecord = (name, values) => {
    const payload = JSON.stringify({ now: 0, lineage: [{ id: "0/", filter: "f", values, at: 0 }], branches: {} });
    return { block: "b", hashcode: String(name), digest: JSON.stringify([values.title, values.price]), payload };
  };
  return {
    store,
    browser,
    asRecord,
    names: async (request) =>
      (await browser.list(layout, { limit: 100, ...request })).items.map(({ hashcode }) => hashcode).join(""),
  };
}

test("filters and orders go by each column's type", async () => {
  const { store, browser, asRecord, names } = browse();
  await store.addPublished(
    "shop",
    RECORDS.map((values, index) => asRecord("abcde"[index], values)),
  );
  const cases = [
    ["title:has:tea", "ab"],
    ["title:has:%", "b"],
    ["title:has:needle", "d"],
    [`title:is:${LONG}`, "d"],
    ["title:lacks:tea", "cde"],
    ["title:is:green tea", "a"],
    ["title:not:白茶", "abde"],
    ["title:empty:", "e"],
    ["id:is:9007199254740993", "a"],
    ["price:ge:¥12.50", "ae"],
    ["price:is:1.2万", "e"],
    ["price:lt:12,000", "ab"],
    ["price:filled", "abce"],
    ["date:is:2026年3月", "ab"],
    ["date:le:2026/3/1", "abe"],
    ["date:gt:2026-03-01", "c"],
    ["date:ge:2026-03-01 18:30", "bc"],
    ["tags:is:hot", "a"],
    ["tags:empty", "cd"],
  ];
  for (const [where, expected] of cases)
    expect(await names({ where: [where], sort: "_published" }), where).toBe(expected);
  expect(await names({ q: "TEA 12.5" })).toBe("a");
  expect(await names({ sort: "price", where: ["title:not:白茶"] })).toBe("baed");
  expect(await names({ sort: "-date" })).toBe("cbaed");
  expect(await browser.list(layout, { sort: "id", limit: 2, after: 2 })).toMatchObject({
    items: [{ hashcode: "e" }, { hashcode: "b" }],
    next: 4,
    total: 5,
  });

  let csv = "";
  const request = { format: "csv", columns: ["price", "title"], where: ["price:gt:0"], sort: "-price" };
  for await (const text of await browser.export(layout, request, () => undefined)) csv += text;
  expect(csv).toBe("\ufeffprice,title\r\n12000,\r\n12.5,Green TEA\r\n9,ｔｅａ 100%\r\n");

  for (const [where, message] of [
    ["prize:is:1", 'did you mean "price"'],
    ["price:over:1", "one of has,"],
    ["price:gt:12,5", "write a number"],
    ["date:is:03/01/2026", "write a date"],
    ["title:has: ", "give it a value"],
  ])
    await expect(names({ where: [where] })).rejects.toThrow(message);
});

for (const [name, needs] of [
  ["SQLite", { found: true }],
  ["PostgreSQL", POSTGRES],
])
  describeWith(`with the state in ${name}`, needs, () => {
    test("a filter follows whatever is published, changed or deleted between two requests", async () => {
      const postgres = needs === POSTGRES ? await startPostgres() : undefined;
      onTestFinished(() => postgres?.stop());
      const { store, asRecord, names } = browse(postgres?.url);
      const step = fc.record({
        name: fc.constantFrom(..."abcdef"),
        // A new date alone leaves the digest, and so the position, as it is.
        values: fc.record({ price: fc.nat(2), date: fc.constantFrom("2025", "2026") }),
        action: fc.constantFrom("publish", "publish", "publish", "delete", "delete without a word"),
        asks: fc.boolean(),
      });
      const model = new Map();
      for (const { name, values, action, asks } of fc.sample(step, { seed: 21, numRuns: 120 })) {
        const record = asRecord(name, values);
        if (action === "publish") await store.addPublished("shop", [record]);
        else {
          const history =
            action === "delete" ? [{ block: "b", hashcode: name, change: "missing", old: record.payload }] : [];
          await store.addPublished(
            "shop",
            [{ ...record, digest: "gone", payload: `${record.payload} `, missing: "delete" }],
            history,
          );
        }
        if (action === "publish") model.set(name, values);
        else model.delete(name);
        if (!asks) continue;
        const expected = [...model].filter(([, { price, date }]) => price > 0 && date === "2026").map(([key]) => key);
        expect([...(await names({ where: ["price:gt:0", "date:is:2026"] }))].sort()).toEqual(expected.sort());
      }
    });
  });
