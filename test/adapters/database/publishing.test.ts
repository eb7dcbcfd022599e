// What a <database> block does, on each kind of database.
import Database from "better-sqlite3";
import { afterAll, beforeAll, describe, expect, test, vi } from "vitest";
import { MARIADB, POSTGRES, startMariaDb, startPostgres } from "../../support/databases.ts";
import { describeWith } from "../../support/needs.ts";
import { serve } from "../../support/site.ts";
import { KEYS, shop } from "./shop.ts";
import { tablesSuite } from "./tables.ts";

const item = (name, price) => `<li><b>${name}</b><i>${price}</i></li>`;
const SERIAL = { sqlite: "integer primary key", postgres: "serial primary key", mariadb: "serial primary key" };

function publishingSuite(kind, startServer?) {
  let server;
  beforeAll(async () => void (server = await startServer?.()));
  afterAll(() => server?.stop());
  const open = (page?) => shop(kind, server, page);
  describe("tables", () => tablesSuite(kind, open));

  test("a table is created, updated, given new columns, and refilled if it was dropped", async () => {
    const it = await open(item("a", 1) + item("a", 9) + item("中文😀", 2.5));
    const table = 'table="goods" hashcode="f.name"';
    expect((await it.run(it.rule(table))).summary.records).toMatchObject({ new: 2, changed: 0 });
    it.page = item("a", 1) + item("中文😀", 3.5) + item("c", 4);
    const wider = it.rule(table, "", `${KEYS}<key id="tags" css="u" all="true"/>`);
    it.page += "<li><b>d</b><u>x</u><u>y</u></li>";
    expect((await it.run(wider)).summary.records).toMatchObject({ new: 2, changed: 1, unchanged: 1 });
    const expected = [
      { name: "a", price: 1, tags: null },
      { name: "c", price: 4, tags: null },
      { name: "d", price: null, tags: '["x","y"]' },
      { name: "中文😀", price: 3.5, tags: null },
    ];
    // The servers' clients give an exact number as text.
    const goods = async () =>
      (await it.query("select name, price, tags from @goods order by name")).map((row) => ({
        ...row,
        price: row.price && Number(row.price),
      }));
    expect(await goods()).toEqual(expected);
    await it.query("drop table @goods");
    await it.run(wider);
    expect(await goods()).toEqual(expected);
  });

  test("a table of the user's own making is filled, with more rows than one statement takes", async () => {
    const it = await open(Array.from({ length: 1200 }, (_, n) => item(`n${n}`, n)).join(""));
    await it.run(it.rule('table="goods"', `<setup>create table goods (id ${SERIAL[kind]}, NAME varchar(9))</setup>`));
    const [total] = await it.query("select count(distinct name) as names, sum(price) as prices from @goods");
    expect([Number(total.names), Number(total.prices)]).toEqual([1200, 719_400]);
  });

  test("statements run when a record is new, changed or either", async () => {
    const it = await open();
    const log = (when) => `<sql when="${when}">insert into log (said) values ('${when} \${f.price}')</sql>`;
    const setup = `<setup>create table if not exists log (id ${SERIAL[kind]}, said text)</setup>`;
    for (const price of [1, 1, 2, 1]) {
      it.page = item("a", price);
      await it.run(it.rule('hashcode="f.name"', setup + log("new") + log("changed") + log("any")));
    }
    const said = ["new 1", "any 1", "changed 2", "any 2", "changed 1", "any 1"];
    expect(await it.column("select said from @log order by id")).toEqual(said);
  });

  test("references are bound, and the rest of a statement is left alone", async () => {
    const name = "O'Hara\\'); drop table t; -- ? :a $1 ${env.HOME} 😀";
    const it = await open(item(name, 1.5) + item("long", 1234567890123456));
    const cases = [
      ["'/a?id=1 at 10:30 :x'", "/a?id=1 at 10:30 :x"],
      ["${f.name}", name],
      ["'${f.name}'", name],
      ["'it''s [${f.name}]'", `it's [${name}]`],
      ["case when ${f.name} like '%${f.name}%' escape '~' then 'like' end", "like"],
      ["concat(${f.name}, '/', ${f.price})", `${name}/1.5`],
      ["case when ${f.name} is not null and ${f.price} > 1 then 'more' end", "more"],
      ["coalesce(${f.nothing}, 'none')", "none"],
      ...(kind === "postgres"
        ? [
            ["${f.price}::numeric * 2", "3.0"],
            [`'{"a":1}'::jsonb ? 'a'`, "true"],
          ]
        : []),
    ];
    const columns = cases.map((_, n) => `c${n}`);
    const body = `<setup>create table t (price text, ${columns.map((column) => `${column} text`)})</setup>
      <sql><![CDATA[insert into t values (\${f.price}, ${cases.map(([sql]) => sql).join(", ")}) -- why?]]></sql>`;
    await it.run(it.rule("", body, `${KEYS}<key id="nothing" css="u"/>`));
    const [row] = await it.query(`select ${columns} from @t where price = '1.5'`);
    expect(Object.values(row)).toEqual(cases.map(([, expected]) => expected));
    expect(await it.column("select price from @t where c1 = 'long'")).toEqual(["1234567890123456"]);
  });

  test("NUL is stored, except where the database has no place for it", async () => {
    const it = await open('["a\\u0000b"]');
    await it.run(it.rule('table="t"', "", '<key id="name" json="$"/>').replace('css="li"', 'json="$[*]"'));
    expect(await it.column("select name from @t")).toEqual([kind === "postgres" ? "ab" : "a\0b"]);
  });

  test("a statement for each row of a branch sees an earlier statement's result", async () => {
    const it = await open("<li><b>a</b><s><u>x</u><u>y</u></s></li><li><b>b</b></li>");
    const rule = it.rule(
      'for="f" hashcode="f.name"',
      `<setup>create table goods (id ${SERIAL[kind]}, name text, tags text); create table tags (good bigint, tag text)</setup>
      <sql id="saved">insert into goods (name, tags) values (\${f.name}, \${tag.text[]}) returning id as goodId</sql>
      <sql id="none">select name from goods where id = -1</sql>
      <sql for="tag">insert into tags values (\${saved.goodId}, coalesce(\${none.name}, \${tag.text}))</sql>`,
      '<key id="name" css="b"/><key id="box" css="s"/>',
    );
    await it.run(rule.replace("<database", '<filter id="tag" in="f.box"><rows css="u"/><key id="text"/></filter>$&'));
    expect(
      await it.query("select name, tags, tag from @goods left join @tags on id = good order by name, tag"),
    ).toEqual([
      { name: "a", tags: '["x","y"]', tag: "x" },
      { name: "a", tags: '["x","y"]', tag: "y" },
      { name: "b", tags: "[]", tag: null },
    ]);
  });

  test("a refused record is rolled back alone, tried again by the next run, and replaced by a newer one", async () => {
    const it = await open(item("a", 1) + item("connection lost", -1) + item("c", 3) + item("d", -4));
    const rule = it.rule(
      'hashcode="f.name"',
      `<setup>create table if not exists log (name text); create table if not exists floors (price integer)</setup>
      <setup>create table if not exists t (name text, ok integer check (ok = 1))</setup>
      <sql>insert into log values (\${f.name})</sql>
      <sql>insert into t select \${f.name}, case when \${f.price} > coalesce(min(price), 0) then 1 else 0 end from floors</sql>`,
    );
    const { problems } = await it.run(rule, { status: "failed" });
    expect(problems.map(({ message }) => message)).toEqual(Array(2).fill(expect.stringMatching(/check|constraint/i)));
    expect(await it.column("select name from @log order by name")).toEqual(["a", "c"]);
    expect(await it.column("select digest from @sluice_hashcode")).toHaveLength(2);
    await it.query("insert into @floors values (-2)");
    it.page = item("d", 4);
    expect((await it.run(rule)).summary.records).toMatchObject({ new: 2, failed: 0 });
    expect(await it.column("select name from @log order by name")).toEqual(["a", "c", "connection lost", "d"]);
  });

  test("a version that was extracted before the stored one, or a newer format, is not written", async () => {
    const it = await open(item("a", 1));
    const rule = it.rule('table="t" hashcode="f.name"');
    await it.run(rule);
    await it.query("update @sluice_hashcode set extracted_at = extracted_at + 3600000");
    it.page = item("a", 2);
    expect((await it.run(rule)).messages).toEqual([expect.stringContaining("clock")]);
    await it.query("update @sluice_hashcode set extracted_at = 0, format = 3");
    await expect(it.run(rule)).rejects.toThrow(/newer Sluicebox/);
    expect((await it.column("select price from @t")).map(Number)).toEqual([1]);
  });

  test("two runs with their own state folders write each record once", async () => {
    const it = await open(Array.from({ length: 900 }, (_, n) => item(n, n)).join(""));
    const rule = it.rule(
      "",
      "<setup>create table if not exists t (name text)</setup><sql>insert into t values (${f.name})</sql>",
    );
    await Promise.all(["one", "two"].map((name) => it.run(rule, { state: `${it.dir}/${name}` })));
    expect(await it.column("select name from @t")).toHaveLength(900);
  });

  test("a query gives rows, at the root and below a row", async () => {
    const it = await open();
    const { records, summary } = await it.run(`<task id="t"><param id="least" default="1"/>
      <filter id="code" query="select code from stocks where price > \${param.least} order by code"><key id="code" json="$.code"/></filter>
      <filter id="quote" query="select price, day from stocks where code = \${code.code}">
        <key id="price" json="$.price" type="number"/><key id="day" json="$.day"/></filter>
      <database url="${it.url}"><setup>create table stocks (code text, price decimal(9, 2), day date);
        insert into stocks values ('000001', 2.5, '2026-03-01'), ('600000', 0.5, '2026-03-02')</setup></database></task>`);
    expect(records).toEqual([{ code: "000001", price: 2.5, day: "2026-03-01" }]);
    expect(summary.records).toMatchObject({ new: 0, unchanged: 0 });
  });

  test("a query of many rows gives them all in order, also while its own database is written", async () => {
    const it = await open();
    const digits = `(${Array.from({ length: 10 }, (_, digit) => `select ${digit} as d`).join(" union all ")})`;
    const query = `select a.d * 1000 + b.d * 100 + c.d * 10 + e.d as n
      from ${digits} a, ${digits} b, ${digits} c, ${digits} e where a.d = 0 or a.d = 1 or a.d = 2 order by n`;
    const { records } = await it.run(`<task id="t"><filter id="f" query="${query}">
      <key id="n" json="$.n" type="number"/></filter><database url="${it.url}" table="numbers"/></task>`);
    expect(records.map(({ n }) => n)).toEqual(Array.from({ length: 3000 }, (_, n) => n));
    expect((await it.column("select count(distinct n) from @numbers")).map(Number)).toEqual([3000]);
  });

  test("a DatabaseTask shares the hashcode's transaction, and whatever it throws refuses one record", async () => {
    const names = ["fine", "throws", "network", "unknown", "rollback", "swallows"];
    const it = await open(names.map((name) => item(name, 1)).join(""));
    it.write(
      "save.js",
      `import { DatabaseTask } from "sluicebox";
      export default class extends DatabaseTask {
        async run(record, db, status) {
          const { name } = record.values;
          await db(this.options.table).insert({ name: name + " " + status });
          if (name === "throws") throw "no";
          if (name === "network") throw Object.assign(new Error("connect ECONNREFUSED"), { code: "ECONNREFUSED" });
          if (name === "unknown") record.get("f.nmae");
          if (name === "rollback") await db.rollback();
          if (name === "swallows") await db("missing").insert({ name }).catch(() => {});
        }
      }`,
    );
    const rule = it.rule(
      'class="./save.js"',
      '<option name="table" value="t"/><setup>create table t (name text)</setup>',
    );
    const { problems } = await it.run(rule, { status: "failed" });
    // Only PostgreSQL gives up a transaction at its first error.
    const stored = kind === "postgres" ? ["fine new"] : ["fine new", "swallows new"];
    expect(await it.column("select name from @t order by name")).toEqual(stored);
    expect(await it.column("select digest from @sluice_hashcode")).toHaveLength(stored.length);
    expect(problems).toHaveLength(names.length - stored.length);
  });

  if (kind !== "mariadb")
    test("a record that fails only at COMMIT is refused alone", async () => {
      const it = await open(item("a", 1) + item("b", 2) + item("c", 1));
      const body = `<setup>create table prices (price integer primary key); insert into prices values (1);
        create table t (name text, price integer references prices deferrable initially deferred)</setup>
        <sql>insert into t values (\${f.name}, \${f.price})</sql>`;
      const { problems } = await it.run(it.rule("", body), { status: "failed" });
      expect(problems).toMatchObject([{ message: expect.stringMatching(/foreign key/i) }]);
      expect(await it.column("select name from @t order by name")).toEqual(["a", "c"]);
    });

  if (kind === "mariadb")
    test("a record larger than the server's packets is refused, not waited for", async () => {
      const it = await open(item("a", 1) + item("x".repeat(1_200_000), 2));
      await it.query("set global max_allowed_packet = 1048576");
      const { problems } = await it.run(it.rule('table="t"'), { status: "failed" });
      expect(problems).toMatchObject([{ message: expect.stringContaining("max_allowed_packet") }]);
      expect(await it.column("select name from @t")).toEqual(["a"]);
    });

  if (kind === "sqlite") {
    test("a reader's lock is waited out", async () => {
      const it = await open(item("a", 1));
      const reader = new Database(`${it.dir}/shop.db`);
      const rule = it.rule('table="t"');
      await it.run(rule);
      reader.exec("begin; select * from t");
      it.page = item("b", 2);
      await it.run(rule, { onEvent: ({ message }) => /locked/.test(message) && reader.close() });
      expect(reader.open).toBe(false);
      expect(await it.column("select name from t")).toEqual(["a", "b"]);
    });

    test("a full database ends the run by name, and the next run loses nothing", async () => {
      const it = await open(Array.from({ length: 300 }, (_, n) => item(`${n}`.padEnd(500, "x"), n)).join(""));
      const rule = it.rule('table="t"', "<setup>pragma max_page_count = 12</setup>");
      await expect(it.run(rule)).rejects.toThrow(/shop\.db: the disk is full/);
      await it.run(rule);
      expect(await it.column("select count(*) from t")).toEqual([300]);
    });

    test.each([
      ["a file that is no database", "shop.db", "", /is no SQLite database/],
      ["a folder", "shop.db/file", "", /cannot be opened/],
      ["a wrong <setup>", "other", "<setup>create tabel t</setup>", /<setup> of database "t" failed: .*tabel/],
    ])("%s is named", async (_, file, body, message) => {
      const it = await open(item("a", 1));
      it.write(file, "plain text, and more of it than the header of a database takes. ".repeat(9));
      await expect(it.run(it.rule('table="t"', body))).rejects.toThrow(message);
    });
    return;
  }

  test("credentials come from the settings or a JDBC address, and a wrong one is named but not shown", async () => {
    const it = await open(item("a", 1));
    const [user, password] = [`user${shop.count}`, "p@ss:w/rd%#"];
    const account = kind === "postgres" ? `${user} superuser password` : `${user} identified by`;
    await server.query(`create user ${account} '${password}'`);
    if (kind === "mariadb") await server.query(`grant all on *.* to ${user}`);
    const address = server.url.replace(/\w+@/, "").replace("postgres:", "postgresql:");
    it.url = `jdbc:${address}?useUnicode=true&characterEncoding=utf8&useSSL=false`;
    await it.run(it.rule(`table="${user}" username="${user}" userpassword="${password}"`));
    it.url = `jdbc:${address}?user=${user}&password=${encodeURIComponent(password)}`;
    expect((await it.run(it.rule(`table="${user}"`))).summary.records.unchanged).toBe(1);
    it.url = address.replace("//", "//stranger:hush%hush@");
    const { message } = await it.run(it.rule('table="t"')).catch((error) => error);
    expect(message).toMatch(/stranger.*username and userpassword/);
    expect(message).not.toContain("hush");
  });

  test("a server that is down stops a run at its start, and is waited for in the middle of one", async () => {
    const it = await open();
    const events = [];
    let outage;
    const site = await serve({
      "*": async ({ url }) => {
        if (url === "/2") {
          await vi.waitUntil(async () => (await it.column("select name from @t")).length === 1, 60_000);
          await new Promise((isDown) => {
            outage = server.restart(async () => {
              isDown();
              await vi.waitUntil(() => events.some(({ message }) => /Waiting for it/.test(message)), 60_000);
              await expect(it.run(rule, { state: `${it.dir}/other` })).rejects.toThrow(
                /check that the server is running/,
              );
            });
          });
        }
        return item(url, 1);
      },
    });
    const body = "<setup>create table t (name text)</setup><sql>insert into t values (${f.name})</sql>";
    const rule = it.rule("", body).replace(/in=".*?">/, `in="${site.url}/{page}"><page end="4"/>`);
    await it.run(rule, { onEvent: (event) => events.push(event) });
    await outage;
    expect(await it.column("select name from @t order by name")).toEqual(["/1", "/2", "/3", "/4"]);
  });
}

describe("SQLite", () => publishingSuite("sqlite"));
describeWith("PostgreSQL", POSTGRES, () => publishingSuite("postgres", startPostgres));
describeWith("MariaDB", MARIADB, () => publishingSuite("mariadb", startMariaDb));
