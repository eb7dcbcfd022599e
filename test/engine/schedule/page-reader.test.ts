import { expect, test } from "vitest";
import { answer, linksTo, serve } from "../../support/site.ts";
import { workspace } from "../../support/workspace.ts";
import { heading, items, itemsOf, listAndDetail, task, texts } from "../rules.ts";

const page = (id, from) => `<filter id="${id}" in="${from}"><key id="${id}" css="h1"/></filter>`;
const versioned = (text) => (request, response) => {
  const etag = `"${text()}"`;
  answer(
    request.headers["if-none-match"] === etag ? 304 : 200,
    { etag, "content-type": "text/html" },
    `<h1>${text()}</h1><p>more</p>`,
  )(request, response);
};

test.each([
  ["addresses", 'type="url"'],
  ["untyped keys", ""],
])("a request is sent once, for all the rows and filters that ask for it by %s", async (_, type) => {
  const routes = { "*": (request, response) => versioned(() => request.url)(request, response) };
  const site = await serve(routes);
  const rows = ["xy", "yx", "xx", "zz", "zx"].map(([a, b], n) => ({ n, a: `${site.url}/${a}`, b: `${site.url}/${b}` }));
  routes["/"] = JSON.stringify(rows);
  const keys = `<key id="n" json="$.n"/><key id="_a" json="$.a" ${type}/><key id="_b" json="$.b" ${type}/>`;
  const rule = task(
    `<filter id="list" in="${site.url}/"><rows json="$[*]"/>${keys}</filter>`,
    page("a", "list._a"),
    page("b", "list._b"),
  );
  const { records } = await workspace().run(rule);
  expect(records.map(({ n, a, b }) => n + a + b).sort()).toEqual(["0/x/y", "1/y/x", "2/x/x", "3/z/z", "4/z/x"]);
  expect(site.paths().sort()).toEqual(["/", "/x", "/y", "/z"]);
});

test("a page that fails is asked for once too", async () => {
  const site = await serve({ "/": linksTo("/bad", "/bad#again", "/good"), "/bad": answer(403), "/good": heading });
  expect(texts(await workspace().run(task(listAndDetail(site.url)), { status: "failed" }))).toEqual(["/good"]);
  expect(site.hits("/bad")).toBe(1);
});

test("an unchanged page is asked for conditionally and still gives its records, unless the rule has changed", async () => {
  let version = "one";
  const site = await serve({ "/": linksTo("/a"), "/a": versioned(() => version) });
  const { run } = workspace();
  const visit = async (rule = task(listAndDetail(site.url))) => [
    texts(await run(rule))[0],
    site.requests.at(-1).headers["if-none-match"],
  ];
  expect(await visit()).toEqual(["one", undefined]);
  expect(await visit()).toEqual(["one", '"one"']);
  version = "two";
  expect(await visit()).toEqual(["two", '"one"']);
  expect(await visit(task(listAndDetail(site.url)).replace('"h1"', '"p"'))).toEqual(["more", undefined]);
});

test.each([
  ["never", ["/", "/empty", "/flaky", "/new"]],
  ["1h", ["/", "/empty", "/flaky", "/new"]],
  ["1ms", ["/", "/empty", "/flaky", "/new", "/old"]],
])('revisit="%s" skips only pages whose records were published within it', async (revisit, expected) => {
  const routes = { "/": linksTo("/old", "/flaky", "/empty"), "/flaky": answer(500), "/empty": "", "*": heading };
  const site = await serve(routes);
  const { run, sqlite } = workspace();
  const rule = task(listAndDetail(site.url, { detail: `revisit="${revisit}"` }));
  await run(rule, { status: "failed" });
  Object.assign(routes, { "/": routes["/"] + linksTo("/new"), "/flaky": heading });
  site.requests.length = 0;
  await run(rule);
  expect(site.paths().sort()).toEqual(expected);
  expect(sqlite(".sluice/data.db", "select text from t")).toHaveLength(3);
});

test("a start address that has moved for good is reported, and its new place used while that works", async () => {
  const routes = { "/old": answer(301, { location: "/new" }), "/new": items("a") };
  const site = await serve(routes);
  const { run } = workspace();
  const rule = task(itemsOf(`${site.url}/old`));
  expect((await run(rule)).messages).toEqual([expect.stringMatching(/moved for good to .*\/new/)]);
  await run(rule);
  Object.assign(routes, { "/old": items("b"), "/new": answer(404) });
  expect(texts(await run(rule))).toEqual(["b"]);
  expect(site.paths()).toEqual(["/old", "/new", "/new", "/new", "/old"]);
});

test("local files are read by glob and by number", async () => {
  const { run, write } = workspace();
  for (const n of [1, 2, 10]) write(`my pages/${n}.html`, items(n));
  expect(texts(await run(task(itemsOf("my pages/*.html"))))).toEqual(["1", "10", "2"]);
  expect(texts(await run(task(itemsOf("my pages/{page}.html", "<page/>"))))).toEqual(["1", "2"]);
});
