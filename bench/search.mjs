// Measures the search on generated documents, after the build: node bench/search.mjs [--documents 200000]
// With --state DIR it only measures pinyin, on the words of the index there.
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { createRequire } from "node:module";
import { tmpdir } from "node:os";
import path from "node:path";
import { parseArgs } from "node:util";
import Database from "better-sqlite3";
import { pinyin } from "pinyin-pro";
import { openIndex } from "../dist/app/index.js";

const { values } = parseArgs({
  options: { state: { type: "string" }, documents: { type: "string", default: "200000" } },
});
const SIZE = Number(values.documents);
if (!(SIZE >= 100)) throw new Error("--documents takes a number, 100 or more");
const QUERIES = 500;
const WORDS_PER_DOCUMENT = 120;

let seed = 1;
const random = () => (seed = (seed * 48_271) % 2_147_483_647) / 2_147_483_647;
const pick = (items) => items[Math.floor(random() * items.length)];
const times = (count, make) => Array.from({ length: count }, (_, index) => make(index));

if (values.state) {
  const existing = await openIndex(values.state, { create: false });
  const words = new Database(path.join(values.state, "index.db"), { readonly: true })
    .prepare("select word from words where pinyin is not null order by word")
    .pluck()
    .all();
  const shuffled = words.map((word) => [random(), word]).sort(([a], [b]) => a - b);
  pinyinAccuracy(
    existing,
    `${words.length} distinct words`,
    shuffled.slice(0, QUERIES).map(([, word]) => word),
  );
  process.exit();
}

/** Draws words as often as their frequencies say. */
function sampler(entries) {
  let sum = 0;
  const limits = Float64Array.from(entries, ([, frequency]) => (sum += frequency));
  return () => {
    const target = random() * sum;
    let [low, high] = [0, limits.length - 1];
    while (low < high) {
      const middle = (low + high) >> 1;
      if (limits[middle] < target) low = middle + 1;
      else high = middle;
    }
    return entries[low][0];
  };
}

// Chinese has the 100,000 commonest words of jieba's dictionary, at their frequencies in real text.
const dictionary = readFileSync(createRequire(import.meta.url).resolve("@node-rs/jieba/dict.txt"), "utf8")
  .split("\n")
  .map((line) => line.split(" "))
  .filter(([word]) => /^\p{Script=Han}+$/u.test(word))
  .map(([word, frequency]) => [word, Number(frequency)])
  .sort((a, b) => b[1] - a[1])
  .slice(0, 100_000);
const chineseWord = sampler(dictionary);
// Latin text has English function words and then 30,000 invented ones, by Zipf's law.
const FUNCTION_WORDS = "the of and to a in is that for it as was with be by on not this are or at from which".split(
  " ",
);
const syllable = () =>
  pick([..."bcdfghlmnprstvw", "st", "tr", "pl"]) + pick([..."aeiou"]) + pick(["", "", "n", "r", "l"]);
const invented = times(30_000, () => times(2 + Math.floor(random() * 2), syllable).join(""));
const latinWord = sampler([...FUNCTION_WORDS, ...invented].map((word, rank) => [word, 1 / (rank + 2.7)]));

function wordsOfDocument(isChinese) {
  const draw = isChinese ? chineseWord : latinWord;
  // A real text comes back to its own words.
  const words = [];
  for (let left = WORDS_PER_DOCUMENT * (0.3 + 1.4 * random()); left > 0; left--)
    words.push(words.length > 10 && random() < 0.2 ? pick(words) : draw());
  return words;
}

const samples = [];
const documents = times(SIZE, (id) => {
  const isChinese = id % 4 !== 0;
  const [words, space, comma] = [wordsOfDocument(isChinese), isChinese ? "" : " ", isChinese ? "，" : ", "];
  if (random() < 5000 / SIZE) samples.push({ words, space, isChinese });
  return {
    id,
    title: times(5, () => pick(words)).join(space),
    body: words.map((word) => word + (random() < 0.12 ? comma : space)).join(""),
    kind: pick(["news", "report", "notice"]),
    source: `site${id % 20}`,
    date: new Date(Date.UTC(2020, 0, 1 + (id % 2000))).toISOString().slice(0, 10),
  };
});

/** A word as it occurs in a document, so that common words are asked for more often than rare ones. */
const keywordOf = ({ words }) => pick(words.filter((word) => word.length > 1 && !FUNCTION_WORDS.includes(word)));

function latencies(name, makeQuery, run) {
  const queries = new Set();
  while (queries.size < QUERIES) queries.add(makeQuery(pick(samples)));
  const sorted = [...queries]
    .map((query) => {
      const start = performance.now();
      run(query);
      return performance.now() - start;
    })
    .sort((a, b) => a - b);
  const at = (share) => sorted[Math.floor(share * QUERIES)].toFixed(1);
  console.log(`${name}: median ${at(0.5)} ms, p95 ${at(0.95)} ms`);
}

function pinyinAccuracy(index, name, words) {
  const isRight = (word) => {
    const typed = pinyin(word, { toneType: "none", separator: "", v: true });
    return index.search(typed, { log: false, snippets: false, limit: 1 }).searchedFor?.query === word;
  };
  console.log(
    `pinyin, ${name}: ${((100 * words.filter(isRight).length) / words.length).toFixed(1)}% of ${words.length}`,
  );
}

const folder = mkdtempSync(path.join(tmpdir(), "sluice-bench-"));
const index = await openIndex(folder);
try {
  const characters = documents.reduce((sum, { body }) => sum + body.length, 0);
  const [start, cpu] = [performance.now(), process.cpuUsage()];
  await index.add(documents);
  const seconds = (performance.now() - start) / 1000;
  const { user, system } = process.cpuUsage(cpu);
  documents.length = 0;
  const { bytes, words } = index.stats();
  console.log(
    `${SIZE} documents of ${Math.round(characters / SIZE)} characters, ${words} words, ${Math.round(bytes / 1e6)} MB`,
  );
  console.log(
    `indexing: ${Math.round(SIZE / seconds)} documents/s (${Math.round((SIZE * 1e6) / (user + system))} a CPU second)`,
  );

  // No query is asked twice, so no ranked result comes from the cache.
  const search = (query) => index.search(query);
  latencies("keywords", (sample) => times(pick([1, 2, 2, 3]), () => keywordOf(sample)).join(" "), search);
  const sentence = ({ words, space }, from = Math.floor(random() * 20)) => words.slice(from, from + 14).join(space);
  latencies("sentences", sentence, (query) => index.search(query, { plain: true }));
  const prefix = (sample) => keywordOf(sample).slice(0, sample.isChinese ? pick([1, 2]) : pick([2, 3, 4]));
  latencies("suggestions", prefix, (typed) => index.suggest(typed));

  const chinese = samples.filter(({ isChinese }) => isChinese);
  const distinct = [...new Set(chinese.flatMap((sample) => sample.words))].filter((word) => word.length > 1);
  pinyinAccuracy(
    index,
    "words as they occur",
    times(QUERIES, () => keywordOf(pick(chinese))),
  );
  pinyinAccuracy(
    index,
    "distinct words",
    times(QUERIES, () => pick(distinct)),
  );
} finally {
  index.close();
  rmSync(folder, { recursive: true });
}
