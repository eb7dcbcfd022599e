// Writes this version's folder. It is a Vitest file, which record.mjs runs, since it needs the tests' helpers.
import { mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import path from "node:path";
import { globSync } from "tinyglobby";
import { beforeAll, onTestFinished, test } from "vitest";
import { version } from "../../engine/package.ts";
import { startPostgres } from "../support/databases.ts";
import { ROOT, workspace } from "../support/workspace.ts";
import { freezeExamples } from "./examples.ts";
import { fillState } from "./record-state.ts";
import { FIXTURES, formatFacts } from "./releases.ts";
import { keepFolder, keepPostgres } from "./stored.ts";
import { SURFACE } from "./surface.ts";

const release = path.join(FIXTURES, version);
const writeJson = (name, value) => writeFileSync(path.join(release, name), `${JSON.stringify(value, null, 1)}\n`);

const manual = globSync(["README.md", "docs/**/*.md"], { cwd: ROOT, absolute: true }).map((file) =>
  readFileSync(file, "utf8"),
);
const words = new Set(manual.join().match(/[\w$]+/g));
/** Only what the manual shows is promised. Commands, routes and rules all have a generated reference. */
const isDocumented = ([name, fact]) =>
  [name, ...(fact.split(":")[0].match(/(?<=\.)[\w$]+/g) ?? [])].every((word) => words.has(word));

beforeAll(() => {
  rmSync(release, { recursive: true, force: true });
  mkdirSync(release, { recursive: true });
  freezeExamples(release);
});

test.each(Object.entries(SURFACE))("%s", async (file, factsOf) => {
  const facts = await factsOf(release);
  writeFileSync(path.join(release, file), formatFacts(file === "exports.txt" ? facts.filter(isDocumented) : facts));
});

test("a state folder", async () => {
  const place = workspace();
  writeJson("folder.json", await fillState(place, []));
  keepFolder(place.dir, release);
});

test("a state in PostgreSQL", async () => {
  const place = workspace();
  const postgres = await startPostgres();
  onTestFinished(() => postgres.stop());
  writeJson("postgres.json", await fillState(place, ["--state", postgres.url]));
  keepPostgres(postgres.url, place.dir, release);
});
