import { expect, test } from "vitest";
import { DE, each, EN, EN_TITLE, english, page, read, rowOf, times, ZH, ZH_TITLE } from "./pages.ts";

const COMMENT =
  "I have taken this boat for thirty years, and I must say that the timetable has never once suited anybody who works.";
const teasers = (count) =>
  times(
    count,
    (i) =>
      `<div class="card"><h3><a href="/${i}.html">Another story, number ${i}</a></h3><span>3 March 2026</span><p>${COMMENT}</p></div>`,
  );
const zhLinks = `<ul>${times(12, (i) => `<li><a href="/${i}.html">关于做好第${i}批项目申报工作的通知</a><span>2026-01-0${(i % 9) + 1}</span></li>`)}</ul>`;

test.each([
  [
    "a government page in layout tables, whose title names only the site",
    page(
      "清河市人民政府",
      `<table><tr><td>当前位置：<a href="/">首页</a> &gt; <a href="/n">要闻</a></td></tr><tr><td><b>${ZH_TITLE}</b></td></tr>
      <tr><td>发布时间：2026-02-03 来源：市文旅局 【字体：大 中 小】</td></tr><tr><td>${ZH.join("<br><br>")}</td></tr><tr><td>【打印本页】【关闭窗口】</td></tr></table>`,
    ),
    ZH_TITLE,
    ZH,
  ],
  [
    "a university page whose title names its column",
    page(
      "学校要闻-清河大学",
      `<div><h2>学校要闻</h2>${zhLinks}</div><form><h3>${ZH_TITLE}</h3><div>作者：林晓 时间：2026-02-03 点击：<script>count()</script></div>
      <div id="vsb_content"><div>${each(ZH)}</div></div><p>上一条：<a href="1.htm">学校召开春季学期工作会议</a></p><p>下一条：<a href="3.htm">校运动会开幕</a></p></form>`,
    ),
    ZH_TITLE,
    ZH,
  ],
  [
    "a public account's post, hidden until a script shows it",
    page(
      "",
      `<h1 class="rich_media_title">${ZH_TITLE}</h1><div class="rich_media_content" style="visibility:hidden">${ZH.map((text) => `<section><section><span>${text}</span></section></section>`).join("")}</div>`,
    ),
    ZH_TITLE,
    ZH,
  ],
  [
    "credits and related links in the same element as the text",
    page(
      `${ZH_TITLE}-清河网`,
      `<div><div class="tit">${ZH_TITLE}</div><p>2026-02-03 09:30 来源：清河日报</p>${each(ZH)}<p>（责任编辑：周宁）</p><p>相关阅读</p>${zhLinks}</div>`,
    ),
    ZH_TITLE,
    ZH,
  ],
  [
    "a blog post with far longer comments",
    page(
      `${EN_TITLE} – Notes`,
      `<h1><a href="/">Notes</a></h1><div class="has-sidebar"><article class="post tag-social"><h2 class="entry-title">${EN_TITLE}</h2>
      <div class="entry-content">${each(EN)}<div class="sharedaddy">Share this with a friend, please.</div></div></article>
      <div id="comments"><ol>${times(30, () => `<li><div><p>${COMMENT}</p></div></li>`)}</ol></div></div>`,
    ),
    EN_TITLE,
    EN,
  ],
  [
    "a page builder's widgets",
    page(
      EN_TITLE,
      `<h1>${EN_TITLE}</h1><div>${EN.map((text) => `<div class="elementor-widget"><div class="elementor-widget-container"><p>${text}</p></div></div>`).join("")}</div>`,
    ),
    EN_TITLE,
    EN,
  ],
  [
    "a text in parts between advertisements",
    page(
      "Fähre fährt wieder - Hafenblatt",
      `<main><h1>Fähre fährt wieder</h1>${[DE, EN].map((texts) => `<section><div><div class="text">${each(texts)}</div></div><div>Anzeige</div></section>`).join("")}</main>`,
    ),
    "Fähre fährt wieder",
    [...DE, ...EN],
  ],
  [
    "paragraphs that all have a suspicious class",
    page(EN_TITLE, `<h1>${EN_TITLE}</h1><div>${each([...EN, ...DE], "p", 'class="subscriber-only"')}</div>`),
    EN_TITLE,
    [...EN, ...DE],
  ],
  ["teasers below the text", english({ after: `<div>${teasers(9)}</div>` }), EN_TITLE, EN],
])("finds the title and body of %s", async (_, html, title, texts) => {
  expect(await rowOf(html)).toMatchObject({ title, body: texts.join("\n") });
});

test.each([
  ["a subheading", "<h2>What it cost</h2>", ["What it cost"]],
  [
    "a table",
    "<table><tr><th>Leaves</th><th>Arrives</th></tr><tr><td>8:00</td><td>8:40</td></tr></table>",
    ["Leaves Arrives", "8:00 8:40"],
  ],
  ["code", '<pre>if (late)\n  <span class="comment">// wait</span></pre>', ["if (late)\n  // wait"]],
  ["a quoted post", '<div class="social-embed"><blockquote><p>Back at last!</p></blockquote></div>', ["Back at last!"]],
  ["a caption", '<figure><img src="a.jpg"><figcaption>The pier, seen from the sea.</figcaption></figure>', []],
  ["hidden text", `<p style="display: none">${COMMENT}</p>`, []],
  ["a pointer to another story", '<p>Read more: <a href="/b">Bridge plan is dropped</a></p>', []],
  ["a sign-up box", `<div class="newsletterBox"><p>${COMMENT}</p><button>Join</button></div>`, []],
])("treats %s inside the text as a reader would", async (_, inside, lines) => {
  expect((await rowOf(english({ inside }))).body).toBe([EN[0], EN[1], ...lines, EN[2]].join("\n"));
});

test("the markup keeps pictures, captions and attachments, with absolute addresses and no scripts", async () => {
  const inside = `<figure><img data-src="/a.jpg" onload="x()"><figcaption>The pier</figcaption></figure><script>x()</script>
    <div><a href="times.pdf">Timetable</a></div><div class="ad"><img src="/ad.gif"></div><p>Advertisement</p>`;
  const { html } = await rowOf(english({ inside }));
  expect(html).toContain('<figure><img src="https://site.example/a.jpg"><figcaption>The pier</figcaption></figure>');
  expect(html).toContain('<a href="https://site.example/times.pdf">');
  expect(html).not.toMatch(/x\(\)|ad\.gif|Advertisement/);
});

test.each([
  ["a picture", '<p><img src="/chart.png"></p>', null, "chart.png"],
  [
    "an attachment",
    '<p>附件：<a href="/list.xlsx">2026年第一批入选项目名单</a></p>',
    "附件：2026年第一批入选项目名单",
    "list.xlsx",
  ],
])("a notice that is only %s is an article", async (_, content, body, file) => {
  const row = await rowOf(
    page(ZH_TITLE, `<h1>${ZH_TITLE}</h1><div>发布时间：2026-02-03</div><div class="TRS_Editor">${content}</div>`),
  );
  expect(row).toMatchObject({ title: ZH_TITLE, body, html: expect.stringContaining(file) });
});

test.each([
  ["nothing", ""],
  ["JSON", JSON.stringify({ items: EN })],
  [
    "a feed",
    `<?xml version="1.0"?><rss><channel>${times(3, (i) => `<item><description>${EN[i]}</description></item>`)}</channel></rss>`,
  ],
  ["an error", page("Not found", "<h1>Not found</h1><p>Sorry, that page has moved or never existed.</p>")],
  [
    "a login form",
    page("Sign in", '<h1>Sign in</h1><form><label>Name</label><input name="n"><button>Go</button></form>'),
  ],
  ["a list of links", page("通知公告", `<h1>通知公告</h1>${zhLinks}`)],
  ["a list of teasers", page("News", `<h1>News</h1><div>${teasers(10)}</div>`)],
  [
    "a list of teasers that calls itself an article",
    page("News", `<h1>News</h1><div>${teasers(10)}</div>`, '<meta property="og:type" content="article">'),
  ],
  ["an empty application shell", page("App", '<div id="root"></div><noscript>Please turn on JavaScript.</noscript>')],
])("%s gives no rows", async (_, html) => {
  expect(await read(html)).toEqual({ rows: [], effects: [] });
});

test("a text 4,900 levels deep is found", async () => {
  const { body } = await rowOf(page(EN_TITLE, `${"<div>".repeat(4900)}${each(EN)}${"</div>".repeat(4900)}`));
  expect(body).toBe(EN.join("\n"));
});

test("a text of 15,000 paragraphs is whole", async () => {
  const { body } = await rowOf(page(EN_TITLE, `<div>${each(EN).repeat(5000)}</div>`));
  expect(body.split("\n")).toHaveLength(15_000);
});
