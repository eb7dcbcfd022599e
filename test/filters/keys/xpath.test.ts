import { expect, test } from "vitest";
import { extract, valueOf } from "../page/extract.ts";

const PAGE = `<html lang="en-GB"><body><h2>A</h2><dl id="d"><dt>x<dd class="n first">1<dt>y<dd class=n>2.5</dl>
  <!-- note --><h2>B</h2><p id=p title=" t  t " data-ref="d">some
   <b>bold</b> text</p><script>a  = 1</script></body></html>`;

test.each([
  ["//dd", ["1", "2.5"]],
  ["(//dt | //h2)[last()]", ["B"]],
  ["//dd | //dt", ["x", "1", "y", "2.5"]],
  ["//dl/*[last()]", ["2.5"]],
  ["//dl/*[position() mod 2 = 1][2]", ["y"]],
  ["//dt[.='y']/following-sibling::dd[1]", ["2.5"]],
  ["//dt[1]/following-sibling::*[last()]", ["2.5"]],
  ["//dd[2]/preceding-sibling::*[1]", ["y"]],
  ["//dd[2]/preceding-sibling::*", ["x", "1", "y"]],
  ["//b/preceding::h2[1]", ["B"]],
  ["//b/preceding::*[2]", ["2.5"]],
  ["count(//b/preceding::*)", ["8"]],
  ["//dl/following::*[1]", ["B"]],
  ["//dl/@id/following::*[1]", ["x"]],
  ["name(//b/ancestor::*[2])", ["body"]],
  ["name(//b/ancestor-or-self::*[last()])", ["html"]],
  ["//b/../@title", ["t  t"]],
  ["//dl/descendant::*[3]/self::dt", ["y"]],
  ["//p/text()", ["some", "text"]],
  ["string(//p)", ["some bold text"]],
  ["//script/text()", ["a  = 1"]],
  ["//comment()", ["note"]],
  ["id('p d')/*[1]", ["x", "bold"]],
  ["id(//p/@data-ref)/dt[2]", ["y"]],
  ["//B[lang('en')]", ["bold"]],
  ["//dd[contains(concat(' ', @class, ' '), ' first ')]", ["1"]],
  ["//dd[. > 1 and not(starts-with(., '3'))]", ["2.5"]],
  ["//dt[following-sibling::dd[1] = //dd[2]]", ["y"]],
  ["round(sum(//dd)) + floor(1.5) * ceiling(1.5) div 4", ["4.5"]],
  ["translate(substring(substring-after(normalize-space(//p), ' '), 1, 4), 'bo', 'BO')", ["BOld"]],
  ["boolean(//table)", ["false"]],
  ["//table", null],
])("%s", async (expression, expected) => {
  expect(await valueOf(`xpath="${expression}" all="true"`, PAGE)).toEqual(expected);
});

const FEED = `<?xml version="1.0"?><feed xmlns="http://www.w3.org/2005/Atom" xmlns:dc="urn:dc" xml:lang="zh">
  <entry><dc:creator>Li</dc:creator><Title>T</Title><link href="https://a.example/1"/></entry></feed>`;

test.each([
  ["/feed/entry/Title", "T"],
  ["//title", null],
  ["//dc:creator", "Li"],
  ["//dc:*", "Li"],
  ["//other:creator", null],
  ["//*[local-name()='creator']", "Li"],
  ["//*[namespace-uri()='urn:dc']", "Li"],
  ["name(//entry/*)", "dc:creator"],
  ["namespace-uri(/*)", "http://www.w3.org/2005/Atom"],
  ["/feed/namespace::dc", "urn:dc"],
  ["/feed/@xml:lang", "zh"],
  ["//Title[lang('zh')]", "T"],
  ["//link/@href", "https://a.example/1"],
])("%s in a feed", async (expression, expected) => {
  expect(await valueOf(`xpath="${expression}"`, FEED)).toEqual(expected);
});

// Any of these keys would take minutes if it read the page again for each row.
test("rows of a large page look sideways and at the root", async () => {
  const page = `<h1 id=top>T</h1>${Array.from({ length: 10_000 }, (_, n) => `<dt>t${n}</dt><dd>d${n}</dd>`).join("")}`;
  const paths = ["following-sibling::dd", "preceding::dd[1]", "following::*[self::dt][1]", "//h1", "id('top')"];
  const keys = paths.map((path, index) => `<key id="k${index}" xpath="${path}"/>`);
  const { rows } = await extract(`<rows xpath="//dt"/>${keys.join("")}`, page);
  expect(rows).toHaveLength(10_000);
  expect(Object.values(rows[5000])).toEqual(["d5000", "d4999", "t5001", "T", "T"]);
});
