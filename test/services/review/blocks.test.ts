import fc from "fast-check";
import { expect, test } from "vitest";
import { textOfMarkup } from "../../../filters/html/text.ts";
import { blocksOf, cutBlocks } from "../../../services/review/blocks.ts";
import { toFieldValue } from "../../../services/review/field-values.ts";

test.each([
  ["html", "<p>a</p>\n<p>b</p>\n<p>c</p>", [2], "<p>a</p>\n\n<p>c</p>"],
  ["html", "<div><p>a</p><ul><li>b</li><li>c</li></ul></div>", [2], "<div><p>a</p><ul><li>c</li></ul></div>"],
  ["html", "<div><p>a</p><ul><li>b</li><li>c</li></ul></div>", [2, 3], "<div><p>a</p></div>"],
  ["html", "一行<br>广告<br>三行", [2], "一行<br>三行"],
  ["html", '<p>a <b>b</b><img src="x">c</p>', [2], "<p>a <b>b</b>c</p>"],
  ["html", '<p>a<a href="u"><img src="x"></a></p>', [2], "<p>a</p>"],
  [
    "html",
    "<table><tr><td>a</td><td>b</td></tr><tr><td>c</td></tr></table>",
    [1],
    "<table><tr><td>c</td></tr></table>",
  ],
  ["html", "loose<p>a</p>tail", [1, 3], "<p>a</p>"],
  ["html", "<font><p>a</p><p>b</p></font>", [1], "<font><p>b</p></font>"],
  ["html", "<p>only</p>", [1], null],
  ["text", "a\nb\nc", [2], "a\nc"],
  ["text", "a\r\nb\r\nc", [1, 3], "b"],
  ["markdown", "# T\n\none\ntwo\n\n```\nx\n\ny\n```\n\nend", [2, 3], "# T\n\nend"],
])("cuts from %s %j the blocks %j", (type, content, numbers, rest) => {
  expect(cutBlocks(content, type, numbers)).toBe(rest);
});

test("a block that is not there is refused", () => {
  expect(() => cutBlocks("a\nb", "text", [3])).toThrow("there is no block 3; the field has 2");
});

test("a cut removes the words of its blocks and no others", () => {
  const { markup } = fc.letrec((tie) => ({
    markup: fc.array(tie("node"), { maxLength: 4 }).map((nodes) => nodes.join("")),
    node: fc.oneof(
      { maxDepth: 4 },
      fc.constantFrom(" WORD ", "<br>", '<img src="x">'),
      fc
        .tuple(fc.constantFrom("div", "section", "span", "b", "blockquote", "pre"), tie("markup"))
        .map(([tag, inner]) => `<${tag}>${inner}</${tag}>`),
    ),
  }));
  const words = (html) => textOfMarkup(html ?? "").match(/w\d+/g) ?? [];
  const property = fc.property(markup, fc.infiniteStream(fc.boolean()), (shape, choices) => {
    let count = 0;
    const html = shape.replaceAll("WORD", () => `w${count++}`);
    const blocks = blocksOf(html, "html");
    const cut = blocks.map((_, index) => index + 1).filter(() => choices.next().value);
    const kept = blocks.filter((_, index) => !cut.includes(index + 1));
    expect(blocks.flatMap((block) => words(block.html))).toEqual(words(html));
    expect(words(cutBlocks(html, "html", cut))).toEqual(kept.flatMap((block) => words(block.html)));
  });
  fc.assert(property, { seed: 8, numRuns: 300 });
});

const typed = (type, value, array = false) =>
  toFieldValue({ name: "f", type, array }, value, { clock: { now: 0 }, url: "https://a.example/x/", original: null });

test.each([
  ["number", "１,２３４.5", 1234.5],
  ["date", "2026年3月1日", "2026-03-01"],
  ["text", "  ", null],
  ["text", "a\rb\r\nc\n", "a\nb\nc"],
  ["url", " https://a.example/y ", "https://a.example/y"],
  ["html", '<p onclick="x()">a<script>b</script><img src=y.png>', '<p>a<img src="https://a.example/x/y.png"></p>'],
])("a typed %s %j becomes %j", (type, value, expected) => {
  expect(typed(type, value)).toEqual(expected);
});

test.each([
  ["number", "many", false, /takes a number/],
  ["date", "soon", false, /takes a date/],
  ["url", "file:///data/x", false, /takes an http\(s\) address/],
  ["text", ["a"], false, /not a list/],
  ["text", '["a", {}]', true, /write it as JSON/],
])("a typed %s %j is refused", (type, value, array, message) => {
  expect(() => typed(type, value, array)).toThrow(message);
});
