import { mkdirSync, writeFileSync } from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { Forest } from "../../../filters/content/model/forest.ts";
import { Model } from "../../../filters/content/model/model.ts";
import { boost, examplesOf, seededRandom } from "../../../filters/content/training/boosting.ts";
import { readLabelledPages } from "../../../filters/content/training/labelled-pages.ts";
import { labelLines, wordsOf } from "../../../filters/content/training/labels.ts";
import { summaryOf } from "../../../filters/content/training/summary.ts";
import { train } from "../../../filters/content/training/train.ts";
import { workspace } from "../../support/workspace.ts";
import { EN, english } from "../article/pages.ts";
import { EN_POSTS, EN_SUBJECT, phpbb } from "./forums.ts";

const QUICK = { trees: 20, leaves: 4, rate: 0.5, rowShare: 0.8, featureShare: 1, minWeight: 0.1, shrinkage: 0.1 };

test("an expected word labels one line, so a menu gains nothing from the words that it shares", () => {
  const lines = [
    "Ferry",
    "News",
    "About",
    "Help",
    "Shop",
    "Jobs",
    "Maps",
    "Log in",
    "Ferry news",
    EN[0],
    "Times",
    EN[0],
  ];
  const labels = labelLines(lines.map(wordsOf), wordsOf(`Ferry news\n${EN[0]}\nFares\nTimes`));
  expect(labels).toEqual([0, 0, 0, 0, 0, 0, 0, 0, 1, 1, 1, 0]);
});

test("boosted trees learn a rule that needs two features, and predict it for rows that they did not see", () => {
  const random = seededRandom(7);
  const table = { width: 3, values: Float32Array.from({ length: 3000 }, () => Math.floor(random() * 10)) };
  const labels = Float32Array.from(
    { length: 1000 },
    (_, row) => table.values[row * 3] > 2 !== table.values[row * 3 + 2] > 6,
  );
  const trees = boost(
    examplesOf([table], labels, new Float32Array(1000).fill(1)),
    Int32Array.from(Array(700).keys()),
    QUICK,
  );
  expect(new Forest(trees).predict(table).slice(700).map(Math.round)).toEqual(labels.slice(700));
});

function folderOf(rows) {
  const folder = path.join(workspace().dir, "invented");
  mkdirSync(path.join(folder, "pages"), { recursive: true });
  for (const { page, html } of rows) if (html) writeFileSync(path.join(folder, "pages", `${page}.html`), html);
  writeFileSync(path.join(folder, "gold.jsonl"), rows.map((row) => JSON.stringify(row)).join("\r\n\r\n"));
  return folder;
}

test("a folder of labelled pages gives a model, and weights without a word in them", () => {
  const thread = {
    kind: "forum",
    html: phpbb(EN_POSTS),
    body: [EN_SUBJECT, ...EN_POSTS.map(({ text }) => text)].join("\n"),
  };
  const story = { html: english(), body: EN.join("\n") };
  const rows = Array.from({ length: 24 }, (_, i) => ({
    page: `p${i}`,
    url: `https://site${i}.org/`,
    ...(i % 2 ? thread : story),
  }));
  const pages = readLabelledPages(folderOf(rows));
  const { weights, trials } = train(pages, { kinds: { ...QUICK, trees: 5 }, first: QUICK, second: QUICK });
  expect(summaryOf(trials).invented).toEqual({ pages: 24, f1: 1, kind: 1 });
  expect(pages.slice(0, 2).map(({ sample }) => new Model(weights).predict(sample).kind)).toEqual(["article", "forum"]);
  expect(JSON.stringify(Object.values(weights))).toMatch(/^[-\d.,[\]e]+$/);
  expect(() => train(pages.slice(0, 5))).toThrow("at least 20 sites");
});

test.each([
  [{ page: "a", html: english(), kind: "blog" }, /gold\.jsonl:1: .*"article"/s],
  [{ page: "absent" }, /gold\.jsonl:1: .*absent\.html/],
])("names the line of a bad label %#", (row, message) => {
  expect(() => readLabelledPages(folderOf([row]))).toThrow(message);
});
