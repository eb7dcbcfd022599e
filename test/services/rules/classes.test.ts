import { expect, test } from "vitest";
import { items, itemsOf, task, texts } from "../../engine/rules.ts";
import { answer, linksTo, serve } from "../../support/site.ts";
import { workspace } from "../../support/workspace.ts";

const IMPORT = 'import { FilterThread } from "sluicebox";';
const shouting = (base = "FilterThread") =>
  `class extends ${base} { static keys = ["text"]; run({ $ }) { return [{ text: $("li").text().toUpperCase() }]; } }`;
const plugin = (run, keys = ["text"]) =>
  `${IMPORT} export default class extends FilterThread { static keys = ${JSON.stringify(keys)}; ${run} }`;
const filter = (from, name, more = "") => `<filter id="p" in="${from}" class="${name}" ${more}/>`;

test("a class is found in every kind of module", async () => {
  const modules = [
    ["./a.js", { "a.js": `${IMPORT} export default ${shouting()}` }],
    ["./utf16.js", { "utf16.js": Buffer.from(`\ufeff${IMPORT}\r\nexport default ${shouting()}`, "utf16le") }],
    ["./b.cjs", { "b.cjs": `const { FilterThread } = require("sluicebox"); module.exports = ${shouting()}` }],
    ["./c.js#Named", { "c.js": `exports.Named = ${shouting('require("sluicebox").FilterThread')}` }],
    [
      "./d.ts#Named",
      {
        "d.ts": `import { Base } from "./lib/base.js"; enum E { A } export const Named: unknown = ${shouting("Base")}`,
        "lib/base.ts": `${IMPORT} export abstract class Base extends FilterThread {}`,
      },
    ],
    [
      "./e.mjs",
      {
        "e.mjs": 'await 0; export { default } from "./inner.mjs";',
        "inner.mjs": `${IMPORT} export default ${shouting()}`,
      },
    ],
    [
      "./f.cjs",
      {
        "f.cjs": 'module.exports = require("./inner.cjs");',
        "inner.cjs": `module.exports = ${shouting('require("sluicebox").FilterThread')}`,
      },
    ],
    [
      "@acme/shout",
      {
        "node_modules/@acme/shout/package.json": '{"type":"module","exports":"./main.js"}',
        "node_modules/@acme/shout/main.js": 'export { default } from "./shout.js";',
        "node_modules/@acme/shout/shout.js": `${IMPORT} export default ${shouting()}`,
      },
    ],
  ];
  const { write, sluice } = workspace();
  for (const [, files] of modules) for (const [name, source] of Object.entries(files)) write(`rules/${name}`, source);
  write("rules/page.html", items("a"));
  write("rules/RDF.xml", task(...modules.map(([name], n) => filter("page.html", name).replace('"p"', `"p${n}"`))));
  const { stdout } = await sluice(["run", "rules/RDF.xml", "--out", "-"]);
  expect(Object.values(JSON.parse(stdout))).toEqual(modules.map(() => "A"));
});

test.each([
  ["./missing.js", "", /there is no file/],
  ["artcle", "", /article/],
  ["./p.js", "export class Other {}", /p\.js#Other/],
  ["./p.js", "export default class {}", /does not extend FilterThread/],
  ["./p.js", "export default class {", /loading it failed/],
  ["./p.js", plugin(""), /no run method/],
])("%s holding %j is refused before the run", async (name, source, message) => {
  const { write, run } = workspace();
  write("p.js", source);
  await expect(run(task(filter("p.js", name)))).rejects.toThrow(message);
});

test("a class that throws, spins, hangs or ends its thread fails that page alone", async () => {
  const site = await serve({ "/": linksTo("/a", "/throw", "/spin", "/hang", "/exit", "/b"), "*": ({ url }) => url });
  const { write, run } = workspace();
  write(
    "p.js",
    plugin(`async run({ text }) {
      if (text === "/throw") throw new Error("moody");
      while (text === "/spin");
      if (text === "/hang") await new Promise(() => {});
      if (text === "/exit") process.exit(3);
      return [{ text }];
    }`),
  );
  const list = `<filter id="list" in="${site.url}"><rows css="a"/><key id="url" css="@href"/></filter>`;
  const result = await run(task(list, filter("list.url", "./p.js", 'timeout="1s"')), { status: "failed" });
  expect(texts(result)).toEqual(["/a", "/b"]);
  expect(Object.fromEntries(result.problems.map(({ url, code }) => [new URL(url).pathname, code]))).toEqual({
    "/throw": "filter-error",
    "/spin": "filter-timeout",
    "/hang": "filter-timeout",
    "/exit": "filter-crash",
  });
});

test("a class asks for further pages, and remembers things from run to run", async () => {
  const site = await serve({ "/": "", "/more": "" });
  const { write, run } = workspace();
  write(
    "p.js",
    plugin(`*run({ url, data, status, state }) {
      if (data) return yield { text: data + " " + status };
      yield* [this.request("/"), this.request("/more", { data: "more" }), this.request("/gone", { data: "gone" })];
      yield this.remember("visits", (state.visits ?? 0) + 1);
      yield { text: "visits " + (state.visits ?? 0) };
    }`),
  );
  const rule = task(filter(`${site.url}/`, "./p.js"));
  expect(texts(await run(rule))).toEqual(["gone 404", "more 200", "visits 0"]);
  expect(texts(await run(rule))).toContain("visits 1");
});

test("a change to a file that the class imports is not hidden by the cache", async () => {
  const site = await serve({
    "/": (request, response) =>
      answer(request.headers["if-none-match"] ? 304 : 200, { etag: '"1"' }, "x")(request, response),
  });
  const { write, run } = workspace();
  write("p.ts", `import { word } from "./word"; ${plugin("run() { return [{ text: word }]; }")}`);
  for (const word of ["one", "two"]) {
    write("word.ts", `export const word = "${word}";`);
    expect(texts(await run(task(filter(site.url, "./p.ts"))))).toEqual([word]);
  }
});

test("what a plug-in prints stays off standard output", async () => {
  const { write, sluice } = workspace();
  write("page.html", items("a"));
  write(
    "p.js",
    `${plugin('run() { console.log("filtering"); return [{ word: "w" }]; }', ["word"])}
    export class Save extends (await import("sluicebox")).DatabaseTask { run() { console.log("saving"); } }`,
  );
  write(
    "RDF.xml",
    task(itemsOf("page.html"), filter("f.text", "./p.js"), '<database url="sqlite:x.db" class="./p.js#Save"/>'),
  );
  const { stdout, stderr } = await sluice(["run", "RDF.xml", "--out", "-"]);
  expect([stdout, stderr]).toEqual(['{"text":"a","word":"w"}\n', expect.stringContaining("saving")]);
});
