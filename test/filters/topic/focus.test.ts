import { expect, test } from "vitest";
import { parseHtml } from "../../../filters/html/parse.ts";
import { scorePage } from "../../../filters/topic/score-page.ts";
import { answer, serve } from "../../support/site.ts";
import { workspace } from "../../support/workspace.ts";

const link = (path, text = "more") => `<p><a href="${path}">${text}</a></p>`;
const fillers = (count) => Array.from({ length: count }, (_, index) => link(`/filler/${index}`)).join("");
const rule = (site, follow) =>
  `<task id="focus"><http retries="0"/><filter id="page" in="${site.url}/"><follow ${follow}/><key id="path" value="\${page._url}"/></filter></task>`;

function scoresOf(topic, html) {
  const resolve = (address) => new URL(address, "https://site.example/").href;
  const links = [...html.matchAll(/href="([^"]+)"/g)].map(([, address]) => resolve(address));
  return scorePage([topic], { root: parseHtml(html).root, url: resolve("/"), resolve }, links).scores;
}

test.each([
  ["its text, in another form", "replication", link("/a", "Replicating data") + link("/b")],
  ["all of a keyword's words", "full text search", link("/a", "Full Text Search") + link("/b", "Text types")],
  ["its picture", "solar", link("/a", '<img alt="Solar">') + link("/b")],
  ["its address", "光伏", link("/%E5%85%89%E4%BC%8F/1") + link("/b")],
  ["the sentence around it", "solar", '<p>On solar power, see <a href="/a">this</a>.</p>' + link("/b")],
  ["its text more than that sentence", "solar", link("/a", "solar") + '<p>Solar: <a href="/b">this</a></p>'],
  ["Chinese in either script", "太阳能", link("/a", "新型太陽能電池") + link("/b", "太阳系的行星")],
  ["one Chinese character", "茶", link("/a", "绿茶的做法") + link("/b", "咖啡的做法")],
])("a link is preferred for %s", (_, topic, html) => {
  const [better, worse] = scoresOf(topic, html);
  expect(better).toBeGreaterThan(worse);
});

test("the same link promises more on a page about the topic", () => {
  const on = (title) => scoresOf("solar", `<title>${title}</title><p>${title} is ${title}.</p>${link("/a")}`)[0];
  expect(on("Solar")).toBeGreaterThan(on("Wind"));
});

/** The prize is last on the first page, and is only praised two pages further on. */
const SITE = {
  "/": fillers(40) + link("/prize") + link("/hub", "Solar"),
  "/hub": link("/deep", "solar panels"),
  "/deep": link("/prize", "solar prize"),
  "/prize": `<title>Solar</title><p>Solar cells.</p>`,
  "*": "<p>Nothing much.</p>",
};

test("it spends its budget best first, and a link that is found again moves up", async () => {
  const site = await serve(SITE);
  const { records } = await workspace().run(rule(site, 'topic="solar" count="14"'));
  expect(site.paths()).toEqual(expect.arrayContaining(["/hub", "/deep", "/prize"]));
  expect([records.length, site.paths().length, new Set(site.paths()).size]).toEqual([14, 14, 14]);
});

test("depth and regex still hold, and pages off the topic can be dropped", async () => {
  const site = await serve(SITE);
  const { records } = await workspace().run(
    rule(site, 'topic="solar" depth="1" regex="hub|deep|prize|/7" offtopic="drop"'),
  );
  expect(site.paths().sort()).toEqual(["/", "/filler/7", "/hub", "/prize"]);
  expect(records.map(({ path }) => path.replace(site.url, "")).sort()).toEqual(["/", "/hub", "/prize"]);
});

test("after a kill it reads the same pages as without one", async () => {
  const whole = await serve(SITE);
  await workspace().run(rule(whole, 'topic="solar" count="14"'));
  const { write, start, run } = workspace();
  const routes = { ...SITE, "/deep": () => void first.child.kill("SIGKILL") };
  const site = await serve(routes);
  const text = rule(site, 'topic="solar" count="14"');
  const first = start(["run", write("RDF.xml", text)]);
  expect((await first.done).signal).toBe("SIGKILL");
  routes["/deep"] = SITE["/deep"];
  const { records } = await run(text);
  expect(records.map(({ path }) => path.replace(site.url, "")).sort()).toEqual(whole.paths().sort());
  expect(site.hits("/")).toBe(1);
});

test("a failed page holds nothing up, and if it was the only way on, a retry goes on from it", async () => {
  const routes = {
    "/": link("/a") + link("/b"),
    "/a": link("/c"),
    "/b": answer(500),
    "/c": answer(500),
    "/d": "<p>d</p>",
  };
  const site = await serve(routes);
  const { run } = workspace();
  const text = rule(site, 'topic="solar"');
  expect((await run(text, { status: "failed" })).summary.pages.failed).toBe(2);
  Object.assign(routes, { "/b": link("/e"), "/c": link("/d"), "/e": "<p>e</p>" });
  await run(text, { mode: "retry" });
  expect([site.hits("/d"), site.hits("/e")]).toEqual([1, 1]);
});

test.each([
  ['<follow count="5"/>', "/", /count goes with a topic/],
  ['<follow topic=" , "/>', "/", /the topic has no word/],
  ['<follow topic="a"/><page css="a"/>', "/", /chooses its own pages/],
  ["<follow/>", "keywords:words", /fetches no pages/],
  ["", "urls:a/b", /names no library/],
  ["", "urls:missing", /no URL library "missing"/],
])("refuses %s with in=%s", async (inside, input, message) => {
  const address = input === "/" ? "http://127.0.0.1:9/" : input;
  const text = `<task id="t"><filter id="f" in="${address}">${inside}<key id="k" css="h1"/></filter></task>`;
  await expect(workspace().run(text)).rejects.toThrow(message);
});
