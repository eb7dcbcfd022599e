import { expect, test } from "vitest";
import { parseHtml } from "../../../filters/html/parse.ts";
import { outlineOf } from "../../../filters/outline/leaves.ts";
import { RunFinder, seededLeaves } from "../../../filters/outline/runs.ts";

const leavesOf = (html) => outlineOf(parseHtml(html).root).leaves;
const textsOf = (leaves) => leaves.map(({ text }) => text).join(" ");
const price = ({ text }) => (text.startsWith("$") ? "price" : undefined);

test.each([
  ["<p>a<font>b</font> c</p>", ["ab c"]],
  [`<p><b><span style="">20</span></b><span lang="en">26</span></p>`, ["2026"]],
  ["<p><span>a</span><span>b</span><br>c</p>", ["a", "b", "c"]],
  [`<script>x</script><select><option>y</select><i class="sr-only">z</i>a`, ["a"]],
])("the leaves of %s", (html, texts) => {
  expect(leavesOf(html).map(({ text }) => text)).toEqual(texts);
});

test.each([
  ["elements", "<li><b>A</b><i>$1</i></li><li><b>B</b><i>sold</i></li>", ["A $1", "B sold"]],
  ["siblings after", "<b>A</b><p>$1</p><b>B</b><p>$2</p><p>end</p>", ["A $1", "B $2"]],
  ["siblings before", "<p>intro</p><p>$1</p><b>A</b><p>$2</p><b>B</b>", ["$1 A", "$2 B"]],
  ["groups", "<ul>x<li><b>A</b>$1</li><li><b>B</b>$2</li></ul><ul>y<li><b>C</b>$3</li></ul>", ["A $1", "B $2", "C $3"]],
])("finds records that are %s", (_kind, html, records) => {
  const leaves = leavesOf(html);
  const found = new RunFinder(leaves, price).recordsAround(leaves.filter(({ box }) => box.tag === "b"));
  expect(found.map(({ first, end }) => textsOf(leaves.slice(first, end)))).toEqual(records);
});

test("seeds mark the whole parent of their run, and nothing else", () => {
  const leaves = leavesOf("<h1>Shop</h1><ul><li>none</li><li>$1</li><li>$2</li></ul><p>$3</p>");
  expect(textsOf(seededLeaves(leaves, price))).toBe("none $1 $2");
});

test("tells slots of the same markup apart by their order", () => {
  const leaves = leavesOf("<div><p>A</p><p>a</p><i>$1</i></div><div><p>B</p><p>b</p><i>$2</i></div>");
  const sets = new RunFinder(leaves, price).anchorSets(leaves.filter((leaf) => !price(leaf)));
  expect(sets.map(textsOf)).toEqual(["A a B b", "A B", "a b"]);
});
