import { statSync } from "node:fs";
import { expect, test } from "vitest";
import { SharedTexts, withTexts } from "../../../engine/records/shared-texts.ts";
import { answer, serve } from "../../support/site.ts";
import { jsonLines, workspace } from "../../support/workspace.ts";

test("a long value is stored once, and no scraped text passes for a reference to it", async () => {
  const [long, list] = ["长 text ".repeat(9000), Array.from({ length: 9000 }, (_, index) => `item ${index}`)];
  const stored = [];
  const writer = new SharedTexts(() => Promise.reject(new Error("nothing is loaded here")));
  const write = (values) => writer.stringify({ values }, [{ values }], stored);
  for (let copy = 0; copy < 3; copy++) write({ long, list });
  const values = { long, list, fakes: [`#${stored[0].digest}`, `"\\u0023${stored[0].digest}"`] };
  const json = write(values);
  expect([stored.length, json.length < 300]).toEqual([2, true]);
  const textOf = (wanted) => stored.find(({ digest }) => digest === wanted).json;
  expect(await new SharedTexts(async (digest) => textOf(digest)).parse(json)).toEqual({ values });
  expect(JSON.parse(withTexts(json, textOf))).toEqual({ values });
});

test("rows that copy a long value get it whole through a retry and an edit, and the state keeps no copies", async () => {
  const items = Array.from({ length: 200 }, (_, index) => `<a href="/item/${index}">item</a>`).join("");
  const routes = { "/item/7": answer(500), "*": ({ url }) => `<h1>${url}</h1>` };
  const site = await serve(routes);
  const { dir, write, sluice, sqlite } = workspace();
  write(
    "RDF.xml",
    `<task id="t"><http retries="0"/>
      <filter id="list" in="${site.url}/"><key id="terms" css="p"/><key id="_items" css="div"/></filter>
      <filter id="item" in="list._items"><rows css="a"/><key id="url" css="@href"/></filter>
      <filter id="detail" in="item.url"><key id="title" css="h1"/></filter>
      <database url="sqlite:out.db" table="found" hashcode="item.url"/></task>`,
  );
  const lengths = () => sqlite("out.db", "select length(terms) as length, count(*) as count from found group by 1");
  routes["/"] = `<p>${"a".repeat(100_000)}</p><div>${items}</div>`;
  await sluice(["run", "RDF.xml"], { status: 1 });
  delete routes["/item/7"];
  await sluice(["retry", "RDF.xml"]);
  expect(lengths()).toEqual([{ length: 100_000, count: 200 }]);
  routes["/"] = `<p>${"b".repeat(90_000)}</p><div>${items}</div>`;
  await sluice(["run", "RDF.xml"]);
  expect(lengths()).toEqual([{ length: 90_000, count: 200 }]);
  const changes = jsonLines((await sluice(["changes", "t"])).stdout);
  expect(changes).toHaveLength(200);
  expect(new Set(changes.map(({ old, record }) => `${old.terms.length} ${record.terms.length}`))).toEqual(
    new Set(["100000 90000"]),
  );
  expect(statSync(`${dir}/.sluice/state.db`).size).toBeLessThan(3_000_000);
});
