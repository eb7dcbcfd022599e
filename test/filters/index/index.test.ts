import { existsSync } from "node:fs";
import path from "node:path";
import { expect, test, vi } from "vitest";
import { served } from "../../examples/support.ts";
import { found, open } from "../../search/support.ts";
import { linksTo, serve } from "../../support/site.ts";
import { ROOT, workspace } from "../../support/workspace.ts";

const rule = (url, database = '<database table="stories" hashcode="list.url"/>') => `
  <task id="news">
    <filter id="list" in="${url}/"><rows css="a"/><key id="url" css="@href"/></filter>
    <filter id="story" in="list.url"><key id="title" css="h1"/><key id="body" css="main"/></filter>
    <filter id="i" class="index" in="story.body">
      <key id="title" value="\${story.title}"/><key id="date" value="2 March 2026"/><key id="desk" value="metals"/>
    </filter>
    ${database}
  </task>`;
const story = (title, body) => `<h1>${title}</h1><main>${body}</main>`;
const indexIn = (dir) => open(path.join(dir, ".sluice"));

test("indexes the input and the keys, adds no columns, and follows changes", async () => {
  const routes = { "/": linksTo("/1", "/2"), "/1": story("One", "<p>gold</p><p>pan</p>"), "/2": story("Two", "tin") };
  const [site, { dir, run }] = [await serve(routes), workspace()];
  const { records } = await run(rule(site.url));
  expect(records.map(Object.keys)).toEqual(Array(2).fill(["url", "title", "body"]));
  const index = indexIn(dir);
  const [hit] = index.search("gold desk:metals source:news date:2026-03").hits;
  expect(hit.fields).toEqual({
    title: "One",
    body: "gold\npan",
    url: `${site.url}/1`,
    date: "2026-03-02",
    desk: "metals",
    source: "news",
  });

  routes["/1"] = story("One", "silver");
  await run(rule(site.url));
  expect([found(index, "gold"), found(index, "silver"), index.stats().documents]).toEqual(["", hit.id, 2]);
  routes["/1"] = "<h1>One</h1>";
  await run(rule(site.url));
  expect([found(index, "silver"), index.stats().documents]).toEqual(["", 1]);
});

test("an article on two pages is found under its first address", async () => {
  const [url, { dir, run }] = [await served(path.join(ROOT, "examples/articles/site")), workspace()];
  await run(`<task id="news"><filter id="story" in="${url}/news/bridge.html" class="article"/>
    <filter id="i" class="index" in="story.body"/></task>`);
  expect(indexIn(dir).search("步行桥").hits).toMatchObject([{ fields: { url: `${url}/news/bridge.html` } }]);
});

test("a record that the database refuses is not searchable", async () => {
  const site = await serve({ "/": linksTo("/1", "/2"), "/1": story("One", "gold"), "/2": story("Two", "gold") });
  const { dir, run } = workspace();
  const database = `<database url="sqlite:x.db" hashcode="list.url">
    <setup>create table t (title check (title = 'Two'))</setup><sql>insert into t values (\${story.title})</sql></database>`;
  await run(rule(site.url, database), { status: "failed" });
  expect(
    indexIn(dir)
      .search("gold")
      .hits.map(({ fields }) => fields.title),
  ).toEqual(["Two"]);
});

test("a fetched page that several records share is indexed once, with its own title", async () => {
  const site = await serve({ "/": linksTo("/1"), "/1": "<html><title>Thread</title><li>gold</li><li>tin</li></html>" });
  const { dir, run } = workspace();
  const { records } = await run(`<task id="forum">
    <filter id="list" in="${site.url}/"><rows css="a"/><key id="url" css="@href"/></filter>
    <filter id="post" in="list.url"><rows css="li"/><key id="text"/></filter>
    <filter id="i" class="index" in="list.url"/></task>`);
  expect(records).toHaveLength(2);
  expect(indexIn(dir).search("gold").hits).toMatchObject([{ fields: { title: "Thread", body: "gold\ntin" } }]);
});

test("a task without an index filter makes no index", async () => {
  const [site, { dir, run }] = [await serve({ "/": "<h1>x</h1>" }), workspace()];
  await run(`<task id="plain"><filter id="f" in="${site.url}/"><key id="title" css="h1"/></filter></task>`);
  expect(existsSync(path.join(dir, ".sluice/index.db"))).toBe(false);
});

test("a kill in mid-crawl neither loses nor doubles a document", async () => {
  const paths = Array.from({ length: 120 }, (_, number) => `/${number}`);
  let served = 60;
  const site = await serve({
    "/": linksTo(...paths),
    // Later pages are held back, so that the kill comes while there is work left.
    "*": ({ url }) => (Number(url.slice(1)) < served ? story(`page${url.slice(1)}`, "ore") : undefined),
  });
  const { dir, write, start, sluice } = workspace();
  write("RDF.xml", rule(site.url));
  const index = indexIn(dir);
  const { child, done } = start(["run", "RDF.xml"]);
  await vi.waitUntil(() => index.stats().documents > 0, { timeout: 30_000, interval: 5 });
  child.kill("SIGKILL");
  expect((await done).signal).toBe("SIGKILL");
  served = Infinity;
  await sluice(["run", "RDF.xml"]);
  const urls = index.search("ore", { limit: 500 }).hits.map(({ fields }) => new URL(fields.url).pathname);
  expect(urls.sort()).toEqual(paths.sort());
});
