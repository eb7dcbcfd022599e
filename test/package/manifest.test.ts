import { readFileSync } from "node:fs";
import { isBuiltin } from "node:module";
import path from "node:path";
import { globSync } from "tinyglobby";
import ts from "typescript";
import { expect, test } from "vitest";
import { ROOT } from "../support/workspace.ts";

const read = (file) => readFileSync(path.join(ROOT, file), "utf8");
const textsOf = (...patterns) => globSync(patterns, { cwd: ROOT }).map(read);
const manifest = JSON.parse(read("package.json"));
const lock = JSON.parse(read("package-lock.json"));
const DEPENDENCIES = Object.keys({ ...manifest.dependencies, ...manifest.optionalDependencies });
const SOURCE = textsOf("{rdf,engine,filters,adapters,search,cluster,authoring,services,app}/**/*.ts");

function packagesIn(specifiers) {
  const bare = specifiers.filter((specifier) => !specifier.startsWith(".") && !isBuiltin(specifier));
  return [...new Set(bare.map((specifier) => /^(?:@[^/]+\/)?[^/]+/.exec(specifier)[0]))];
}

const importsOf = (text) => ts.preProcessFile(text, true, true).importedFiles.map(({ fileName }) => fileName);
const lateLoadsOf = (text) =>
  Array.from(text.matchAll(/\b(?:lazyPackage<.*?>|require)\(\s*"([^"]+)"/g), ([, specifier]) => specifier);

const importedByBuild = packagesIn(textsOf("dist/**/*.js", "!dist/console").flatMap(importsOf));
const loadedLate = packagesIn(SOURCE.flatMap(lateLoadsOf));

test("every dependency is used", () => {
  const used = [...packagesIn(SOURCE.flatMap(importsOf)), ...loadedLate, ...importedByBuild];
  expect(DEPENDENCIES.filter((name) => !used.includes(name))).toEqual([]);
});

test("every package that the build loads is a dependency", () => {
  expect(importedByBuild).toContain("fastify");
  expect(loadedLate).toContain("xpath");
  expect([...importedByBuild, ...loadedLate].filter((name) => !DEPENDENCIES.includes(name))).toEqual([]);
});

test("the lock file agrees with the manifest, and names no registry", () => {
  for (const part of ["version", "dependencies", "optionalDependencies", "devDependencies", "engines"])
    expect(lock.packages[""][part], part).toEqual(manifest[part]);
  expect(Object.keys(lock.packages).filter((folder) => "resolved" in lock.packages[folder])).toEqual([]);
});

test("every shipped data file is credited", () => {
  const files = globSync("filters/*/data/*", { cwd: ROOT, ignore: ["**/*.md"] });
  expect(files.length).toBeGreaterThan(0);
  expect(files.filter((file) => !read("CREDITS.md").includes(path.basename(file)))).toEqual([]);
});
