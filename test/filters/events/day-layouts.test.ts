import { expect, test } from "vitest";
import { briefsOf, each, page } from "./support.ts";

const DAYS = ["06", "13", "20", "27"];
const ENGLISH = ["Paper Lanterns", "The Low Tide Trio", "Mara Quill", "Night Ferry"];
const CHINESE = ["话剧《渡口》", "春之声音乐会", "林晓钢琴独奏", "舞剧《白鹭》"];

const rows = (names, markup) =>
  each(
    names.map((name, at) => [`<a href="/e/${at}">${name}</a>`, DAYS[at]]),
    markup,
  );
const atEight = (names) => names.map((name, at) => `${name} | 2026-03-${DAYS[at]} 20:00`);

test.each([
  [ENGLISH, "3.#.26"],
  [ENGLISH, "Fri 3.#"],
  [ENGLISH, "Fri #.3"],
  [ENGLISH, "03-#-26"],
  [ENGLISH, "Mar/#/2026"],
  [ENGLISH, "Fri • Mar • # • 2026"],
  [ENGLISH, "<b>Mar</b> <i>Fri</i> <em>#</em>"],
  [ENGLISH, "<b>#</b> <i>Fri</i> <em>Mar</em>"],
  [ENGLISH, '<b class="day">#</b><b class="month">03</b>'],
  [CHINESE, "26/03/#"],
  [CHINESE, "115/03/#"],
  [CHINESE, "202603#"],
  [CHINESE, "<b>#</b><i>三月</i>"],
])("reads a list whose days are written in another way (%#)", async (names, form) => {
  const list = rows(names, (link, day) => `<li><div>${form.replace("#", day)}</div><h3>${link}</h3><p>20:00</p></li>`);
  expect(await briefsOf(page(`<h1>Events</h1><ul>${list}</ul>`))).toEqual(atEight(names));
});

test.each([
  [
    "the headers of columns",
    `<table><tr>${rows(ENGLISH, (_, day) => `<th>${day} March`)}<tr>${rows(ENGLISH, (link) => `<td>${link}<br>8pm`)}</table>`,
  ],
  [
    "tabs",
    `<ul>${rows(ENGLISH, (_, day) => `<li><a href="#d${day}">${day} March</a>`)}</ul>` +
      rows(ENGLISH, (link, day) => `<div id="d${day}"><span>20:00</span><h3>${link}</h3></div>`),
  ],
  [
    "the footers of cards",
    rows(ENGLISH, (link, day) => `<div><h3>${link}</h3><footer>${day} March 8pm</footer></div>`),
  ],
  [
    "labels for screen readers",
    rows(ENGLISH, (link, day) => `<div aria-label="March ${day}, 2026"><p>8pm</p><h3>${link}</h3></div>`),
  ],
])("takes the days from %s", async (_, list) => {
  expect(await briefsOf(page(`<h1>Events</h1>${list}`))).toEqual(atEight(ENGLISH));
});

test("a day in a notice's title beats the day on which it was posted", async () => {
  const list = rows(
    CHINESE,
    (link, day) => `<li><span>2026-02-20</span>${link.replace(">", `>3月${day}日20:00：`)}</li>`,
  );
  expect(await briefsOf(page(`<h2>讲座预告</h2><ul>${list}</ul>`))).toEqual(atEight(CHINESE));
});

test("what follows an @ is the place", async () => {
  const list = each(
    ENGLISH.map((name, at) => [name, DAYS[at]]),
    (name, day) => `<li>March ${day}, 2026: ${name} @ Remise</li>`,
  );
  expect((await briefsOf(page(`<h1>Concerts</h1><ul>${list}</ul>`)))[0]).toBe("Paper Lanterns | 2026-03-06 | Remise");
});

test("a schedule of bare days shares the page's name, time and place", async () => {
  const html = `<h1>Harbour Board</h1><p>Meetings begin at 9:30 a.m. in Room 5</p><ul>${rows(ENGLISH, (_, day) => `<li>Friday, March ${day}, 2026`)}</ul>`;
  expect(await briefsOf(page(html))).toEqual(DAYS.map((day) => `Harbour Board | 2026-03-${day} 09:30 | Room 5`));
});
