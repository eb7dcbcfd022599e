import { describe, expect, test } from "vitest";
import { extract, SITE, valueOf } from "../page/extract.ts";

const check = async (attributes, page, expected, children = "") =>
  expect(await valueOf(attributes, page, children)).toEqual(expected);
const cases = (title, rows) =>
  describe(title, () => {
    test.each(rows)("%s", check);
  });

const LIST = `<ul id=list><li class=a>one<li>two <b>2</b><li data-n=" 3  x ">three</ul><p>after</p>`;

cases("css", [
  ['css="li"', LIST, "one"],
  ['css="li:last"', LIST, "three"],
  ['css="li:eq(1) b"', LIST, "2"],
  ['css="li:gt(0)" all="true"', LIST, ["two 2", "three"]],
  ['css="li:contains(two) + li"', LIST, "three"],
  ['css="li:has(b)"', LIST, "two 2"],
  ['css="li:not(.a)" join="|"', LIST, "two 2|three"],
  ['css="p, b" all="true"', LIST, ["2", "after"]],
  ['css="LI@DATA-N"', LIST, "3  x"],
  ['css="h1" all="true"', LIST, null],
  [`css="a[title='a@b']"`, `<a title="a@b">x</a>`, "x"],
  ["css=\"meta[property='og:title']@content\"", `<meta property="og:title" content="a &lt;b&gt; c">`, "a <b> c"],
  ['css="table > tbody > tr > td"', "<table><tr><td>x</table>", "x"],
  ['css="title"', "<title> A &amp; B </title>", "A & B"],
  ['css="script" regex="n = (\\d+)"', "<script>var n = 5 < 6</script>", "5"],
]);

cases("markers and regexes", [
  ['start="a=" end=";"', "a=1;a=2;", "1"],
  ['start="a=" end=";" all="true"', "a=1;a=;a=2;a=3", ["1", "2"]],
  ['end=";"', "first;second;", "first"],
  ['start=";"', "first;second;third", "second;third"],
  ['start="[(*)]" end="."', "[]a. [x]b.", "a"],
  ['start="$.(" end=")*"', "$.(a)*", "a"],
  ['start="a&#10;b" end="&#10;"', "a\r\nbc\r\n", "c"],
  ['start="A" end="z"', "a1z", null],
  ['start="&amp;nbsp;" end="!"', "x&nbsp;y &amp; z!", "y & z"],
  [`css="p" start="<B CLASS=x>" end="</"`, "<p>a <B CLASS=x>b</B></p>", "b"],
  ['regex="\\d+"', "a 12 34", "12"],
  ['regex="a(.+)c"', "a1\n2c", "1 2"],
  ['regex="(?i)ID=(\\d)"', "id=7", "7"],
  ['regex="(?m)^b(?P<n>\\d)$"', "a1\nb2\nc3", "2"],
  ['regex="\\p{Script=Han}+\\-"', "ab中文-", "中文-"],
  ['regex="a(\\d)|b(\\d)" all="true"', "a1 b2", ["1", "2"]],
  ['css="p" start="(" end=")" regex="\\d+" all="true"', "<p>9 (1 2)<p>(3)", ["1", "2", "3"]],
  ['css="p" regex="\\d"', "<p>none<p>1", null],
]);

cases("text", [
  [
    'css="div"',
    "<div> a \n b<br>c<p>d</p><p> </p><style>x{}</style><!-- no -->e&nbsp;&#20013;</div>",
    "a b\nc\nd\ne 中",
  ],
  ['css="div"', "<div>a<b>b</b><script>x()</script></div>", "ab"],
  ['css="table"', "<table><tr><td>a<td>b<tr><td>c</table>", "a b\nc"],
  ['css="p"', "<p> &nbsp; </p>", null],
  ['css="p"', "<p>&amp;lt; &lt;b&gt;</p>", "&lt; <b>"],
  ['css="p"', "<p>${env.HOME}</p>", "${env.HOME}"],
  ['css="div" remove=".ad, i"', "<div>a<p class=ad>x<i>y</i></p><i>z</i>b</div>", "a\nb"],
  ['start="[" end="]" remove="i"', "[a<i>x</i>b]", "ab"],
  ['value=" 000001 "', "x", "000001"],
  ['value="a  &lt;b>"', "x", "a  <b>"],
  ['value=""', "x", null],
  ['value="" css="p"', "<p>x", "x"],
  ['value="${now}"', "x", "2026-03-10T12:00:00+08:00"],
  ['value="${now-7d:yyyyMMdd}"', "x", "20260303"],
  ['value="${now+1M:yyyy年M月d日 HH:mm Z}"', "x", "2026年4月10日 12:00 +0800"],
  ['value="${now:yyyy-MM-ddTHH}"', "x", "2026-03-10T12"],
  ['value="${f._url}" regex="/(\\w+)\\.html"', "x", "page"],
]);

cases("html, markdown and raw", [
  [
    'css="div" type="html"',
    `<div><a href="a?x=1&amp;y" onclick="f()">a</a><script>x</script><img data-src=/i.png src=blank.gif></div>`,
    `<a href="${SITE}/dir/a?x=1&amp;y">a</a><img src="${SITE}/i.png">`,
  ],
  [
    'css="p" type="html"',
    `<p><a href=" JaVa\tscript:x()">a</a><a href="mailto:a@b">b</a>`,
    `<a>a</a><a href="mailto:a@b">b</a>`,
  ],
  [
    'css="p" type="html"',
    `<p><img src=/a srcset="/a,1 1x,/b 2x, /c">`,
    `<img src="${SITE}/a" srcset="${SITE}/a,1 1x,${SITE}/b 2x, ${SITE}/c">`,
  ],
  ['start="[" end="]" type="html" remove="i"', "[<td>a<i>b</i></td>]", "<td>a</td>"],
  ['css="div" type="raw"', "<div> <B class=x>a&amp;</B><br/> </div>", " <B class=x>a&amp;</B><br/> "],
  ['css="div" type="raw" remove="i"', "<div>a<I>b</I>c</div>", "ac"],
  [
    'css="div" type="markdown"',
    `<div><h2>T</h2><p><b>a</b> <a href=/x>l</a></p><pre><code class="language-js">f(*a)\n</code></pre>
      <table><tr><th>h<th>i<tr><td>1|2<td></table></div>`,
    `## T\n\n**a** [l](${SITE}/x)\n\n\`\`\`js\nf(*a)\n\`\`\`\n\n| h | i |\n| --- | --- |\n| 1\\|2 |  |`,
  ],
]);

cases("url", [
  ['css="a@href"', `<a name=top></a><a href=" ../x?a=1&amp;b=2&copy=3 ">`, `${SITE}/x?a=1&b=2&copy=3`],
  ['css="img@src"', `<base href="//cdn.example/i/"><img src="a.png">`, "https://cdn.example/i/a.png"],
  ['css="a@href"', `<!-- <base href="/no/"> --><a href=x>`, `${SITE}/dir/x`],
  ['xpath="//a/@href"', `<a href=x>`, `${SITE}/dir/x`],
  [`start='href="' end='"'`, `<a href="x?a&amp;b&copy=1">`, `${SITE}/dir/x?a&b&copy=1`],
  [`start='href="' end='?'`, `<a href="x?a">`, `${SITE}/dir/x`],
  ['css="a@href"', `<a href="javascript:void(0)">`, null],
  ['css="a@href"', `<a href="mailto:a@b">`, null],
  ['css="a@href"', `<a href="">`, null],
  ['css="a@href" type="text"', `<a href="x">`, "x"],
  ['css="a@href" regex="\\d+"', `<a href="/item/42">`, "42"],
  ['css="a" type="url"', `<a href="/x">Read more</a>`, `${SITE}/x`],
  ['json="$.u" type="url"', `{"u":"/x?a=1&amp;b=2"}`, `${SITE}/x?a=1&b=2`],
]);

test.each([
  ...["url", "LINK", "href", "detailUrl", "next_link", "PDFUrl", "imageURL", "详情url"].map((id) => [id, `${SITE}/x`]),
  ...["curl", "permalink", "urls", "url_text"].map((id) => [id, "/x"]),
])("the id %s gives %s", async (id, expected) => {
  expect((await extract(`<key id="${id}" css="p"/>`, "<p>/x")).rows).toEqual([{ [id]: expected }]);
});

cases("replace, or and default", [
  ['css="p"', "<p>a<b>-</b>b-c", "a + b + c", '<replace regex="-" with=" + "/>'],
  ['css="p"', "<p>a b", "B", '<replace regex="(a) (b)" with="$2"/><replace regex="b" with="B"/>'],
  ['css="p" type="number"', "<p>1x5", 1.5, '<replace regex="x" with="."/>'],
  ['css="a@href"', "<a href=s/1.jpg>", `${SITE}/l/1.jpg`, '<replace regex="^s/" with="/l/"/>'],
  ['css="p" default="none"', "<p>ad", "none", '<replace regex="ad"/>'],
  ['css="h1"', "<h1> </h1><p>b", "b", '<or css="h2"/><or css="p"/><or value="c"/>'],
  ['css="h1" type="number"', "<h1>none</h1><p>5", 5, '<or css="p"/>'],
  ["", "<p>a-b", "ab", '<or css="h1"/><or css="p"/><replace regex="-"/>'],
  ['css="h1" type="number" default="0"', "x", 0],
  ['css="h1" type="number" default="n/a"', "x", "n/a"],
  ['css="h1" all="true" default="a"', "x", ["a"]],
  ['css="h1" default=""', "x", ""],
]);

const JSON_PAGE = `{"a":{"b c":[1,2.5,null,true]},"id":12345678901234567890,"s":" <b>x</b>  &amp; ","n":"1,200",
  "items":[{"k":1,"t":"x"},{"k":2,"t":"y"},{"k":3,"t":"xy"}],"名":"值"}`;

cases("json", [
  [`json="$.a['b c'][-1]"`, JSON_PAGE, "true"],
  [`json="$.a['b c']"`, JSON_PAGE, "[1,2.5,null,true]"],
  [`json="$.a['b c']" all="true"`, JSON_PAGE, ["1", "2.5", "true"]],
  ['json="$.id"', JSON_PAGE, "12345678901234567890"],
  ['json="$.id" type="number"', JSON_PAGE, "12345678901234567890"],
  ['json="$.s"', JSON_PAGE, "<b>x</b>  &amp;"],
  ['json="$.s" remove="i"', JSON_PAGE, "x &"],
  ['json="$.s" type="html"', JSON_PAGE, "<b>x</b>  &amp;"],
  ['json="$.n" type="number"', JSON_PAGE, 1200],
  ['json="$.名"', JSON_PAGE, "值"],
  ['json="$..k" all="true" type="number"', JSON_PAGE, [1, 2, 3]],
  ['json="$.items[1:].t" join=","', JSON_PAGE, "y,xy"],
  [`json="$.items[?@.k > 1 && @.k < 4 && length(@.t) == 2].t"`, JSON_PAGE, "xy"],
  [`json="$.items[?match(@.t, 'y')].k"`, JSON_PAGE, "2"],
  ['json="$.items.length"', JSON_PAGE, null],
  ['json="$.constructor"', JSON_PAGE, null],
  ['json="$.a"', "<p>no JSON", null],
]);

test.each([
  `cb({"a":"x"})`,
  `\ufeff/**/ typeof cb === 'function' && cb({"a":"x"});`,
  `try{cb({"a":"x"})}catch(e){}`,
  `window["cb"]({"a":"x"})`,
  `)]}',\n{"a":"x"}`,
  `for(;;);{"a":"x"}`,
  `var data = {a: 'x', /* it's } */ b: undefined, 名: [1,],}; more()`,
  `state = JSON.parse("{\\"a\\":\\"x\\"}");`,
])("unwraps %s", (page) => check('json="$.a"', page, "x"));
