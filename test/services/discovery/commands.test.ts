import { existsSync, readdirSync, readFileSync } from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { createRuleHost } from "../../../services/rules/rule-host.ts";
import { compileRules } from "../../../rdf/rules.ts";
import { writeRule } from "../../../services/discovery/rule.ts";
import { serve } from "../../support/site.ts";
import { jsonLines, workspace } from "../../support/workspace.ts";
import { article, searxng } from "../../filters/websearch/engines.ts";

test("keywords are typed, imported, drawn and searched for; the saved rule follows the library", async () => {
  const site = await serve({
    "/search": searxng((q) => (["solar", "tides"].includes(q) ? [`${site.url}/${q}`, `${site.url}/gone`] : [])),
    "/solar": article("Solar roofs"),
    "/tides": article("Tides"),
  });
  const { dir, write, sluice } = workspace();
  write("list.csv", "keyword;note\r\nsolar;a\r\nSOLAR;b\r\n?;c\r\n");
  const imported = await sluice(["keywords", "import", "energy", "list.csv"], { status: 1 });
  expect(imported.stderr).toContain("1 keyword added, 1 duplicate, 1 refused");

  const env = { SEARXNG_URL: site.url };
  const { stderr } = await sluice(["discover", "xyzzy", "--library", "energy", "--name", "e", "--save", "e.xml"], {
    env,
  });
  expect(stderr).toMatch(/no results for "xyzzy"[^]*1 page found.*\n {2}sluice search \S+ --source e\n$/);
  const found = JSON.parse((await sluice(["search", "roofs", "--source", "e", "--json"])).stdout);
  expect(found.hits).toMatchObject([{ fields: { title: "Solar roofs", url: `${site.url}/solar` } }]);

  expect((await sluice(["keywords", "draw", `${site.url}/tides`])).stdout).toMatch(/^tides$/im);
  await sluice(["keywords", "add", "energy", "tides"]);
  expect((await sluice(["run", "e.xml"])).stderr).toContain("1 new, 0 changed, 1 unchanged");

  const saved = readFileSync(path.join(dir, "e.xml"), "utf8");
  await sluice(["discover", "wind", "--save", "e.xml"], { env, status: 2 });
  expect(readFileSync(path.join(dir, "e.xml"), "utf8")).toBe(saved);
});

test("a crawl keeps each article about the topic under its own address, and the own index finds them again", async () => {
  const next = (to) => `<a href="${to}" rel="next">Next page</a>`;
  const site = await serve({
    "/": '<title>News</title><article><h1>News</h1><p><a href="/story">Solar roofs</a></p><p><a href="/other">Bees</a></p></article>',
    "/story": article("Solar roofs", next("/story_2")),
    "/story_2": article("Solar farms"),
    "/other": article("Bees"),
  });
  const { dir, sluice } = workspace();
  const { stdout } = await sluice(["discover", "solar", "--from", site.url, "--out", "-"]);
  expect(
    jsonLines(stdout)
      .map(({ title }) => title)
      .sort(),
  ).toEqual(["Solar farms", "Solar roofs"]);
  expect(readdirSync(dir)).toEqual([".sluice"]);
  const again = await sluice(["discover", "roofs", "--provider", "index", "--allow", site.host, "--out", "-"]);
  expect(jsonLines(again.stdout)).toMatchObject([{ url: `${site.url}/story` }]);
});

test.each([
  [["discover", "solar"], /SEARXNG_URL or BRAVE_API_KEY/],
  [["discover", "solar", "--from", "site.example"], /not a web address/],
  [["urls", "list", "seeds"], /no state folder/],
])("%j is a mistake, and leaves nothing behind", async (args, message) => {
  const { dir, sluice } = workspace();
  const { stderr } = await sluice(args, { status: 2, env: { SEARXNG_URL: "", BRAVE_API_KEY: "" } });
  expect(stderr).toMatch(message);
  expect(existsSync(path.join(dir, ".sluice"))).toBe(false);
});

test.each([
  'a"/><filter id="x" in="y',
  "a</in><in>b",
  "a ]]> --> <!-- &amp;",
  "${env.PATH}",
  "$${{env.PATH}}",
  "a {page}",
  "a\uffff\0b",
])("the keyword %j stays a keyword", async (keyword) => {
  for (const from of [[], ["https://site.example/{page}?a=${env.PATH}"]]) {
    const { text } = writeRule({ keywords: [keyword], from, provider: { name: "index" }, allow: [] });
    const [plan] = (await compileRules("rule", text, createRuleHost(".", {}))).plans;
    const [{ inputs, follow }] = plan.filters;
    expect([plan.filters.length, inputs.length, plan.secrets]).toEqual([from.length > 0 ? 2 : 3, 1, []]);
    const lettersOf = (words) => words.replace(/[^a-z<>"&]/gi, "");
    expect(lettersOf((follow?.topic.keywords ?? inputs[0].template).join(""))).toBe(lettersOf(keyword));
  }
});
