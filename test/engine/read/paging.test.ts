import { expect, test } from "vitest";
import { mergeInOrder } from "../../../engine/read/paging.ts";
import { answer, linksTo, serve } from "../../support/site.ts";
import { workspace } from "../../support/workspace.ts";
import { heading, items, itemsOf, listAndDetail, next, task, texts } from "../rules.ts";

const NEXT = '<page css=".next@href"/>';
const pager = (...urls) => urls.map(next).join("");
const own = ({ url }) => items(url);

test.each([
  [
    "a next link, until one that was read",
    "/1",
    NEXT,
    { "/1": items("a") + next("/2"), "/2": items("b") + next("/1#top") },
    "a b",
  ],
  [
    "markers, with a count",
    "/1",
    `<page start='class="next" href="' end='"' count="2"/>`,
    { "*": ({ url }) => items(url) + next(`${url}1`) },
    "/1 /11",
  ],
  [
    "a pager, whose link to the first page does not count",
    "/",
    '<page css=".next@href" count="3"/>',
    { "/": items("a") + pager("/1", "/2"), "/1": items("a"), "/2": items("b") + pager("/1", "/3", "/4"), "*": own },
    "/3 a b",
  ],
  [
    "links, until a page without rows",
    "/1",
    NEXT,
    { "/1": items("a") + next("/2"), "/2": next("/3"), "/3": items("c") },
    "a",
  ],
  ["numbers with start, end and step", "/{page}", '<page start="0" end="25" step="10"/>', { "*": own }, "/0 /10 /20"],
  ["numbers that count down", "/{page}", '<page start="3" end="2" step="-1"/>', { "*": own }, "/2 /3"],
  ["numbers, until a 404", "/{page}", "<page/>", { "/1": own, "/2": own, "/4": own }, "/1 /2"],
  ["numbers, until the rows repeat", "/{page}", "<page/>", { "/1": own, "/4": own, "*": items("last") }, "/1 last"],
  ["numbers, with a failure past the end", "/{page}", "<page/>", { "/1": own, "/2": "", "*": answer(500) }, "/1"],
  [
    "an unnumbered first page",
    "/d/index_{page}.htm",
    '<page first="index.htm" count="2"/>',
    { "*": own },
    "/d/index.htm /d/index_1.htm",
  ],
  [
    "dates, some empty or missing",
    "/{page}",
    '<page start="2026-02-27" end="2026-03-02" step="1d" format="MM/dd"/>',
    { "/02/28": own, "/03/01": "", "/03/02": own, "/03/03": own },
    "/02/28 /03/02",
  ],
  [
    "months",
    "/{page}",
    '<page start="2026-01-31" end="2026-03-01" step="1M" format="yyyyMM"/>',
    { "*": own },
    "/202601 /202602 /202603",
  ],
  [
    "a cursor, until it comes again",
    "/?c={page}",
    '<page css="i"/>',
    { "/?c=": `${items("a")}<i>x+y</i>`, "/?c=x%2By": `${items("b")}<i>x+y</i>` },
    "a b",
  ],
  [
    "numbers in a form",
    "/",
    '<page end="2"/><request method="POST"><field name="p" value="{page}"/></request>',
    { "/": ({ body }) => items(body) },
    "p=1 p=2",
  ],
])("pages by %s", async (_, start, page, routes, expected) => {
  const site = await serve(routes);
  expect(texts(await workspace().run(task(itemsOf(site.url + start, page)))).join(" ")).toBe(expected);
  const sent = site.requests.map(({ url, body }) => url + body);
  expect(sent).toEqual([...new Set(sent)]);
});

test("dropped rows do not end paging, and few pages are asked for past the end", async () => {
  const site = await serve({ "/1": items("drop"), "/2": items("keep"), "*": "" });
  const rule = task(itemsOf(`${site.url}/{page}`, "<page/>")).replace('id="text"', '$& keep="keep"');
  expect(texts(await workspace().run(rule))).toEqual(["keep"]);
  expect(site.requests.length).toBeLessThanOrEqual(2 + 4);
});

test.each([
  ["the first numbered page is missing", { "/2": own }, [], 1],
  ["a page in the middle fails", { "/1": own, "/2": answer(500), "/3": own }, ["/1", "/3"], 1],
  ["every further page fails", { "/1": own, "*": answer(500) }, ["/1"], 3],
])("the run fails if %s", async (_, routes, expected, failed) => {
  const site = await serve(routes);
  const result = await workspace().run(task(itemsOf(`${site.url}/{page}`, "<page/>")), { status: "failed" });
  expect([texts(result), result.summary.pages.failed]).toEqual([expected, failed]);
});

test("a grid's form is submitted with Page$2", async () => {
  const form = '<form id="f" method="post"><input type="hidden" name="state" value="v"></form>';
  const site = await serve({ "/": ({ body }) => items(`after ${body}`) + form });
  const page = '<page form="#f" count="2"><field name="argument" value="Page${page}"/></page>';
  await workspace().run(
    `<task id="t"><filter id="f" in="${site.url}/">${page}<key id="text" css="li"/></filter></task>`,
  );
  expect(site.requests.map(({ body }) => body)).toEqual(["", "state=v&argument=Page%242"]);
});

test("a list's next page does not wait behind the pages of its rows", async () => {
  const rows = Array.from({ length: 12 }, (_, index) => `<li><a href="/row/${index}">row</a></li>`).join("");
  const site = await serve({ "/": rows + next("/2"), "/2": "", "*": "<h1>row</h1>" });
  await workspace().run(`<task id="t"><http concurrency="1"/>
    <filter id="list" in="${site.url}/">${NEXT}<rows css="li"/><key id="url" css="a@href"/></filter>
    <filter id="row" in="list.url"><key id="heading" css="h1"/></filter></task>`);
  expect(site.paths().slice(0, 4)).toContain("/2");
});

test("merge joins an article's pages in order, and half an article is never published", async () => {
  const part = (text, ...urls) => `<h1>title ${text}</h1><p>${text}</p>${pager(...urls)}`;
  const routes = {
    "/": linksTo("/a", "/b"),
    "/a": part("a1", "/a2", "/a4"),
    "/a2": part("a2", "/a", "/a3", "/a4"),
    "/a3": part("a3"),
    "/a4": part("a4"),
    "/b": part("b1", "/b2"),
    "/b2": answer(500),
  };
  const site = await serve(routes);
  const rule = task(listAndDetail(site.url)).replace(
    '<key id="text"',
    '<page css=".next@href" merge="body"/><key id="body" css="p"/>$&',
  );
  const { records } = await workspace().run(rule, { status: "failed" });
  expect(records).toMatchObject([{ text: "title a1", body: "a1\na2\na3\na4" }]);
});

/** A list of two links a page, the newest first. */
async function newsSite(stories, broken = new Set()) {
  const route = (request, response) => {
    if (broken.has(request.url)) return answer(500)(request, response);
    const page = Number(/^\/list\/(\d+)/.exec(request.url)?.[1]);
    return page ? linksTo(...stories.slice(page * 2 - 2, page * 2)) : heading(request);
  };
  const site = await serve({ "*": route });
  const rule = task(listAndDetail(`${site.url}/list/{page}`, { list: '<page until="known"/>' }));
  const space = workspace();
  /** Gives the list pages that a run asked for, and how many records were new. */
  return async (status = "ok") => {
    site.requests.length = 0;
    const { summary } = await space.run(rule, { status });
    return [site.paths().filter((path) => path.startsWith("/list")).length, summary.records.new];
  };
}

test('until="known" ends after the first page that has nothing new', async () => {
  const stories = ["/f", "/e", "/d", "/c", "/b", "/a"];
  const run = await newsSite(stories);
  // The page after the empty one shows that the list has really ended.
  expect(await run()).toEqual([5, 6]);
  expect(await run()).toEqual([1, 0]);
  stories.unshift("/i", "/h", "/g");
  expect(await run()).toEqual([3, 3]);
});

test('until="known" reads on to what failed, also after a run that could not read the list', async () => {
  const broken = new Set(["/a"]);
  const run = await newsSite(["/f", "/e", "/d", "/c", "/b", "/a"], broken);
  expect(await run("failed")).toEqual([5, 5]);
  broken.add("/list/1");
  expect(await run("failed")).toEqual([1, 0]);
  broken.clear();
  expect(await run()).toEqual([5, 1]);
});

test("a pager's new links take their place among those that wait", () => {
  expect(mergeInOrder(["3", "9"], ["2", "3", "4", "5", "9", "10"])).toEqual(["2", "3", "4", "5", "9", "10"]);
});
