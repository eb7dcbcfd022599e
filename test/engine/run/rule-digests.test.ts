import { expect, test } from "vitest";
import { loadRules } from "../../../services/rules/load.ts";
import { versionOf } from "../../../engine/run/rule-digests.ts";
import { workspace } from "../../support/workspace.ts";

const FILES = {
  "RDF.xml": `<task id="t" files="files"><http concurrency="2" proxy="http://one:8080"/>
    <filter id="f" in="pages/*.html" class="./plugin.js"/><database url="postgres://me:old@db/x" table="t"/></task>`,
  "pages/a.html": "a",
  "plugin.js": `import { FilterThread } from "sluicebox";
    export default class extends FilterThread { static keys = ["k"]; run() { return []; } }`,
};

async function versionIn(from = "", to = "") {
  const { write } = workspace();
  const [file] = Object.entries(FILES).map(([name, text]) => write(name, text.replace(from, to)));
  return versionOf((await loadRules([file])).tasks[0].plan);
}

test.each([
  ["its folder", "", "", true],
  ["the proxy", "//one", "//two", true],
  ["the database's password", ":old@", ":new@", true],
  ["a setting", `"2"`, `"3"`, false],
  ["the database", "db/x", "db/y", false],
  ["a plug-in's code", "[];", "[{}];", false],
])("a rule that differs in %s", async (_, from, to, isSameVersion) => {
  expect((await versionIn(from, to)) === (await versionIn())).toBe(isSameVersion);
});
