import { expect, test } from "vitest";
import { listOf } from "./layouts.ts";
import { brief, page, site } from "./support.ts";

const scripts = (data) =>
  data.map((each) => `<script type="application/ld+json">${JSON.stringify(each)}</script>`).join("");
const read = (body, data, settings) => site().read(page(body, { head: scripts(data) }), "/e/1", settings);
const event = (more) => ({ "@type": "MusicEvent", name: "Paper Lanterns", startDate: "2026-03-06T20:00", ...more });
const SHOWN = "<h1>Paper Lanterns</h1><p>6 March 2026, 8pm</p>";

test.each([
  ["an offset", "", "2026-03-06T20:00:00-05:00", "Asia/Shanghai", "2026-03-06T20:00:00-05:00"],
  ["an offset for the page's time", SHOWN, "2026-03-06T19:00:00+0530", "Asia/Shanghai", "2026-03-06T20:00:00+05:30"],
  ["UTC in the task's zone", "", "2026-03-07T01:00:00.000Z", "America/New_York", "2026-03-06T20:00:00-05:00"],
  ["midnight UTC in the task's zone", "", "2026-03-07T00:00:00Z", "America/New_York", "2026-03-06T19:00:00-05:00"],
  ["UTC without a zone", "", "2026-03-06T19:00Z", undefined, "2026-03-06T19:00:00+00:00"],
  ["the page's time over UTC", SHOWN, "2026-03-07T04:00Z", undefined, "2026-03-06T20:00:00"],
  ["no offset where none is known", "", "2026-03-06T20:00", undefined, "2026-03-06T20:00:00"],
])("reads %s", async (_case, body, startDate, timezone, start) => {
  expect(await read(body, [event({ startDate, location: "Remise" })], { timezone })).toMatchObject([
    { start, place: "Remise" },
  ]);
});

test.each([
  [
    "a reference into another script",
    [event({ location: { "@id": "#r" } }), { "@id": "#r", name: "Remise" }],
    "Remise",
  ],
  [
    "a bare reference",
    [
      {
        "@graph": [
          event({ location: "#r" }),
          { "@id": "#r", address: { "@id": "#a" } },
          { "@id": "#a", streetAddress: "4 Mill Road" },
        ],
      },
    ],
    "4 Mill Road",
  ],
  [
    "a reference to itself",
    [event({ "@id": "#e", superEvent: { "@id": "#e" }, location: { "@id": "#r", address: "#r" } })],
    null,
  ],
  [
    "the hall beside a stream",
    [event({ location: [{ "@type": "VirtualLocation", url: "https://s.example" }, { name: "Remise" }] })],
    "Remise",
  ],
  ["a stream", [event({ location: { "@type": "VirtualLocation", url: "https://s.example" } })], "Online"],
])("takes the place from %s", async (_case, data, place) => {
  expect((await read(SHOWN, data)).map((row) => row.place)).toEqual([place]);
});

test("prefers the marked-up place to a guess", async () => {
  expect(await read(`${SHOWN}<p>Kite Club</p>`, [event({ location: "Remise" })])).toMatchObject([{ place: "Remise" }]);
});

test("gives a festival and its parts, which inherit its place", async () => {
  const subEvent = [
    { "@type": "Event", name: "Wren", startDate: "2026-03-06T21:00" },
    { "@type": "Event", name: "Low Tide", startDate: "2026-03-07T19:00", location: "Tempo" },
  ];
  expect((await read(SHOWN, [event({ location: "Remise", subEvent })])).map(brief)).toEqual([
    "Paper Lanterns | 2026-03-06 20:00 | Remise",
    "Wren | 2026-03-06 21:00 | Remise",
    "Low Tide | 2026-03-07 19:00 | Tempo",
  ]);
});

test("gives the showings of a run, and not the run", async () => {
  const subEvent = [
    { startDate: "2026-03-06T20:00" },
    { startDate: "2026-03-07T15:00", eventStatus: "EventCancelled" },
  ];
  const rows = await read("", [event({ startDate: "2026-03-01", endDate: "2026-03-31", subEvent })]);
  expect(rows.map((row) => [brief(row), row.status])).toEqual([
    ["Paper Lanterns | 2026-03-06 20:00", null],
    ["Paper Lanterns | 2026-03-07 15:00", "cancelled"],
  ]);
});

test.each([
  ["https://schema.org/EventCancelled", "cancelled"],
  [{ "@id": "schema:EventPostponed" }, "postponed"],
  ["https://schema.org/EventRescheduled", null],
])("reads the status %j", async (eventStatus, status) => {
  expect(await read(SHOWN, [event({ eventStatus })])).toMatchObject([{ status }]);
});

test("reads a status from the badges of a list, and not from a name", async () => {
  const badges = ["Abgesagt!", "", "POSTPONED", "【已取消】", "Cancelled Culture", "Free cancellation"];
  const rows = await site().read(
    listOf(({ title, when, at }) => `<div>${title}<p>${when}</p><b>${badges[at]}</b></div>`),
  );
  expect(rows.map(({ status }) => status)).toEqual(["cancelled", null, "postponed", "cancelled", null, null]);
});
