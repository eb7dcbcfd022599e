import { describe, expect, test } from "vitest";
import { listOf, SHOWS, TELLING_LISTS, VENUES } from "./layouts.ts";
import { briefsOf, each, page, site } from "./support.ts";

const placesOf = async (html) => (await site().read(html, "/events/this")).map(({ place }) => place);
const bare = ({ title, when }) => `<div>${title}<p>${when}</p></div>`;

describe("on a list", () => {
  test.each(Object.entries(TELLING_LISTS))("finds an unknown venue %s", async (_layout, record) => {
    expect(await briefsOf(listOf(record))).toEqual(
      SHOWS.map(([name, venue], at) => `${name} | 2026-03-${String(at + 6).padStart(2, "0")} 20:00 | ${venue}`),
    );
  });

  test("takes the heading of a group", async () => {
    const rooms = ["Main Stage", "Remise"];
    const html = listOf((show) => `${show.at % 3 ? "" : `<h2>${rooms[show.at / 3]}</h2>`}${bare(show)}`);
    expect(await placesOf(html)).toEqual(rooms.flatMap((room) => [room, room, room]));
  });

  test.each(["@", "at"])("takes what follows %s in the titles, and leaves them whole", async (word) => {
    const rows = await site().read(
      listOf(({ name, when, venue }) => `<div><h3>${name} ${word} ${venue}</h3><p>${when}</p></div>`),
    );
    expect(rows.map(({ name, place }) => [name, place])).toEqual(
      SHOWS.map(([name, venue]) => [`${name} ${word} ${venue}`, venue]),
    );
  });

  test("an act's “+ support” labels nothing", async () => {
    const html = listOf(
      ({ name, when, venue, at }) =>
        `<div><p>${when}</p><p><a href="/${at}">${name}</a><br><small>+ ${at === 2 ? "support" : "Kit Marsh"}</small></p><p>${venue}, Bristol</p></div>`,
    );
    expect(await placesOf(html)).toEqual(VENUES.map((venue) => `${venue}, Bristol`));
  });

  test("takes a recurring name in the date's line", async () => {
    const at = (n) => ["Oak Bend", "Heron Marsh", "Tanner Woods"][n % 3];
    const html = listOf(
      (show) => `<li><b>${show.when}</b> | <a href="/${show.at}">${show.name}</a> | ${at(show.at)} | 3 spots left</li>`,
    );
    expect(await placesOf(html)).toEqual(SHOWS.map((_, n) => at(n)));
  });

  test("a table's linked hosts are its names, where it has no others", async () => {
    const rows = each(SHOWS, (name, venue, ...rest) => {
      const day = rest.at(-1) + 6;
      return `<tr><td><a href="/${day}">${name}</a><td>${venue}<td>2026-03-${String(day).padStart(2, "0")} 20:00`;
    });
    expect(await placesOf(page(`<table><tr><th>Host<th>Venue<th>Date${rows}</table>`))).toEqual(VENUES);
  });

  test("keeps a venue with its street", async () => {
    const html = listOf(
      ({ title, when, venue }) =>
        `<div>${title}<p>${when}</p><p><b>${venue}</b> <i>4 Mill Road, Leeds, UK</i></p></div>`,
    );
    expect(await placesOf(html)).toEqual(VENUES.map((venue) => `${venue}, 4 Mill Road`));
  });

  test.each([
    ["genres", ({ genre }) => genre],
    ["speakers", ({ at }) => ["Ola Brandt", "Ines Roth", "Jo Lind", "Ana Ruiz", "Dev Patel", "Fay Wong"][at]],
    ["states of a sale", ({ at }) => ["Sold Out", "Tickets Available"][at % 2]],
    ["formats with a venue word", ({ at }) => ["Gallery Talk", "Studio Class"][at % 2]],
    ["tours", ({ at }) => ["Glass House Tour", "Club Tour"][at % 2]],
    ["one badge", () => "Recommended"],
  ])("takes no %s for places", async (_kind, text) => {
    const html = listOf((show) => `<div>${show.title}<p>${show.when}</p><p>${text(show)}</p></div>`);
    expect(await placesOf(html)).toEqual(SHOWS.map(() => null));
  });
});

describe("stated once", () => {
  const footer = (text) => (show) =>
    bare(show) + (show.at === 5 ? `</div><div><footer><p>${text}</p><p>© Quay</p></footer>` : "");
  test.each([
    [
      "a sentence",
      bare,
      { above: "<p>All meetings are held in the County Annex, 69 W. Mill St. and are open to all.</p>" },
      "County Annex, 69 W. Mill St.",
    ],
    ["a label", bare, { above: "<p>Venue: Remise</p>" }, "Remise"],
    ["the heading", bare, { above: "<h1>Upcoming events at Remise</h1>" }, "Remise"],
    [
      "the name of a venue's site",
      bare,
      { head: `<meta property="og:site_name" content="Quay Theatre">` },
      "Quay Theatre",
    ],
    ["the footer", footer("Quay<br>Uferstraße 7<br>10997 Berlin"), { title: "Programm | Quay" }, "Quay"],
    ["no agent's footer", footer("Quay Ltd<br>12 Hoxton Street"), { title: "Events | Quay" }, null],
    ["no university's name", bare, { head: `<meta property="og:site_name" content="Quay Hall University">` }, null],
    ["no filter", bare, { above: "<p>Venue: All venues</p>" }, null],
  ])("is taken from %s", async (_source, record, head, place) => {
    expect(await placesOf(listOf(record, head))).toEqual(SHOWS.map(() => place));
  });
});

const WHEN = "<p>Friday 6 March 2026, 8pm</p>";
const FILLER = each(
  [1, 2, 3].map((n) => [n]),
  (n) => `<p>Part ${n} of a long description, which goes on for as long as such texts do, and says little.</p>`,
);

test.each([
  ["a name beside the date", `${WHEN}<p>Remise</p><p>Free with museum admission</p>`, "Remise"],
  ["a name among the facts", `${WHEN}<p>£10</p><p>All ages</p><p>Remise</p>`, "Remise"],
  ["the value of a <label>", `${WHEN}${FILLER}<p><label>Venue</label><span>Remise</span></p>`, "Remise"],
  ["the name before a street", `<p>6 March 2026, 8pm<br><b>Remise</b>, Kirchgasse 5</p>`, "Remise, Kirchgasse 5"],
  ["the line below a joint label's date", `<h2>Termin und Ort</h2><p>06.03.2026, 20:00 Uhr<br>Remise</p>`, "Remise"],
  ["no contact person", `${WHEN}<h2>Kontakt</h2><p>Anna Berg<br>Campusallee 3</p>`, null],
  ["the end of the date's line", `<p>Friday 6 March 2026, 8pm, Remise</p>`, "Remise"],
  ["a name with its town", `<p>Remise, Berlin</p>${WHEN}`, "Remise, Berlin"],
  [
    "the head of an address",
    `${WHEN}${FILLER}<p><b>Remise</b> <i>4 Mill Road</i> <i>Troy, NY 12180</i> <a href="/m">(map)</a></p>`,
    "Remise, 4 Mill Road",
  ],
  ["a sentence", `${WHEN}<p>Das Konzert findet im Großen Saal statt.</p>`, "Großen Saal"],
  [
    "a Chinese announcement",
    `<p>发布时间：2026-02-25 浏览：12</p><p>王教授将于2026年3月6日18:30在小白楼作学术报告，欢迎参加。</p>`,
    "小白楼",
  ],
  [
    "a Chinese icon",
    `${WHEN}<p><i class="icon-ren"></i>青年艺术中心</p><p><i class="icon-dizhi"></i>糖盒子</p>`,
    "糖盒子",
  ],
  [
    "a link to a calendar",
    `${WHEN}<a href="https://calendar.example/add?dates=1&location=Alte+Post">Add to calendar</a>`,
    "Alte Post",
  ],
  [
    "no unknown label",
    `<table><tr><td>Beginn</td><td>6.3.2026, 20:00</td></tr><tr><td>Kursgebühr</td><td>12 €</td></tr></table>`,
    null,
  ],
  ["a name after an age", `${WHEN}<p>21 &amp; Over</p><p>Remise</p>`, "Remise"],
  ["a name after a calendar's button", `${WHEN}<button>Add to calendar</button><p>Remise</p>`, "Remise"],
  ["a name after its town", `${WHEN}<p>Hamburg</p><p>Remise</p>`, "Remise"],
  ["a name that ends a sentence", `<p>Friday 6 March 2026, 8pm, upstairs at The Lamb.</p>`, "The Lamb"],
  ["a meeting point", `${WHEN}${FILLER}<h4>Meeting at:</h4><p>Hatch Wood</p>`, "Hatch Wood"],
  ["no part of the evening", `<p>Friday 6 March 2026</p><p>Cocktails at 6:00 p.m.</p>`, null],
  ["no maker of the set", `${WHEN}${FILLER}<dl><dt>Regie<dd>Eva Roth<dt>Bühne<dd>Jan Weidner</dl>`, null],
  [
    "no venue of another day",
    `${WHEN}<p>The band, which has been on the road for many years now, recorded it on 14 November 2025 at Carnegie Hall before a full house.</p>`,
    null,
  ],
  ["no hotel nearby", `${WHEN}${FILLER}<h3>Nearby</h3><p>Grand Hotel</p>`, null],
  ["no subtitle", `<p>Songs From Afar</p>${WHEN}`, null],
  ["no organiser's address", `${WHEN}${FILLER}<h3>Veranstalter</h3><p>Kulturamt<br>Linggstraße 3</p>`, null],
  [
    "no venue of last year",
    `${WHEN}<p>Last year the band sold out two nights at Carnegie Hall, and it has been on the road ever since then.</p>`,
    null,
  ],
  ["no teaser's address", `${WHEN}<h2>More events</h2><p>Low Tide</p><p>4 Mill Road</p>`, null],
  [
    "a meeting point outside a landmark, though the notice was posted earlier",
    "<h1>Night walk</h1><p>Posted on 10 February 2026</p><p>Our next night walk is on Friday 6th March, come rain or shine. We meet outside Alby church at 7.30pm and are back by ten.</p>",
    "Alby church",
  ],
  [
    "the place of a German notice that says when it was posted",
    "<h1>Vortrag</h1><p>Veröffentlicht am 12.02.2026</p><p>Die Gemeinde lädt am Freitag, 6. März, um 19.30 Uhr ins Bürgerhaus Alby ein. Referent ist der Energieberater Jan Kolb.</p>",
    "Bürgerhaus Alby",
  ],
  [
    "the event's address, and not the firm's",
    "<h1>专场招聘</h1><p>举办时间：2026-03-06 19:30</p><p>举办地址：教三-201</p><p>公司地址：高新区科技路8号</p>",
    "教三-201",
  ],
  [
    "the last name on the date's line",
    "<h1>Alby v Bray</h1><p>Northern League · Fri 6 March · 19:30 · Mill Lane</p><a href=/t>Buy tickets</a>",
    "Mill Lane",
  ],
  [
    "what a sentence calls the place",
    "<h1>学术报告：单原子催化</h1><div>2026-02-26 点击：88</div><p>应我院邀请，北辰大学王强教授将于3月6日（星期五）19:30来校交流，地点为化学楼A205，欢迎广大师生参加。</p>",
    "化学楼A205",
  ],
])("a detail page gives %s", async (_source, body, place) => {
  expect(await placesOf(page(`<h1>Paper Lanterns</h1>${body}`, { title: "Paper Lanterns" }))).toEqual([place]);
});

test("a table without a column of names is named by its column of types", async () => {
  const rows = each(
    [["Board Meeting"], ["Public Hearing"], ["Budget Workshop"]],
    (type, at) => `<tr><td>March ${at + 6}, 2026</td><td>${type}</td><td>Remise</td></tr>`,
  );
  const [first] = await briefsOf(
    page(`<h1>Schedule</h1><table><tr><th>Date</th><th>Type</th><th>Location</th></tr>${rows}</table>`),
  );
  expect(first).toBe("Board Meeting | 2026-03-06 | Remise");
});

test("a title's “at” is no place", async () => {
  expect(await briefsOf(page(`<h1>Murder at Midnight</h1>${WHEN}`, { title: "Murder at Midnight" }))).toEqual([
    "Murder at Midnight | 2026-03-06 20:00",
  ]);
});

test.each([
  ["raised minutes", "de", "19<sup>30</sup>", "19:30"],
  ["a dot and no word", "de", "19.30", "19:30"],
  ["two names before two times", "de", "Einlass / Beginn: 19:00 / 20:00", "20:00"],
  ["no “pm”", "en", "Doors 7:30 | Show 8:30", "20:30"],
  ["no “am”", "en", "9:30", "09:30"],
  ["a 24-hour clock", "en", "06:30", "06:30"],
])("reads a time with %s", async (_form, lang, time, expected) => {
  const html = listOf(({ title, at }) => `<div><p>${at + 6} March 2026</p>${title}<p>${time}</p></div>`, { lang });
  expect((await briefsOf(html))[0]).toBe(`Paper Lanterns | 2026-03-06 ${expected}`);
});

test("the title's site is a venue if the footer gives its address", async () => {
  const html = page("<h1>Low Tide</h1><p>Fri, Mar 6 · Show 7:30 PM · $25</p>", { title: "Low Tide | Copper Owl" });
  expect(await placesOf(html.replace("<footer>", "$&<p>Copper Owl<br>412 Alder Street</p>"))).toEqual(["Copper Owl"]);
});
