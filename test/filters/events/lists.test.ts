import { expect, test } from "vitest";
import { briefsOf, each, page, site } from "./support.ts";

const ACTS = ["Paper Lanterns", "The Salt Choir", "Nine Herons"];
const acts = (...columns) => ACTS.map((name, at) => [name, ...columns.map((column) => column[at])]);
const expected = (...whens) => ACTS.map((name, at) => `${name} | ${whens[at]}`);
const DAYS = ["2026-03-06", "2026-03-07", "2026-04-02"];
const at = (time) => expected(...DAYS.map((day) => `${day} ${time}`));
const GERMAN = ["06.03.2026", "07.03.2026", "02.04.2026"];
const ENGLISH = ["6 March 2026", "7 March 2026", "2 April 2026"];

test.each([
  [
    "Chinese ticket cards with a promotion among them",
    `<div class="list">${each(
      [
        ["话剧《长夜灯》", "2026.03.06-03.08", "江湾大剧院"],
        ["林晚巡回演唱会", "2026.03.14 周六 19:30", "东湖体育馆"],
        ["会员日全场八折", "先到先得", "点击领取"],
        ["亲子魔术秀", "2026.04.02 10:30", "糖盒子"],
      ],
      (name, when, where, n) =>
        `<div class="item"><a href="/p/${n}"><img></a><div><span class="tag">热卖</span><a href="/p/${n}">${name}</a><div class="a">${when}</div><div class="b">${where}</div><div class="c">180-680元</div><a href="/buy">立即购票</a></div></div>`,
    )}</div>`,
    [
      "话剧《长夜灯》 | 2026-03-06 → 2026-03-08 | 江湾大剧院",
      "林晚巡回演唱会 | 2026-03-14 19:30 | 东湖体育馆",
      "亲子魔术秀 | 2026-04-02 10:30 | 糖盒子",
    ],
  ],
  [
    "Chinese lectures with a posting date, and labels on one line",
    `<ul>${each(
      [
        ["稀疏矩阵的并行分解", "3月5日（周四）下午2:30-4:00", "理科楼302"],
        ["宋代的城市与市场", "3月9日上午九点半", "文学院报告厅"],
      ],
      (name, when, where, n) =>
        `<li><div class="d"><b>2${n}</b><span>2026-02</span></div><a href="/i/${n}">${name}</a><p>主讲人：某教授 时间：${when} 地点：${where}</p></li>`,
    )}</ul>`,
    [
      "稀疏矩阵的并行分解 | 2026-03-05 14:30 → 2026-03-05 16:00 | 理科楼302",
      "宋代的城市与市场 | 2026-03-09 09:30 | 文学院报告厅",
    ],
  ],
  [
    "Chinese exhibitions",
    each(
      [
        ["青瓷千年", "2025年12月20日至2026年4月6日", "南馆3号"],
        ["纸上山河", "2026年3月10日—5月10日", "北馆1号"],
      ],
      (name, when, where) =>
        `<dl><dt><a href="/z/${name}">${name}</a></dt><dd><span>展期：</span>${when}</dd><dd><span>展厅：</span>${where}</dd></dl>`,
    ),
    ["青瓷千年 | 2025-12-20 → 2026-04-06 | 南馆3号", "纸上山河 | 2026-03-10 → 2026-05-10 | 北馆1号"],
  ],
  [
    "a Chinese table whose days span rows",
    `<table><tr><td>日期</td><td>时间</td><td>剧目</td><td>地点</td><td>票价</td></tr>
    <tr><td rowspan="2">3月6日</td><td>14:00</td><td>白蛇传</td><td>小剧场</td><td>80</td></tr>
    <tr><td>19:30</td><td>锁麟囊</td><td>大剧场</td><td>120</td></tr>
    <tr><td>3月7日</td><td>19:30</td><td>四郎探母</td><td>大剧场</td><td>120</td></tr></table>`,
    [
      "白蛇传 | 2026-03-06 14:00 | 小剧场",
      "锁麟囊 | 2026-03-06 19:30 | 大剧场",
      "四郎探母 | 2026-03-07 19:30 | 大剧场",
    ],
  ],
  [
    "Chinese events of one line each",
    `<ul><li>3月6日 19:30 《长夜灯》 江湾大剧院</li><li>3月7日 14:00 《小王子》 儿童剧场</li><li>3月8日 19:30 《春江》 市音乐厅</li></ul>`,
    [
      "《长夜灯》 | 2026-03-06 19:30 | 江湾大剧院",
      "《小王子》 | 2026-03-07 14:00 | 儿童剧场",
      "《春江》 | 2026-03-08 19:30 | 市音乐厅",
    ],
  ],
  ["lines parted by <br>", `<p>${each(acts(ENGLISH), (name, day) => `${day}, 8pm – ${name}<br>`)}</p>`, at("20:00")],
  [
    "a table without headers",
    `<table>${each(acts(GERMAN, ["Großer Saal", "Remise", "Kleiner Saal"]), (name, day, place) => `<tr><td>${day}</td><td>20 Uhr</td><td>Konzert</td><td>${name}</td><td>${place}</td></tr>`)}</table>`,
    expected("2026-03-06 20:00 | Großer Saal", "2026-03-07 20:00 | Remise", "2026-04-02 20:00 | Kleiner Saal"),
  ],
  [
    "headings with their date below",
    `<div><p>Our season.</p>${each(acts(ENGLISH), (name, day) => `<h3>${name}</h3><p>${day}</p><p>Doors 7pm / Show 8pm</p>`)}</div>`,
    at("20:00"),
  ],
  [
    "headings with their date above",
    `<div>${each(acts(ENGLISH), (name, day) => `<p>${day}</p><h3>${name}</h3><p>7pm doors, 8pm show</p>`)}</div>`,
    at("20:00"),
  ],
  [
    "a definition list",
    `<dl>${each(acts(GERMAN), (name, day) => `<dt>${day}, 20.00 Uhr</dt><dd><a href="/${name}">${name}</a></dd>`)}</dl>`,
    at("20:00"),
  ],
  [
    "day headings over bare links",
    `<h2>Friday 6 March</h2><ul><li><a href="/a">Paper Lanterns</a></li><li><a href="/b">The Salt Choir</a></li></ul>
    <h2>Saturday 7 March</h2><ul><li><a href="/c">Nine Herons</a></li></ul>`,
    expected("2026-03-06", "2026-03-06", "2026-03-07"),
  ],
  [
    "day headings that start with today",
    `<div><h2>Today</h2><div><span>18:00</span><h3>Paper Lanterns</h3></div><div><span>21:00</span><h3>The Salt Choir</h3></div>
    <h2>Tue 3 March</h2><div><span>20:00</span><h3>Nine Herons</h3></div></div>`,
    expected("2026-03-01 18:00", "2026-03-01 21:00", "2026-03-03 20:00"),
  ],
  [
    "month headings over day numbers",
    `<h2>März 2026</h2><div><p>Fr 06.</p><h3>Paper Lanterns</h3></div><div><p>Sa 07.</p><h3>The Salt Choir</h3></div>
    <h2>April 2026</h2><div><p>Do 02.</p><h3>Nine Herons</h3></div>`,
    expected(...DAYS),
  ],
  [
    "a month grid that starts in the month before",
    `<h2>April 2026</h2><table>${[0, 1, 2, 3, 4]
      .map((week) => {
        const cell = (n) => {
          const name = { 1: ACTS[0], 10: ACTS[1], 33: ACTS[2] }[n];
          return `<td><div>${new Date(Date.UTC(2026, 2, 30 + n)).getUTCDate()}</div>${name ? `<a href="/e/${n}">${name}</a>` : ""}</td>`;
        };
        return `<tr>${[0, 1, 2, 3, 4, 5, 6].map((day) => cell(week * 7 + day)).join("")}</tr>`;
      })
      .join("")}</table>`,
    expected("2026-03-31", "2026-04-09", "2026-05-02"),
  ],
  [
    "a date in pieces, and captions below the times",
    each(
      acts(["Fr", "Sa", "Do"], ["06", "07", "02"], ["03", "03", "04"]),
      (name, weekday, day, month) =>
        `<article><div><div class="w">${weekday}</div><div class="d">${day}</div><div class="m">${month}</div></div><h2>${name}</h2><div><div><b>19:00</b><p>Einlass</p></div><div><b>20:00</b><p>Beginn</p></div></div></article>`,
    ),
    at("20:00"),
  ],
  [
    "only the doors",
    each(
      acts(GERMAN),
      (name, day) => `<div><h3>${name}</h3><p>${day}</p><p>Einlass: 19:00</p><p>VVK 18.50 €</p></div>`,
    ),
    at("19:00"),
  ],
  [
    "line-ups, which are not events",
    each(
      acts(GERMAN),
      (name, day, n) =>
        `<div><p>${day} 23:00</p><h2>${name}</h2><ul>${["Ada", "Bo", "Cy", "Di"]
          .slice(n)
          .map((dj) => `<li><a href="/dj/${dj}${n}">DJ ${dj} ${n}x</a></li>`)
          .join("")}</ul></div>`,
    ),
    at("23:00"),
  ],
  [
    "sections, which are not events",
    `<section><h2>Live music</h2>${each(acts(ENGLISH).slice(0, 2), (name, day) => `<div><h3>${name}</h3><p>${day}</p></div>`)}</section>
    <section><h2>Spoken word</h2><div><h3>Nine Herons</h3><p>2 April 2026</p></div></section>`,
    expected(...DAYS),
  ],
  [
    "a list that a carousel repeats",
    `<div>${each(acts(ENGLISH), (name, day) => `<a href="/${name}"><h2>${name}</h2><i>${day}</i></a>`)}</div>
    <ul>${each(acts(ENGLISH), (name, day) => `<li><h3>${name}</h3><p>${day} at 8pm</p></li>`)}</ul>`,
    at("20:00"),
  ],
  [
    "several showings in one record",
    `<div><h3>Paper Lanterns</h3><ul><li>6 March 2026, 2pm</li><li>7 March 2026, 8pm</li></ul></div>
    <div><h3>Nine Herons</h3><ul><li>2 April 2026, 8pm</li></ul></div>`,
    ["Paper Lanterns | 2026-03-06 14:00", "Paper Lanterns | 2026-03-07 20:00", "Nine Herons | 2026-04-02 20:00"],
  ],
  [
    "one meeting that recurs",
    `<h1>Meetings</h1><table>${each([["02/17/2026"], ["01/06/2026"], ["12/02/2025"]], (day) => `<tr><td>${day} 9:00 AM</td><td>Board Meeting</td><td><a href="/a/${day}">Agenda</a></td><td><a href="/m/${day}">Minutes</a></td></tr>`)}</table>`,
    ["Board Meeting | 2026-02-17 09:00", "Board Meeting | 2026-01-06 09:00", "Board Meeting | 2025-12-02 09:00"],
  ],
  [
    "a series, a name and a support act, all in plain divs",
    each(
      acts(GERMAN, ["Ola Brandt", "Wren", "Kite Club"]),
      (name, day, support) =>
        `<div class="e"><div>${day}</div><div>Konzert</div><div>${name}</div><div>+ ${support}</div><div>Beginn 20:00</div></div>`,
    ),
    at("20:00"),
  ],
  [
    "cards whose classes vary with their genre",
    each(
      acts(GERMAN, ["rock", "jazz", "pop"]),
      (name, day, genre) => `<div class="card ${genre}"><h4 class="x ${genre}">${name}</h4><span>${day}</span></div>`,
    ),
    expected(...DAYS),
  ],
  [
    "a featured event in its own markup, with the same heading",
    `<div class="hero"><div><h3 class="title"><a href="/a">Paper Lanterns</a></h3><p class="date">6 March 2026</p></div></div>
    <ul>${each(acts(ENGLISH).slice(1), (name, day) => `<li><h3 class="title"><a href="/${name}">${name}</a></h3><p class="date">${day}</p></li>`)}</ul>`,
    expected(...DAYS),
  ],
  [
    "a sold-out record, which has no link",
    each(
      acts(ENGLISH),
      (name, day, n) => `<li><h3>${n === 1 ? name : `<a href="/${n}">${name}</a>`}</h3><p>${day}</p></li>`,
    ),
    expected(...DAYS),
  ],
  [
    "day headings right below the site's name",
    `<h1>The Quay</h1>${each(acts(ENGLISH), (name, day) => `<h2>${day}</h2><p>8pm</p><h3>${name}</h3>`)}`,
    at("20:00"),
  ],
  [
    "records of two table rows",
    `<table>${each(acts(GERMAN), (name, day) => `<tr><td><b>${name}</b></td></tr><tr><td>${day}</td><td>20:00</td></tr>`)}</table>`,
    at("20:00"),
  ],
  [
    "a name and a venue that are both links",
    each(
      acts(ENGLISH, ["Remise", "The Dock", "Upstairs"]),
      (name, day, place, n) => `<div><a href="/e/${n}">${name}</a> at <a href="/venues/${n}">${place}</a> ${day}</div>`,
    ),
    expected("2026-03-06 | Remise", "2026-03-07 | The Dock", "2026-04-02 | Upstairs"),
  ],
  [
    "dates as headings, and names in plain text",
    each(
      acts(["Friday, March 6", "Saturday, March 7", "Thursday, April 2"]),
      (name, day) =>
        `<div><h3>${day}</h3><p><strong>${name}</strong><br>8:00 p.m.<br>An evening of songs and stories with guests from near and far.</p></div>`,
    ),
    at("20:00"),
  ],
  [
    "a badge that repeats the date, and a month before its day",
    each(
      acts(["Mar", "Mar", "Apr"], [6, 7, 2]),
      (name, month, day) =>
        `<article><div><div class="m">${month}</div><div class="d">${day}</div></div><h1><a href="/${day}">${name}</a></h1><ul><li>${month} ${day}, 2026</li><li><time>8:00 PM</time></li><li><a href="/ics">ICS</a></li></ul></article>`,
    ),
    at("20:00"),
  ],
  [
    "a presenter above the name and a support act below",
    each(
      acts(GERMAN, ["Radio Nord", "Kleinkunst e.V.", "Hafenklänge"], ["Wren", "Ola Brandt", "Low Tide"]),
      (name, day, by, act, n) =>
        `<a href="/e/${n}"><p>${day}</p><p>${by} präsentiert:</p><p>${name}</p><p>Support: ${act}</p><p>19:00 Einlass 20:00 Beginn</p></a>`,
    ),
    at("20:00"),
  ],
  [
    "pictures with credits, and labels beside their times",
    each(
      acts(GERMAN),
      (name, day, n) =>
        `<div><figure><a href="/${n}"><img></a><figcaption>Foto: ${n} Studio</figcaption></figure><div><span>Sa</span><span>${day}</span></div><div><a href="/${n}">${name}</a></div><div><span>Doors</span><span>19:00</span><span>Start</span><span>20:00</span></div></div>`,
    ),
    at("20:00"),
  ],
  [
    "captions that share an element with their times",
    each(
      acts(GERMAN),
      (name, day) =>
        `<div><p>${day}</p><h2>${name}</h2><p><b>19:00</b> <i>Einlass</i> <b>20:00</b> <i>Beginn</i></p></div>`,
    ),
    at("20:00"),
  ],
  [
    "dates that only attributes give",
    each(acts(DAYS), (name, day) => `<div data-date="${day}"><span>8:00 pm</span><h3>${name}</h3></div>`),
    at("20:00"),
  ],
  [
    "a date inside the heading",
    each(
      acts(GERMAN),
      (name, day) =>
        `<div><h2><a href="/${name}">${day} – ${name}</a></h2><p>Ein Abend mit Musik und Gästen.</p></div>`,
    ),
    expected(...DAYS),
  ],
])("reads %s", async (_layout, body, events) => {
  expect(await briefsOf(page(body))).toEqual(events);
});

test("carries the year over New Year, and far into the next", async () => {
  const days = ["28 Dec", "3 Jan", "2 May", "9 Aug", "20 Nov"];
  const html = page(days.map((day) => `<div><h3>Recital of ${day.length}${day[0]}x</h3><p>${day}</p></div>`).join(""));
  const rows = await site().read(html, "/", { now: Date.UTC(2026, 11, 20) });
  expect(rows.map(({ start }) => start)).toEqual([
    "2026-12-28",
    "2027-01-03",
    "2027-05-02",
    "2027-08-09",
    "2027-11-20",
  ]);
});

test("gives absolute links, the task's offset and the whole of a name that is cut off", async () => {
  const html = page(
    each(
      acts(ENGLISH),
      (name, day, n) =>
        `<li><a href="e/${n}" title="${name}">${name.slice(0, 7)}…</a> <span>${day} 11pm–2am</span></li>`,
    ),
  );
  expect((await site().read(html, "/list/"))[0]).toEqual({
    name: "Paper Lanterns",
    status: null,
    start: "2026-03-06T23:00:00+08:00",
    end: "2026-03-07T02:00:00+08:00",
    place: null,
    url: "https://site.example/list/e/0",
    found: "list",
  });
});

test("reads every row of a 5,000-row table", async () => {
  const row = (_, n) =>
    `<tr><td>2026-04-${10 + (n % 20)} 19:30</td><td><a href="/e/${n}">Recital no. ${n}</a></td><td>Hall ${n % 900}</td></tr>`;
  const { read, state } = site();
  const rows = await read(page(`<table>${Array.from({ length: 5000 }, row).join("")}</table>`));
  expect(rows).toHaveLength(5000);
  expect(rows.at(-1)).toMatchObject({ name: "Recital no. 4999", place: "Hall 499" });
  expect(JSON.stringify(state).length).toBeLessThan(10_000);
}, 60_000);
