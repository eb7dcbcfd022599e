import { expect, test } from "vitest";
import { briefsOf, each, page, site } from "./support.ts";

const jsonLd = (data) => `<script type="application/ld+json">${JSON.stringify(data)}</script>`;
const pasted = (...pieces) =>
  `<p>${pieces.map((piece) => `<span style="font-size:16px">${piece}</span>`).join("")}</p>`;
const teasers = each(
  [
    ["Nine Herons", "2 April"],
    ["The Salt Choir", "3 April"],
    ["Low Tide", "4 April"],
    ["Wren", "9 April"],
  ],
  (name, day, n) => `<li><h3><a href="/events/${n}">${name}</a></h3><p>${day} 2026, 8pm</p></li>`,
);

test.each([
  [
    "a Chinese lecture notice pasted from a word processor",
    page(
      `<h1>学术报告第十二期</h1><div>发布时间：2026-02-20 来源：数学学院 浏览：35</div>
      ${pasted("报告题目：", "稀疏矩阵的并行分解")}${pasted("报告人：某教授")}${pasted("时", "　间：", "3", "月", "5", "日 14", ":30")}${pasted("地　点：", "理科楼", "302")}`,
      { title: "学术报告第十二期-数学学院" },
    ),
    ["稀疏矩阵的并行分解 | 2026-03-05 14:30 | 理科楼302"],
  ],
  [
    "a Chinese ticket page",
    page(
      `<div class="t">话剧《长夜灯》</div><div>开售时间：2026.02.10 12:00</div><div>演出时间：2026.03.06 周五 19:30</div><div>场馆：江湾大剧院</div><a>立即购票</a>`,
      { title: "话剧《长夜灯》_某票务" },
    ),
    ["话剧《长夜灯》 | 2026-03-06 19:30 | 江湾大剧院"],
  ],
  [
    "a Chinese exhibition in a table",
    page(
      `<h2>青瓷千年</h2><table><tr><th>展览时间</th><td>2025-12-20 ~ 2026-04-06</td></tr><tr><th>展览地点</th><td>南馆3号</td></tr></table>`,
    ),
    ["青瓷千年 | 2025-12-20 → 2026-04-06 | 南馆3号"],
  ],
  [
    "an event above teasers",
    page(
      `<h1>Paper Lanterns</h1><dl><dt>When</dt><dd>Friday, March 6, 7–9pm</dd><dt>Where</dt><dd>The Remise</dd></dl><h2>Coming up</h2><ul>${teasers}</ul>`,
      { title: "Paper Lanterns | Quay" },
    ),
    ["Paper Lanterns | 2026-03-06 19:00 → 2026-03-06 21:00 | The Remise"],
  ],
  [
    "an event with only a date, after a sidebar of teasers",
    page(`<aside><ul>${teasers}</ul></aside><main><p>Fr 06.03.2026</p><h1>Paper Lanterns</h1></main>`, {
      title: "Paper Lanterns | Quay",
    }),
    ["Paper Lanterns | 2026-03-06"],
  ],
  [
    "an event under the site's own h1",
    page(`<h1><a href="/">Quay</a></h1><h2>Paper Lanterns</h2><p>06.03.2026</p><p>Einlass: 19:00 Beginn 20:00</p>`, {
      title: "Quay – Paper Lanterns",
    }),
    ["Paper Lanterns | 2026-03-06 20:00"],
  ],
  [
    "an event with a running order",
    page(
      `<h1>Harbour Night</h1><p>Saturday 7 March 2026, 6pm</p><ul>${each(
        [
          ["7pm", "Wren"],
          ["8pm", "Low Tide"],
          ["9pm", "Kite Club"],
          ["10pm", "Nine Herons"],
        ],
        (time, act) => `<li><span>${time}</span><h3><a href="/artists/${act}">${act}</a></h3></li>`,
      )}</ul>`,
      { title: "Harbour Night" },
    ),
    ["Harbour Night | 2026-03-07 18:00"],
  ],
  [
    "an event with several showings",
    page(
      `<h1>Paper Lanterns</h1><table>${each([[6], [7], [8]], (day) => `<tr><td>${day} March 2026</td><td>7.30pm</td><td><a href="/b/${day}">Book now</a></td></tr>`)}</table>`,
    ),
    [6, 7, 8].map((day) => `Paper Lanterns | 2026-03-0${day} 19:30`),
  ],
  [
    "the page's time rather than that of its JSON-LD, which adds the place",
    page(`<h1>Paper Lanterns</h1><p>6 March 2026, 8pm</p>`, {
      head: jsonLd({
        "@graph": [
          {
            "@type": "MusicEvent",
            name: "Paper Lanterns",
            startDate: "2026-03-06T19:00Z",
            location: { name: "Remise" },
          },
        ],
      }),
    }),
    ["Paper Lanterns | 2026-03-06 20:00 | Remise"],
  ],
  [
    "JSON-LD on a page that scripts would fill",
    page(`<div id="app"></div>`, {
      head: jsonLd([
        { "@type": "Event", name: "Salt &amp; Iron", startDate: "2026-03-06T20:00:00-05:00", endDate: "2026-03-08" },
      ]),
    }),
    ["Salt & Iron | 2026-03-06 20:00 → 2026-03-08"],
  ],
  [
    "past JSON-LD that the page contradicts",
    page(`<h1>Paper Lanterns</h1><p>6 March 2026, 8pm</p>`, {
      head: jsonLd({ "@type": "Event", name: "Paper Lanterns", startDate: "2025-11-01" }),
    }),
    ["Paper Lanterns | 2026-03-06 20:00"],
  ],
  [
    "a heading that holds the date",
    page(`<h1>Fr 06.03.2026 – Paper Lanterns</h1><p>Einlass 19 Uhr</p>`, { title: "Quay" }),
    ["Paper Lanterns | 2026-03-06 19:00"],
  ],
  [
    "a page headed with its section",
    page(
      `<h1>Events</h1><div><span>Sa</span><span>07.03.</span></div><h2>Paper Lanterns</h2><h3>Support: Wren</h3><p>Doors: 19:00</p><p>Show: 20:00</p>`,
      { title: "Quay" },
    ),
    ["Paper Lanterns | 2026-03-07 20:00"],
  ],
  [
    "an event whose sections mention other days",
    page(
      `<div><h1>Paper Lanterns</h1><p>6 March 2026, 8pm</p></div><div><h2>About the album</h2><p>Out on 9 January 2026</p></div><div><h2>Presale</h2><p>From 1 February 2026, 10am</p></div><div><h2>Refunds</h2><p>5 March 2026</p></div>`,
      { title: "Paper Lanterns" },
    ),
    ["Paper Lanterns | 2026-03-06 20:00"],
  ],
  [
    "an event that was moved from another day",
    page(`<h1>Paper Lanterns</h1><p><del>Fr 09.01.2026</del></p><p>Fr 06.03.2026</p><p>Beginn: 20:00</p>`),
    ["Paper Lanterns | 2026-03-06 20:00"],
  ],
  [
    "a past meeting",
    page(
      `<h1>Finance Committee Meeting</h1><h3>Details</h3><dl><dt>Date:</dt><dd>January 6</dd><dt>Time:</dt><dd>9:00 am - 11:00 am</dd></dl><h3>Venue</h3><dl><dd>County Annex</dd></dl>`,
    ),
    ["Finance Committee Meeting | 2026-01-06 09:00 → 2026-01-06 11:00 | County Annex"],
  ],
  [
    "an event below a ticker of other days",
    page(
      `<header><p>Today: Sunday 1 March, open 10am–6pm</p></header><h1>Paper Lanterns</h1><p>Folk</p><p>A new show</p><p>Friday 6 March</p><p>Starts 7.30pm</p>`,
    ),
    ["Paper Lanterns | 2026-03-06 19:30"],
  ],
  [
    "microdata",
    page(
      `<div itemscope itemtype="https://schema.org/Event"><meta itemprop="startDate" content="2026-03-06T20:00"><p itemprop="location" itemscope><i itemprop="name">Remise</i></p><b itemprop="name">Paper Lanterns</b></div>`,
    ),
    ["Paper Lanterns | 2026-03-06 20:00 | Remise"],
  ],
])("reads %s", async (_layout, html, events) => {
  expect(await briefsOf(html, "/events/this")).toEqual(events);
});

test("takes a list for a list, though a date stands under its heading", async () => {
  const html = page(`<h1>Spring at the Quay</h1><p>1 March – 30 April 2026</p><ul>${teasers}</ul>`, {
    title: "Spring at the Quay",
  });
  expect(await site().read(html, "/spring")).toHaveLength(4);
});

const NEWS = [
  ["Council approves the new library", 27],
  ["Bridge closed for repairs", 25],
  ["A record year for the museum", 20],
];

test.each([
  ["an empty page", ""],
  ["JSON", `{"items":[1,2,3]}`],
  ["broken JSON-LD", page(`<script type="application/ld+json">{"@type":"Event","name":</script>`)],
  [
    "a news list",
    page(
      each(
        NEWS,
        (name, day) =>
          `<div><h3><a href="/n/${day}">${name}</a></h3><time>February ${day}, 2026 10:${day}</time></div>`,
      ),
    ),
  ],
  [
    "a Chinese news list",
    page(
      `<ul>${each(
        [
          ["我校召开工作会议", 27],
          ["图书馆延长开放", 25],
          ["学院举办学术讲座", 20],
        ],
        (name, day) => `<li><a href="/n/${day}">${name}</a><span>02-${day}</span></li>`,
      )}</ul>`,
    ),
  ],
  [
    "an article",
    page(
      `<h1>Bridge closed</h1><p>By A. Writer</p><p>Friday 27 February 2026, 10:30</p><p>It reopens on 9 March, the council said at Town Hall on Friday, once the cables have been replaced and tested.</p>`,
    ),
  ],
  [
    "a Chinese article",
    page(
      `<h1>我校召开工作会议</h1><p>时间：2026-02-27 10:30 来源：宣传部</p><p>2月26日，工作会议在行政楼会议室召开，各学院负责人参加了会议，并就新学期的各项安排进行了讨论。</p>`,
    ),
  ],
  [
    "opening hours",
    page(
      `<h1>Visit us</h1><table>${each([["Monday"], ["Tuesday"], ["Friday"]], (day) => `<tr><td>${day}</td><td>9:00–17:00</td><td>Main Hall</td></tr>`)}</table>`,
    ),
  ],
  [
    "a shop",
    page(
      each(
        [
          ["Lamp", "12.05"],
          ["Chair", "19.10"],
          ["Desk", "20.11"],
        ],
        (name, price) => `<div><h3><a href="/${name}">${name}</a></h3><span class="price">${price}</span></div>`,
      ),
    ),
  ],
])("gives no rows for %s", async (_kind, html) => {
  expect(await briefsOf(html)).toEqual([]);
});
