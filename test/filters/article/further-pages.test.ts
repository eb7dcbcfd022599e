import { readFileSync } from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { answer, serve } from "../../support/site.ts";
import { jsonLines, workspace } from "../../support/workspace.ts";
import { chinese, read, ZH, ZH_TITLE } from "./pages.ts";

const link = (href, label = "下一页") => `<div><a href="${href}">${label}</a></div>`;
const head = '<meta name="keywords" content="图书馆">';
const textsOf = (number) => ZH.map((text) => `第${number}部分：${text}`);
const part = (number, after = "", title = ZH_TITLE) => chinese({ texts: textsOf(number), after, title, head });
const bodyOf = (...numbers) => numbers.flatMap(textsOf).join("\n");

test.each([
  ["/a/17.html", link("17_2.html"), "/a/17_2.html"],
  ["/a/17.html", link("17_3.html", "3") + link("17_2.html", "[2]"), "/a/17_2.html"],
  ["/a/17_2.html", link("17.html", "1") + link("17_3.html", "3"), "/a/17_3.html"],
  ["/a/17.html", link("17_1.html", "2"), "/a/17_1.html"],
  ["/ferry/", link("/ferry/2/", "Next »"), "/ferry/2/"],
  ["/show?id=17", link("?id=17&page=2", "2"), "/show?id=17&page=2"],
  ["/a/ferry.html", link("ferry-seite-2.html", "Weiter"), "/a/ferry-seite-2.html"],
  ["/a/t17.html", '<script>createPageHTML(3, 0, "t17", "html");</script>', "/a/t17_1.html"],
  ["/a/t17_2.html", '<script>createPageHTML(3, 2, "t17", "html");</script>', undefined],
  ["/a/17.html", link("18.html", "下一篇"), undefined],
  ["/a/17.html", link("18.html", "Next"), undefined],
  ["/?p=17", '<link rel="next" href="/?p=18">', undefined],
  ["/a/17.html", link("#") + link("javascript:go(2)") + link("17.html"), undefined],
  ["/a/17.html", link("https://other.example/a/17_2.html"), undefined],
  ["/ferry/", `<div id="comments">${link("/ferry/comment-page-2/", "Next page")}</div>`, undefined],
])("from %s, %s leads to %s", async (from, pager, to) => {
  const { rows, effects } = await read(part(1, pager), { url: `https://site.example${from}` });
  expect(effects.map(({ url }) => url)).toEqual(to ? [`https://site.example${to}`] : []);
  expect(rows).toHaveLength(to ? 0 : 1);
});

test("a rule joins each article's own pages into one record, whatever its last link leads to", async () => {
  const site = await serve({
    "/": ["whole", "gone", "other", "same", "loop"].map((name) => link(`/${name}.html`, name)).join(""),
    "/whole.html": part(1, link("whole_2.html")),
    "/whole_2.html": part(2, link("whole_3.html"), `${ZH_TITLE}（2）`),
    "/whole_3.html": part(3, link("next.html", "下一篇"), `${ZH_TITLE}（3）`),
    "/gone.html": part(1, link("gone_2.html")),
    "/other.html": part(1, link("other_2.html")),
    "/other_2.html": part(2, "", "清河大桥下月通车"),
    "/same.html": part(1, link("same_2.html")),
    "/same_2.html": part(1, link("same_3.html")),
    "/loop.html": part(1, link("loop_2.html")),
    "/loop_2.html": part(2, link("loop.html")),
  });
  const { run, sqlite } = workspace();
  await run(`<task id="t"><filter id="list" in="${site.url}/"><rows css="div"/><key id="name" css="a"/><key id="_link" css="a@href"/></filter>
    <filter id="story" in="list._link" class="article"/><database url="sqlite:t.db" table="t"/></task>`);
  expect(sqlite("t.db", "select name, title, body from t order by name")).toEqual(
    Object.entries({ gone: [1], loop: [1, 2], other: [1], same: [1], whole: [1, 2, 3] }).map(([name, numbers]) => ({
      name,
      title: ZH_TITLE,
      body: bodyOf(...numbers),
    })),
  );
  expect(site.hits("/next.html")).toBe(0);
});

test("assets are downloaded from every page of an article", async () => {
  const gif = (number) => Buffer.from(`GIF89a\x01\0\x01\0\0\0\0;${number}`, "latin1");
  const illustrated = (number, after) =>
    chinese({ texts: [...textsOf(number), `<img data-src="${number}.gif">`], after, head });
  const site = await serve({
    "/a.html": illustrated(1, link("/b/a_2.html")),
    "/b/a_2.html": illustrated(2, ""),
    "/1.gif": answer(200, {}, gif(1)),
    "/b/2.gif": answer(200, {}, gif(2)),
  });
  const { run, sqlite, dir } = workspace();
  await run(
    `<task id="t" files="files"><filter id="story" in="${site.url}/a.html" class="article" assets="true"/><database url="sqlite:t.db" table="t"/></task>`,
  );
  const [{ html }] = sqlite("t.db", "select html from t");
  const stored = Array.from(html.matchAll(/src="([^"]+)"/g), ([, file]) =>
    readFileSync(path.resolve(dir, "files", file)),
  );
  expect(stored).toEqual([gif(1), gif(2)]);
});

test("the command joins the pages of an address, and reads a file alone", async () => {
  const site = await serve({ "/a.html": part(1, link("a_2.html")), "/a_2.html": part(2) });
  const { sluice, write } = workspace();
  write("saved.html", part(1, link("a_2.html")));
  write("batch.jsonl", JSON.stringify({ page: "saved.html", url: `${site.url}/a.html` }));
  const { stdout } = await sluice(["extract", "article", `${site.url}/a.html`, "--batch", "batch.jsonl"]);
  expect(jsonLines(stdout).map(({ body }) => body)).toEqual([bodyOf(1, 2), bodyOf(1)]);
});
