// An event stands among menus, footers, credits and other events, all of which have places, names and times of their own.
import { expect, test } from "vitest";
import { listOf, SHOWS } from "./layouts.ts";
import { briefsOf, each, page, site } from "./support.ts";

const TITLE = "<h1>Low Tide</h1>";
const WHEN = "<p>Friday 6 March 2026, 8pm</p>";
const TEXT =
  "<p>A long description, which goes on for as long as such texts do, and which says very little indeed.</p>";
const links = (...texts) => `<ul>${texts.map((text, at) => `<li><a href="/${at}">${text}</a></li>`).join("")}</ul>`;
const read = (body, head = "", title = "Low Tide") =>
  briefsOf(`<html><head><title>${title}</title>${head}</head><body>${body}</body></html>`, "/events/this");

test.each([
  [
    "an address in a footer that no tag names",
    `<div>${TITLE}${WHEN}<p>Remise</p></div><div><p>Quay Arts<br>4 Mill Road</p><p>© 2026 Quay Arts</p></div>`,
  ],
  [
    "the location in the footer",
    `<div>${TITLE}${WHEN}<p>Remise</p>${TEXT}</div><footer><h4>Location</h4><p>4 Mill Road</p></footer>`,
  ],
  ["an address in the header", `<header><p>Quay Hall, 4 Mill Road</p></header>${TITLE}${WHEN}<p>Remise</p>`],
  ["a menu", `${links("Home", "Visit", "News", "Shop", "Gallery")}${TITLE}${WHEN}<p>Remise</p>`],
  ["a link to the hire of the venue", `${TITLE}${WHEN}<p>Remise</p>${TEXT}<a href="/hire">Venue Hire</a>`],
  ["a menu that ends in Contact", `<nav>${links("Home", "Contact")}</nav><p class="venue">Remise</p>${TITLE}${WHEN}`],
  ["the cast", `${TITLE}${WHEN}<p>Remise</p><h2>Cast</h2><p>Anna Hall</p>`],
  ["an act's biography", `${TITLE}${WHEN}<p>Remise</p><h2>Kite Club</h2>${TEXT}`],
  ["an introduction", `${TITLE}${WHEN}<p>Remise</p><p>7pm Introduction at the Foyer Bar</p>`],
  ["a playwright", `${TITLE}<p>By Ola Brandt</p><p>6 March, 8pm</p><p>Remise</p>`],
  ["a format", `${TITLE}${WHEN}${TEXT}<h2>Location</h2><p>In-Person</p><p>Remise</p>`],
  ["a running time", `${TITLE}${WHEN}<p>Running time: 2 hours</p><p>Remise</p>`],
  [
    "teasers that are too plain for a list",
    `${TITLE}<p>6 March 2026</p><p>Remise</p><p>8pm</p><h2>Up next</h2><p>Sunday 8 March 2026, 7pm, Town Hall</p>`,
  ],
])("a detail page is not misled by %s", async (_what, body) => {
  expect(await read(body)).toEqual(["Low Tide | 2026-03-06 20:00 | Remise"]);
});

test.each([
  ["a row's head", `${WHEN}${TEXT}<table><tr><td>Campus location</td><td>Remise</td></tr></table>`],
  ["a room word among labels", `${WHEN}${TEXT}<h5>Running time</h5><p>2 hours</p><h5>Theatre</h5><p>Remise</p>`],
  [
    "a row of labels above a row of values",
    "<p>6 March 2026</p><div><b>Einlass</b> <b>Beginn</b> <b>Raum</b></div><div><i>19:00</i> <i>20:00</i> <i>Remise</i></div>",
  ],
  ["a sentence elsewhere", `<p>Remise</p>${WHEN}${TEXT}<p>Drinks are served at Remise all evening.</p>`],
  ["the page's description", `<p>Remise</p>${WHEN}`, `<meta name="description" content="See Low Tide at Remise">`],
  ["a filter by venue", `<p>Remise</p>${WHEN}<select name="venue"><option>Tempo<option>Remise</select>`],
  ["its link", `<p><a href="/remise">Remise</a></p>${WHEN}`],
  ["the day's second mention", `${WHEN}${TEXT.repeat(12)}<p>6 March</p><p>Remise</p>`],
  ["a notice of a move", `${WHEN}<p>Verlegt ins Remise</p>`],
])("a name is known as the place by %s", async (_what, body, head = "") => {
  expect(await read(TITLE + body, head)).toEqual(["Low Tide | 2026-03-06 20:00 | Remise"]);
});

test.each([
  [
    "a name that ends as those of venues do",
    `${TITLE}<p>The Pump Works</p>${WHEN}`,
    "Low Tide | 2026-03-06 20:00 | The Pump Works",
  ],
  [
    "the footer's location, where the event has none",
    `<div>${TITLE}${WHEN}</div><footer><h4>Location</h4><p>4 Mill Road</p></footer>`,
    "Low Tide | 2026-03-06 20:00 | 4 Mill Road",
  ],
  [
    "no sentence for a place",
    `${TITLE}${WHEN}<p>Ein Abend zwischen Krach und Poesie.</p>`,
    "Low Tide | 2026-03-06 20:00",
  ],
  ["no deadline for a start", `${TITLE}<p>Date: 6 March 2026</p><p>Register by 4pm.</p>`, "Low Tide | 2026-03-06"],
  [
    "a label that is cut in two",
    `${TITLE}<p>时间：2026年3月6日 20:00</p><p><b>地</b><b>点：</b><span>小白</span><span>屋</span></p>`,
    "Low Tide | 2026-03-06 20:00 | 小白屋",
  ],
  [
    "the day in a notice's text, and not the one above it",
    `${TITLE}<p>20.02.2026</p><p>Am Freitag, den 6. März, um 20 Uhr laden wir herzlich ein. Treffpunkt ist die Remise. Der Eintritt ist frei, um Spenden wird gebeten.</p>`,
    "Low Tide | 2026-03-06 20:00 | Remise",
  ],
  ["an American day with dots", `${TITLE}<p>03.06.26 8pm</p><p>$12</p>`, "Low Tide | 2026-03-06 20:00"],
])("a detail page gives %s", async (_what, body, event) => {
  expect(await read(body)).toEqual([event]);
});

test("a past meeting is one by its name and its time", async () => {
  const body = "<h1>Finance Committee</h1><p>2026-01-09, 5:00 p.m.</p>";
  expect(await read(body, "", "Finance Committee")).toEqual(["Finance Committee | 2026-01-09 17:00"]);
});

test.each([
  [
    "its documents",
    ({ name, when, at }) => `<div><p>${when}</p><p>${name}</p><a href="/${at}.pdf">Papers ${"ABCDEF"[at]}</a></div>`,
  ],
  [
    "its acts",
    ({ name, when, at }) =>
      `<div><p>${when}</p><div>${name}</div><p>${each([["Ada"], ["Kobo"], ["Nina"]], (act) => `<a href="/a/${at}">${act} ${"ABCDEF"[at]}</a><br>`)}</p></div>`,
  ],
])("a record is not named after %s", async (_what, record) => {
  expect((await site().read(listOf(record))).map(({ name }) => name)).toEqual(SHOWS.map(([name]) => name));
});

test.each([
  [
    "a range of dotted times",
    ({ title, at }) => `<div><p>${at + 6}. März 2026</p>${title}<p>19.30 – 21.45</p></div>`,
    "Paper Lanterns | 2026-03-06 19:30 → 2026-03-06 21:45",
  ],
  [
    "a weekday for a day of this week",
    ({ title, when, at }) => `<div>${title}<p>${at ? when : "Wednesday at 4:00 PM"}</p></div>`,
    "Paper Lanterns | 2026-03-04 16:00",
  ],
  [
    "“tomorrow” with a time and its zone",
    ({ title, when, at }) => `<div>${title}<p>${at ? when : "Tomorrow at 4:00 PM EDT"}</p></div>`,
    "Paper Lanterns | 2026-03-02 16:00",
  ],
  [
    "labels in brackets on one line",
    ({ title, at }) =>
      `<div>${title}<p>【主讲人】王强【时间】3月${at + 6}日14:00【地点】小白屋【主办】法学院</p></div>`,
    "Paper Lanterns | 2026-03-06 14:00 | 小白屋",
  ],
])("a list gives %s", async (_what, record, first) => {
  expect((await briefsOf(listOf(record)))[0]).toBe(first);
});

test("a record whose date is open takes none from its neighbours", async () => {
  const section = (name, _venue, _genre, at) =>
    `<h3>${name}</h3><p><b>Date</b>: ${at === 2 ? "to be announced" : `March ${at + 6}, 2026`}</p><p>Location: Remise</p>`;
  const rows = await site().read(page(each(SHOWS, section)));
  expect(rows.map(({ name }) => name)).toEqual(SHOWS.map(([name]) => name).toSpliced(2, 1));
});
