// Pages that were not read, what a run has covered, and records that are missing.
import { expect, test } from "vitest";
import { linksTo, serve } from "../../support/site.ts";
import { workspace } from "../../support/workspace.ts";
import { openShop } from "./shop.ts";

const range = (count) => Array.from({ length: count }, (_, index) => index + 1);
const KNOWN = { page: 'until="known"' };
const FOR_LIST = 'hashcode="list.id" for="list"';

/** Makes the pages that are unread seem to have been so for two days. */
const age = (it) =>
  it.sqlite(
    ".sluice/state.db",
    "update memory set value = json_set(value, '$.since', 0, '$.runs', 3) where space like 'unread%'",
  );

test("a gone page changes nothing in the table, the export or the index, and a new record is completed later", async () => {
  const it = await openShop();
  const rule = it.rule({ block: FOR_LIST, more: '<filter id="s" class="index" in="item.name"/>' });
  await it.run(rule);
  it.shop.add(1);
  for (const id of [3, 13]) it.shop.faults.set(`/item/${id}`, 404);
  const { records, summary } = await it.run(rule);
  expect([records.find(({ id }) => id === 3).price, summary.records]).toMatchObject([301, { new: 1, changed: 0 }]);
  expect(it.ids("price is null")).toEqual([13]);
  expect((await it.sluice(["search", '"Item 3"', "--json"])).stdout).toContain("Item 3");
  it.shop.faults.clear();
  expect((await it.run(rule)).summary.records).toMatchObject({ new: 0, changed: 1 });
});

test("a notice fails its page in a first run, is fetched anew by a retry, and counts as gone once it has lasted", async () => {
  const it = await openShop();
  it.shop.faults.set("/item/12", "notice");
  const rule = it.rule({ block: 'hashcode="list.id" missing="mark"' });
  expect((await it.run(rule, { status: "failed" })).problems).toMatchObject([
    { code: "suspect", url: `${it.site.url}/item/12` },
  ]);
  it.shop.faults.clear();
  await it.sluice(["retry", "t"]);
  expect(it.ids()).toEqual(range(12));
  it.shop.faults.set("/item/12", "notice");
  await it.run(rule, { status: "failed" });
  expect(it.ids("_missing_since is not null")).toEqual([]);
  age(it);
  expect((await it.run(rule)).problems).toMatchObject([{ kind: "gone" }]);
  expect(it.ids("_missing_since is not null and price is not null")).toEqual([12]);
});

test("a notice in the site's own frame is known by several addresses giving it", async () => {
  const it = await openShop(20);
  const answer = it.shop.answer.bind(it.shop);
  const [, page] = answer("/item/1");
  const notice = (path) =>
    page.replace(
      /<main>.*<\/main>/,
      `<main><h1>请输入验证码</h1><p>ID ${path.length}a7f3c9${Math.random()}</p></main>`,
    );
  it.shop.answer = (path) => (/item\/[2-5]$/.test(path) ? [200, notice(path)] : answer(path));
  it.shop.items.get(9).price = null;
  const { problems } = await it.run(it.rule(), { status: "failed" });
  expect([problems.length, problems[0].message, it.ids("price is null")]).toEqual([
    4,
    expect.stringContaining("4 addresses"),
    [9],
  ]);
});

test.each([1, 7])(
  "a page without an optional key is no notice where every page has several addresses, on %i hosts",
  async (hosts) => {
    const page = (id) => `<h1>Page ${id}</h1>${id === 5 ? "" : `<p>Text of page ${id}.</p>`}<footer>A manual</footer>`;
    const mirrors = await Promise.all(
      range(hosts).map(() => serve({ "*": ({ url }) => page(Number(url.slice(1)) % 40) })),
    );
    const site = await serve({
      "/": linksTo(...range(200).map((number) => `${mirrors[number % hosts].url}/${number}`)),
    });
    const { records } = await workspace().run(
      `<task id="t"><http><allow host="127.0.0.1"/></http><filter id="list" in="${site.url}/"><rows css="a"/><key id="url" css="@href"/></filter>
      <filter id="page" in="list.url"><key id="title" css="h1"/><key id="text" css="p"/></filter></task>`,
    );
    expect([records.length, records.filter(({ text }) => text === null).length]).toEqual([200, 5]);
  },
);

test("a retry reads anew a page that matched nothing", async () => {
  const it = await openShop();
  it.shop.faults.set("/list/1", "notice");
  await it.run(it.rule(), { status: "failed" });
  it.shop.faults.clear();
  await it.sluice(["retry", "t"]);
  expect(it.ids()).toEqual(range(12));
});

test("a redesign holds back the values that it hides, lets other changes through, and doubles nothing", async () => {
  const it = await openShop();
  const rule = it.rule({ block: "" });
  await it.run(rule);
  it.shop.isRedesigned = true;
  it.shop.add(1);
  expect((await it.run(rule)).summary.records).toMatchObject({ new: 1, changed: 0, held: 12 });
  it.shop.isRedesigned = false;
  await it.run(rule);
  expect(it.ids("price is not null")).toEqual(it.ids());
  expect(it.ids()).toEqual(range(13));
});

test.each([
  ["a dropped table", (it) => void it.sqlite("s.db", "drop table items"), "s.db"],
  ["a new database", () => undefined, "new.db"],
])('until="known" fills %s, though the first attempt fails', async (_, lose, db) => {
  const it = await openShop(14);
  await it.run(it.rule(KNOWN));
  lose(it);
  it.shop.faults.set("/list/2", 500);
  await it.run(it.rule({ ...KNOWN, db }), { status: "failed" });
  it.shop.faults.clear();
  await it.run(it.rule({ ...KNOWN, db }));
  expect(it.ids("true", db)).toEqual(range(14));
});

test("a count that ends a list before any known record is reported, and leaves the gap open", async () => {
  const it = await openShop(6);
  await it.run(it.rule(KNOWN));
  it.shop.add(13);
  expect((await it.run(it.rule({ page: 'until="known" count="2"' }))).messages).toEqual([
    expect.stringContaining("before any known record"),
  ]);
  await it.run(it.rule(KNOWN));
  expect(it.ids()).toEqual(range(19));
});

test("a list is read down to a page that is gone, until that has lasted", async () => {
  const it = await openShop(22);
  it.shop.faults.set("/item/13", 404);
  const listPages = async () => {
    it.site.requests.length = 0;
    await it.run(it.rule(KNOWN));
    return it.site.paths().filter((path) => path.startsWith("/list")).length;
  };
  expect([await listPages(), await listPages()]).toEqual([6, 4]);
  age(it);
  expect([await listPages(), await listPages()]).toEqual([4, 1]);
});

test("revisit reads again the pages of a record that was not published whole", async () => {
  const it = await openShop(4);
  const more = `<filter id="stock" in="${it.site.url}/item/\${list.id}?stock"><key id="left" css=".stock"/></filter>`;
  const answer = it.shop.answer.bind(it.shop);
  it.shop.answer = (path) => answer(it.shop.faults.has(path) ? path : path.replace("?stock", ""));
  const rule = it.rule({ block: FOR_LIST, item: 'revisit="never"', more });
  it.shop.faults.set("/item/1?stock", 500).set("/item/2?stock", 404);
  await it.run(rule, { status: "failed" });
  it.shop.faults.clear();
  await it.run(rule);
  expect(range(4).map((id) => it.site.hits(`/item/${id}`))).toEqual([2, 2, 1, 1]);
});

test("a missing record is logged once, treated as the rule says, and welcomed back", async () => {
  const it = await openShop();
  const log = (when) =>
    `<sql when="${when}">insert into log values ('${when} ' || \${list.id} || ' ' || coalesce(\${old:item.price}, ''))</sql>`;
  const inside = `<setup>create table if not exists log (said)</setup>${log("missing")}${log("changed")}`;
  const run = async (missing) =>
    (await it.run(it.rule({ block: `hashcode="list.id" missing="${missing}"`, inside }))).summary.records;
  await run("keep");
  const item = it.shop.items.get(12);
  it.shop.items.delete(12);
  expect([await run("keep"), it.ids().length]).toMatchObject([{ missing: 1 }, 12]);
  expect([await run("mark"), it.ids("_missing_since is not null")]).toMatchObject([{ missing: 0 }, [12]]);
  it.shop.items.set(12, item);
  expect([await run("mark"), it.ids("_missing_since is not null")]).toMatchObject([{ changed: 1 }, []]);
  expect(await it.changes()).toMatchObject([{ change: "changed", run: 4, returned: true, record: { id: 12 } }]);
  it.shop.items.delete(12);
  await run("delete");
  expect([it.ids(), (await it.sluice(["export", "t"])).stdout.includes("Item 12")]).toEqual([range(11), false]);
  it.shop.items.set(12, item);
  expect(await run("delete")).toMatchObject({ new: 1 });
  expect((await it.changes("--since", "1")).map(({ change, run }) => `${change} ${run}`)).toEqual([
    "missing 2",
    "changed 4",
    "missing 5",
    "new 6",
  ]);
  expect(it.sqlite("s.db", "select said from log").map(({ said }) => said)).toEqual([
    "missing 12 1201",
    "changed 12 1201",
    "missing 12 1201",
  ]);
});

test.each([
  ["is cut by count", (it) => it.rule({ page: 'count="1"', block: 'hashcode="list.id" missing="delete"' })],
  ["has another start address", (it, rule) => rule.replace("/list/1", "/list/2")],
  ["meets a list page that is gone", (it, rule) => (it.shop.faults.set("/list/2", 404), rule)],
  [
    "finds nearly every page gone",
    (it, rule) => (range(11).forEach((id) => it.shop.faults.set(`/item/${id}`, 404)), rule),
  ],
])("a run that %s finds nothing missing", async (_, change) => {
  const it = await openShop();
  const rule = it.rule({ block: 'hashcode="list.id" missing="delete"' });
  await it.run(rule);
  await it.run(change(it, rule));
  expect(it.ids()).toEqual(range(12));
});

test("changes are written in any format, since a run or a time", async () => {
  const it = await openShop(2);
  await it.run(it.rule());
  it.shop.items.get(1).price = 7;
  await it.run(it.rule());
  const [head, row, end] = (await it.sluice(["changes", "t", "--format", "csv"])).stdout.split("\r\n");
  expect([head, row, end]).toEqual([
    "\ufeffchange,run,at,id,url,name,price,old.id,old.url,old.name,old.price",
    expect.stringMatching(/^changed,2,.*,7,1,.*,101$/),
    "",
  ]);
  expect([(await it.changes("--since", "1h")).length, await it.changes("--since", "2999-01-01")]).toEqual([3, []]);
  expect((await it.sluice(["changes", "t", "--since", "soon"], { status: 2 })).stderr).toContain("no run and no time");
});

test("forget says what goes, and leaves the table", async () => {
  const it = await openShop(3);
  const rule = it.rule({ more: '<filter id="s" class="index" in="item.name"/>' });
  await it.run(rule);
  expect((await it.sluice(["forget", "t", "--dry-run"])).stderr).toMatch(
    /1 run and 3 records[^]*hashcodes in .*s\.db[^]*nothing was changed/,
  );
  await it.sluice(["forget", "RDF.xml"]);
  expect([it.sqlite("s.db", "select * from sluice_hashcode"), it.ids()]).toEqual([[], range(3)]);
  expect((await it.sluice(["search", "Item", "--json"])).stdout).not.toContain("Item 1");
  expect([(await it.run(rule)).summary.records.new, it.ids()]).toEqual([3, range(3)]);
});

test("under <follow>, a page that is gone is missing, and keeps no other from being found so", async () => {
  const page = (text, ...links) => `<h1>${text}</h1>${linksTo(...links)}`;
  const routes = { "/": page("home", "/a", "/b", "/never"), "/a": page("a"), "/b": page("b") };
  const [site, { run, sqlite }] = [await serve(routes), workspace()];
  const titles = async () => {
    await run(
      `<task id="t"><filter id="f" in="${site.url}/"><follow/><key id="title" css="h1"/></filter><database missing="delete"/></task>`,
    );
    return sqlite(".sluice/data.db", "select title from t order by 1").map(({ title }) => title);
  };
  await titles();
  delete routes["/a"];
  expect(await titles()).toEqual(["b", "home"]);
  routes["/"] = page("home", "/a", "/never");
  expect(await titles()).toEqual(["home"]);
});
