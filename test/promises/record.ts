// Writes this version's folder. It is a Vitest file, which record.mjs runs, since it needs the tests' helpers.
import { mkdirSync, rmSync, writeFileSync } from "node:fs";
import path from "node:path";
import { beforeAll, onTestFinished, test } from "vitest";
import { version } from "../../engine/package.ts";
import { startPostgres } from "../support/databases.ts";
import { workspace } from "../support/workspace.ts";
import { freezeExamples } from "./examples.ts";
import { fillState } from "./record-state.ts";
import { FIXTURES, formatFacts } from "./releases.ts";
import { keepFolder, keepPostgres } from "./stored.ts";
import { SURFACE } from "./surface.ts";

const release = path.join(FIXTURES, version);
const writeJson = (name, value) => writeFileSync(path.join(release, name), `${JSON.stringify(value, null, 1)}\n`);

beforeAll(() => {
  rmSync(release, { recursive: true, force: true });
  mkdirSync(release, { recursive: true });
  freezeExamples(release);
});

test.each(Object.entries(SURFACE))("%s", async (file, factsOf) => {
  writeFileSync(path.join(release, file), formatFacts(await factsOf(release)));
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
