// Packs the checkout, installs that in an empty project, and uses it from there alone.
import { execFile } from "node:child_process";
import { cpSync, existsSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";
import { promisify } from "node:util";
import { globSync } from "tinyglobby";
import { afterAll, beforeAll, expect, test } from "vitest";
import { follow } from "../docs/reader.ts";
import { served } from "../examples/support.ts";
import { CHROMIUM, openConsole } from "../support/console.ts";
import { describeWith } from "../support/needs.ts";
import { pdfWithStandardMap } from "../support/pdf.ts";
import { serve } from "../support/server.ts";
import { ROOT } from "../support/workspace.ts";

const INSTALL_TIMEOUT_MS = 900_000;
const project = mkdtempSync(path.join(tmpdir(), "sluice-package-"));
const inProject = (...names) => path.join(project, ...names);
const INSTALLED = inProject("node_modules/sluicebox");
const SLUICE = inProject("node_modules/.bin/sluice");

async function run(command, args, cwd = project) {
  const { stdout, stderr } = await promisify(execFile)(command, args, { cwd }).catch((error) => {
    throw new Error(`${error.message}\n${error.stdout}`);
  });
  return stdout + stderr;
}

/** Compiling the addon takes minutes, so the checkout's is taken if it is of the same version. */
async function provideSqlite() {
  const [ours, theirs] = [ROOT, project].map((root) => path.join(root, "node_modules/better-sqlite3"));
  const versionIn = (folder) => JSON.parse(readFileSync(path.join(folder, "package.json"), "utf8")).version;
  const addon = "build/Release/better_sqlite3.node";
  if (versionIn(ours) === versionIn(theirs) && existsSync(path.join(ours, addon)))
    cpSync(path.join(ours, addon), path.join(theirs, addon));
  else await run("npm", ["rebuild", "better-sqlite3"]);
}

beforeAll(async () => {
  await run("npm", ["pack", "--pack-destination", project], ROOT);
  const [tarball] = readdirSync(project);
  writeFileSync(inProject("package.json"), JSON.stringify({ type: "module" }));
  const nodeTypes = `@types/node@${parseInt(process.versions.node)}`;
  await run("npm", ["install", "--ignore-scripts", "--no-audit", "--no-fund", `./${tarball}`, nodeTypes]);
  await provideSqlite();
  cpSync(path.join(INSTALLED, "examples"), inProject("examples"), { recursive: true });
}, INSTALL_TIMEOUT_MS);

afterAll(() => rmSync(project, { recursive: true, force: true }));

test("it holds the build, its data, the manual and the licences, and nothing else", () => {
  const files = globSync("**", { cwd: INSTALLED, dot: true, ignore: ["node_modules"] });
  const wanted =
    /^(?:(?:dist|docs|examples|filters\/\w+\/data)\/|filters\/\w+\/README\.md$|[A-Z][^/]*$|package\.json$|sluicebox\.xsd$)/;
  const leftBehind = /\.test\.|\.sluice\/|\.db(?:-\w+)?$/;
  expect(files.filter((file) => !wanted.test(file) || leftBehind.test(file))).toEqual([]);
  expect(files).toEqual(
    expect.arrayContaining(["LICENSE", "CREDITS.md", "dist/THIRD-PARTY-NOTICES.txt", "dist/cmaps/LICENSE"]),
  );
});

test("the tutorial gives what it shows", () => follow("docs/tutorial.md", { installed: INSTALLED }));

test("an example runs, with its TypeScript plug-ins", async () => {
  const site = await served(inProject("examples/quick-start/site"));
  const printed = await run(SLUICE, ["run", "examples/plugins/RDF.xml", "--param", `site=${site}`]);
  expect(printed).toContain("14 new, 0 changed, 0 unchanged, 0 failed");
});

test("the library runs a task and searches, and its types hold under the strictest checks", async () => {
  cpSync(path.join(import.meta.dirname, "fixtures"), project, { recursive: true });
  await run(process.execPath, [path.join(ROOT, "node_modules/typescript/bin/tsc"), "--project", "."]);
  const site = await served(inProject("examples/quick-start/site"));
  expect(await run(process.execPath, ["out/program.js", site])).toBe("ok: 5 records\nfound: Folding sluice\n");
});

test("the stock class finds its lexicons and its list of shares", async () => {
  writeFileSync(inProject("comments.jsonl"), JSON.stringify({ id: 1, text: "贵州茅台放量上涨，建议逢低买入。" }));
  const printed = await run(SLUICE, ["extract", "stock", "--batch", "comments.jsonl"]);
  expect(JSON.parse(printed)).toMatchObject({ code: "600519", trend: "up", action: "buy" });
});

test("a Chinese PDF is read by the shipped character maps, and found by pinyin and by traditional characters", async () => {
  writeFileSync(inProject("notice.pdf"), pdfWithStandardMap("分布式采集"));
  await run(SLUICE, ["index", "add", "notice.pdf"]);
  for (const query of ["fenbushi", "採集"]) expect(await run(SLUICE, ["search", query])).toContain("notice.pdf");
});

describeWith("the server", CHROMIUM, () => {
  test("its console tries a rule, runs it and shows the records", async () => {
    const site = await served(inProject("examples/quick-start/site"));
    const rule = readFileSync(inProject("examples/quick-start/RDF.xml"), "utf8").replace("http://127.0.0.1:8080", site);
    const server = await serve({ sluice: SLUICE, files: { "rules/shop.xml": rule } });
    const { page, button, link, see } = await openConsole(server, { at: "#/workbench/edit?file=shop.xml" });
    await see("Gold pan", page.getByRole("region", { name: "Rows" }));
    await button("Save and run").click();
    await link("Records").click();
    await see("F-050");
  });
});
