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
  [{ byline: "林晓/文 ２０２６年２月３日" }, "林晓", null, "2026-02-03"],
  [{ byline: "【作者】林晓 发布日期：20260203" }, "林晓", null, "2026-02-03"],
  [{ byline: "通讯员：林晓 發布日期：115-02-03" }, "林晓", null, "2026-02-03"],
  [{ byline: "2026-02-03 清河日报 记者 林晓" }, "林晓", null, "2026-02-03"],
  [{ byline: "记者 林晓 实习生 周宁 清河报道" }, "林晓; 周宁", null, null],
  [{ byline: "<b>03</b><p>2026-02</p>", texts: [...ZH, "（林晓）"] }, "林晓", null, "2026-02-03"],
  [{ texts: [...ZH, "清河市文旅局", "二〇二六年二月三日"] }, null, null, "2026-02-03"],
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
  [{ byline: "Publié le 3 février 2026 par Ann Lee" }, "Ann Lee", "2026-02-03"],
  [{ byline: "Text: Ann Lee | Fotos: Bo Chan | 03.02.26" }, "Ann Lee", "2026-02-03"],
  [{ byline: "Submitted by Ann Lee on 2/23/26" }, "Ann Lee", "2026-02-23"],
  [{ byline: "By Ann Lee Staff Writer" }, "Ann Lee", null],
  [{ byline: "By Ann Lee Tuesday, Feb 3, '26" }, "Ann Lee", "2026-02-03"],
  [{ byline: '<div class="byline">March 6, 2026 by Ann Lee</div>' }, "Ann Lee", "2026-03-06"],
  [{ byline: '<div class="author">Dec. 19, 2025 · Ann Lee</div>' }, "Ann Lee", "2025-12-19"],
  [{ byline: "<p>Ann Lee</p><p>3 February 2026</p>" }, "Ann Lee", "2026-02-03"],
  [{ byline: '<a href="/category/sea">Sea Travel</a><p>3 February 2026</p>' }, null, "2026-02-03"],
  [
    { byline: '<span class="author">Researched by</span><a class="author-name" href="/a">Ann Lee</a>' },
    "Ann Lee",
    null,
  ],
  [{ byline: "By Centre for Island Studies" }, "Centre for Island Studies", null],
  [{ texts: ["<b>Ann Lee/Bo Chan</b>", ...EN] }, "Ann Lee; Bo Chan", null],
  [{ after: '<a class="author" href="/me">View my whole profile</a>' }, null, null],
  [{ byline: "By Ann Lee, Head of Research and Island Affairs" }, "Ann Lee", null],
  [{ byline: "By Ann Lee, Senior Analyst, Quay Partners" }, "Ann Lee", null],
  [{ byline: "By Department of Ports and Ferries" }, "Department of Ports and Ferries", null],
  [{ byline: "By Ann (Nan) Lee" }, "Ann (Nan) Lee", null],
  [{ byline: "by annlee" }, "annlee", null],
  [{ byline: "Av Kari Berg" }, "Kari Berg", null],
  [{ byline: "Автор: Анна Лебедева" }, "Анна Лебедева", null],
  [{ byline: "By Ann Lee and Jan van der Berg", head: meta("author", "Ann Lee") }, "Ann Lee; Jan van der Berg", null],
  [{ byline: '<a href="/author/a">Ann Lee</a> Fact-checked by <a href="/author/b">Bo Chan</a>' }, "Ann Lee", null],
  [{ byline: "By Ann and Bo" }, "Ann; Bo", null],
  [{ byline: "By Ann Lee", head: meta("author", "Web Master") }, "Ann Lee", null],
  [{ byline: "By Ann Lee and Bo Chan", head: meta("author", "Ann Lee") }, "Ann Lee; Bo Chan", null],
  [{ head: meta("og:site_name", "Quay") + linked({ "@type": "NewsArticle", author: { name: "Quay" } }) }, "Quay", null],
  [{ byline: "Photo by Bo Chan" }, null, null],
  [{ byline: '<a href="/author/a">Ann Lee</a>, <a href="/author/b">Bo Chan</a>' }, "Ann Lee; Bo Chan", null],
  [{ byline: '<a href="/staff/lee">Ann Lee</a><div>Feb</div><div>03</div><div>2026</div>' }, "Ann Lee", "2026-02-03"],
  [{ byline: '<span class="author">Ann Lee<button>Subscribe</button></span>' }, "Ann Lee", null],
  [{ after: "<p>(Reporting by Ann Lee; Editing by Bo Chan)</p>" }, "Ann Lee", null],
  [{ after: "<p>This entry was posted on February 3, 2026 by Ann Lee.</p>" }, "Ann Lee", "2026-02-03"],
  [{ head: meta("author", "Lee, Ann") + meta("publication_date", "2026-02-03") }, "Ann Lee", "2026-02-03"],
  [{ head: '<link rel="canonical" href="https://site.example/2026/feb/3/ferry">' }, null, "2026-02-03"],
  [{ head: '<script>start({"datePublished":"2026-02-03"})</script>' }, null, "2026-02-03"],
  [{ head: '<script>more([{"datePublished":"2026-02-03"},{"datePublished":"2026-01-09"}])</script>' }, null, null],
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

test.each([
  ["en-GB", "03/02/2026", "2026-02-03"],
  ["en-US", "03/02/2026", null],
  ["ru", "3 февраля 2026", "2026-02-03"],
])("in a page in %s, %s is %s", async (language, byline, date) => {
  expect((await rowOf(english({ byline }).replace("<html>", `<html lang="${language}">`))).date).toBe(date);
});

test.each(["【打印】 【关闭】", "长按识别二维码关注", "编辑 周宁 校对 林晓", "排版：周宁"])(
  "%s is no part of the text",
  async (line) => {
    expect((await rowOf(chinese({ texts: [...ZH, line] }))).body).toBe(ZH.join("\n"));
  },
);

test("a date that is counted from the clock is marked", async () => {
  expect((await rowOf(english({ byline: "2 days ago" })))._relative).toEqual(["date"]);
  expect(await rowOf(english({ byline: "3 February 2026" }))).not.toHaveProperty("_relative");
});

test("a platform's disclaimer is not the text of a short post", async () => {
  const after =
    "<div><p>本文由用户自行发布，所述内容仅代表作者个人看法，与平台无关，平台只提供信息存储服务，如有侵权请联系我们。</p></div>";
  const html = chinese({ byline: "2026-02-03 来源：清河日报", texts: ["新馆周一闭馆，请勿前往。"], after });
  expect((await rowOf(html.replace(/<div class="footer">.*?<\/div>/, ""))).body).toBe("新馆周一闭馆，请勿前往。");
});

test("the address gives the date when the page does not", async () => {
  expect((await rowOf(english(), { url: "https://site.example/2026/02/03/ferry/" })).date).toBe("2026-02-03");
});

test.each([
  ["is reworded for search engines", "Ferry news: island ferry returns - Post", `<h1>${EN_TITLE}</h1>`],
  ["is below a logo", `Harbour Post: ${EN_TITLE}`, `<h1>Harbour Post</h1><h2>${EN_TITLE}</h2>`],
  ["is broken over two lines", EN_TITLE, "<h1>Island ferry returns<br>after repairs</h1>"],
  ["has a permalink", "Docs", `<h1>${EN_TITLE}<a href="#top">¶</a></h1>`],
  ["follows a kicker", EN_TITLE, `<h1><span class="kicker">Harbour</span> <span>${EN_TITLE}</span></h1>`],
  ["is below a site's address", `quay.com ${EN_TITLE}`, `<h1>quay.com</h1><h3>${EN_TITLE}</h3>`],
  [
    "is above the subheading that the title repeats",
    "Why the ferry returns",
    `<h1>${EN_TITLE}</h1><h2>Why the ferry returns</h2>`,
  ],
  ["is only in the title element", `${EN_TITLE} | Harbour Post`, ""],
])("finds a headline that %s", async (_, title, heading) => {
  expect((await rowOf(page(title, `${heading}<div>${each(EN)}</div>`))).title).toBe(EN_TITLE);
});

test.each([
  [`Alder: ${EN_TITLE}`, `Alder: ${EN_TITLE}`],
  [EN_TITLE, EN_TITLE],
])("a subject that og:title adds counts if JSON-LD has it too: %s", async (headline, title) => {
  const head = meta("og:title", `Alder: ${EN_TITLE}`) + linked({ "@type": "NewsArticle", headline });
  expect((await rowOf(english({ head }))).title).toBe(title);
});

test("a teaser's heading below the text is no headline, however like the title", async () => {
  const texts = each([...Array(8).keys()].flatMap((i) => EN.map((text) => `Part ${i}. ${text}`)));
  const html = page(
    "Where to sail this summer",
    `<h1>${EN_TITLE}</h1><div>${texts}</div><h1>Where to sail this winter</h1>`,
  );
  expect((await rowOf(html)).title).toBe(EN_TITLE);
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
