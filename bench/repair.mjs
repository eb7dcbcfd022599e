// How well `sluice repair` mends rules after seeded redesigns of real pages:
//   node bench/repair.mjs FOLDER... [--set tuning|aside] [--limit PAGES] [--only NAME] [--seed N] [--verbose]
// Reads every .html and .html.gz file below the folders. A third of the sites, chosen by a hash, is the set "aside".
import { existsSync, readdirSync, readFileSync, rmSync } from "node:fs";
import path from "node:path";
import { pathToFileURL } from "node:url";
import { parseArgs } from "node:util";
import { gunzipSync } from "node:zlib";
import { build } from "esbuild";
import { detailCase, listCase, normalised, ruleOf } from "./repair/cases.mjs";
import { hashOf, randomFrom, REDESIGNS } from "./repair/redesigns.mjs";

const URL = "https://site.example/news/list.html";
const LANGUAGES = ["css", "css", "xpath", "markers", "markers", "json"];
const NOW = Date.UTC(2026, 0, 15);

const text = { type: "string" };
const { positionals: folders, values: options } = parseArgs({
  allowPositionals: true,
  options: {
    set: { ...text, default: "tuning" },
    limit: text,
    only: text,
    seed: { ...text, default: "1" },
    verbose: { type: "boolean" },
  },
});
if (folders.length === 0 || !folders.every(existsSync) || !["tuning", "aside"].includes(options.set)) {
  console.error(
    "usage: node bench/repair.mjs FOLDER... [--set tuning|aside] [--limit PAGES] [--only NAME] [--seed N] [--verbose]",
  );
  process.exit(2);
}

const outfile = path.join(import.meta.dirname, `../dist/bench-repair-${process.pid}.js`);
await build({
  entryPoints: [path.join(import.meta.dirname, "repair/product.js")],
  outfile,
  bundle: true,
  format: "esm",
  platform: "node",
  packages: "external",
});
const product = await import(pathToFileURL(outfile).href);
rmSync(outfile);

/** Pages of one site, whose names begin alike, stay on one side. */
function pagesIn(folder) {
  const files = readdirSync(folder, { recursive: true }).filter((name) => /\.html?(\.gz)?$/.test(name));
  const isAside = (name) => hashOf(path.basename(name).split(/[-.]/)[0]) % 3 === 0;
  return files
    .filter((name) => isAside(name) === (options.set === "aside") && name.includes(options.only ?? ""))
    .map((name) => path.join(folder, name));
}

const compile = async (rule) => (await product.compileText("rule.xml", rule)).plans[0];
const pageOf = (html) => ({ url: URL, contentType: "text/html", charset: "utf-8", bytes: Buffer.from(html) });

async function extract(rule, html) {
  const job = {
    filters: ["f"],
    source: { kind: "page", status: 200, ...pageOf(html) },
    now: NOW,
    ancestors: {},
    state: {},
  };
  return (await new product.Extractor(await compile(rule), {}).extract(job)).results[0];
}

async function repair(rule, before, today) {
  const plan = await compile(rule);
  const workpiece = (html) =>
    new product.Workpiece(plan, { page: pageOf(html), readers: ["f"], ancestors: {}, now: NOW });

  const result = product.repairFilter(
    plan.filters[0],
    [{ workpiece: workpiece(before), rows: [] }],
    [workpiece(today)],
  );
  return {
    ...result,
    text: product.rewriteFilter(new product.RuleText(rule), "t", plan.filters[0], result.filter).text,
  };
}

/** Whether a run on the second page, after one on the first, would report drift. */
async function drifts(rule, ...pages) {
  const plan = await compile(rule);
  let judgement = { baseline: {} };
  for (const [run, html] of pages.entries()) {
    const counts = {};
    product.countSample(counts, plan.filters[0], await extract(rule, html));
    judgement = product.judge(run, product.measure(plan, counts), judgement.baseline);
  }
  return judgement.drift.length > 0;
}

/** `right` is every value in its row; `wrong` is any value that is not the key's own; else some are only missing. */
function grade(id, truth, rows) {
  const column = (some) =>
    some.map(({ values }) => (values[id] === null ? null : String(values[id]).replace(/\s+/g, "")));
  const [wanted, given] = [column(truth), column(rows)];
  if (wanted.length === given.length) {
    if (given.some((value, at) => value !== null && value !== wanted[at])) return "wrong";
    return given.every((value, at) => value === wanted[at]) ? "right" : "missing";
  }
  const left = wanted.filter((value) => value !== null);
  for (const value of given.filter((each) => each !== null)) {
    if (!left.includes(value)) return "wrong";
    left.splice(left.indexOf(value), 1);
  }
  return left.length === 0 ? "right" : "missing";
}

const tallies = new Map();
const quiet = { cases: 0, drift: 0, repair: 0 };
function tally(names, what) {
  for (const name of ["all", ...names]) {
    if (!tallies.has(name)) tallies.set(name, { broken: 0, restored: 0, wrong: 0, incomplete: 0 });
    tallies.get(name)[what]++;
  }
}

async function measureCase(name, { kind, language, rule: draft, before, today, redesign, next }) {
  const rule = ruleOf(draft);
  const truth = (await extract(rule, next?.html ?? today)).rows;
  if (truth.length === 0 || (await extract(rule, before)).rows.length === 0) return;
  const unchanged = await repair(rule, before, next?.html ?? today);
  const alarms = {
    drift: await drifts(rule, before, next?.html ?? today),
    repair: unchanged.changes.length + unchanged.abstentions.length > 0,
  };
  for (const [what, isRaised] of Object.entries({ cases: true, ...alarms })) quiet[what] += Number(isRaised);
  if (options.verbose && (alarms.drift || alarms.repair))
    console.error(`ALARM ${name} ${kind} ${language}`, alarms, unchanged.changes, unchanged.abstentions);

  for (const change of Object.keys(REDESIGNS)) {
    const seed = `${options.seed} ${name} ${change}`;
    const page = redesign(change, randomFrom(seed));
    const judged = next ? next.redesign(change, randomFrom(seed)) : page;
    const unmended = (await extract(rule, judged)).rows;
    const mended = await repair(rule, before, page);
    const rows = mended.text === rule ? unmended : (await extract(mended.text, judged)).rows;
    for (const { id } of draft.keys.filter((key) => truth.some(({ values }) => values[key.id] !== null))) {
      const [was, is] = [grade(id, truth, unmended), grade(id, truth, rows)];
      const isProposed =
        mended.changes.some(({ part, key }) => (part === "rows" ? rows.length !== truth.length : key === id)) &&
        !mended.abstentions.some(({ key }) => key === id);
      const isWrong = (isProposed && is === "wrong") || (was === "right" && is !== "right");
      const names = [change, `${kind}s`, language];
      if (was !== "right") tally(names, "broken");
      if (was !== "right" && is === "right") tally(names, "restored");
      if (isWrong) tally(names, "wrong");
      else if (isProposed && is === "missing") tally(names, "incomplete");
      if (!options.verbose || is === "right") continue;
      const lines = (each) =>
        each
          .split("\n")
          .filter((line) => line.startsWith("<rows") || line.includes(` id="${id}"`))
          .join(" ")
          .replaceAll("</key>", "")
          .slice(0, 260);
      const reason = mended.abstentions.find(({ key }) => (key ?? id) === id)?.reason ?? "";
      console.error(
        `${isWrong ? "WRONG" : isProposed ? "INCOMPLETE" : `left ${is}`} ${name} ${kind} ${change} ${id} ${truth.length}/${rows.length} ${reason}\n  - ${lines(rule)}\n  + ${lines(mended.text)}`,
      );
    }
  }
}

const nameOf = (file) => path.basename(file).replace(/\..*/, "").slice(0, 24);
const files = folders
  .flatMap(pagesIn)
  .sort((a, b) => hashOf(nameOf(a)) - hashOf(nameOf(b)))
  .slice(0, Number(options.limit ?? Infinity));
for (const file of files) {
  const bytes = readFileSync(file);
  const page = { url: URL, html: normalised(product, file.endsWith(".gz") ? gunzipSync(bytes) : bytes) };
  const language = LANGUAGES[hashOf(`${options.seed} ${nameOf(file)}`) % LANGUAGES.length];
  const found =
    (await listCase(product, extract, page, language)) ?? (await detailCase(product, extract, page, language));
  if (found) await measureCase(nameOf(file), found);
}

const percent = (part, whole) => `${((100 * part) / Math.max(1, whole)).toFixed(1)}%`;
console.log(`${quiet.cases} of ${files.length} pages of the set "${options.set}" gave a case\n`);
console.log("| Cases | Broken keys | Restored | Wrong | Incomplete |\n| --- | --- | --- | --- | --- |");
for (const name of ["all", ...Object.keys(REDESIGNS), "lists", "details", ...new Set(LANGUAGES)].filter((each) =>
  tallies.has(each),
)) {
  const { broken, restored, wrong, incomplete } = tallies.get(name);
  console.log(
    `| ${name} | ${broken} | ${percent(restored, broken)} | ${wrong} (${percent(wrong, broken)}) | ${incomplete} |`,
  );
}
console.log(
  `\nWith only the content changed: drift in ${quiet.drift} of ${quiet.cases}, a repair or an abstention in ${quiet.repair}`,
);
