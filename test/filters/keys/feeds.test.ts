import { expect, test } from "vitest";
import { extract, SITE, valueOf } from "../page/extract.ts";

const atom = (entry, base = "") => `<feed xmlns="http://www.w3.org/2005/Atom" ${base}>${entry}</feed>`;
const rss = (item) => `<rss version="2.0"><channel><item>${item}</item></channel></rss>`;
const BASED = atom(
  `<entry xml:base="2026/"><link href="a"/><link rel="up" xml:base="/x/" href="b"/><uri>c</uri>
    <content type="html" xml:base="03/">&lt;img src="d.png"></content></entry>`,
  'xml:base="https://blog.example/posts/"',
);

test.each([
  ['css="link@href"', BASED, "https://blog.example/posts/2026/a"],
  ['css="link" type="url"', BASED, "https://blog.example/posts/2026/a"],
  ['xpath="//link[@rel]/@href"', BASED, "https://blog.example/x/b"],
  ['xpath="//uri/text()" regex="\\w" type="url"', BASED, "https://blog.example/posts/2026/c"],
  ['css="content" type="markdown"', BASED, "![](https://blog.example/posts/2026/03/d.png)"],
  ['start="&lt;uri>" end="&lt;" type="url"', atom("<uri>c</uri>", 'xml:base="up/"'), `${SITE}/dir/up/c`],
  ['css="link@href"', atom('<link href="a"/>', 'xml:base="up/"'), `${SITE}/dir/up/a`],
])("xml:base applies to %s", async (key, feed, value) => {
  expect(await valueOf(key, feed)).toBe(value);
});

test("xml:base reaches a filter that reads an entry's content", async () => {
  const below = '<filter id="g" in="f._html"><key id="src" css="img@src"/></filter>';
  const { rows } = await extract('<key id="_html" css="content"/>', BASED, { below });
  expect(rows[0].g).toEqual([{ src: "https://blog.example/posts/2026/03/d.png" }]);
});

// prettier-ignore
test.each([
  [atom('<title type="text">&lt;b>a&lt;/b> &amp;nbsp;</title>'), "<b>a</b> &nbsp;", "&lt;b&gt;a&lt;/b&gt; &amp;nbsp;"],
  [atom("<title>Use &lt;br></title>"), "Use <br>", "Use &lt;br&gt;"],
  [atom('<title type="html">a &amp;lt; b</title>'), "a < b", "a &lt; b"],
  [atom('<title type="xhtml"> <x:div><x:b>a</x:b><x:i/> <![CDATA[<b]]></x:div></title>'), "a <b", "<b>a</b><i></i> &lt;b"],
  [rss("<title>&frac12; &eacute;&nbsp;&#150; &nothing; R&D</title>"), "½ é – &nothing; R&D", "½ é&nbsp;– &amp;nothing; R&amp;D"],
  [rss("<title><![CDATA[List<String> &ndash; AT&amp;T]]></title>"), "List<String> – AT&T", "List&lt;String&gt; – AT&amp;T"],
  [rss("<title><![CDATA[<b>a</b> &sup2;]]></title>"), "a ²", "<b>a</b> ²"],
])("the title of %s", async (feed, text, html) => {
  expect([await valueOf('css="title"', feed), await valueOf('css="title" type="html"', feed)]).toEqual([text, html]);
});

const WARNINGS = [
  "<br />\n<b>Warning</b>:  no cache in <b>/srv/a.php</b> on line <b>3</b><br />\n",
  "<br>\n<b>Deprecated</b>:  f() in <b>a.php</b> on line <b>3</b><br>\n".repeat(400),
  "\nNotice: Undefined index: [页] in /srv/a.php on line 9\n",
  "<br />\n<font size='1'><table class='xdebug-error xe-notice'><tr><th>Notice: x</th></tr></table></font>\n",
  '<div style="border:1px solid #990000">\n<h4>A PHP Error was encountered</h4>\n<p>Severity: Notice</p></div>',
];

test.each(WARNINGS)("a server's warning %# leaves a feed a feed, and JSON JSON", async (warning) => {
  const feed = `${warning}<?xml version="1.0"?>${rss("<link>https://a.example/1</link>")}`;
  expect(await valueOf('xpath="/rss/channel/item/link"', feed)).toBe("https://a.example/1");
  expect(await valueOf('json="$.a"', `${warning}{"a":"x"}`)).toBe("x");
  expect(await valueOf('css="tbody td"', `${warning}<main><table><td>x</table></main>`)).toBe("x");
});

const LINK = rss("<link>https://a.example/1</link>");

test.each([
  ["ok1", "https://a.example/1"],
  ['<div id="error"><p>Database error:<br /><code>SELECT 1</code></p></div>\n', "https://a.example/1"],
  ["<html><body><h1>A sample feed</h1>", null],
  ['show({"feed":"', null],
])("after the output %j, a feed's link is %s", async (output, link) => {
  expect(await valueOf('css="link"', `${output}<?xml version="1.0"?>\n${LINK}`)).toBe(link);
});

test("a feed may declare entities, which are replaced once and name no file", async () => {
  const doctype = `<!DOCTYPE rss [<!ENTITY co "A&#38;B"> <!ENTITY two '&co;&co;'> <!ENTITY f SYSTEM "f.txt">]>`;
  const feed = `<?xml version="1.0"?>${doctype}${rss("<link>&co; &two; &f;</link>")}`;
  expect(await valueOf('xpath="/rss/channel/item/link"', feed)).toBe("A&B &co;&co; &f;");
});
