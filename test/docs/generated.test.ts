import { expect, test } from "vitest";
import { BUILT_INS } from "../../filters/built-ins.ts";
import { generate } from "../../scripts/generate.mjs";
import { classComments } from "../../scripts/generated/classes.mjs";
import { ROOT } from "../support/workspace.ts";
import { readPage } from "./markdown.ts";

test("the XSD and the generated reference are up to date", async () => {
  for (const [file, content] of Object.entries(await generate()))
    expect.soft(readPage(file), `${file}: run node scripts/generate.mjs`).toBe(content);
});

test.each(Object.keys(BUILT_INS))("the comment of the class %s describes each of its keys", async (name) => {
  const { keys } = (await BUILT_INS[name]()).default;
  const described = classComments(ROOT).get(name).keys;
  expect(described.map(([key]) => key).sort()).toEqual([...keys].sort());
});
