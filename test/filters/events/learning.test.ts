import { describe, expect, test } from "vitest";
import Events from "../../../filters/events/events.ts";
import { workspace } from "../../support/workspace.ts";
import { brief, each, page, site } from "./support.ts";

const SHOWS = [
  ["长夜灯", "2026-03-06", "糖盒子"],
  ["春江花月", "2026-03-07", "南岸仓库"],
  ["小王子", "2026-03-08", "糖盒子"],
];
const list = page(
  each(
    SHOWS,
    (name, day, place, n) => `<li><a href="/s/${n}">${name}</a><p>${day} 19:30</p><p>地点：${place}</p></li>`,
  ),
);
// No heading, no known label, no venue word, and another date first.
const detail = (name, day, place) =>
  page(
    `<div class="x"><p>2026-01-15</p><p>好戏推荐【${name}】不容错过</p><i>相约</i><p>${day} 19:30</p><p>我们在${place}，等你</p></div>`,
    { title: "某票务" },
  );
const unlisted = detail("雨巷", "2026-05-01", "老船坞");

describe("patterns", () => {
  test("find an event that no list mentions and that labels miss", async () => {
    const { read } = site();
    await read(list);
    expect(await read(unlisted, "/s/9")).toEqual([]);
    expect((await read(detail(...SHOWS[0]), "/s/0")).map(brief)).toEqual(["长夜灯 | 2026-03-06 19:30 | 糖盒子"]);
    await read(detail(...SHOWS[1]), "/s/1");
    const rows = await read(unlisted, "/s/9");
    expect(rows.map(brief)).toEqual(["雨巷 | 2026-05-01 19:30 | 老船坞"]);
    expect(rows[0].found).toBe("pattern");
    expect(await read(page(`<div class="x"><p>2026-01-15</p><p>关于我们</p></div>`), "/about")).toEqual([]);
  });

  test("need more than one page, however often it is read", async () => {
    const { read } = site();
    await read(list);
    for (let times = 0; times < 3; times++) await read(detail(...SHOWS[0]), "/s/0");
    expect(await read(unlisted, "/s/9")).toEqual([]);
  });
});

const placeless = (place) =>
  page(
    each(
      [
        ["Wren", place],
        ["Low Tide", "Tempo"],
      ],
      (name, where, n) => `<div><h3>${name}</h3><p>${n + 6} March</p><p>Folk</p><p>${where}</p></div>`,
    ),
  );
const placesOf = async ({ read }, place) => (await read(placeless(place), "/more")).map((row) => row.place);

test("a venue from a detail page shows which slot of a list is the place", async () => {
  const quay = site();
  expect(await placesOf(quay, "Remise")).toEqual([null, null]);
  await quay.read(page(`<h1>Nine Herons</h1><p>When: 2 April 2026</p><p>Where: Remise</p>`), "/e/1");
  expect(await placesOf(quay, "Remise")).toEqual(["Remise", "Tempo"]);
});

describe("seeds", () => {
  test.each([
    ["venues", "# ours\r\nREMISE\r\n\r\n"],
    ["venues", Buffer.from("\ufeffRemise\n", "utf16le")],
    ["venues", `name;city\n"Remise";Ghent\n`],
    ["venues", "Our venues\n\ncity,venue\nGhent,Remise\n"],
    ["known", "Title;Venue\nNine Herons;Remise\n"],
    ["known", `{"name":"Nine Herons","place":"Remise"}\n`],
    ["known", `[{"名称":"Nine Herons","地点":"Remise"}]`],
  ])("%s gives venues: %j", async (option, content) => {
    const { dir, write } = workspace();
    write("seeds", content);
    expect(await placesOf(site({ [option]: "seeds" }, dir), "Remise")).toEqual(["Remise", "Tempo"]);
  });

  test("keywords, given or derived, show which slot is the name", async () => {
    const { dir, write } = workspace();
    write("known.csv", "name\nAutumn sonata\nA sonata for two\n");
    const html = page(
      each(
        [
          ["Ola Brandt", "Winter sonata"],
          ["Ines Roth", "Sonata at dusk"],
          ["Jo Lind", "Last sonata"],
        ],
        (who, what, n) => `<div><p>${n + 6} March</p><p>${who}</p><p>${what}</p></div>`,
      ),
    );
    const firstName = async (options) => (await site(options, dir).read(html))[0].name;
    expect(await firstName({})).toBe("Ola Brandt");
    expect(await firstName({ keywords: "opera, Sonata" })).toBe("Winter sonata");
    expect(await firstName({ known: "known.csv" })).toBe("Winter sonata");
  });

  test.each([
    [{ venue: "x" }, /no option "venue"; did you mean "venues"/],
    [{ venues: "missing.txt" }, /missing.txt: it cannot be opened/],
    [{ venues: "empty.txt" }, /is empty; write one venue a line/],
    [{ known: "other.csv" }, /give it the columns "name" and "place"/],
    [{ known: "cut.json" }, /is not CSV, JSON or JSON Lines/],
  ])("refuses %j", (options, message) => {
    const { dir, write } = workspace();
    write("empty.txt", "\n");
    write("other.csv", "a,b\n1,2\n");
    write("cut.json", `[{"name":`);
    expect(() => new Events(options, dir)).toThrow(message);
  });
});
