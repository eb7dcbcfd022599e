import { expect, test } from "vitest";
import { layoutOf } from "../../../filters/content/features/layout.ts";
import { doubtAsides } from "../../../filters/content/product-asides.ts";
import { parseFragment } from "../../../filters/html/parse.ts";
import { outlineOf } from "../../../filters/outline/lines.ts";
import { each } from "../article/pages.ts";

const section = (...texts) => `<section><h2>Kettle</h2><div>${each(texts)}</div></section>`;
const OWN = section("It boils in three minutes.", "Our handle stays cool.");

test.each([
  ["a review", section("I love my kettle.", "Five stars."), ["I love my kettle.", "Five stars."]],
  ["a Chinese review", section("我很喜欢这个水壶", "好用"), ["我很喜欢这个水壶", "好用"]],
  ["nothing of a maker's own words", section("我们的水壶烧水很快", "好用"), []],
  [
    "other products, up to the next label",
    each(["Similar items", "Birch teapot", "Details", "Steel"]),
    ["Similar items", "Birch teapot"],
  ],
  ["nothing after a link to the reviews", each(['<a href="#r">12 reviews</a>', "Steel"]), []],
  ["terms", each(["Taxes are added at checkout.", "Steel"]), ["Taxes are added at checkout."]],
])("doubts %s", (_, markup, doubted) => {
  const layout = layoutOf(outlineOf(parseFragment(`<h1>Alder</h1>${OWN.repeat(40)}${markup}`).root));
  const { lines } = layout;
  const scores = doubtAsides(new Float32Array(lines.length).fill(1), layout, lines[0]);
  expect(lines.filter(({ index }) => scores[index] < 1).map(({ text }) => text)).toEqual(doubted);
});
