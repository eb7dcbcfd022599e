import { existsSync, readFileSync, rmSync } from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { openIndex } from "../../../app/index.ts";
import { reject, reopen } from "../../../services/review/decisions.ts";
import { related } from "../../../services/review/relatives.ts";
import { prunePages, sourcePage } from "../../../services/review/source-pages.ts";
import { fetchSubpages } from "../../../services/review/subpages.ts";
import { answer } from "../../support/site.ts";
import { image, INDEX, newsRule, newsSite, prose, reviewing, story } from "./support.ts";

const codes = ({ refused }) => refused.map(({ code }) => code);

test("a record waits, is edited, and is published with only the files that remain", async () => {
  const body = '<p>Lanterns light the river.</p><p>Casino bonus</p><img src="/ad.gif"><img src="/river.gif">';
  const site = await newsSite(
    { "/a": story("Fiar", body), "/b": story("Spam", "<p>Buy</p>") },
    { "/ad.gif": image("ad"), "/river.gif": image("river") },
  );
  const desk = await reviewing();
  const rule = newsRule(site.url, { more: INDEX });
  const first = await desk.run(rule);
  expect([first.records.length, first.summary.records.new, first.summary.review.waiting]).toEqual([2, 0, 2]);
  expect(desk.rows()).toEqual([]);
  const { Fiar: a, Spam: b } = await desk.ids();
  expect(Buffer.from((await sourcePage(desk.review, a)).bytes).toString()).toBe(site.routes["/a"]);

  await desk.edit(a, { version: 1, set: { title: "Festival" }, cut: { body: [2, 3] } });
  await expect(desk.edit(a, { version: 1, set: { title: "Fair" } })).rejects.toThrow(/version 2, not 1 .*edit by ann/);
  await reject(desk.review, [{ id: b }], "bob", "advertising");
  await desk.approve(a);
  expect(await desk.publish()).toMatchObject({ published: [a], returned: [] });
  expect([site.hits("/ad.gif"), site.hits("/river.gif")]).toEqual([0, 1]);
  const [row] = desk.rows();
  const [, file] = /^<p>Lanterns light the river.<\/p><img src="(.+)">$/.exec(row.body);
  expect([row.title, readFileSync(file, "utf8")]).toEqual(["Festival", "GIF89a river"]);
  const index = await openIndex(path.join(desk.dir, ".sluice"));
  const totals = ["lanterns", "title:festival", "casino", "fiar"].map((q) => index.search(q, { rewrite: false }).total);
  index.close();
  expect(totals).toEqual([1, 1, 0, 0]);

  // Neither the rejected record nor the site's title comes back.
  site.routes["/b"] = story("Spam", "<p>Buy more</p>");
  const second = await desk.run(rule);
  expect([second.summary.review, second.summary.records.unchanged]).toEqual([{ waiting: 0, rejected: 1 }, 1]);
  expect(desk.rows()).toEqual([row]);

  site.routes["/a"] = story("Fiar!", body);
  await desk.run(rule);
  const again = await desk.show(a);
  expect([again.status, again.reason, desk.rows()]).toEqual(["pending", "changed", [row]]);
  expect(again.fields[1]).toMatchObject({ value: "Festival", original: "Fiar!", isEdited: true, isChanged: true });
  await desk.edit(a, { reset: ["title"] });
  await desk.approve(a);
  await desk.publish();
  expect(desk.rows()).toEqual([{ ...row, title: "Fiar!" }]);
  expect((await desk.show(a)).log.map(({ action }) => action).reverse()).toEqual(
    "edit approve publish recrawl edit approve publish".split(" "),
  );

  await reopen(desk.review, [{ id: b }], "bob");
  await prunePages(desk.review, Date.now() + 31 * 86_400_000);
  expect([await sourcePage(desk.review, a), (await sourcePage(desk.review, b)).url]).toEqual([
    undefined,
    `${site.url}/b`,
  ]);
});

test("a list's row is reviewed beside the page that it links to, and its links are read like that page", async () => {
  const site = await newsSite({ "/a": story("A", '<a href="/more">on</a>') }, { "/more": story("More", "<p>m</p>") });
  const desk = await reviewing();
  await desk.run(newsRule(site.url, { database: 'table="news" for="list" hashcode="list.url"' }));
  const { A: id } = await desk.ids();
  const [{ record }] = await desk.withTask((resources) => fetchSubpages(desk.review, resources, { id, by: "ann" }));
  expect(record).toMatchObject({ title: "More", url: `${site.url}/more` });
  expect([(await desk.show(id)).url, (await sourcePage(desk.review, id)).url]).toEqual(Array(2).fill(`${site.url}/a`));
});

test("links are checked on approval, published first, and given to SQL", async () => {
  const site = await newsSite(
    {
      "/a": story("A", '<p>See <a href="/more">more</a>, <a href="/b">B</a> and <a href="/gone">this</a></p>'),
      "/b": story("B", '<img src="/b.gif">'),
      "/c": story("C", "<p>c</p>"),
    },
    { "/more": story("More", "<p>more</p>"), "/b.gif": answer(500) },
  );
  const desk = await reviewing();
  const sql = `<setup>create table if not exists news (title, links)</setup>
    <sql>insert into news values (\${story.title}, \${story._links})</sql>`;
  await desk.run(newsRule(site.url, { database: 'hashcode="list.url"', sql }));
  const { A: a, B: b, C: c } = await desk.ids();
  const fetched = await desk.withTask((resources) => fetchSubpages(desk.review, resources, { id: a, by: "ann" }));
  expect(fetched.map(({ record, problem }) => record?.title ?? problem)).toEqual(["More", "B", "HTTP 404 Not Found"]);
  const offered = await related(desk.review, a);
  expect([offered.subpages, offered.sameRun].map((each) => each.map(({ title }) => title).sort())).toEqual([
    ["B", "More"],
    ["B", "C"],
  ]);
  const more = fetched[0].record.id;

  await desk.edit(a, { link: [String(more), String(b)] });
  await desk.edit(more, { link: [String(c)] });
  await desk.edit(c, { link: [String(more)] });
  expect(codes(await desk.approve(a, more, b))).toEqual(["broken-link", "broken-link"]);
  expect(codes(await desk.approve(a, more, c))).toEqual([]);
  const { published, returned } = await desk.publish();
  expect(published).toEqual([c, more]);
  expect(returned).toEqual([
    { id: b, message: expect.stringMatching(/b\.gif could not be downloaded \(HTTP 500/) },
    { id: a, message: 'it links to "B", which could not be published' },
  ]);

  site.routes["/b.gif"] = image("b");
  await desk.approve(a, b);
  expect((await desk.publish()).published).toEqual([b, a]);
  const [row] = desk.rows();
  expect(JSON.parse(row.links).map(({ url }) => url)).toEqual([`${site.url}/more`, `${site.url}/b`]);
  expect((await related(desk.review, c, "more")).published).toMatchObject([{ id: more }]);
});

test("an edit is checked for duplicates, and a refused record comes back with its reason", async () => {
  const site = await newsSite({ "/a": story("A", prose("a")), "/b": story("B", prose("b")), "/c": story("C", "c") });
  const desk = await reviewing();
  const sql = `<setup>create table if not exists news (title check (title &lt;> 'C'))</setup>
    <sql>insert into news values (\${story.title})</sql>`;
  await desk.run(newsRule(site.url, { database: 'hashcode="story.title"', sql }));
  const { A: a, B: b, C: c } = await desk.ids();
  await desk.edit(b, { set: { body: `${prose("a")} and a little more` } });
  expect((await desk.show(a)).duplicates).toMatchObject([{ id: b, isExact: false }]);
  await desk.edit(b, { reset: ["body"] });
  expect(await desk.list({ duplicates: true })).toEqual([]);
  await expect(desk.edit(b, { set: { title: "" } })).rejects.toThrow(/hashcode empty/);
  await desk.edit(b, { set: { title: "A" } });
  expect((await desk.show(b)).duplicates).toMatchObject([{ id: a, isExact: true }]);

  expect((await desk.approve(a, b, c)).done).toEqual([Math.min(a, b), c].sort());
  await Promise.all([desk.publish(), desk.publish()]);
  expect(desk.rows()).toEqual([{ title: "A" }]);
  expect(codes(await desk.approve(Math.max(a, b)))).toEqual(["duplicate"]);
  expect(await desk.show(c)).toMatchObject({ status: "pending", problem: expect.stringMatching(/refused it.*CHECK/) });

  // A correction of what is published changes that record, whatever it does to the hashcode.
  await reopen(desk.review, [{ id: Math.min(a, b) }], "ann");
  await desk.edit(Math.min(a, b), { set: { title: "Corrected" } });
  await desk.approve(Math.min(a, b));
  await desk.publish();
  expect(desk.rows("select revision from sluice_hashcode")).toEqual([{ revision: 2 }]);
});

test("the same story from another task is dropped, and can be reopened", async () => {
  const first = await newsSite({ "/a": story("Original", prose("a")) });
  const second = await newsSite({
    "/x": story("Reprint", `From the wire: ${prose("a")}`),
    "/y": story("Own", prose("y")),
  });
  const desk = await reviewing();
  await desk.run(newsRule(first.url));
  const { summary } = await desk.run(newsRule(second.url, { id: "wire", database: 'nearduplicates="drop"' }));
  expect(summary.review).toEqual({ waiting: 1, rejected: 1 });
  const { Reprint: id } = await desk.ids({ status: "dropped" });
  await reopen(desk.review, [{ id }], "ann");
  expect(await desk.show(id)).toMatchObject({ status: "pending", duplicates: [{ task: "news", title: "Original" }] });
});

test("rows that were read from cut content go with it, and the next run publishes what a crash left", async () => {
  const site = await newsSite(
    { "/a": story("A", '<p><a href="/1.pdf">one</a></p><p><a href="/2.pdf">two</a></p>') },
    { "/1.pdf": image("1"), "/2.pdf": image("2") },
  );
  const desk = await reviewing();
  const more = '<filter id="f" in="story.body"><rows css="a"/><key id="file" css="@href" type="file"/></filter>';
  const sql = `<setup>create table if not exists files (file)</setup><sql for="f">insert into files values (\${f.file})</sql>`;
  const rule = newsRule(site.url, { database: 'for="story" hashcode="list.url"', sql, more });
  await desk.run(rule);
  const { A: a } = await desk.ids();
  await expect(desk.edit(a, { set: { file: path.join(desk.dir, "RDF.xml") } })).rejects.toThrow(/http\(s\) address/);
  await desk.edit(a, { cut: { body: [1] } });
  await desk.approve(a);
  await desk.run(rule);
  expect(desk.rows("select file from files").map(({ file }) => readFileSync(file, "utf8"))).toEqual(["GIF89a 2"]);
  expect(site.hits("/1.pdf")).toBe(0);
});

test("downloads go with the task's login, and an edit leads nowhere that the task may not go", async () => {
  const elsewhere = await newsSite({}, { "*": image("other") });
  const form = '<form method="post" action="/in"><input name="user"></form>';
  const site = await newsSite(
    { "/a": story("A", '<img src="/own.gif">') },
    {
      "/login": form,
      "/in": answer(200, { "set-cookie": "user=ann" }, "welcome"),
      "/own.gif": (request, response) => (request.headers.cookie ? image("own") : answer(403))(request, response),
    },
  );
  const desk = await reviewing();
  const more = `<login url="${site.url}/login" success="welcome"><field name="user" value="ann"/></login>`;
  await desk.run(newsRule(site.url, { more }));
  const { A: a } = await desk.ids();
  await desk.edit(a, { set: { body: `<img src="${elsewhere.url}/x.gif">` } });
  await desk.approve(a);
  expect((await desk.publish()).returned).toEqual([{ id: a, message: expect.stringContaining("<allow") }]);
  await desk.edit(a, { reset: ["body"] });
  await desk.approve(a);
  expect([(await desk.publish()).published, elsewhere.paths()]).toEqual([[a], []]);
});

test('until="known" knows the records that wait', async () => {
  const site = await newsSite({ "/1": '<li>one</li><a href="/2">next</a>', "/2": "<li>two</li>" });
  const desk = await reviewing();
  const rule = `<task id="news"><filter id="f" in="${site.url}/1"><page css="a@href" until="known"/>
    <rows css="li"/><key id="text"/></filter><database review="true"/></task>`;
  await desk.run(rule);
  await desk.run(rule);
  expect(site.paths()).toEqual(["/1", "/2", "/1"]);
});

test('with ondrift="hold" a broken run goes to review, and a sound one takes it away again', async () => {
  const list = (name, count = 8) =>
    Array.from(
      { length: count },
      (_, n) => `<li id="${n}"><b class="${name}">T${n}</b><img src="/${n}.gif"></li>`,
    ).join("");
  const site = await newsSite({}, { "/": list("title"), "*": ({ url }, response) => image(url)({}, response) });
  const desk = await reviewing();
  const rule = `<task id="news" ondrift="hold"><filter id="f" in="${site.url}/"><rows css="li"/><key id="id" css="@id"/>
    <key id="title" css=".title"/><key id="photo" css="img@src" type="file"/></filter><database hashcode="f.id"/></task>`;
  expect((await desk.run(rule)).summary.records.new).toBe(8);
  const before = desk.rows();

  site.routes["/"] = list("headline", 9);
  const { summary } = await desk.run(rule);
  expect([summary.drift.map(({ key }) => key), summary.review.waiting, desk.rows()]).toEqual([["title"], 9, before]);
  const ids = await desk.ids();
  await desk.edit(ids["0"], { set: { title: "By hand" } });
  await desk.approve(ids["0"]);
  await desk.publish();
  await reject(desk.review, [{ id: ids["8"] }], "ann");
  const { photo } = before[1];
  rmSync(photo);
  expect(codes(await desk.approve(ids["1"]))).toEqual(["missing-file"]);

  site.routes["/"] = list("title", 9);
  expect((await desk.run(rule)).summary).toMatchObject({ drift: [], records: { new: 1 }, review: { waiting: 1 } });
  expect(desk.rows().map(({ title }) => title)).toEqual(["By hand", "T1", "T2", "T3", "T4", "T5", "T6", "T7", "T8"]);
  expect([(await desk.list()).map(({ id }) => id), existsSync(photo)]).toEqual([[ids["0"]], true]);
});
