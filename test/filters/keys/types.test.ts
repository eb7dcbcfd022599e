import { expect, test } from "vitest";
import { exported } from "../../../engine/records/stored.ts";
import { extract } from "../page/extract.ts";

const read = (json, settings) =>
  extract(`<key id="_all" regex="."/><key id="v" json="$.v" ${settings}/>`, `{"v":${json}}`);

test.each([
  ["number", "12345678901234567891", "12345678901234567891"],
  ["number", "12345678901234567.89", "12345678901234567.89"],
  ["number", "0.10000000000000001", 0.1],
  ["integer", "-9223372036854775807", "-9223372036854775807"],
  ["integer", '"1.2万"', 12_000],
  ["integer", '"12.00"', 12],
  ["decimal", '"$99,999,999,999,999.99"', "99999999999999.99"],
  ["decimal", '"19.90"', 19.9],
  ["boolean", "false", false],
  ["boolean", "1", true],
  ["boolean", '" Yes "', true],
  ["boolean", '"否"', false],
  ["json", '{"id": 12345678901234567891, "tags": ["a"]}', '{"id":12345678901234567891,"tags":["a"]}'],
  ["json", '"[1] a note"', '"[1] a note"'],
  ["json", '"[1, 2]"', "[1,2]"],
  ["json", "null", null],
  ["day", '"2026-03-01T20:00:00Z"', "2026-03-02"],
  ["datetime", '"2026-03-01T20:00:00Z"', "2026-03-02T04:00:00+08:00"],
])("type %s reads %s", async (type, json, expected) => {
  expect(await read(json, `type="${type}"`)).toMatchObject({ rows: [{ v: expected }], warnings: [] });
});

test.each([
  ["integer", "12.5", /no whole number/],
  ["boolean", '"maybe"', /neither yes nor no/],
])("type %s refuses %s", async (type, json, message) => {
  const expected = { rows: [{ v: null }], warnings: [expect.stringMatching(message)] };
  expect(await read(json, `type="${type}"`)).toMatchObject(expected);
});

test("a json key is exported nested, also under all", async () => {
  const { rows } = await read('[{"id":12345678901234567891},"a",false]', 'type="json" all="true"');
  expect(exported([{ name: "v", type: "json" }], rows[0]).v).toEqual([{ id: "12345678901234567891" }, "a", false]);
});

test("a date counted from the clock is marked, and so are its copies", async () => {
  const { relative } = await extract(
    '<rows css="p"/><key id="at" type="date"/><key id="copy" value="at ${f.at}"/><key id="text"/>',
    "<p>3小时前<p>2026-03-01<p>3天前<p>昨天 10:00<p>5 minutes ago",
  );
  expect(relative).toEqual([["at", "copy"], undefined, ["at", "copy"], undefined, ["at", "copy"]]);
});
