import iconv from "iconv-lite";
import { expect, test } from "vitest";
import { answer } from "../../support/site.ts";
import { each, framed, init, NAMES, TITLES } from "./support.ts";

const [title] = NAMES;
const typed = (type, body) => answer(200, { "content-type": type }, body);
const items = NAMES.map((name, at) => ({
  id: at + 1,
  headline: name,
  link: `/n/${at + 1}`,
  published_at: `2026-03-0${at + 1}`,
}));
const item = { title, url: "/n/1", id: "1", date: "2026-03-01" };
const story = { title, url: "/n/1", date: "2026-03-01" };

/** Each page has six records. The last value is the first of them. */
const CASES = [
  [
    "cards with generated classes",
    framed(
      `<div class="css-1q2w3e">${each((name, n) => `<div class="Card_root__a1B2c mt-2"><img data-src="/i/${n}.jpg" src="data:,"><h3 class="Card_name__9zY8x"><a href="/n/${n}">${name}</a></h3><span class="sc-bdVaJa">${n}.234,50 €</span><a class="btn" href="/cart">Buy</a></div>`)}</div>`,
    ),
    { title, url: "/n/1", image: "/i/1.jpg", price: 1234.5 },
  ],
  [
    "a table with headers",
    framed(
      `<table><tr><th>Country<th>Population<th>Founded</tr>${each((name, n) => `<tr class="${n % 2 ? "odd" : "even"}"><td>${name}<td>${n},200<td>1${n + 2}/03/2026</tr>`)}</table>`,
    ),
    { country: title, population: 1200, founded: "2026-03-13" },
  ],
  [
    "a definition list",
    framed(
      `<dl>${each((name, n) => `<dt><a href="/n/${n}">${name}</a></dt><dd>What happened on day ${n}, told at such length that nobody could take it for a title or a label.</dd>`)}</dl>`,
    ),
    { title, url: "/n/1", summary: expect.stringContaining("day 1") },
  ],
  [
    "headings with the paragraphs after them",
    framed(
      `<div class="entry"><h1>Diary</h1><p>What is on.</p>${each((name, n) => `<h3>${name}</h3><p>${n} March 2026</p><p><b>Venue:</b> Hall ${n}</p>`)}</div>`,
    ),
    { title, date: "2026-03-01", place: "Hall 1" },
  ],
  [
    "groups under headings",
    framed(
      [0, 1, 2]
        .map(
          (day) =>
            `<section class="day"><h2>March ${day + 1}, 2026</h2><ul>${each((name, n) => `<li><a href="/n/${day * 2 + n}">${name}</a><span class="venue">Hall ${n}</span></li>`, NAMES.slice(day * 2, day * 2 + 2))}</ul></section>`,
        )
        .join(""),
    ),
    { ...story, place: "Hall 1" },
  ],
  [
    "a lead story that is set differently",
    framed(
      `<div class="stories">${each((name, n) => `<article>${n === 1 ? `<h2><a href="/n/1">${name}</a></h2>` : `<h3><a href="/n/${n}">${name}</a></h3>`}<time datetime="2026-03-0${n}">Monday</time></article>`)}</div>`,
    ),
    story,
  ],
  [
    "lines parted by <br>",
    framed(`<div id="news">${each((name, n) => `2026-03-0${n} <a href="/n/${n}">${name}</a><br>`)}</div>`),
    story,
  ],
  [
    "labels within one paragraph",
    framed(
      `<ul class="talks">${each((name, n) => `<li><h4>${name}</h4><p>主讲人：张${n}<br>时间：2026年3月${n}日 地点：主楼${n}01</p></li>`, TITLES)}</ul>`,
    ),
    { title: TITLES[0], speaker: "张1", date: "2026-03-01", place: "主楼101" },
  ],
  [
    "nested tables in GBK, with titles cut short",
    typed(
      "text/html",
      iconv.encode(
        `<meta charset=gb2312><table width=980><tr><td><table><tr>${each((_, n) => `<td><a href=/c${n}>栏目${n}</a></td>`)}</tr></table><tr><td><table width="95%"><tr><td>序号<td>标题<td>发布日期</tr>${each((name, n) => `<tr><td>${n}<td><font><a href="/n/${n}" title="${name}">${name.slice(0, 8)}...</a></font><td>[2026-03-0${n}]</tr><tr><td colspan=3 height=1></td></tr>`, TITLES)}</table></table>`,
        "gbk",
      ),
    ),
    { ...story, title: TITLES[0] },
  ],
  [
    "a table for each row",
    `<table><tr><td class="left">${each((_, n) => `<table><tr><td><a href=/c${n}>栏目${n}</a></table>`)}<td>${each((name, n) => `<table width="100%"><tr><td>·<td><a href="#" onclick="window.open('/n/${n}')">${name}</a><td>2026/03/0${n}</table>`, TITLES)}</table>`,
    { ...story, title: TITLES[0] },
  ],
  [
    "a day set above its month",
    framed(
      `<ul class="list">${each((name, n) => `<li><a href="/n/${n}"><div class="d"><b>0${n}</b><p>2026-03</p></div><div class="r"><h4>${name}</h4></div></a></li>`, TITLES)}</ul>`,
    ),
    { ...story, title: TITLES[0] },
  ],
  [
    "a date within the link",
    framed(
      `<ul class="list">${each((name, n) => `<li><a href="/n/${n}"><span>2026-03-0${n}</span>${name}</a></li>`, TITLES)}</ul>`,
    ),
    { ...story, title: TITLES[0] },
  ],
  [
    "a table whose days span rows",
    framed(
      `<table><tr><th>Day<th>Title<th>Room</tr>${each((name, n) => `<tr>${n % 3 === 1 ? `<td rowspan=3>2026-03-0${n}` : ""}<td>${name}<td>Hall ${n}`)}</table>`,
    ),
    { title, date: "2026-03-01", place: "Hall 1" },
  ],
  [
    "a month's grid",
    framed(
      `<table class="cal"><tr>${"<th>Mo".repeat(7)}${[0, 1, 2, 3].map((week) => `<tr>${[1, 2, 3, 4, 5, 6, 7].map((day) => `<td><b>${week * 7 + day}</b>${day === 2 && week < 3 ? each((name, n) => `<div class="ev"><span>19:0${n}</span> <a href="/n/${week * 2 + n}">${name}</a></div>`, NAMES.slice(week * 2, week * 2 + 2)) : ""}`).join("")}`).join("")}</table>`,
    ),
    { title, url: "/n/1", time: "19:01" },
  ],
  [
    "utility classes, below a carousel of some of the rows",
    framed(
      `<div class="swiper">${each((name, n) => `<div class="slide"><h2>${name}</h2><p>${n} March 2026</p><a href="/n/${n}">Book</a></div>`, NAMES.slice(0, 3))}</div><div class="grid gap-4">${each((name, n) => `<div class="flex p-4">${n % 2 ? '<div class="absolute">Sold out</div>' : ""}<div class="text-sm">${n} March 2026</div><div class="font-bold">${name}</div><a class="mt-2" href="/n/${n}">Book</a></div>`)}</div>`,
    ),
    story,
  ],
  [
    "titles of which only some are links",
    framed(
      `<ul class="all">${each((name, n) => `<li><span>2026-03-0${n}</span><div>${n < 5 ? `<a href="/n/${n}">${name}</a>` : name}</div></li>`)}</ul>`,
    ),
    story,
  ],
  [
    "plain paragraphs with a date before each title",
    framed(
      `<div class="text"><p>Our season.</p>${each((name, n) => `<p><strong>${n} March 2026</strong></p><p>${name}</p>`)}</div>`,
    ),
    { title, date: "2026-03-01" },
  ],
  [
    "two rows of a table for each record",
    framed(
      `<table id="all">${each((name, n) => `<tr class="thing"><td>${n}.<td><a href="/n/${n}">${name}</a></tr><tr><td><td><a class="author" href="/u/${n}">ann${n}</a> <span class="age">2026-03-0${n}</span></tr><tr class="spacer"></tr>`)}</table>`,
    ),
    expect.objectContaining({ ...story, author: "ann1" }),
  ],
  [
    "an XML island",
    framed(
      `<script type="text/xml"><datastore>${each((name, n) => `<record><![CDATA[<li><a href="/n/${n}">${name}</a><span>2026-03-0${n}</span></li>]]></record>`)}</datastore></script>`,
    ),
    story,
  ],
  [
    "a JSON API",
    typed("application/json", JSON.stringify({ code: 0, data: { tabs: [{ n: "a" }, { n: "b" }], "the list": items } })),
    item,
  ],
  [
    "JSON assigned in a script",
    framed(`<div id="app"></div><script>window.__STATE__ = ${JSON.stringify({ news: items })};start()</script>`),
    item,
  ],
  [
    "JSON in a script of its own",
    `<div id="__next"></div><script id="__NEXT_DATA__" type="application/json">${JSON.stringify({ props: { items } })}</script>`,
    item,
  ],
  [
    "an RSS feed",
    typed(
      "application/rss+xml",
      `<rss><channel><title>News</title>${each((name, n) => `<item><title>${name}</title><link>/n/${n}</link><dc:creator>Ann ${n}</dc:creator><pubDate>0${n} Mar 2026</pubDate></item>`)}</channel></rss>`,
    ),
    { ...story, author: "Ann 1" },
  ],
  [
    "an Atom feed",
    typed(
      "application/atom+xml",
      `<feed>${each((name, n) => `<entry><title>${name}</title><link rel="alternate" href="/n/${n}"/><published>2026-03-0${n}</published><author><name>Ann ${n}</name></author></entry>`)}</feed>`,
    ),
    { ...story, author: "Ann 1" },
  ],
  ["a CSV file", typed("text/csv", `Name;Price\n${each((name, n) => `${name};${n},50`)}`), { title, price: 1.5 }],
];

test.each(CASES)("writes a rule for %s", async (_, page, first) => {
  const { rowCount, records, rule } = await init({ "/": page });
  expect({ rowCount, first: records[0] }, rule).toEqual({ rowCount: 6, first });
  expect(rule).not.toMatch(/css-1q|a1B2c|sc-bd|odd|mt-2/);
});

test.each([
  ["the link", (name, n) => `<a href="/n/${n}">${name}</a> <b>$${n}</b>`, "list.url"],
  [
    "the link and the day, where links recur",
    (name, n) => `<a href="/n/${n % 4}">${NAMES[n % 4]}</a> <i>2026-03-0${n}</i>`,
    "list.url, list.date",
  ],
  ["the title, and no price", (name, n) => `<h3>${name}</h3> <b>$${n}</b>`, "list.title"],
  [
    "no link with a session in it",
    (name, n) => `<a href="/n/${n};jsessionid=9">${name}</a> <b>$${n}</b>`,
    "list.title",
  ],
])("the hashcode is %s", async (_, row, hashcode) => {
  const { rule } = await init({ "/": `<ul class="all">${each((name, n) => `<li>${row(name, n)}</li>`)}</ul>` });
  expect(rule).toContain(`hashcode="${hashcode}"`);
});

test("a date that could be either way round stays text, with a comment", async () => {
  const { rule, records } = await init({
    "/": each((name, n) => `<p class="n"><b>${name}</b> <i>0${n}/07/2026</i></p>`),
  });
  expect(records[0].date).toBe("01/07/2026");
  expect(rule).toContain("either way round");
});

test.each([
  ['<div id="root"></div><script src="/app.js"></script>', "needs-render", /address of the JSON/],
  [
    '<nav><a href="/a">Home</a><a href="/b">News</a><a href="/c">Shop</a></nav><ul id="list"></ul><script>load()</script>',
    "needs-render",
    /address of the JSON/,
  ],
  ['<frameset><frame src="/main.html"></frameset>', "no-list", /in a frame: try http.*main\.html/],
  ["<p>Nothing here.</p>", "no-list", /found no list/],
  ["", "no-list", /found no list/],
  ['{"ok":true}', "no-list", /found no list/],
  ["%PDF-1.4", "no-list", /not a page of HTML/],
])("says why %j has no list", async (page, code, message) => {
  await expect(init({ "/": page })).rejects.toMatchObject({ code, message: expect.stringMatching(message) });
});

test("nothing on a page becomes markup or a reference in the rule", async () => {
  const rows = each(
    (name, n) => `<li><a href="/n/${n}">${name}</a><span data-label="\${env.HOME}">x${n}</span><span>y${n}</span></li>`,
  );
  const pager = [2, 3].map((n) => `<a href="/?k=\${env.HOME}&p=${n}">${n}</a>`).join("");
  const { rule, rowCount } = await init({ "/": `<title>a --> <b "c" --</title><ul>${rows}</ul><p>${pager}</p>` });
  expect(rowCount).toBe(6);
  expect(rule).not.toContain("${");
});
