// The columns of a <database table>, and tables that Sluicebox did not make, on each kind of database.
import { expect, test } from "vitest";

const keys = (types) =>
  Object.entries(types)
    .map(([id, type]) => `<key id="${id}" json="$.${id}" type="${type}"/>`)
    .join("");

export function tablesSuite(kind, openShop) {
  const text = (column) => `cast(${column} as ${kind === "mariadb" ? "char" : "text"})`;

  /** `publish` runs a rule over some JSON objects. */
  async function open() {
    const it = await openShop();
    const publish = (json, types, settings, { body = "", task = "", ...options } = {}) => {
      it.page = json;
      const rule = it.rule(settings, body, keys(types)).replace('css="li"', 'json="$[*]"');
      return it.run(
        rule.replace('<task id="shop"', `<task ${task.includes("id=") ? "" : 'id="shop"'} ${task}`),
        options,
      );
    };
    return { ...it, publish };
  }

  test("no digit of a number is lost, and a column is widened when it has to be", async () => {
    const it = await open();
    const types = { name: "text", id: "integer", amount: "number" };
    const stored = () => it.query(`select ${text("id")} as id, ${text("amount")} as amount from @t order by name`);
    await it.publish('[{"name":"a","id":9223372036854775807,"amount":9007199254740993}]', types, 'table="t"');
    expect(await stored()).toEqual([{ id: "9223372036854775807", amount: "9007199254740993" }]);
    await it.publish('[{"name":"b","id":12345678901234567891,"amount":"12345678901234567.89"}]', types, 'table="t"');
    expect(await stored()).toEqual([
      { id: "9223372036854775807", amount: expect.stringMatching(/^9007199254740993(\.00)?$/) },
      { id: "12345678901234567891", amount: "12345678901234567.89" },
    ]);
    await it.publish('[{"name":"c","id":1,"amount":"007"}]', { ...types, amount: "text" }, 'table="t"');
    expect((await stored()).map(({ amount }) => amount).slice(1)).toEqual(["12345678901234567.89", "007"]);
  });

  test("booleans, JSON, days and times get columns of their kind", async () => {
    const it = await open();
    const json = '[{"ok":true,"meta":{"n":[1]},"day":"2026-03-01","at":"2026-03-01T02:00:00.250Z"}]';
    await it.publish(json, { ok: "boolean", meta: "json", day: "day", at: "datetime" }, 'table="t"', {
      task: 'timezone="Asia/Shanghai"',
    });
    const [row] = await it.query(`select ok, meta, ${text("day")} as day, at from @t`);
    const at = {
      sqlite: "2026-03-01T10:00:00.250+08:00",
      postgres: new Date("2026-03-01T02:00:00.250Z"),
      mariadb: "2026-03-01 10:00:00.250",
    };
    expect({ ...row, meta: typeof row.meta === "string" ? JSON.parse(row.meta) : row.meta }).toEqual({
      ok: kind === "postgres" ? true : 1,
      meta: { n: [1] },
      day: "2026-03-01",
      at: at[kind],
    });
  });

  test("someone else's table is updated by its primary key, and left as it is", async () => {
    const it = await open();
    await it.query("create table @t (sku varchar(9) primary key, price decimal(5, 2), note varchar(9))");
    await it.query("insert into @t values ('a', 1, 'mine'), ('z', 9, 'also')");
    const types = { sku: "text", price: "number", extra: "text" };
    await expect(it.publish('[{"sku":"a"}]', types, 'table="t"')).rejects.toThrow(/has no column "extra".*columns=/);
    const settings = 'table="t" columns="f.sku, f.price" hashcode="f.sku" missing="delete"';
    await it.publish('[{"sku":"a","price":2.5},{"sku":"b","price":3},{"sku":"c","price":4}]', types, settings);
    await it.publish('[{"sku":"a","price":2.75},{"sku":"b","price":3}]', types, settings);
    const rows = async () =>
      (await it.query("select * from @t order by sku")).map((row) => ({ ...row, price: Number(row.price) }));
    const expected = [
      { sku: "a", price: 2.75, note: "mine" },
      { sku: "b", price: 3, note: null },
      { sku: "z", price: 9, note: "also" },
    ];
    expect(await rows()).toEqual(expected);
    if (kind === "sqlite") return;
    const { problems } = await it.publish('[{"sku":"a","price":2.755},{"sku":"b","price":3}]', types, settings, {
      status: "failed",
    });
    expect([problems[0].message, await rows()]).toEqual([expect.stringContaining("2.755 would lose digits"), expected]);
  });

  test("someone else's table without a key is updated by the hashcode's columns", async () => {
    const it = await open();
    await it.query("create table @t (sku varchar(9), price integer)");
    for (const price of [1, 2])
      await it.publish(
        `[{"sku":"a","price":${price}}]`,
        { sku: "text", price: "number" },
        'table="t" hashcode="f.sku"',
      );
    expect(await it.query("select * from @t")).toEqual([{ sku: "a", price: 2 }]);
  });

  test("a dropped table is filled again, and a statement repeats only if its own table is gone too", async () => {
    const it = await open();
    const body =
      "<setup>create table if not exists log (name text)</setup><sql>insert into log values (${f.name})</sql>";
    const publish = () => it.publish('[{"name":"a"}]', { name: "text" }, 'table="t"', { body });
    await publish();
    for (const dropped of [["t"], ["t", "log"]]) {
      for (const table of dropped) await it.query(`drop table @${table}`);
      await publish();
      expect([await it.column("select name from @t"), await it.column("select name from @log")]).toEqual([
        ["a"],
        ["a"],
      ]);
    }
  });

  test("tasks whose ids differ only in case keep their own hashcodes", async () => {
    const it = await open();
    const publish = (id, table) =>
      it.publish('[{"name":"a"}]', { name: "text" }, `id="main" table="${table}"`, { task: `id="${id}"` });
    await publish("news", "one");
    await publish("News", "two");
    await it.query("drop table @two");
    await publish("News", "two");
    expect((await publish("news", "one")).summary.records).toMatchObject({ new: 0, unchanged: 1 });
  });

  if (kind === "postgres") {
    test("a table's name that would be cut short is refused", async () => {
      const it = await open();
      await expect(it.publish('[{"name":"a"}]', { name: "text" }, `table="${"表".repeat(22)}"`)).rejects.toThrow(
        /over 63 bytes/,
      );
    });

    test("times with and without an offset each stay as they are written", async () => {
      const it = await open();
      for (const at of ["2026-03-01T10:00:00", "2026-03-01T10:00:00+09:00"])
        await it.publish(`[{"at":"${at}"}]`, { at: "datetime" }, 'table="t"');
      expect(await it.column("select at from @t order by 1")).toEqual([
        "2026-03-01T10:00:00",
        "2026-03-01T10:00:00+09:00",
      ]);
    });
  }

  if (kind !== "mariadb") return;
  test("a DATETIME takes a time with an offset, in a statement too", async () => {
    const it = await open();
    const body =
      "<setup>create table t (at datetime, said text)</setup><sql>insert into t values (${f.at}, ${f.name})</sql>";
    await it.publish('[{"at":"2026-03-01T10:00:00+09:00","name":"a"}]', { at: "date", name: "text" }, "", { body });
    expect(await it.column("select at from @t")).toEqual(["2026-03-01 01:00:00"]);
  });

  test.each([
    ['table="t"', ""],
    ["", "<sql>insert into t values (${f.name})</sql>"],
  ])("a MyISAM table is refused before anything is written: %s%s", async (settings, body) => {
    const it = await open();
    await it.query("create table @t (name text) engine = MyISAM");
    await expect(it.publish('[{"name":"a"}]', { name: "text" }, settings, { body })).rejects.toThrow(
      /MyISAM.*engine = InnoDB/,
    );
    expect(await it.query("select * from @t")).toEqual([]);
  });
}
