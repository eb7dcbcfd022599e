import { existsSync, readdirSync, readFileSync } from "node:fs";
import path from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { describeTrial } from "../../../authoring/trial/describe.ts";
import { SavedTest } from "../../../authoring/trial/saved.ts";
import { POSTGRES, startPostgres } from "../../support/databases.ts";
import { describeWith } from "../../support/needs.ts";
import { answer, serve } from "../../support/site.ts";
import { workspace } from "../../support/workspace.ts";
import { compile, sharedWorkbench } from "./support.ts";

const workbench = sharedWorkbench();
const rowsOf = (trial) =>
  describeTrial(trial)
    .filters.at(-1)
    .rows.map(({ values }) => values);
const numberIn = ({ url, body }) => Number(/\d+/.exec(url + body)?.[0] ?? 1);
const items = (page) => [1, 2].map((item) => `<li><a href="/item?${page}${item}">${page}.${item}</a></li>`).join("");
const KEY = '<rows css="li"/><key id="k" css="a"/>';

const ROUTES = {
  "/list": (request) =>
    numberIn(request) > 2
      ? ""
      : `${items(numberIn(request))}<a class="next" href="/list?${numberIn(request) + 1}">next</a>`,
  "/item": ({ url }) => `<h1>${url}</h1>${url.endsWith("x") ? "" : `<a class="more" href="${url}x">more</a>`}`,
  "/api": ({ url }) => JSON.stringify({ items: [url], next: url.endsWith("b") ? null : "b" }),
  "/form": (request) => `${items(Math.min(2, numberIn(request)))}<form id="f" method="post"><input name="p"></form>`,
  "/hub": '<a href="/hub/a"></a><a href="/hub/b"></a><a href="/hub/c"></a><a href="/list"></a>',
  "/login": ({ method }, response) =>
    method === "POST"
      ? answer(200, { "set-cookie": "s=1" }, "Welcome")(undefined, response)
      : '<form method="post"><input name="password"></form>',
  "/private": ({ headers }) => (headers.cookie ? items(1) : "no"),
  "/note.txt": answer(200, { "content-type": "text/plain" }, "A note"),
  "/files": '<a href="/note.txt">note</a>',
  "*": "<p>nothing</p>",
};

test.each([
  ["links", `<filter id="f" in="SITE/list"><page css="a.next"/>${KEY}</filter>`],
  ["numbers", `<filter id="f" in="SITE/list?{page}"><page/>${KEY}</filter>`],
  ["a cursor", '<filter id="f" in="SITE/api?{page}"><page json="$.next"/><key id="k" json="$.items[0]"/></filter>'],
  ["a form", `<filter id="f" in="SITE/form"><page form="#f"><field name="p" value="{page}"/></page>${KEY}</filter>`],
  ["follow", `<filter id="f" in="SITE/hub"><follow regex="hub|list$"/>${KEY}</filter>`],
  [
    "a login",
    `<login url="SITE/login"><field name="password" value="sesame"/></login><filter id="f" in="SITE/private">${KEY}</filter>`,
  ],
  [
    "a merge",
    '<filter id="l" in="SITE/list"><rows css="li"/><key id="_u" css="a@href"/></filter><filter id="f" in="l._u"><page css="a.more" merge="k"/><key id="k" css="h1"/></filter>',
  ],
  [
    "text",
    '<filter id="l" in="SITE/list"><rows css="li"/><key id="_b" type="raw"/></filter><filter id="f" in="l._b"><key id="k" css="a@href"/></filter>',
  ],
  [
    "a download",
    '<filter id="l" in="SITE/files"><key id="_u" css="a@href" type="file"/></filter><filter id="f" in="l._u"><key id="k"/></filter>',
  ],
  ["local files", `<filter id="f" in="*.html">${KEY}</filter>`],
  ["a plug-in", '<filter id="f" in="SITE/list" class="./twice.js"/>'],
])("gives the rows of a run, and replays them, with %s", async (_, filters) => {
  const [site, { write, run }] = [await serve(ROUTES), workspace()];
  write("a.html", items(7));
  write(
    "twice.js",
    'import { FilterThread } from "sluicebox"; export default class extends FilterThread { static keys = ["k"]; *run({ url, data }) { yield { k: url }; if (!data) yield this.request("/item?1", { data: 1 }); } }',
  );
  const rule = `<task id="t">${filters.replaceAll("SITE", site.url)}</task>`;
  const file = write("rule.xml", rule);
  const plan = await compile(rule, file);
  const trial = await workbench.try(plan);
  const asked = site.requests.length;
  const saved = new SavedTest(file, plan);
  await saved.save(trial);
  expect(rowsOf(await workbench.try(plan))).toEqual(rowsOf(trial));
  expect((await saved.replay(workbench.workers)).differences).toEqual([]);
  expect(site.requests).toHaveLength(asked);

  const { records } = await run(rule);
  expect(records.length).toBeGreaterThan(0);
  expect(
    rowsOf(trial)
      .map(({ k }) => k)
      .sort(),
  ).toEqual(records.map(({ k }) => k).sort());
});

const listAndItems = (site, more = "") =>
  compile(
    `<task id="t"><filter id="l" in="${site.url}/list"><page css="a.next"/><rows css="li"/><key id="u" css="a@href"/></filter>${more}</task>`,
  );
const ITEM = '<filter id="f" in="l.u"><key id="k" css="h1"/></filter>';

test("keeps to its pages, to the chosen filter, and to the cache until told otherwise", async () => {
  const site = await serve(ROUTES);
  const plan = await listAndItems(site, ITEM);
  await workbench.try(plan, { pages: 1, filter: "l" });
  expect(site.paths()).toEqual(["/list"]);
  const { filters } = describeTrial(await workbench.try(plan, { pages: 1 }));
  expect([site.paths(), filters.map(({ hasMore }) => hasMore)]).toEqual([
    ["/list", "/item?11"],
    [true, true],
  ]);
  await workbench.try(plan, { pages: 1, freshSince: Date.now() + 1 });
  expect(site.paths()).toHaveLength(4);
});

test("comes to a new page with the cookies of the cached one before it", async () => {
  const site = await serve({
    "/list": answer(200, { "set-cookie": "s=1" }, items(1)),
    "/item": ({ headers }) => `<h1>${headers.cookie}</h1>`,
  });
  await workbench.try(await listAndItems(site));
  expect(rowsOf(await workbench.try(await listAndItems(site, ITEM)))).toEqual([{ k: "s=1" }, { k: "s=1" }]);
});

test("names a page that fails, and does not ask for it again at once", async () => {
  const site = await serve({ "/list": answer(403) });
  const plan = await listAndItems(site, ITEM);
  await workbench.try(plan);
  const trial = await workbench.try(plan);
  expect(describeTrial(trial)).toMatchObject({
    ok: false,
    filters: [{ problems: [{ code: "http-403" }] }, { explanations: [{ severity: "note" }] }],
  });
  expect(site.requests).toHaveLength(1);
  await expect(new SavedTest(workspace().write("rule.xml", ""), plan).save(trial)).rejects.toThrow("nothing was saved");
});

test("queries a database, but neither sets it up nor writes to it", async () => {
  const { dir, sqlite } = workspace();
  const tryQuery = async (query) => {
    const rule = `<task id="t"><filter id="f" query="${query}"><key id="k" json="$.a"/></filter><database url="sqlite:x.db" table="out"><setup>create table made(a)</setup></database></task>`;
    return workbench.try(await compile(rule, path.join(dir, "rule.xml")));
  };
  expect((await tryQuery("select 1 as a")).problems[0].message).toContain("runs no <setup>");
  expect(existsSync(path.join(dir, "x.db"))).toBe(false);
  sqlite("x.db", "create table source as select 'one' as a");
  expect((await tryQuery("delete from source returning a")).problems[0].message).toContain("writes to the database");
  expect(rowsOf(await tryQuery("select a from source"))).toEqual([{ k: "one" }]);
  expect(sqlite("x.db", "select name from sqlite_master")).toEqual([{ name: "source" }]);
});

test("puts no secret into a file, and none into a page that asks for it", async () => {
  const secret = "s3 cr&t/é";
  const site = await serve({
    "/list": `<li><a href="/item?key=${encodeURIComponent(secret)}">x</a></li>`,
    "/item": `<h1>${secret.replace("&", "&amp;")} {{sluice:env.TRIAL_KEY}}</h1>`,
  });
  const rule = `<task id="t"><filter id="l" in="${site.url}/list?key=\${env.TRIAL_KEY}"><key id="u" css="a@href"/></filter>${ITEM}</task>`;
  const file = workspace().write("rule.xml", rule);
  const planWith = (value) => ((process.env.TRIAL_KEY = value), compile(rule, file));
  const plan = await planWith(secret);
  const saved = new SavedTest(file, plan);
  await saved.save(await workbench.try(plan));
  expect(rowsOf(await workbench.try(plan))).toEqual([{ k: "${env.TRIAL_KEY} {{sluice:env.TRIAL_KEY}}" }]);
  for (const folder of [saved.folder, workbench.folder.path])
    for (const entry of readdirSync(folder, { recursive: true, withFileTypes: true }).filter((each) => each.isFile()))
      expect(readFileSync(path.join(entry.parentPath, entry.name), "latin1")).not.toMatch(/s3.{1,3}cr/);
  const elsewhere = await new SavedTest(file, await planWith("an other&value")).replay(workbench.workers);
  expect([elsewhere.rows, elsewhere.differences]).toEqual([2, []]);
});

describeWith("on PostgreSQL", POSTGRES, () => {
  test("a query reads, and cannot write", async () => {
    const server = await startPostgres();
    onTestFinished(() => server.stop());
    await server.query("create table source as select 'one' as a");
    const tryQuery = async (query) =>
      workbench.try(
        await compile(
          `<task id="t"><filter id="f" query="${query}"><key id="k" json="$.a"/></filter><database url="${server.url}" table="out"/></task>`,
        ),
      );
    expect((await tryQuery("delete from source returning a")).problems[0].message).toContain("read-only");
    expect(rowsOf(await tryQuery("select a from source"))).toEqual([{ k: "one" }]);
  });
});
