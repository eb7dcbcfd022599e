import { readdirSync, readFileSync } from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import BuiltInSearch from "../../../filters/websearch/websearch.ts";
import { runClass } from "../../support/filter-class.ts";
import { answer, serve } from "../../support/site.ts";
import { jsonLines, workspace } from "../../support/workspace.ts";
import { brave, braveError, json, searxng } from "./engines.ts";

const urls = (count) => Array.from({ length: count }, (_, index) => `https://found.example/${index}`);

const rule = (site, keywords, options, more = "") => `
  <task id="search">
    <http retries="0"><allow host="${site.host}"/></http>
    <filter id="hit" class="websearch">
      ${keywords.map((keyword) => `<in>text:${keyword}</in>`).join("")}
      ${Object.entries({ url: site.url, ...options })
        .map(([name, value]) => `<option name="${name}" value="${value}"/>`)
        .join("")}
      ${more}
    </filter>
  </task>`;

test("SearXNG is paged until there are enough results or no new ones, whatever its robots.txt says", async () => {
  const site = await serve({
    "/robots.txt": "User-agent: *\nDisallow: /*?*q=*",
    "/search": searxng((q) => ({ many: urls(99), "光伏 & C#": [...urls(10), ...urls(10), "x"] })[q]),
  });
  const { records } = await workspace().run(
    rule(site, ["many", "光伏 &amp; C#"], { provider: "searxng", results: 25 }),
  );
  const of = (word) => records.filter(({ keyword }) => keyword === word).sort((a, b) => a.rank - b.rank);
  expect(of("many").map(({ url }) => url)).toEqual(urls(25));
  expect(of("光伏 & C#")).toHaveLength(10);
  expect(of("many")[10]).toMatchObject({ rank: 11, title: "On many", snippet: "a < b" });
  expect(site.requests).toHaveLength(5);
});

test.each([
  ["any", "failed"],
  ["another", "ok"],
])("an empty second page while the engine %s shows a captcha: %s", async (engine, status) => {
  const captcha = json(200, { results: [], unresponsive_engines: [[engine, "CAPTCHA"]] });
  const site = await serve({
    "/search": (request, response) =>
      (request.url.includes("pageno=1") ? searxng(() => urls(10)) : captcha)(request, response),
  });
  const { records, problems } = await workspace().run(rule(site, ["solar"], { provider: "searxng" }), { status });
  expect([records.length, problems.map(({ code }) => code)]).toEqual([10, status === "ok" ? [] : ["blocked"]]);
});

test.each([
  ["searxng", "laptop <500 !x :de a!b", {}, { q: 'laptop "<500" "!x" ":de" a!b' }],
  ["searxng", '"under <500 yuan" !!', {}, { q: '"under < 500 yuan" "!!"' }],
  ["brave", "recieve", {}, { q: "recieve", spellcheck: "false" }],
  ["brave", "光伏", {}, { search_lang: "zh-hans" }],
  ["brave", "x", { language: "zh-TW" }, { search_lang: "zh-hant" }],
  ["brave", "x", { language: "en-US" }, { search_lang: "en" }],
  ["brave", "x", { language: "ja" }, { search_lang: "jp" }],
])("%s is asked for %s as it is written", async (provider, keyword, options, query) => {
  const [{ url }] = (
    await runClass(new BuiltInSearch({ provider, url: "https://search.example", ...options }), keyword)
  ).effects;
  expect(Object.fromEntries(new URL(url).searchParams)).toMatchObject(query);
});

test("no results is no failure", async () => {
  const site = await serve({ "/search": searxng(() => []) });
  const { records, messages } = await workspace().run(rule(site, ["xyzzy"], { provider: "searxng" }));
  expect([records, messages]).toEqual([[], ['filter "hit" has no rows: no results for "xyzzy"']]);
});

test("Brave's last page is its tenth, its key is stored nowhere, and a refusal can be retried", async () => {
  const routes = { "/res/v1/web/search": brave("right-key-123", () => urls(500)) };
  const site = await serve(routes);
  const { dir, write, sluice } = workspace();
  const header = '<request><header name="X-Subscription-Token" value="${env.KEY}"/></request>';
  write("RDF.xml", rule(site, ["solar"], { provider: "brave", results: 300 }, header));
  const refused = await sluice(["run", "RDF.xml"], { status: 1, env: { KEY: "wrong-key-123" } });
  expect(refused.stderr).toContain("Brave refuses the API key");
  const { stderr } = await sluice(["retry", "search"], { env: { KEY: "right-key-123" } });
  const records = jsonLines((await sluice(["export", "search"])).stdout);
  expect(records).toHaveLength(200);
  expect(records[0]).toMatchObject({ title: "Q&A", snippet: "a b" });
  const files = readdirSync(path.join(dir, ".sluice"), { recursive: true, withFileTypes: true });
  const stored = files
    .filter((file) => file.isFile())
    .map((file) => readFileSync(path.join(file.parentPath, file.name)));
  expect([...stored, refused.stderr, stderr].filter((content) => content.includes("-key-123"))).toEqual([]);
});

test("a blocked search fails, and its retry asks again although another filter reads pages too", async () => {
  const routes = {
    "/search": json(200, { results: [], unresponsive_engines: [["google", "CAPTCHA"]] }),
    "/a": "<h1>A</h1>",
  };
  const site = await serve(routes);
  const { run } = workspace();
  const text = rule(site, ["solar"], { provider: "searxng" }).replace(
    "</task>",
    '<filter id="page" in="hit.url"><key id="name" css="h1"/></filter></task>',
  );
  const { problems } = await run(text, { status: "failed" });
  expect(problems).toMatchObject([{ code: "blocked", message: expect.stringContaining("google: CAPTCHA") }]);
  routes["/search"] = searxng(() => [`${site.url}/a`]);
  expect((await run(text, { mode: "retry" })).records).toMatchObject([{ name: "A" }]);
});

test.each([
  ["searxng", answer(429, {}, "Too Many Requests"), "blocked", /limiter/],
  ["searxng", answer(403), "blocked", /search\.formats/],
  ["searxng", answer(200, {}, "<html>Are you human?</html>"), "blocked", /challenge/],
  ["searxng", json(400, { error: "Invalid value" }), "http-400", /Invalid value/],
  ["brave", braveError(429, "QUOTA_LIMITED"), "blocked", /quota/],
  ["brave", braveError(429, "RATE_LIMITED"), "blocked", /delay/],
  ["brave", braveError(422, "VALIDATION"), "http-422", /VALIDATION/],
  ["index", json(401, {}), "bad-key", /token/],
  ["index", json(200, { hits: [], total: 0, partial: true }), "blocked", /did not answer/],
])("%s's refusal %#", async (provider, route, code, message) => {
  const site = await serve({ "*": route });
  const search = new BuiltInSearch({ provider, url: site.url });
  const [{ url, data }] = (await runClass(search, "solar")).effects;
  const response = await fetch(url);
  const reading = runClass(search, await response.text(), { status: response.status, data });
  await expect(reading).rejects.toMatchObject({ code, message: expect.stringMatching(message) });
});

test.each([
  [{}, /must be one of: searxng, brave, index/],
  [{ provider: "searxng" }, /needs the option "url"/],
  [{ provider: "searxng", url: "searx" }, /web address/],
  [{ provider: "index", result: "5" }, /did you mean "results"/],
  [{ provider: "index", results: "0" }, /from 1 to 1000/],
])("refuses the options %j", (options, message) => {
  expect(() => new BuiltInSearch(options)).toThrow(message);
});

test("a user's own provider searches for another filter's key", async () => {
  const site = await serve({
    "/": "<h1>Q&amp;A <b>time</b></h1>",
    "/mine": ({ url }) => decodeURIComponent(url.slice(6)),
  });
  const { write, run } = workspace();
  write(
    "mine.js",
    `import { WebSearch } from "sluicebox";
     export default class extends WebSearch {
       provider = {
         address: (keyword) => "${site.url}/mine?" + encodeURIComponent(keyword),
         read: ({ text }) => ({ hits: [{ url: "https://found.example/", title: text }], hasMore: false }),
       };
     }`,
  );
  const { records } = await run(`<task id="mine">
    <filter id="page" in="${site.url}/"><key id="heading" css="h1"/></filter>
    <filter id="hit" in="page.heading" class="./mine.js"/></task>`);
  expect(records).toMatchObject([{ keyword: "Q&A time", title: "Q&A time", url: "https://found.example/" }]);
});
