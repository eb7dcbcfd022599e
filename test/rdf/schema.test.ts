import { spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import path from "node:path";
import { globSync } from "tinyglobby";
import { expect, test } from "vitest";
import { describeWith, findProgram } from "../support/needs.ts";
import { CLASSIC, SHORT } from "./spellings.ts";

const ROOT = path.resolve(import.meta.dirname, "../..");

describeWith("the XSD", { found: findProgram("xmllint"), install: "xmllint (Debian's libxml2-utils)" }, () => {
  const validate = (input) =>
    spawnSync("xmllint", ["--noout", "--schema", "sluicebox.xsd", "-"], { cwd: ROOT, input, encoding: "utf8" }).stderr;
  const examples = globSync("examples/**/*.xml", { cwd: ROOT })
    .map((file) => [file, readFileSync(path.join(ROOT, file))])
    .filter(([, content]) => /<tasks?[\s>]/.test(content));

  test.each([
    ["the classic spelling", CLASSIC],
    ["the short spelling", SHORT],
    ["several tasks", `<tasks>${CLASSIC}${SHORT}</tasks>`],
    ["a parameter in place of a choice", SHORT.replace('"html"', '"${param.type}"')],
    ...examples,
  ])("accepts %s", (_name, rule) => {
    expect(validate(rule)).toBe("- validates\n");
  });

  test.each([
    ["databse", CLASSIC.replaceAll("database>", "databse>")],
    ["strat", CLASSIC.replaceAll("start>", "strat>")],
    ["hashcod", SHORT.replace("hashcode=", "hashcod=")],
    ["htlm", SHORT.replace('"html"', '"htlm"')],
  ])("rejects %s", (name, rule) => {
    expect(validate(rule)).toMatch(new RegExp(`'${name}'[^]*fails to validate`));
  });
});
