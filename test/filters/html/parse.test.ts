import { expect, test } from "vitest";
import { selectCss } from "../../../filters/html/css.ts";
import { parseFragment, parseHtml, parseXml } from "../../../filters/html/parse.ts";
import { textOfMarkup, textOfNode } from "../../../filters/html/text.ts";

test.each([
  ["<DIV a='>'>x<BR/>&amp;</DIV >", "div", "x<BR/>&amp;"],
  ["<ul><li>a<li>b</ul>", "li", "a"],
  ["<table><tr><td>a</table>", "tbody", "<tr><td>a"],
  ["<!DOCTYPE html><p>open to the end", "p", "open to the end"],
  ["<html><body><i>x</i></body>\n</html>\n", "body", "<i>x</i>"],
  ["<img src=a>x", "img", ""],
  ["<script>a<b\r\n</script>", "script", "a<b\r\n"],
])("in %j the source inside %s is %j", (source, selector, inner) => {
  const [element] = selectCss(selector, parseHtml(source).root, false);
  expect(source.slice(element.innerStart, element.innerEnd)).toBe(inner);
});

test.each([
  ["<p>one&nbsp; two</p><p>three</p>", "one two\nthree"],
  ["a<br><br> b<b>c</b>", "a\nbc"],
  ["<table><tr><td>a</td><td>b</td></tr><tr><td>c</td></tr></table>", "a b\nc"],
  ["<td>bare</td><td>cells</td>", "bare cells"],
  ["x<script>if (a<b) '</p>'</script><style>p{}</style><!-- c --><noscript>n</noscript>y", "xy"],
  ["\u3000\u3000中文 &lt;b&gt; 1 < 2", "中文 <b> 1 < 2"],
  ["<textarea><b>t</b></textarea>", "<b>t</b>"],
])("the text of %j is %j, with a tree or without", (markup, text) => {
  expect([textOfNode(parseFragment(markup).root), textOfMarkup(markup)]).toEqual([text, text]);
});

test.each([
  ["HTML", parseHtml],
  ["XML", parseXml],
])("%s may nest almost 5,000 deep, and no deeper", (_, parse) => {
  expect(textOfNode(parse(`${"<span>".repeat(4990)}deep`).root)).toBe("deep");
  expect(() => parse("<span>".repeat(5010))).toThrow(/deeper than 5000/);
});

test("a list whose rows are never closed is read, but not a page that stays deep for long", () => {
  const row = `<div>${"<p>cell</p>".repeat(8)}`;
  expect(textOfNode(parseHtml(row.repeat(2000)).root).split("\n")).toHaveLength(16_000);
  expect(() => parseHtml("<div>".repeat(4900) + "<p>x</p>".repeat(100_000))).toThrow(/too much of the markup/);
});
