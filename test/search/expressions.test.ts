import fc from "fast-check";
import { expect, test } from "vitest";
import { QueryError } from "../../search/errors.ts";
import { indexOf } from "./support.ts";

const chinese = fc.string({ unit: fc.constantFrom(..."金木水火"), minLength: 1, maxLength: 3 });
const anyWord = fc.oneof(fc.constantFrom("red", "tin", "ore"), chinese);
const text = fc.array(anyWord, { maxLength: 5 }).map((words) => words.join(" "));
const month = fc.integer({ min: 1, max: 9 });
const DOCUMENTS = fc
  .sample(fc.record({ title: text, body: text, note: text, month }), { numRuns: 80, seed: 1 })
  .map(({ month, ...fields }, id) => ({ id: String(id), ...fields, date: `2026-0${month}-15` }));

// Each expression is generated together with a plain predicate that says what it means.
const has = (value, fields) => (document) => fields.some((field) => document[field].includes(value));
const EVERYWHERE = ["title", "body", "note"];
// A run that no document has is searched by its parts.
const word = anyWord.filter((value) => DOCUMENTS.some(has(value, EVERYWHERE)));
const { expression } = fc.letrec((tie) => ({
  expression: fc.oneof({ maxDepth: 4 }, tie("leaf"), tie("not"), tie("pair"), tie("pair"), tie("list")),
  leaf: fc.oneof(
    word.map((value) => [value, has(value, EVERYWHERE)]),
    fc.tuple(word, word).map((pair) => [`“${pair.join(" ")}”`, has(pair.join(" "), EVERYWHERE)]),
    fc.tuple(fc.constantFrom(...EVERYWHERE), word).map(([field, value]) => [`${field}:${value}`, has(value, [field])]),
    fc
      .tuple(month, month)
      .map((months) => months.sort().map((number) => `2026-0${number}`))
      .map(([from, to]) => [`date:${from}..${to}`, ({ date }) => date > from && date < `${to}-99`]),
  ),
  not: fc
    .tuple(fc.constantFrom("-", "－", "not ", "NOT "), tie("expression"))
    .map(([sign, [source, meets]]) => [`(${sign}${source})`, (document) => !meets(document)]),
  pair: fc
    .tuple(tie("expression"), fc.constantFrom("and", "AND", "or", "Or"), tie("expression"))
    .map(([[left, a], operator, [right, b]]) => [
      `（${left} ${operator} ${right}）`,
      (document) => (/and/i.test(operator) ? a(document) && b(document) : a(document) || b(document)),
    ]),
  list: fc
    .tuple(word, word, fc.constantFrom("+", "-"), tie("expression"))
    .map(([one, two, sign, [source, meets]]) => [
      `(${one} ${two} ${sign}${source})`,
      (document) =>
        sign === "+" ? meets(document) : !meets(document) && [one, two].some((any) => has(any, EVERYWHERE)(document)),
    ]),
}));

test("an expression finds what a brute-force evaluation finds", async () => {
  const index = await indexOf(DOCUMENTS);
  const agrees = ([source, meets]) => {
    const { hits } = index.search(`(${source})`, { limit: 100, rewrite: false, snippets: false, log: false });
    expect(hits.map(({ id }) => id).sort()).toEqual(
      DOCUMENTS.filter(meets)
        .map(({ id }) => id)
        .sort(),
    );
  };
  fc.assert(fc.property(expression, agrees), { seed: 7, numRuns: 400 });
});

test("an operator never changes what its words match", async () => {
  const index = await indexOf(DOCUMENTS);
  const ids = (query) =>
    index
      .search(query, { limit: 100, rewrite: false, snippets: false, log: false })
      .hits.map(({ id }) => id)
      .sort();
  const run = fc.string({ unit: fc.constantFrom(..."金木水火土"), minLength: 2, maxLength: 12 });
  const words = fc.oneof(run, run, fc.constantFrom("red-tin", "ore-zinc", "tin2", "red金木水", "(the red)"));
  const holds = (one, other) => {
    const [a, b] = [ids(one), ids(other)];
    for (const same of [`+${one}`, `(${one})`, `${one} date:2026`, `${one} -zinc`]) expect(ids(same)).toEqual(a);
    expect(ids(`${one} and ${other}`)).toEqual(a.filter((id) => b.includes(id)));
    expect(ids(`${one} or ${other}`)).toEqual([...new Set([...a, ...b])].sort());
    expect(ids(`${one} -${other}`)).toEqual(a.filter((id) => !b.includes(id)));
  };
  fc.assert(fc.property(words, words, holds), { seed: 7, numRuns: 80 });
});

test("no query throws anything but a QueryError, which points into the query", async () => {
  const index = await indexOf();
  const syntax = fc.constantFrom(
    ...'()（）"“”+-:：.*^_\0 \ud800猫a1',
    " and ",
    " or ",
    "not ",
    "title:",
    "date:",
    "fbs",
    "NEAR",
  );
  const survives = (query) => {
    try {
      index.suggest(query);
      index.search(query);
    } catch (error) {
      expect(error).toBeInstanceOf(QueryError);
      expect(error.position).toBeLessThanOrEqual([...query].length);
    }
  };
  const queries = fc.oneof(fc.string({ unit: syntax }), fc.string({ unit: "binary" }));
  fc.assert(fc.property(queries, survives), { seed: 7, numRuns: 1500 });
});
