import { readdirSync, renameSync, rmSync } from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { serve } from "../../support/server.ts";
import { PATIENT, rule, runToEnd, taskWith, titlesOf } from "./support.ts";

const NOWHERE = "http://127.0.0.1:9/";
const PLUGIN = `import { FilterThread } from "sluicebox";
import { word } from "./word.ts";
export default class extends FilterThread { static keys = ["title"]; run() { return [{ title: word }]; } }`;
const word = (text) => `export const word = "${text}";`;
const withPlugin = (id, file) => `<task id="${id}"><filter id="f" in="page.html" class="${file}"/></task>`;

async function filesWith(server, expected) {
  const read = async () => (await server.api("GET", "/api/rules")).items;
  await expect.poll(read, PATIENT).toMatchObject(expected);
}

test("new, renamed and removed files are picked up, and the first to have an id keeps it", async () => {
  const server = await serve({
    files: {
      "rules/news/RDF.xml": rule("news", NOWHERE),
      "rules/feed.xml": "<rss/>",
      "rules/node_modules/x/RDF.xml": rule("package", NOWHERE),
      [`rules/files/ab/ab${"0".repeat(30)}.xml`]: rule("downloaded", NOWHERE),
    },
  });
  const inRules = (name) => path.join(server.dir, "rules", name);
  expect((await server.api("GET", "/api/rules")).items).toMatchObject([{ name: "news/RDF.xml", tasks: ["news"] }]);

  server.write("rules/copy.xml", rule("news", NOWHERE, 'autotime="5"'));
  const clash = [
    { name: "copy.xml", tasks: [], diagnostics: [{ code: "duplicate-id" }] },
    { name: "news/RDF.xml", tasks: ["news"], isBroken: false },
  ];
  await filesWith(server, clash);
  await server.restart();
  expect((await server.api("GET", "/api/rules")).items).toMatchObject(clash);

  rmSync(inRules("news"), { recursive: true });
  renameSync(inRules("copy.xml"), inRules("moved.XML"));
  await filesWith(server, [{ name: "moved.XML", tasks: ["news"] }]);
  await taskWith(server, "news", { schedule: { expression: "0 5 * * *" }, nextRun: expect.any(String) });
  await expect.poll(() => readdirSync(path.join(server.dir, ".sluice/rules")), PATIENT).toHaveLength(1);
});

test("the last good version of a rule and its plug-in runs through broken edits and a restart", async () => {
  const server = await serve({
    files: {
      "rules/a.xml": withPlugin("a", "./plugin.ts"),
      "rules/plugin.ts": PLUGIN,
      "rules/word.ts": word("first"),
      "rules/page.html": "<p>",
    },
  });
  const { version } = await taskWith(server, "a", { health: "new" });
  server.write("rules/word.ts", word("second"));
  await taskWith(server, "a", { version: expect.not.stringMatching(version) });

  server.write("rules/word.ts", "process.exit(3);");
  const message = "loading ./plugin.ts failed: the process exited with status 3";
  await taskWith(server, "a", { health: "broken", diagnostics: [{ message }] });
  expect(server.output.stderr).toContain("its last good version goes on");

  rmSync(path.join(server.dir, "rules/plugin.ts"));
  server.write("rules/a.xml", "");
  await server.restart();
  expect(await runToEnd(server, "a")).toMatchObject({ health: "broken", lastRun: { status: "ok" } });
  expect(await titlesOf(server, "a")).toEqual(["second"]);
});

test("an edit to a fragment makes a new version, and a broken one leaves the last good version running", async () => {
  const keys = (css) => `<fragment>\n<key id="title" css="${css}"/></fragment>`;
  const server = await serve({
    files: {
      "rules/sites/a.xml": '<task id="a"><filter id="f" in="page.html"><include file="../keys.xml"/></filter></task>',
      "rules/sites/page.html": "<h1>first</h1><h2>second</h2>",
      "rules/keys.xml": keys("h1"),
    },
  });
  await filesWith(server, [{ name: "sites/a.xml" }]);
  const { version } = await taskWith(server, "a", { health: "new" });
  server.write("rules/keys.xml", keys("h2"));
  await taskWith(server, "a", { version: expect.not.stringMatching(version) });

  server.write("rules/keys.xml", keys(">"));
  const diagnostics = [{ code: "bad-css", file: "keys.xml", line: 2, includedAt: { file: "sites/a.xml", line: 1 } }];
  await taskWith(server, "a", { health: "broken", diagnostics });
  await server.restart();
  expect(await runToEnd(server, "a")).toMatchObject({ health: "broken", lastRun: { status: "ok" } });
  expect(await titlesOf(server, "a")).toEqual(["second"]);
});

test("a plug-in that hangs on loading holds up neither the server nor other files", async () => {
  const server = await serve({ files: { "rules/page.html": "<p>", "rules/spin.ts": "for (;;);" } });
  server.write("rules/a.xml", withPlugin("a", "./spin.ts"));
  server.write("rules/b.xml", rule("b", NOWHERE));
  await filesWith(server, [{ name: "b.xml", tasks: ["b"] }]);
  expect(await server.kill("SIGTERM")).toEqual({ status: 0, signal: null });
});
