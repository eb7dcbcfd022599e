// Precision and recall of review's near-duplicates, on real articles and seeded reprints of them:
//   node bench/near-duplicates.mjs FILE... [--seed N]
// Each file is JSON Lines, perhaps gzipped, with an article in `body` or `text`. Each is measured by itself.
import { readFileSync } from "node:fs";
import { parseArgs } from "node:util";
import { gunzipSync } from "node:zlib";
import { loadSource } from "./support/source.mjs";

const LEAST_CHARACTERS = 200;
const { bandsOf, NEAR, similarity, sketchOf } = await loadSource("sketch", ["services/review/sketch.ts"]);
const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: { seed: { type: "string", default: "1" } },
});
if (positionals.length === 0) {
  console.error("usage: node bench/near-duplicates.mjs FILE... [--seed N]");
  process.exit(2);
}

let state = Number(values.seed);
const random = () => (state = (Math.imul(state, 1664525) + 1013904223) >>> 0) / 2 ** 32;
const pick = (items) => items[Math.floor(random() * items.length)];
const sentencesOf = (text) => text.split(/(?<=[。！？\n]|[.!?] )/);
const wordsOf = (text) => text.match(/\p{Script=Han}{1,2}|[^\s\p{Script=Han}]+\s*|\s+/gu);

/** `spare` is text that is in no article. */
const ALTERATIONS = {
  framed: (text, spare) => `${spare(text.length * 0.15)}\n${text}\n${spare(text.length * 0.15)}`,
  "cut to 60%": (text) => text.slice(0, text.length * 0.6),
  "20% of sentences gone": (text) =>
    sentencesOf(text)
      .filter(() => random() > 0.2)
      .join(""),
  reordered: (text) =>
    sentencesOf(text)
      .map((sentence) => [random(), sentence])
      .sort(([a], [b]) => a - b)
      .map(([, sentence]) => sentence)
      .join(""),
  "5% of words changed": (text, spare) => reword(text, spare, 0.05),
  "10% of words changed": (text, spare) => reword(text, spare, 0.1),
  "cut, reworded and framed": (text, spare) =>
    ALTERATIONS.framed(reword(text.slice(0, text.length * 0.8), spare, 0.05), spare),
};

function reword(text, spare, share) {
  const others = wordsOf(spare(2000));
  return wordsOf(text)
    .map((word) => (random() < share ? pick(others) : word))
    .join("");
}

function readArticles(file) {
  const bytes = readFileSync(file);
  const lines = (file.endsWith(".gz") ? gunzipSync(bytes) : bytes).toString().split("\n").filter(Boolean);
  const texts = lines.map((line) => JSON.parse(line)).map(({ body, text }) => body ?? text ?? "");
  return [...new Set(texts)].filter((text) => text.length >= LEAST_CHARACTERS);
}

function measure(file) {
  const all = readArticles(file);
  const articles = all.filter((_, index) => index % 5 > 0);
  const pool = all.filter((_, index) => index % 5 === 0).join("\n");
  const spare = (length) => pool.slice(Math.floor(random() * (pool.length - length))).slice(0, length);
  // As in the queue: a band points at the first text that had it.
  const [owners, sketches] = [new Map(), articles.map(sketchOf)];
  const twinsOf = (sketch) =>
    [...new Set(sketch && bandsOf(sketch).flatMap((band) => owners.get(band) ?? []))].filter(
      (other) => similarity(sketch, sketches[other]) >= NEAR,
    );
  let [right, wrong] = [0, 0];
  for (const [index, sketch] of sketches.entries()) {
    wrong += twinsOf(sketch).length;
    for (const band of sketch ? bandsOf(sketch) : []) if (!owners.has(band)) owners.set(band, index);
  }
  const row = { articles: articles.length, "flagged among them": wrong };
  for (const [name, alter] of Object.entries(ALTERATIONS)) {
    const found = articles.map((text) => twinsOf(sketchOf(alter(text, spare))));
    const hits = found.filter((twins, index) => twins.includes(index)).length;
    [right, wrong] = [right + hits, wrong + found.flat().length - hits];
    row[name] = (hits / articles.length).toFixed(3);
  }
  const recall = right / articles.length / Object.keys(ALTERATIONS).length;
  return { ...row, recall: recall.toFixed(3), precision: (right / (right + wrong)).toFixed(3) };
}

for (const file of positionals) console.log(file, measure(file));
