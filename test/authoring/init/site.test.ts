import { expect, test } from "vitest";
import { describeWith, findProgram } from "../../support/needs.ts";
import { answer } from "../../support/site.ts";
import { EN_POSTS, phpbb } from "../../filters/content/forums.ts";
import { workspace } from "../../support/workspace.ts";
import { each, framed, init, NAMES } from "./support.ts";

const list = (page, pager = "") =>
  framed(
    `<h1>City desk</h1><ul class="news">${each((name, n) => `<li><a href="/n/${page}${n}">${name} ${page}</a> <i>2026-0${page}-0${n}</i></li>`)}</ul><div class="pages">${pager}</div>`,
  );
/** Three pages at these addresses. `pager` is given the page's number and the address of the next, if there is one. */
const paged = (addresses, pager) =>
  Object.fromEntries(addresses.map((address, at) => [address, list(at + 1, pager(at + 1, addresses[at + 1]))]));
const numbers =
  (...addresses) =>
  () =>
    addresses.map((address, at) => `<a href="${address}">${at + 1}</a>`).join(" ");
const json = (value) => answer(200, { "content-type": "application/json" }, JSON.stringify(value));
const items = (page) => NAMES.map((name, at) => ({ id: `${page}-${at}`, title: `${name} ${page}`, price: at + 1 }));
const grid = (page) =>
  `<form id="form1" method="post"><input type="hidden" name="__VIEWSTATE" value="v">${list(page, `<a href="javascript:__doPostBack('ctl00$grid','Page$2')">2</a>`)}</form>`;

test.each([
  [
    "a next link",
    paged(["/", "/b", "/c"], (_, next) => (next ? `<a href="${next}">Next »</a> <a href="/c">Last</a>` : "")),
    "a:contains('Next')@href",
  ],
  [
    "下一页",
    paged(["/", "/2.htm", "/1.htm"], (_, next) => `<a href="/">首页</a><a href="${next ?? "#"}">下一页</a>`),
    "下一页",
  ],
  [
    "numbered files",
    paged(["/", "/index_2.html", "/index_3.html"], numbers("/", "index_2.html", "index_3.html")),
    "index_{page}.html",
  ],
  ["offsets", paged(["/l", "/l?from=6", "/l?from=12"], numbers("/l", "?from=6", "?from=12")), 'step="6"'],
  [
    "a pager that a script writes",
    paged(["/", "/index_1.html", "/index_2.html"], () => '<script>createPageHTML(3, 0, "index", "html")</script>'),
    "index_{page}.html",
  ],
  [
    "an ASP.NET grid",
    { "/": ({ body }) => grid(Math.min(3, Number(/Page%24(\d)/.exec(body)?.[1] ?? 1))) },
    'form="#form1"',
  ],
  [
    "a page number in an API's address",
    { "/?page=1": json(items(1)), "/?page=2": json(items(2)), "/?page=3": json(items(3)) },
    "?page={page}",
  ],
  [
    "an API's cursor",
    {
      "/": json({ items: items(1), next_cursor: "b" }),
      "/?cursor=b": json({ items: items(2), next_cursor: "c" }),
      "/?cursor=c": json({ items: items(3) }),
    },
    "cursor={page}",
  ],
])("the rule turns the pages of %s", async (_, routes, written) => {
  const { rule } = await init(routes, { path: Object.keys(routes)[0] });
  expect(rule).toContain(written);
  expect((await workspace().run(rule)).records).toHaveLength(18);
});

test("a pager that leads nowhere is left out, and named", async () => {
  const { hasPager, notes } = await init({ "/": list(1, '<a rel="next" href="/gone">on</a>') });
  expect(hasPager).toBe(false);
  expect(notes[0]).toMatch(/one page only: .*\/gone .*404/);
});

const article = ({ url }) => {
  const paragraph = `<p>The council met on Monday, and after a long debate about ${url} it agreed to go ahead with the plan. Work begins in spring.</p>`;
  return framed(
    `<article><h1>${NAMES[url.at(-1) - 1]} 1</h1><p>By Ann Lee, <time>2026-01-05</time></p><div class="story"><p>Dear readers:</p>${paragraph.repeat(4)}</div></article>`,
  );
};
const product = ({ url }) =>
  framed(`<h1>${NAMES[url.at(-1) - 1]} 1</h1><p class="price">$${url.at(-1)}.50</p><p>Ships at once.</p><p class="maker">Made by Smith ${url.at(-1)} | Leeds</p>
  <table><tr><th>Weight</th><td>${url.at(-1)} kg</td></tr>${url.endsWith("3") ? "<tr><th>Colour</th><td>Red</td></tr>" : ""}<tr><th>产地</th><td>云南</td></tr></table>`);

test("articles are read by the article filter, and a row with a dead link keeps its record", async () => {
  const { rule, detail, site } = await init({ "/": list(1), "/n/12": answer(404), "*": article });
  expect([detail, rule]).toEqual(["article", expect.not.stringContaining("Dear")]);
  expect(site.requests.length).toBeLessThanOrEqual(5);
  const { records } = await workspace().run(rule);
  expect(records.filter(({ body, title, listTitle }) => body?.includes("council") && title === listTitle)).toHaveLength(
    5,
  );
  expect(records).toHaveLength(6);
});

test("threads are read by the content class", async () => {
  const { rule, detail } = await init({ "/": list(1), "*": phpbb(EN_POSTS) });
  expect(detail).toBe("content");
  const { records } = await workspace().run(rule);
  expect(records[0]).toMatchObject({ kind: "forum", body: expect.stringContaining(EN_POSTS[4].text) });
});

test("other pages give keys for their labels and for what varies", async () => {
  const { records, rule } = await init({ "/": list(1), "*": product });
  expect(records[0], rule).toEqual({
    title: `${NAMES[0]} 1`,
    url: "/n/11",
    date: "2026-01-01",
    price: 1.5,
    maker: "Made by Smith 1 | Leeds",
    weight: "1 kg",
    产地: "云南",
  });
});

test("robots.txt is obeyed, and a link to another local server is not followed", async () => {
  const other = await init({ "/": list(1) });
  const before = other.site.requests.length;
  const away = (_, response) => void response.writeHead(302, { location: other.site.url }).end();
  const robots = answer(200, {}, "User-agent: *\nDisallow: /n/11");
  const { site, detail } = await init({ "/robots.txt": robots, "/": list(1), "*": away });
  expect([site.hits("/n/11"), other.site.requests.length, detail]).toEqual([0, before, "none"]);
});

test.each([
  ["on the list, in other capitals and spaces", { name: "ferry  FARES go up 1" }, { name: `${NAMES[0]} 1` }],
  ["on the last detail page", { cost: "6.50" }, { cost: 1.5 }],
  ["within a longer text", { maker: "Smith 2" }, { maker: "Smith 1" }],
  ["that only some pages have", { colour: "Red" }, { colour: null }],
  ["above the rows", { desk: "City desk" }, { desk: "City desk", date: "2026-01-01" }],
  [
    "in another list",
    { title: "An older story that many people read, part 2" },
    { title: expect.stringContaining("part 1") },
  ],
])("a wanted text may be %s", async (_, want, first) => {
  const { records, rule } = await init(
    {
      "/": list(1),
      "/n/11": product,
      "/n/12": product,
      "/n/13": product,
      "/n/14": product,
      "/n/15": product,
      "/n/16": product,
    },
    { want },
  );
  expect(records[0], rule).toMatchObject(first);
});

test("a wanted title keeps its plain name beside the body of an article", async () => {
  const { records } = await init({ "/": list(1), "*": article }, { want: { title: "Ferry fares" } });
  expect(records[0]).toMatchObject({ title: expect.stringMatching(/ 1$/), body: expect.stringContaining("council") });
});

test.each([
  [{ x: "Nowhere" }, /--want x: the text "Nowhere" is not on the list or on the 6 detail pages/],
  [{ x: "secret" }, /only in the page's scripts/],
  [{ "a b": "Ferry" }, /a key's name/],
  [{ x: " " }, /give a text/],
])("refuses the example %j", async (want, message) => {
  await expect(init({ "/": list(1, "<script>a = 'secret'</script>"), "*": product }, { want })).rejects.toThrow(
    message,
  );
});

const found = process.env.SLUICE_CHROMIUM ?? findProgram("chromium");
describeWith("with a browser", { found, install: "Chromium (apt install chromium)" }, () => {
  test("finds a list that a script fills in", async () => {
    const rows = each((name, n) => `<li><b>${name}</b> <i>2026-01-0${n}</i></li>`);
    const page = '<ul id="app"></ul><script src="/app.js"></script>';
    const script = answer(200, { "content-type": "text/javascript" }, `app.innerHTML = ${JSON.stringify(rows)}`);
    const { rowCount, rule } = await init({ "/": page, "/app.js": script }, { render: true });
    expect([rowCount, rule]).toEqual([6, expect.stringContaining('<request render="true"/>')]);
  });
});
