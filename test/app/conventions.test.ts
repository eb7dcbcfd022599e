// What holds for every command.
import { expect, test } from "vitest";
import { clip } from "../../app/cli/output.ts";
import { items, itemsOf, task } from "../engine/rules.ts";
import { workspace } from "../support/workspace.ts";

test("--json prints one value on one line", async () => {
  const { write, sluice } = workspace();
  write("page.html", items("a"));
  write("RDF.xml", task(itemsOf("page.html")));
  write("bad.xml", "<task/>");
  for (const [line, expected, status] of [
    ["check RDF.xml", { tasks: ["t"], isBroken: false }],
    [
      "check bad.xml",
      { isBroken: true, diagnostics: expect.arrayContaining([expect.objectContaining({ line: 1 })]) },
      2,
    ],
    ["run RDF.xml", { task: "t", status: "ok", records: { new: 1 } }],
    ["index blocked casino", ["casino"]],
    ["index weight source archive 2", { source: { archive: 2 } }],
    ["review log", { items: [], next: null }],
  ]) {
    const { stdout } = await sluice([...line.split(" "), "--json"], { status });
    expect(stdout, line).toMatch(/^.+\n$/);
    expect(JSON.parse(stdout), line).toMatchObject(expected);
  }
});

test("removing what is not there is a failure", async () => {
  const { sluice } = workspace();
  await sluice(["keywords", "add", "solar", "sun"]);
  await sluice(["index", "blocked", "casino"]);
  for (const line of ["keywords remove solar moon", "index blocked --remove moon", "index remove moon"])
    await sluice(line.split(" "), { status: 1 });
});

test.each([
  "extract article --batch none.txt",
  "lexicon mine none.txt",
  "keywords import solar none.txt",
  "index blocked --file none.txt",
  "review edit 1 --set-file body=none.txt",
])("%s names the missing file", async (line) => {
  const { stderr } = await workspace().sluice(line.split(" "), { status: 2 });
  expect(stderr).toContain("cannot read none.txt: there is no such file");
});

/** Each stands in for Node's loading of the addon. */
const BROKEN_ADDONS = {
  "is missing": `throw Object.assign(new Error("Cannot find module '" + file + "'"), { code: "MODULE_NOT_FOUND" })`,
  "is for another Node": `throw new Error("The module '" + file + "'\\nwas compiled against a different Node.js version")`,
};

test.each(Object.entries(BROKEN_ADDONS))("the cure is named when SQLite's addon %s", async (_, failure) => {
  const { write, sluice, dir } = workspace();
  write("page.html", items("a"));
  write("RDF.xml", task(itemsOf("page.html")));
  const preload = write("broken.cjs", `process.dlopen = (_, file) => { ${failure} };`);
  for (const args of [
    ["run", "RDF.xml"],
    ["keywords", "add", "solar", "sun"],
    ["index", "blocked", "casino"],
    ["serve", dir, "--port", "0"],
  ]) {
    const { stderr } = await sluice(args, { status: 1, env: { NODE_OPTIONS: `--require ${preload}` } });
    expect(stderr, args[0]).toMatch(/^error: SQLite's addon .* run "npm rebuild better-sqlite3".*\n$/);
  }
});

test.each([
  ["a\n b", "a b"],
  ["abcdefghi", "abcdefg…"],
  ["一二三四五", "一二三…"],
  ["http://a.example/story", "…e/story"],
])("%j is clipped to eight columns", (text, expected) => {
  expect(clip(text, 8)).toBe(expected);
});
