// Trains the model of the content class, and prints its cross-validation:
//   node scripts/train-content.mjs FOLDER... [--out FILE]
// filters/content/README.md describes the folders.
import { writeFileSync } from "node:fs";
import path from "node:path";
import { parseArgs } from "node:util";
import { loadSource } from "../bench/support/source.mjs";

const SHIPPED = path.join(import.meta.dirname, "../filters/content/data/model.json");

try {
  const { values, positionals } = parseArgs({
    allowPositionals: true,
    options: { out: { type: "string", default: SHIPPED } },
  });
  if (positionals.length === 0) throw new Error("usage: node scripts/train-content.mjs FOLDER... [--out FILE]");
  const sources = ["labelled-pages.ts", "train.ts", "summary.ts"].map((file) => `filters/content/training/${file}`);
  const { readLabelledPages, summaryOf, train } = await loadSource("train-content", sources);
  const pages = positionals.flatMap((folder) => readLabelledPages(folder));
  console.log(`Training on ${pages.length} pages.`);
  const { weights, trials } = train(pages);
  const json = JSON.stringify(weights);
  writeFileSync(values.out, `${json}\n`);
  console.table(summaryOf(trials));
  console.log(`Wrote ${Math.round(json.length / 1000)} kB to ${values.out}.`);
} catch (error) {
  console.error(error.message);
  process.exitCode = 2;
}
