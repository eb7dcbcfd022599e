// CPU time a page of the article and content classes and of Readability on linkedom, from bytes to result:
//   node bench/article.mjs FOLDER... [--rounds N]
// Reads every .html, .htm and .html.gz file below the folders.
import { readdirSync, readFileSync, statSync } from "node:fs";
import os from "node:os";
import path from "node:path";
import { parseArgs } from "node:util";
import { gunzipSync } from "node:zlib";
import { Readability } from "@mozilla/readability";
import { parseHTML } from "linkedom";
import { loadSource } from "./support/source.mjs";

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

const { values, positionals } = readArguments();
const rounds = Number(values.rounds);
if (!Number.isInteger(rounds) || rounds < 1) fail("--rounds takes a whole number above 0");
const pages = positionals.flatMap(pagesIn);
if (pages.length === 0) fail("name a folder that holds some .html files");

const { BUILT_INS, inputFor, OpenPage } = await loadSource("article", [
  "filters/built-ins.ts",
  "filters/page/class-input.ts",
  "filters/page/open-page.ts",
]);
const [article, content] = await Promise.all(
  ["article", "content"].map(async (name) => new (await BUILT_INS[name]()).default()),
);
const open = (bytes) => new OpenPage({ url: PAGE_URL, contentType: "text/html", bytes });
// All are given the same decoder. Each says whether it found anything.
const extractors = {
  article: (bytes) => article.run(inputFor(open(bytes), undefined, { now: Date.now() })).length > 0,
  content: (bytes) => content.run(inputFor(open(bytes), undefined, { now: Date.now() })).length > 0,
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
  console.log(`${result.name}: ${warm} CPU ms a page (first round ${first}), ${result.found} found`);
}
const [articleMs, contentMs, readabilityMs] = results.map(warmMs);
console.log(`article / Readability: ${(articleMs / readabilityMs).toFixed(2)}`);
console.log(`content / article: ${(contentMs / articleMs).toFixed(2)}`);
