import fc from "fast-check";
import { expect, test } from "vitest";
import { jsonLines, workspace } from "../../support/workspace.ts";
import { listOf, SHOWS, SILENT_LISTS, TELLING_LISTS, VENUES } from "./layouts.ts";
import { each, page, site } from "./support.ts";

const detail = (body) => page(`<h1>Paper Lanterns</h1>${body}`, { title: "Paper Lanterns" });
const SILENT_DETAIL = detail(`<p>Remise</p><p>6 March 2096, 8pm</p>`);
const NEWS = page(
  each(
    SHOWS,
    (name, venue, _genre, at) =>
      `<div><h3>${name}</h3><p>February ${20 - at}, 2026</p><p>A night to forget at ${venue}, where the lights went out twice and the bar ran dry before the interval, say guests.</p></div>`,
  ),
);
const PAGES = [
  ...Object.values({ ...TELLING_LISTS, ...SILENT_LISTS }).map((record) => listOf(record)),
  // Twice, as for two sizes of screen, with another text where the place may be.
  listOf(SILENT_LISTS["as a heading above the title"]) +
    listOf((show) => `<li>${show.title}<i>${show.when}</i><b>${show.genre}</b></li>`),
  SILENT_DETAIL,
  detail(`<p>Berlin</p><p>6 March 2026, 8pm</p><p>Remise</p><p>Theatre</p>`),
  detail(`<p>6 March 2026, 8pm</p><p>Where: Remise</p><p>Tempo</p>`),
  NEWS,
];
/** What a careless list of venues may hold besides: towns, genres, names of events and other sites' venues. */
const DECOYS = ["Berlin", "Theatre", "Folk", "Comedy", "Low Tide", "House of Echoes", "Venue", "Great Hall", "Post"];

function knowing(venues) {
  const { dir, write } = workspace();
  write("venues.txt", venues.join("\n"));
  return site({ venues: "venues.txt" }, dir);
}

test("no list of venues changes which events are found, or spoils a right place", async () => {
  const blind = await Promise.all(PAGES.map((html) => site().read(html)));
  const isRight = ({ name, place }) =>
    place?.toLowerCase() === SHOWS.find(([show]) => show === name)?.[1].toLowerCase();
  const lists = fc.subarray([...new Set(VENUES), ...DECOYS], { minLength: 1 });
  await fc.assert(
    fc.asyncProperty(fc.nat(PAGES.length - 1), lists, async (at, venues) => {
      const rows = await knowing(venues).read(PAGES[at]);
      const withoutPlace = (row) => ({ ...row, place: null });
      expect(rows.map(withoutPlace)).toEqual(blind[at].map(withoutPlace));
      expect(rows.filter((row, n) => isRight(blind[at][n]) && !isRight(row))).toEqual([]);
    }),
    { seed: 20, numRuns: 150 },
  );
});

test.each(Object.entries(SILENT_LISTS))("one known venue shows the others %s", async (_layout, record) => {
  const placesOf = async ({ read }) => (await read(listOf(record))).map(({ place }) => place?.toLowerCase());
  const all = VENUES.map((venue) => venue.toLowerCase());
  expect(await placesOf(site())).not.toEqual(all);
  expect(await placesOf(knowing(["Tempo, 4 Mill Road"]))).toEqual(all);
});

test("known venues that were taken for names give way to the names", async () => {
  const venues = ["Remise", "Tempo", "Alte Post", "Ballhof", "Nordpol", "Kranz"];
  const html = listOf(({ name, when, at }) => `<div><p>${when}</p><p>${venues[at]}</p><p>${name}</p></div>`);
  expect((await knowing(venues).read(html))[0]).toMatchObject({ name: "Paper Lanterns", place: "Remise" });
});

test("a known venue beside the event replaces an address far below it", async () => {
  const html = detail(
    `<p>Jazz Alley</p><p>6 March 2026, 8pm</p>${"<p>More about it.</p>".repeat(15)}<address>4 Mill Road</address>`,
  );
  expect(await knowing(["Jazz Alley"]).read(html)).toMatchObject([{ place: "Jazz Alley" }]);
});

test("a known venue shows that past dates without a time were events", async () => {
  const html = listOf(({ title, venue, at }) => `<div><p>${20 - at} February 2026</p>${title}<p>${venue}</p></div>`);
  expect(await site().read(html)).toEqual([]);
  expect((await knowing(VENUES).read(html)).map(({ place }) => place)).toEqual(VENUES);
});

test("the venues of a list serve detail pages that it does not link to, in whichever order files are named", async () => {
  const { write, sluice } = workspace();
  write("detail.html", SILENT_DETAIL);
  write("list.html", listOf(TELLING_LISTS["beside the date"]));
  expect((await site().read(SILENT_DETAIL))[0].place).toBe(null);
  const { stdout } = await sluice(["extract", "events", "detail.html", "list.html"]);
  expect(jsonLines(stdout)[0]).toMatchObject({ page: "detail.html", place: "Remise" });
}, 30_000);
