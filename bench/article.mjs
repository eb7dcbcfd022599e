// CPU time a page of the article class and of Readability on linkedom, from bytes to result, in one process:
//   node bench/article.mjs FOLDER... [--rounds N]
// Reads every .html, .htm and .html.gz file below the folders.
import { readdirSync, readFileSync, statSync } from "node:fs";
import os from "node:os";
import path from "node:path";
import { pathToFileURL } from "node:url";
import { parseArgs } from "node:util";
import { gunzipSync } from "node:zlib";
import { Readability } from "@mozilla/readability";
import { build } from "esbuild";
import { parseHTML } from "linkedom";

const ROOT = path.resolve(import.meta.dirname, "..");
const PAGE_URL = "https://site.example/story.html";

function fail(message) {
  console.error(`${message}\nusage: node bench/article.mjs FOLDER... [--rounds N]`);
  process.exit(2);
}

function readArguments() {
  try {
    return parseArgs({ allowPositionals: true, options: { rounds: { type: "string", default: "2" } } });
  } catch (error) {
    return fail(error.message);
  }
}

function pagesIn(folder) {
  if (!statSync(folder, { throwIfNoEntry: false })?.isDirectory()) fail(`there is no folder ${folder}`);
  const names = readdirSync(folder, { recursive: true }).filter((name) => /\.html?(\.gz)?$/.test(name));
  return names.sort().map((name) => {
    const bytes = readFileSync(path.join(folder, name));
    return name.endsWith(".gz") ? gunzipSync(bytes) : bytes;
  });
}

/** The class and its input are not exported by the package, so they are bundled from the source. */
async function loadSource() {
  const outfile = path.join(ROOT, "dist/bench/article.js");
  const contents = `export { default as Article } from "./filters/article/article.ts";
    export { inputFor } from "./filters/page/class-input.ts";
    export { OpenPage } from "./filters/page/open-page.ts";`;
  const stdin = { contents, resolveDir: ROOT };
  await build({ stdin, outfile, bundle: true, platform: "node", format: "esm", packages: "external" });
  return import(pathToFileURL(outfile).href);
}

const { values, positionals } = readArguments();
const rounds = Number(values.rounds);
if (!Number.isInteger(rounds) || rounds < 1) fail("--rounds takes a whole number above 0");
const pages = positionals.flatMap(pagesIn);
if (pages.length === 0) fail("name a folder that holds some .html files");

const { Article, inputFor, OpenPage } = await loadSource();
const article = new Article();
const open = (bytes) => new OpenPage({ url: PAGE_URL, contentType: "text/html", bytes });
// Both are given the same decoder. Each says whether it found an article.
const extractors = {
  article: (bytes) => article.run(inputFor(open(bytes), undefined, { now: Date.now() })).length > 0,
  Readability(bytes) {
    try {
      return new Readability(parseHTML(open(bytes).piece.source).document).parse() !== null;
    } catch {
      // It throws on a page that leaves out its <body> tag.
      return false;
    }
  },
};

// The first round pays for compiling and for loading dictionaries, so it is shown apart.
const results = Object.keys(extractors).map((name) => ({ name, found: 0, roundsMs: [] }));
for (let round = 0; round <= rounds; round++) {
  for (const result of results) {
    const before = process.cpuUsage();
    result.found = pages.filter(extractors[result.name]).length;
    const { user, system } = process.cpuUsage(before);
    result.roundsMs.push((user + system) / 1000 / pages.length);
  }
}

const warmMs = ({ roundsMs }) => roundsMs.slice(1).reduce((sum, ms) => sum + ms) / rounds;
console.log(`${pages.length} pages, Node ${process.version}, ${os.cpus()[0]?.model}`);
for (const result of results) {
  const [warm, first] = [warmMs(result), result.roundsMs[0]].map((ms) => ms.toFixed(1));
  console.log(`${result.name}: ${warm} CPU ms a page (first round ${first}), ${result.found} articles`);
}
console.log(`ratio: ${(warmMs(results[0]) / warmMs(results[1])).toFixed(2)}`);
