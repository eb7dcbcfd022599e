import { gzipSync } from "node:zlib";
import { describe, expect, test } from "vitest";
import { extract, SITE } from "./extract.ts";

const A = '<key id="a" start="a=" end=";"/>';
const B = '<key id="b" start="b=" end=";"/>';
const table = ({ rows }) => rows.map((row) => Object.values(row));
const cases = (title, rows) =>
  describe(title, () => {
    test.each(rows)("%s", async (_name, body, page, expected, options = {}) => {
      expect(table(await extract(body, page, options))).toEqual(expected);
    });
  });

// prettier-ignore
cases("rows", [
  ["a missing value stays in its row", A + B, "a=1; a=2;b=x; a=3;", [["1", null], ["2", "x"], ["3", null]]],
  ["an empty first key still opens a row", A + B, "a=;b=x; a=2;", [[null, "x"], ["2", null]]],
  ["one row looks earlier", A + B, "b=x; a=1;", [["1", "x"]]],
  ["one row prefers its own value", A + B, "b=x; a=1; b=y;", [["1", "y"]]],
  ["one row finds what surrounds it", `${A}<key id="all" css="div"/><key id="cut" start="[" end="]"/>`, "<div>[x a=1; y]</div>", [["1", "[x a=1; y]", "x a=1; y"]]],
  ["time=1 makes one row", A + B, "b=x; a=1; a=2;b=y;", [["1", "x"]], { filter: 'time="1"' }],
  ["time=1 takes nothing from the next match", A + B, "a=1; a=2;b=y;", [["1", null]], { filter: 'time="1"' }],
  ["time=0 is no limit", A, "a=1;a=2;", [["1"], ["2"]], { filter: 'time="0"' }],
  ["a selector first makes one context", `<key id="p" css="p"/>${A}`, "<p>a=1;<p>a=2;", [["a=1;", "1"]]],
  ["selectors work in a marker's context", `<key id="n" start="<td>" end="<"/><key id="i" css="i"/>`, "<tr><td>1</td><td ><i>x</i><tr><td>2</td>", [["1", "x"], ["2", null]]],
  ["by css", '<rows css="a"/><key id="to" css="@href"/><key id="text"/>', "<a href=/1>x</a><a>y</a>", [[`${SITE}/1`, "x"], [null, "y"]]],
  ["keys look only into their row", '<rows css="li"/><key id="a" css="> b"/><key id="b" xpath=".//i"/>', "<li><p><b>0</b></p><b>1</b><li><i>2</i>", [["1", null], [null, "2"]]],
  ["a row's next sibling", '<rows css="dt"/><key id="d" css="+ dd"/>', "<dl><dt>a<dd>1<dt>b<dd>2", [["1"], ["2"]]],
  ["by markers", '<rows start="<tr>" end="</tr>"/><key id="v" css="td:last-child"/>', "<tr><td>1<td>2</tr><tr><td>3</tr>", [["2"], ["3"]]],
  ["by a start marker alone", `<rows start="#"/>${A}`, "a=0;#a=1;#a=2;", [["1"], ["2"]]],
  ["by a regex with a group", '<rows regex="\\[(.*?)]"/><key id="v"/>', "[1] [2]", [["1"], ["2"]]],
  ["by a regex with several", '<rows regex="(\\w)=(\\d)"/><key id="v" start="="/>', "a=1 b=2", [["1"], ["2"]]],
  ["markers narrow a selector", '<rows start="<!--a-->" end="<!--b-->" css="li"/><key id="v"/>', "<li>0<!--a--><li>1<!--b--><li>2", [["1"]]],
  ["JSON in a script", '<rows start="state=" json="$.r[*]"/><key id="v" json="$.v"/>', `<script>state= {"r":[{"v":"</b>}"}]};f({})</script>`, [["</b>}"]]],
  ["an array of values", '<rows json="$.r"/><key id="v"/>', '{"r":[1,"a",null]}', [["1"], ["a"]]],
  ["an array of arrays", '<rows json="$[*]"/><key id="v" json="$[1]"/>', "[[1,2],[3,4]]", [["2"], ["4"]]],
  ["a value refers to earlier keys", `${A}${B}<key id="c" value="\${f.b}-\${f.a}"/><key id="d" value="x\${f.b}"/>`, "a=1;", [["1", null, "-1", null]]],
  ["a value may take a list", '<key id="_i" css="i" all="true"/><key id="a" value="${f._i}"/><key id="b" value="${f._i}" join="+"/>', "<i>1</i><i>2</i>", [[["1", "2"], '["1","2"]', "1+2"]]],
  ["a parameter's default may be a date", '<key id="d" value="${param.day}"/>', "x", [["on 03-09"]], { params: '<param id="day" default="on ${now-1d:MM-dd}"/>' }],
]);

const ITEMS = "<li><b>ant</b><i>5</i><u>2026-03-09 08:00</u><li><b>bee</b><i>10</i><u>2026-03-01</u><li><b>cat</b><li>";

test.each([
  ['css="i" required="true"', ["ant", "bee"]],
  ['css="i" required="true" default="0"', ["ant", "bee", "cat"]],
  ['css="b" keep=" ^[ab] "', ["ant", "bee"]],
  ['css="i" keep="."', ["ant", "bee"]],
  ['css="i" drop="5"', ["bee", "cat"]],
  ['css="i" type="number" min="6"', ["bee"]],
  ['css="i" type="number" min="0" max="5"', ["ant"]],
  ['css="i" type="number" min="${param.empty}"', ["ant", "bee", "cat"]],
  ['css="u" type="date" min="${now-7d}"', ["ant"]],
  ['css="u" type="date" min="2026-03-01" max="2026-03-09"', ["ant", "bee"]],
  ['css="u" type="date" max="2026-03-09 07:59"', ["bee"]],
  ['value="constant"', ["ant", "bee", "cat"]],
])("%s keeps %j, and counts the rest", async (settings, names) => {
  const body = `<rows css="li"/><key id="name" css="b"/><key id="k" ${settings}/>`;
  const { rows, dropped, matched } = await extract(body, ITEMS, { params: '<param id="empty" default=""/>' });
  expect([rows.map(({ name }) => name), dropped, matched]).toEqual([names, 4 - names.length, 3]);
});

test("a bound that cannot be read is named", async () => {
  const params = '<param id="since" default="03/04/2026"/>';
  const extracting = extract('<key id="k" css="u" type="date" min="${param.since}"/>', ITEMS, { params });
  await expect(extracting).rejects.toThrow('the min of key "k" is "03/04/2026"');
});

test.each([
  ["b=x;a=1; b=y;a=2;", B, 1],
  ["b=x;a=1; b=y;a=2;", B.replace("/>", ' default="-"/>'), 1],
  ["b=x; a=1;b=y; a=2;b=z;", B, 0],
  ["a=1;b=y; a=2;", B, 0],
])("%s with %s draws %i warnings about order", async (page, key, count) => {
  const { warnings } = await extract(A + key, page);
  expect(warnings).toEqual(Array(count).fill(expect.stringMatching(/"f\.b".*page order/)));
});

const RSS = `<rss xmlns:dc="urn:dc"><channel><item><title>Q&amp;A  &#20013;</title><link>
  https://a.example/?a=1&amp;b=2 </link><dc:creator><![CDATA[a < b]]></dc:creator>
  <description>&lt;p>one&lt;/p>&lt;p>&lt;a href="/x">two&lt;/a>&lt;/p></description></item></channel></rss>`;
const ATOM =
  '<feed xmlns="urn:atom"><entry><link href="/1"/><content type="xhtml"><p>a</p><p>b</p></content></entry></feed>';
const SITEMAP = '<?xml version="1.0"?><urlset xmlns="urn:s"><url><loc>https://a.example/1</loc></url></urlset>';

// prettier-ignore
cases("XML", [
  ["RSS", '<rows css="item"/><key id="t" css="title"/><key id="link" css="link"/><key id="by" css="dc\\:creator"/>', RSS, [["Q&A 中", "https://a.example/?a=1&b=2", "a < b"]]],
  ["HTML in RSS", '<key id="t" xpath="//description"/><key id="h" css="description" type="html" remove="p:first-child"/>', RSS, [["one\ntwo", `<p><a href="${SITE}/x">two</a></p>`]]],
  ["entities in CDATA", '<key id="a" css="a"/><key id="b" css="b"/>', "<rss><a><![CDATA[It&#8217;s&nbsp;so]]></a><b>&amp;lt;</b></rss>", [["It’s so", "&lt;"]]],
  ["RSS by markers", '<key id="by" start="<dc:creator>" end="</dc:creator>"/>', RSS, [["a < b"]]],
  ["Atom", '<rows xpath="/feed/entry"/><key id="link" css="link"/><key id="c" css="content"/>', ATOM, [[`${SITE}/1`, "a\nb"]]],
  ["a gzipped sitemap", '<rows css="loc"/><key id="url"/>', gzipSync(SITEMAP), [["https://a.example/1"]]],
  ["XML by its content type", '<key id="v" css="Data > link"/>', "<Data><link>a</link></Data>", [["a"]], { contentType: "text/xml" }],
  ["XHTML is HTML", '<key id="v" css="tbody td"/>', '<?xml version="1.0"?><html xmlns="urn:x"><table><tr><td>a&nbsp;b</td></tr></table></html>', [["a b"]]],
]);

test.each([
  ["commas", 'code,name\n000001,"A, ""B"""\n'],
  ["semicolons, a BOM and CRLF", '\ufeffcode;name\r\n\r\n000001;"A, ""B"""\r\n;\r\n'],
  ["tabs", 'code\tname\n000001\tA, "B"'],
  ["a title and Excel's separator line", 'sep=;\nShares\n\nCode ; NAME\n000001;"A, ""B"""'],
  ["a fence around it", '```csv\ncode,name\n000001,"A, ""B"""\n```\n'],
  ["a title and one row", 'Shares, all\r\ncode;name\r\n000001;"A, ""B"""'],
  ["Ctrl-Z at its end", 'code,name\r\n000001,"A, ""B"""\r\n\x1a'],
  ["a column twice", 'code,name,code\n000001,"A, ""B""",x'],
  ["UTF-16", Buffer.from('\ufeffcode\tname\r\n000001\tA, "B"\r\n', "utf16le")],
])("reads a CSV with %s", async (_name, page) => {
  const { rows } = await extract(
    '<rows csv="true"/><key id="code" json="$.code"/><key id="name" json="$.name"/>',
    page,
  );
  expect(rows).toEqual([{ code: "000001", name: 'A, "B"' }]);
});

test("a gzip file may not unpack to more than maxsize", async () => {
  const read = (length) =>
    extract('<key id="k" regex="a"/>', gzipSync("a".repeat(length)), { params: '<http maxsize="1KB"/>' });
  expect((await read(1024)).rows).toEqual([{ k: "a" }]);
  await expect(read(1025)).rejects.toMatchObject({ code: "maxsize", message: expect.stringContaining("maxsize") });
});

test("a value that an unquoted delimiter cuts short draws a warning", async () => {
  const { warnings } = await extract('<rows csv="true"/><key id="v" json="$.url"/>', "id,url\n1,/a,\n2,/b?ids=1,2\n");
  expect(warnings).toEqual([expect.stringContaining('"2 | /b?ids=1 | 2" has more values')]);
});

test("an XML element has only the attributes that are written", async () => {
  expect((await extract('<key id="k" css="a@constructor"/>', "<rss><a/></rss>")).rows).toEqual([]);
});

test("one wanted column is enough to find the header below a title", async () => {
  const { rows } = await extract('<rows csv="true"/><key id="v" json="$.venue"/>', "Ours\n\ncity,venue\nGhent,Hall\n");
  expect(rows).toEqual([{ v: "Hall" }]);
});

test("a CSV of one column keeps its commas, and a column that it lacks is named", async () => {
  const body = '<rows csv="true"/><key id="a" json="$.word"/><key id="b" json="$.wrod"/>';
  const { rows, warnings } = await extract(body, "word\na,b\nc;d\n");
  expect(rows.map(({ a }) => a)).toEqual(["a,b", "c;d"]);
  expect(warnings).toEqual(['filter "f" reads a CSV that has no column "wrod"; did you mean "word"?']);
});

test.each([
  ['css="tr"', "<table><tr><td>1<td>2</table>", '<rows css="td"/><key id="v"/>', ["1", "2"]],
  ['css="p" all="true"', "<p><b>1</b><p><b>2</b>", '<key id="v" css="b"/>', ["1", "2"]],
  ['css="p"', "<p><img src=/1></p>", '<key id="v" css="img@src"/>', [`${SITE}/1`]],
  ['css="p" remove="b:first-child"', "<p><b>1</b><b>2</b>", '<key id="v" css="b"/>', ["2"]],
  ['css="p@data-x"', '<p data-x="{&quot;a&quot;:1}">', '<key id="v" json="$.a"/>', ["1"]],
  ['css="script"', '<script>{"a":"<b>1</b>"}</script>', '<key id="v" json="$.a"/>', ["<b>1</b>"]],
  ['json="$.html"', '{"html":"<li>1</li><li>2</li>"}', '<rows css="li"/><key id="v"/>', ["1", "2"]],
  ['json="$.data"', '{"data":{"id":12345678901234567890}}', '<key id="v" json="$.id"/>', ["12345678901234567890"]],
  ['css="description"', RSS, '<key id="v" css="a@href"/>', [`${SITE}/x`]],
  ['css="p" type="text"', "<p>https://a.example/", '<key id="v" regex="//(.)"/>', ["a"]],
  ['css="p"', "<p>https://a.example/", '<key id="v"/>', undefined],
])("a filter reads the source behind %s in %s", async (settings, page, body, expected) => {
  const { rows } = await extract(`<key id="k" ${settings}/>`, page, {
    below: `<filter id="g" in="f.k">${body}</filter>`,
  });
  expect(rows[0].g?.map(({ v }) => v)).toEqual(expected);
});

test.each([
  ["<follow/>", "links", ["/a", "/c/1"]],
  ['<follow regex="/c/"/>', "links", ["/c/1"]],
  ['<follow css="nav"/>', "links", ["/a"]],
  ['<page css="nav"/>', "next", ["/a"]],
  [`<page start='next href="' end='"'/>`, "next", ["/c/1"]],
])("%s leads on", async (element, property, paths) => {
  const page = `<nav><a href=/a#x></a><a href=/a></a></nav><a next href="/c/1"></a><a href=/i.png></a><a href=//b.example/c/></a>`;
  expect((await extract(element + A, page))[property]).toEqual(paths.map((path) => SITE + path));
});

test("a pager's form is read as a browser would submit it", async () => {
  const page = `<form id=f method=post action=go><input type=hidden name=state value=s><input name=off disabled>
    <input type=checkbox name=no><input type=checkbox name=yes checked><textarea name=t>a&amp;b</textarea>
    <select name=s><option>1<option selected>2</select><button name=b>Go</button></form><input form=f name=far value=x>`;
  const { form } = await extract(`<page form="#f"/>${A}`, page);
  expect(form).toMatchObject({ method: "POST", url: `${SITE}/dir/go` });
  expect(Object.fromEntries(form.fields)).toEqual({ state: "s", yes: "on", t: "a&b", s: "2", far: "x" });
});

test("markup nested deeper than 5,000 is refused by name", async () => {
  expect(
    table(await extract('<key id="k" xpath="string(/*[not(//b/following::*)])"/>', `${"<span>".repeat(4990)}<b>x`)),
  ).toEqual([["x"]]);
  await expect(extract('<key id="k" css="b"/>', "<span>".repeat(5001))).rejects.toThrow("deeper than 5000");
});

// Each would outlast the test's time limit if it were quadratic.
test.each([
  ['start="a(*)a(*)a(*)b" end="c"', "", "a", ""],
  ['start="a" end="b" all="true"', "", "a", ""],
  ['json="$.a"', "cb([", "'\\", ""],
  ['json="$.a"', "cb([", "/* ", "])"],
  ['json="$.a"', "[1234567890123456", '\\"', ""],
  ['css="p" type="number"', "<p>1", ",1", ""],
  ['css="p" type="date"', "<p>", "1 ", ""],
  ['css="p" type="html"', '<p><img srcset="a,', "  ", ',">'],
  ['css="div" type="markdown"', "<div><pre>a", "  ", "b"],
  ['css="a"', "<rss><a>", "&lt;p ", "</a></rss>"],
])("%s takes linear time on %s%s…", async (settings, head, unit, tail) => {
  const { rows } = await extract(
    `<key id="first" regex="."/><key id="k" ${settings}/>`,
    head + unit.repeat(500_000) + tail,
  );
  expect(rows).toHaveLength(1);
});
