import { readdirSync, readFileSync } from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { parseGrammar } from "../../../filters/stock/grammar.ts";
import { ROOT } from "../../support/workspace.ts";

const read = (file) => readFileSync(path.join(ROOT, "filters/stock", file), "utf8");

test("the code asks only for lists that the shipped grammar has, and every list is used", () => {
  const grammar = read("data/grammar.txt");
  const lists = new Set(parseGrammar(grammar, "grammar.txt").map(({ name }) => name));
  const code = readdirSync(path.join(ROOT, "filters/stock"))
    .filter((file) => file.endsWith(".ts"))
    .map(read)
    .join("\n");
  const asked = Array.from(code.matchAll(/grammar\.(?:has|find|findAll)\(\s*"([a-z-]+)"/g), ([, name]) => name);
  expect(asked.filter((name) => !lists.has(name))).toEqual([]);
  expect([...lists].filter((name) => !code.includes(`"${name}"`) && !grammar.includes(`{${name}}`))).toEqual([]);
});
