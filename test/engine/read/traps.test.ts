import { randomBytes } from "node:crypto";
import { expect, test } from "vitest";
import { sessionParametersIn, withoutSessionIds } from "../../../engine/web/session-ids.ts";
import { linksTo, serve } from "../../support/site.ts";
import { workspace } from "../../support/workspace.ts";

const newId = () => `a1${randomBytes(15).toString("hex")}`;
const crawl = (site, follow = "<follow/>") =>
  `<task id="t"><filter id="f" in="${site.url}/">${follow}<key id="h" css="h1"/><key id="at" value="\${f._url}"/></filter></task>`;

test.each([
  ["/a?PHPSESSID=1", "/a"],
  ["/a?PHPSESSID=1&b=2#c", "/a?b=2#c"],
  ["/a;jsessionid=1.node?b=2&CFID=3&CFTOKEN=4&c", "/a?b=2&c"],
  ["/(S(abcdefghij0123456789abcd))/a.aspx", "/a.aspx"],
  ["/a?sid=1&sessionid=2&cfid=3&", "/a?sid=1&sessionid=2&cfid=3&"],
])("%s is %s without its session", (url, plain) => {
  expect(withoutSessionIds(`http://h${url}`)).toBe(`http://h${plain}`);
});

test.each([
  ["on every link", ["/a?sid=A", "/b?sid=A", "/c"], ["sid"]],
  ["that tells stories apart", ["/story?sid=A", "/story?sid=B"], []],
  ["on a few links", ["/a?sid=A", "/b?sid=A", "/c", "/d", "/e"], []],
  ["that is a number", ["/a?sid=12", "/b?sid=12"], []],
])("a sid %s", (_name, links, names) => {
  expect(sessionParametersIn(links.map((link) => link.replace(/[AB]$/, (id) => `${id}1`.repeat(16))))).toEqual(names);
});

test.each([";jsessionid", "?sid"])("follow sends %s as it was written, and knows the page without it", async (name) => {
  const site = await serve({
    "*": ({ url }) =>
      `<h1>${url === "/" || url.includes(name)}</h1>${linksTo(...["/a", "/b"].map((path) => `${path}${name}=${newId()}`))}`,
  });
  const { run } = workspace();
  const { records } = await run(crawl(site));
  expect(records.map(({ h, at }) => `${h} ${at.slice(site.url.length)}`).sort()).toEqual([
    "true /",
    "true /a",
    "true /b",
  ]);
  expect((await run(crawl(site))).summary.records).toMatchObject({ new: 0, unchanged: 3 });
  expect(site.requests).toHaveLength(6);
});

test("a pager with session ids has each page read once", async () => {
  const pager = () => linksTo(...[1, 2, 3].map((page) => `/${page}?PHPSESSID=${newId()}`));
  const site = await serve({ "*": ({ url }) => `<h1>${url[1]}</h1><nav>${pager()}</nav>` });
  await workspace().run(
    `<task id="t"><filter id="f" in="${site.url}/1"><page css="nav"/><key id="h" css="h1"/></filter></task>`,
  );
  expect(site.paths().map((path) => path[1])).toEqual(["1", "2", "3"]);
});

test("follow stops at a path that repeats itself and says so, unless it has a depth", async () => {
  const site = await serve({ "*": `<h1>x</h1>${linksTo("news/", "/2011/11/11/11/a/")}` });
  const { messages } = await workspace().run(crawl(site));
  expect(messages.join()).toMatch(/repeat themselves, such as .*\/news\/news\//);
  expect(site.paths()).toEqual(expect.arrayContaining(["/news/news/news/", "/2011/11/11/11/a/"]));
  expect(site.paths()).not.toContain("/news/news/news/news/");
  await workspace().run(crawl(site, `<follow depth="5"/>`));
  expect(site.paths()).toContain("/news/news/news/news/news/");
});
