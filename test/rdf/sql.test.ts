import fc from "fast-check";
import { expect, test } from "vitest";
import { scanSql } from "../../rdf/sql.ts";

const DIALECTS = ["sqlite", "postgres", "mysql"];
const show = (piece) => (typeof piece === "string" ? piece : `«${piece.text}${piece.cast ? ` as ${piece.cast}` : ""}»`);
const scan = (sql, dialect) => scanSql(sql, dialect).statements.map((pieces) => pieces.map(show).join(""));

test.each([
  ["sqlite", "select ${f.k}, '${f.k}', '%${f.k}''s%'", ["select «${f.k}», «${f.k}», «%${f.k}'s%»"]],
  ["sqlite", "a '?;:x' ? :name; b [c;d]; -- ${f.k};\n", ["a '?;:x' ? :name", " b [c;d]"]],
  ["sqlite", "select\u00a0'\u00a0'", ["select '\u00a0'"]],
  ["sqlite", "create trigger t begin a case b end; c; end; d", ["create trigger t begin a case b end; c; end", " d"]],
  ["sqlite", "create trigger t begin set end = 1; c; end; d", ["create trigger t begin set end = 1; c; end", " d"]],
  ["sqlite", "create table event (begin text); d", ["create table event (begin text)", " d"]],
  ["mysql", "create table event (begin text); d", ["create table event (begin text)", " d"]],
  ["mysql", "create trigger t begin a new.end; c; end; d", ["create trigger t begin a new.end; c; end", " d"]],
  ["mysql", "a # \u2028'; b\n-- \r'\nc", ["a # \u2028'; b\n-- \r'\nc"]],
  ["sqlite", "a -- \u2028'; b\nc", ["a -- \u2028'; b\nc"]],
  ["postgres", "do $v1$ a; b $v1$; c", ["do $v1$ a; b $v1$", " c"]],
  ["postgres", "select ${f.k}::int, a ? 'b', array[${f.k}]", ["select «${f.k}»::int, a ? 'b', array[«${f.k}»]"]],
  ["postgres", "do $x$ a; 'b $x$; select E'\\';${f.k}'", ["do $x$ a; 'b $x$", " select «';${f.k}»"]],
  ["postgres", "select date '${f.k}' at time zone '${f.z}'", ["select «${f.k} as date» at time zone «${f.z}»"]],
  ["mysql", "select 'a\\';', \"${f.k}\\%\" # it's;\n", ["select 'a\\';', «${f.k}\\%» # it's;\n"]],
])("%s: %s", (dialect, sql, expected) => {
  expect(scan(sql, dialect)).toEqual(expected);
});

test.each([
  ["sqlite", "select 'a", "never closed"],
  ["sqlite", "select 'a''", "never closed"],
  ["mysql", "select 'a\\'", "never closed"],
  ["postgres", 'select "${f.k}"', "name"],
  ["mysql", "select `${f.k}`", "name"],
])("%s refuses %s", (dialect, sql, problem) => {
  expect(scanSql(sql, dialect).problems).toMatchObject([{ message: expect.stringContaining(problem) }]);
});

test("references are lifted out, and everything else is left as it is", () => {
  const inert = [
    "a",
    "?",
    ":name",
    "::int",
    "'it''s; -- /*'",
    '"a;\'"',
    "/* '; ${f.k} */",
    "-- '; ${f.k}\n",
    "$1",
    "中",
  ];
  const token = fc.constantFrom(
    ...inert.map((text) => [text, text]),
    ["${f.k}", "«${f.k}»"],
    ["'%${f.k};'''", "«%${f.k};'»"],
  );
  const holds = (dialect, statements) => {
    const side = (index) => statements.map((tokens) => `x ${tokens.map((pair) => pair[index]).join(" ")}`);
    expect(scan(side(0).join(";"), dialect)).toEqual(side(1));
  };
  fc.assert(fc.property(fc.constantFrom(...DIALECTS), fc.array(fc.array(token)), holds), { seed: 1, numRuns: 300 });
});

test("any text without references or semicolons comes out whole", () => {
  const text = fc.string({ unit: fc.constantFrom(..."'\"`\\$-/*#[]E a\n") });
  const holds = (dialect, sql) => void expect(scan(`x${sql}`, dialect)).toEqual([`x${sql}`]);
  fc.assert(fc.property(fc.constantFrom(...DIALECTS), text, holds), { seed: 1, numRuns: 1000 });
});
