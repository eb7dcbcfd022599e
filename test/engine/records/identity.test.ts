import { renameSync, rmSync } from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { isRespelled, mayCorrect } from "../../../engine/records/corrections.ts";
import { openList } from "./shop.ts";

const key = (id, more = "") => `<key id="${id}" css="${id}" ${more}/>`;
const [B, I, U] = ["b", "i", "u"].map((id) => key(id));
const items = (...rows) => rows.map(([b, i = "", u = ""]) => `<li><b>${b}</b><i>${i}</i><u>${u}</u></li>`).join("");

test("a new key fills its column without news, and tells apart the rows that were one", async () => {
  const it = await openList(items(["a", 1], ["b", 2], ["b", 3]));
  await it.run(it.rule(B));
  expect((await it.run(it.rule(B + I))).summary.records).toMatchObject({ new: 1, changed: 0, unchanged: 2 });
  expect((await it.run(it.rule(I + B))).summary.records).toMatchObject({ new: 0, changed: 0, unchanged: 3 });
  rmSync(path.join(it.dir, ".sluice"), { recursive: true });
  expect((await it.run(it.rule(I + B))).summary.records).toMatchObject({ new: 0, changed: 0, unchanged: 3 });
  expect(it.rows("b || i as row").map(({ row }) => row)).toEqual(["a1", "b2", "b3"]);
});

test("a record that its database refused is not doubled by an edit that lets it in", async () => {
  const it = await openList(items(["a", "fits"], ["b", "too long"]));
  const insert = (value) =>
    `<setup>create table if not exists log (b, i check (length(i) in (0, 4)))</setup><sql>insert into log values (\${f.b}, ${value})</sql>`;
  const rule = (keys, value) => it.rule(keys, { inside: insert(value) }).replace(' table="t"', "");
  expect((await it.run(rule(B + I, "${f.i}"), { status: "failed" })).summary.records).toMatchObject({
    new: 1,
    failed: 1,
  });
  expect((await it.run(rule(B, "''"))).summary.records).toMatchObject({ new: 1, failed: 0 });
  expect(it.sqlite("s.db", "select b from log order by b")).toEqual([{ b: "a" }, { b: "b" }]);
});

test("only the statements that use a new key run for it", async () => {
  const it = await openList(items(["a", 1, "x"]));
  const log = (when, what) => `<sql when="${when}">insert into log values ('${when} ' || \${f.${what}})</sql>`;
  const inside = `<setup>create table if not exists log (said)</setup>${log("new", "b")}${log("changed", "i")}`;
  await it.run(it.rule(B + I, { block: 'hashcode="f.b"', inside }));
  await it.run(it.rule(B + I + U, { block: 'hashcode="f.b"', inside: inside + log("any", "u") }));
  expect(it.sqlite("s.db", "select said from log").map(({ said }) => said)).toEqual(["new a", "any x"]);
});

test.each([
  ["keys that the records have", B + I, 'hashcode="f.i"'],
  ["a new key", B + I + U, 'hashcode="f.u"'],
  ["every key", B + I, ""],
])("another hashcode carries the records over: %s", async (_, keys, block) => {
  // Each record's new hashcode is the other's old one.
  const it = await openList(items([1, 2, "x"], [2, 1, "y"]));
  await it.run(it.rule(B + I, { block: 'hashcode="f.b"' }));
  for (const run of [2, 3])
    expect((await it.run(it.rule(keys, { block }))).summary).toMatchObject({ run, records: { new: 0, changed: 0 } });
  expect(it.rows("b, i")).toEqual([
    { b: "1", i: "2" },
    { b: "2", i: "1" },
  ]);
});

test("an edit that leaves no way to tell the records stops the run, until the task is forgotten", async () => {
  const it = await openList(items(["a", 1, "x"]));
  await it.run(it.rule(B, { block: 'hashcode="f.b"' }));
  const edited = it.rule(U, { block: 'hashcode="f.u"' });
  await expect(it.run(edited)).rejects.toThrow(/a second time.*sluice forget t/);
  expect(it.rows("*")).toEqual([{ b: "a", _hashcode: expect.any(String) }]);
  await it.sluice(["forget", "t"]);
  expect((await it.run(edited)).summary.records.new).toBe(1);
});

test("runs with other parameters in the hashcode keep their own records", async () => {
  const it = await openList(items(["a", 1]));
  const rule = it
    .rule(B + I, { block: 'hashcode="f.b, ${param.city}"' })
    .replace("<filter", '<param id="city"/><filter');
  for (const city of ["x", "y", "x"]) await it.run(rule, { params: { city } });
  expect(it.rows("b")).toHaveLength(2);
});

test("a relative date keeps its first reading, and two rows that differ only in it stay two", async () => {
  const it = await openList(items(["a", "3小时前"], ["a", "5小时前"]));
  const rule = it.rule(B + key("i", 'type="date"'), { task: 'timezone="Asia/Shanghai"' });
  const first = (await it.run(rule)).records;
  it.page = items(["a", "1分钟前"], ["a", "4小时前"], ["a", "6小时前"]);
  const { records, summary } = await it.run(rule);
  expect([records.slice(1), summary.records]).toMatchObject([first, { new: 1, changed: 0, unchanged: 2 }]);
});

test("a corrected key changes its records, and a later change on the site makes a new one", async () => {
  const it = await openList(items(["a", "<s>12</s>.99"], ["b", "<s>5</s>.00"]));
  await it.run(it.rule(`${B}<key id="i" css="i" type="number"><replace regex="\\." with=""/></key>`));
  const corrected = it.rule(B + key("i", 'type="number"'));
  expect((await it.run(corrected)).summary.records).toMatchObject({ new: 0, changed: 2 });
  it.page = items(["a", "129.9"], ["b", "5"]);
  await it.run(corrected);
  expect(it.rows("i").map(({ i }) => i)).toEqual([12.99, 5, 129.9]);
});

test.each(['hashcode="f.i"', ""])(
  "times that the first format stored with the machine's offset are not doubled: %s",
  async (block) => {
    const it = await openList(items(["a", "2026-03-01 10:00"], ["b", "2026-03-01T10:00:00+09:00"]));
    const keys = B + key("i", 'type="date"');
    await it.run(it.rule(keys, { block, task: 'timezone="America/Denver"' }));
    it.sqlite(".sluice/state.db", "delete from memory where space like 'blocks%'");
    it.page = items(["c", "2026-03-02 10:00"]) + it.page;
    expect((await it.run(it.rule(keys, { block }))).summary.records).toMatchObject({
      new: 1,
      changed: 0,
      unchanged: 2,
    });
    expect(it.rows("i").map(({ i }) => i)).toEqual([
      "2026-03-01T10:00:00",
      "2026-03-01T10:00:00+09:00",
      "2026-03-02T10:00:00",
    ]);
  },
);

test.each([
  [1299, 12.99, true],
  [5, -5, true],
  [1.2, 1_200_000, true],
  [12, 13, false],
  [9, 99, false],
  [null, 7, true],
  ["2026-06-10", "2024-03-03T10:30:00", true],
  ["2026-01-05", "2024-01-05", true],
  ["2026-06-10", "2026-06-11", false],
  ["2026-06-10T10:00:00", "2026-06-10T11:00:00", false],
  ["Gold SECRET pan", "Gold pan", true],
  ["Gold pan", "Steel pan", false],
  ["&frac12; off", "½ off", true],
  ["Use\nand", "Use <br> and <p>", true],
  ["\u2ed3 江", "长江", true],
  ["\u2ed3 江", "长城", false],
  ["| a | b |\n| --- | --- |\n| c |", "| a | b |\n| --- | --- |\n| a | c |", true],
  ["https://feeds.example/frost", "https://blog.example/2026/frost", true],
  ["https://a.example/1/index.html", "https://a.example/2/index.html", false],
])("%j may be a misreading of %j: %s", (before, now, expected) => {
  expect([mayCorrect(before, now, Date.UTC(2026, 5, 10, 12)), isRespelled(before, now)]).toEqual([expected, false]);
});

test("a block keeps its records when it is moved, named, and has its table renamed", async () => {
  const it = await openList(items(["a"]));
  const block = (table, id = "") =>
    `<database ${id} url="sqlite:s.db"><setup>create table if not exists ${table} (v)</setup><sql>insert into ${table} values (\${f.b})</sql></database>`;
  const run = (...blocks) => it.run(it.rule(B).replace(/<database.*<\/database>/, () => blocks.join("")));
  await run(block("one"));
  await run(block("two"), block("one"));
  it.sqlite("s.db", "alter table two rename to three");
  const { summary } = await run(block("one", 'id="main"'), block("three"));
  expect(summary.databases).toMatchObject({ main: { new: 0, unchanged: 1 }, 2: { new: 0, unchanged: 1 } });
  rmSync(path.join(it.dir, ".sluice"), { recursive: true });
  await run(block("three"), block("one", 'id="main"'));
  expect(["one", "three"].map((table) => it.sqlite("s.db", `select v from ${table}`).length)).toEqual([1, 1]);
  expect((await it.sluice(["export", "t", "--database", "main"])).stdout).toBe('{"b":"a"}\n');
});

test("a task's id belongs to one rule file, which may move but not change it", async () => {
  const it = await openList(items(["a"]));
  const rule = it.rule(B).replace('table="t"', 'table="goods"');
  await it.run(rule);
  const copy = it.write("copy.xml", rule);
  expect((await it.sluice(["run", "copy.xml"], { status: 2 })).stderr).toMatch(/belongs to .*RDF\.xml/);
  renameSync(path.join(it.dir, "RDF.xml"), copy);
  expect((await it.sluice(["run", "copy.xml"])).stderr).toContain("1 unchanged");
  it.write("copy.xml", rule.replace('id="t"', 'id="u"'));
  expect((await it.sluice(["run", "copy.xml"], { status: 2 })).stderr).toContain('has run as task "t"');
});

test("different rows with one hashcode are counted, and one pair is shown", async () => {
  const it = await openList(items(["a", 1], ["a", 1], ["a", 2], ["a", 3]));
  const { summary, messages } = await it.run(it.rule(B + I, { block: 'hashcode="f.b"' }));
  expect([summary.records, messages]).toMatchObject([
    { new: 1, duplicate: 2 },
    [expect.stringMatching(/f\.i "1" is kept.*f\.i "2" is dropped/)],
  ]);
});

test("a clock that was set back holds back no change", async () => {
  const it = await openList(items(["a", 1]));
  const rule = it.rule(B + I, { block: 'hashcode="f.b"' });
  await it.run(rule);
  it.sqlite("s.db", "update sluice_hashcode set extracted_at = extracted_at + 3600000");
  it.sqlite(".sluice/state.db", "update runs set started_at = started_at + 3600000, ended_at = ended_at + 3600000");
  for (const price of [2, 3]) {
    it.page = items(["a", price]);
    await it.run(rule);
    expect(it.rows("i")).toEqual([{ i: String(price) }]);
  }
});
