import { expect, test } from "vitest";
import { chinese, each, EN, EN_TITLE, english, page, rowOf, ZH, ZH_TITLE } from "./pages.ts";

const meta = (name, content) => `<meta name="${name}" content="${content}">`;
const linked = (data) => `<script type="application/ld+json">${JSON.stringify(data)}</script>`;
const timezone = "Asia/Shanghai";

test.each([
  [{ byline: "2026-02-03 09:30 来源：清河日报 作者：林晓" }, "林晓", "清河日报", "2026-02-03T09:30:00+08:00"],
  [
    { byline: "<span>来源：</span><a href=/>清河日报</a><span>作者：林晓、周宁</span><span>2026年2月3日</span>" },
    "林晓; 周宁",
    "清河日报",
    "2026-02-03",
  ],
  [{ byline: "发布日期：2026/02/03信息来源：市文旅局浏览次数：35" }, null, "市文旅局", "2026-02-03"],
  [{ byline: "作者： 来源： 发布时间：2026-02-03" }, null, null, "2026-02-03"],
  [{ byline: "作者：admin | 来源：未知 | 责任编辑：周宁" }, null, null, null],
  [{ byline: "作者：林　晓　　来源：清河日报" }, "林晓", "清河日报", null],
  [
    {
      byline:
        "<table><tr><td>成文日期：</td><td>2026-01-20</td><td>发布日期：</td><td>2026-02-03</td></tr><tr><td>来源：</td><td>市政府办公室</td></tr></table>",
    },
    null,
    "市政府办公室",
    "2026-02-03",
  ],
  [{ byline: "2026-02-03 09:30 · 清河晚报" }, null, "清河晚报", "2026-02-03T09:30:00+08:00"],
  [{ byline: "来源：清河时间 阅读 35" }, null, "清河时间", null],
  [{ texts: ["讲座时间：2026年3月9日", ...ZH], head: meta("PubDate", "2026-02-03") }, null, null, "2026-02-03"],
  [{ texts: [...ZH, "读者在新馆看书。清河社记者 周宁 摄"] }, null, null, null],
  [{ byline: "文/林晓 图/周宁" }, "林晓", null, null],
  [{ byline: "來源：清河日報 作者：林曉 3小时前" }, "林曉", "清河日報", "2026-03-01T05:00:00+08:00"],
  [{ texts: [`清河社北京2月3日电（记者林晓、周宁）${ZH[0]}`, ...ZH.slice(1)] }, "林晓; 周宁", "清河社", null],
  [{ texts: [`本报讯（记者 林晓 通讯员 周宁）${ZH[0]}`, ...ZH.slice(1)] }, "林晓; 周宁", null, null],
  [{ texts: [...ZH, "（来源：清河发布 作者：林晓）"] }, "林晓", "清河发布", null],
  [{ texts: ["2019年5月1日，新馆动工。", ...ZH, "图片来源：清河图库"] }, null, null, null],
  [
    { head: meta("PubDate", "2026-02-03 09:30") + meta("ContentSource", "市文旅局") + meta("author", "清河网") },
    null,
    "市文旅局",
    "2026-02-03T09:30:00+08:00",
  ],
])("reads the Chinese credits %j", async (parts, author, source, date) => {
  expect(await rowOf(chinese(parts), { timezone })).toMatchObject({ title: ZH_TITLE, author, source, date });
});

test.each([
  [{ byline: "By Ann Lee and Bo Chan, Staff Writers | February 3, 2026" }, "Ann Lee; Bo Chan", "2026-02-03"],
  [{ byline: 'Posted on 3rd Feb 2026 by <a rel="author" href="/a">Ann Lee</a>' }, "Ann Lee", "2026-02-03"],
  [{ byline: "Von Jörg Maß, 3. März 2025" }, "Jörg Maß", "2025-03-03"],
  [{ byline: "Von Ursula von Berg | 03.02.2026" }, "Ursula von Berg", "2026-02-03"],
  [{ byline: "<p>By</p><p>Ann Lee</p><p>02/03/2026</p>" }, "Ann Lee", null],
  [{ byline: "By Ann Marsh 3 February 2026" }, "Ann Marsh", "2026-02-03"],
  [
    { byline: '<time class="updated" datetime="2026-02-20"></time><time datetime="2026-02-03">Tuesday</time>' },
    null,
    "2026-02-03",
  ],
  [{ head: meta("author", "Harbour Post"), byline: '<span class="byline">Ann Lee</span>' }, "Ann Lee", null],
  [{ head: meta("article:author", "https://social.example/ann") + meta("date", "2026-02-31") }, null, null],
  [{ head: '<script type="application/ld+json">{"@type": </script>' + meta("author", "Ann Lee") }, "Ann Lee", null],
  [
    {
      head: linked({
        "@graph": [
          { "@type": "NewsArticle", author: { "@id": "#a" }, datePublished: "2026-02-03", dateModified: "2026-02-20" },
          { "@id": "#a", name: "Ann Lee" },
        ],
      }),
    },
    "Ann Lee",
    "2026-02-03",
  ],
])("reads the credits %j", async (parts, author, date) => {
  expect(await rowOf(english(parts))).toMatchObject({ title: EN_TITLE, author, source: null, date });
});

test("a date keeps the publisher's day, unless the task names a time zone", async () => {
  const html = english({ head: meta("article:published_time", "2026-02-03T23:30:00-11:00") });
  expect((await rowOf(html)).date).toMatch(/^2026-02-03/);
  expect((await rowOf(html, { timezone })).date).toBe("2026-02-04T18:30:00+08:00");
});

test("the address gives the date when the page does not", async () => {
  expect((await rowOf(english(), { url: "https://site.example/2026/02/03/ferry/" })).date).toBe("2026-02-03");
});

test.each([
  ["is reworded for search engines", "Ferry news: island ferry returns - Post", `<h1>${EN_TITLE}</h1>`],
  ["is below a logo", `Harbour Post: ${EN_TITLE}`, `<h1>Harbour Post</h1><h2>${EN_TITLE}</h2>`],
  ["is broken over two lines", EN_TITLE, "<h1>Island ferry returns<br>after repairs</h1>"],
  ["has a permalink", "Docs", `<h1>${EN_TITLE}<a href="#top">¶</a></h1>`],
  ["is only in the title element", `${EN_TITLE} | Harbour Post`, ""],
])("finds a headline that %s", async (_, title, heading) => {
  expect((await rowOf(page(title, `${heading}<div>${each(EN)}</div>`))).title).toBe(EN_TITLE);
});

test.each([
  [chinese({ head: meta("keywords", "图书馆；阅读，图书馆 文化") }), "图书馆, 阅读, 文化"],
  [english({ head: meta("article:tag", "sea travel") + meta("article:tag", "piers") }), "sea travel, piers"],
  [english({ after: '<a rel="tag" href="/t/boats">boats</a>' }), "boats"],
  [chinese(), expect.stringMatching(/^(?=.*新馆)(?=.*图书馆)(?!.*可以)/)],
  [english(), expect.stringMatching(/^(?=.*ferry)(?=.*repairs)(?!.*\b(the|after)\b)/)],
])("gives a page's own keywords, or else its telling words (%#)", async (html, keywords) => {
  expect((await rowOf(html)).keywords).toEqual(keywords);
});
