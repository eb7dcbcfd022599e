import { Readable } from "node:stream";
import { buffer } from "node:stream/consumers";
import iconv from "iconv-lite";
import { describe, expect, test } from "vitest";
import { encodeRecords } from "../../../adapters/files/export.ts";
import Stock from "../../../filters/stock/stock.ts";
import { runClass } from "../../support/filter-class.ts";
import { workspace } from "../../support/workspace.ts";

const shipped = new Stock();
const page = (body) => `<!doctype html><title>今日股评：贵州茅台可以买入</title><body>${body}`;
const table = (...rows) => `<table>${rows.map((row) => `<tr><td>${row.split("|").join("<td>")}`).join("")}</table>`;

test.each([
  [
    "a table",
    page(table("代码|名称|点评", "000001|平安银行|<p>金叉，买入</p>", "600036|招商银行|破位，减仓")),
    "000001 buy, 600036 sell",
  ],
  [
    "a table of ratings",
    page(table("机构|股票名称|上次评级|最新评级|成交量", "中信证券|比亚迪|买入|中性|600036")),
    "002594 watch",
  ],
  ["a table that lays out prose", page(table("菜单|万科A破位，减仓<br>比亚迪走强，持有")), "000002 sell, 002594 hold"],
  ["paragraphs", page("<p>欢迎光临<p>万科A破位，<b>减仓</b>。<p>比亚迪走强，持有。"), "000002 sell, 002594 hold"],
  [
    "headings",
    page("<h3>万科A</h3><p>跌破年线。<p>建议减仓。<h3>比亚迪</h3><p>可持有。<h3>其他</h3><p>请关注"),
    "000002 sell, 002594 hold",
  ],
  ["several comments under one title", page("<h1>比亚迪吧</h1><li>可以低吸<li>不宜追高"), "002594 buy, 002594 watch"],
  ["a comment without a stock", page("<p>放量突破年线，可逢低吸纳<p>欢迎关注"), "null buy"],
  [
    "a page without comments",
    page("<nav>比亚迪涨停</nav><p>万科A<p>免责声明：股价下跌，请注意风险<script>'茅台可买入'</script>"),
    "",
  ],
  ["the text of a key", "今天天气不错", "null null"],
  ["the markup of a key", "<td>600036</td><td>不宜&#x8FFD;高</td>", "600036 watch"],
  ["lines of plain text", "600036 持有\r\n\r\n000002 减仓\r\n", "600036 hold, 000002 sell"],
  ["nothing", " ", ""],
])("finds the comments in %s", async (_, source, expected) => {
  const { rows } = await runClass(shipped, source);
  expect(rows.map(({ code, action }) => `${code} ${action}`).join(", ")).toBe(expected);
});

const sheet = (...rows) => buffer(encodeRecords("xlsx", Object.keys(rows[0]), Readable.from(rows), () => undefined));

test.each([
  ["codes without their zeros", "代码,点评\r\n2415,可以低吸\r\n,\r\n1,建议减仓", "002415 buy, 000001 sell"],
  ["a title and semicolons", "万科A今日破位\n\nCode;Comment\n2415;可以低吸", "002415 buy"],
  ["a line break in a cell", 'id,text\n600036,"比亚迪破位，\n建议减仓"', "002594 sell"],
  ["brokers and earlier ratings", "机构\t股票名称\t上次评级\t最新评级\n中信证券\t比亚迪\t买入\t中性", "002594 watch"],
  [
    "markup in some lines",
    "万科A&nbsp;减仓\n可以低吸<b>比亚迪</b>\n持有招商银行",
    "000002 sell, 002594 buy, 600036 hold",
  ],
  ["a comment that begins like a header", "股票涨了,建议持有\n万科A破位,建议减仓", "null hold, 000002 sell"],
  ["a workbook", sheet({ 代码: 2415, 点评: "可以低吸" }), "002415 buy"],
])("reads a saved file with %s", async (_, content, expected) => {
  const { rows } = await runClass(shipped, await content, { url: "file:///comments.csv" });
  expect(rows.map(({ code, action }) => `${code} ${action}`).join(", ")).toBe(expected);
});

describe("options", () => {
  function stockWith(files, options = {}) {
    const { dir, write } = workspace();
    for (const [name, content] of Object.entries(files)) write(`${name}.txt`, content);
    return new Stock(
      { ...Object.fromEntries(Object.keys(files).map((name) => [name, `${name}.txt`])), ...options },
      dir,
    );
  }

  test.each([
    [{ features: "up: 老鸭头 # a pattern" }, {}, "老鸭头，金叉", { features: ["老鸭头", "金叉"], trend: "up" }],
    [{ features: "up: 老鸭头" }, { replace: "features" }, "老鸭头，金叉", { features: ["老鸭头"] }],
    [{ features: "\ufeffterm,trend\r\n老鴨頭,UP\r\n" }, {}, "老鸭头", { trend: "up" }],
    [{ features: "Mine;\nTrend;Term;Note\nup;老鸭头;形态\n" }, {}, "形态，老鸭头", { features: ["老鸭头"] }],
    [{ combinations: "first,second,label\n砸穿,铁底,ｄｏｗｎ" }, {}, "砸穿了铁底", { trend: "down" }],
    [{ combinations: "down: 砸穿 + 铁底" }, {}, "砸穿了铁底", { features: ["砸穿了铁底"], trend: "down" }],
    [{ advice: iconv.encode("sell：脚底抹油　溜之大吉", "gbk") }, {}, "不要脚底抹油", { action: "hold" }],
    [{ features: "none ignored: 反弹琵琶" }, {}, "反弹琵琶，金叉", { features: ["金叉"] }],
    [{ grammar: "wide-negation: 甭" }, {}, "甭追高", { action: "watch", advice: "甭追高" }],
    [{ grammar: "\ufeffWide-Negation,千萬甭,,\r\n,,\r\n" }, {}, "千万甭追高", { action: "watch" }],
    [{ grammar: "others: -机构 # they advise here" }, {}, "机构减仓", { action: "sell" }],
    [{ grammar: String.raw`done-after: \d{1,2}成` }, {}, "加仓3成", { action: null }],
    [{ grammar: "business: 茶饮" }, {}, "今天岚湫茶饮涨停", { name: "岚湫茶饮" }],
    [{ advice: "none: 关注" }, {}, "值得关注", { action: null }],
    [{ shares: "证券代码;证券简称\n42;青禾园" }, {}, "青禾园涨停", { code: "000042", name: "青禾园" }],
    [{ shares: "code,name\n600001.SH,青禾园" }, { replace: "shares" }, "比亚迪涨停", { code: null }],
  ])("%j with %j reads %s", async (files, options, text, expected) => {
    expect((await runClass(stockWith(files, options), text)).rows).toMatchObject([expected]);
  });

  test("a list may be a workbook", async () => {
    const stock = stockWith({
      shares: await sheet({ 代码: 42, 名称: "青禾园" }),
      advice: await sheet({ 词语: "开溜", 标签: "sell" }),
    });
    expect((await runClass(stock, "青禾园，建议开溜")).rows).toMatchObject([{ code: "000042", action: "sell" }]);
  });

  test.each([
    [{ advice: "buy: 上船\n下船" }, {}, "advice.txt:2: a line needs one label of buy, hold, sell, watch, none"],
    [{ combinations: "up: 突破" }, {}, "combinations.txt:1: write terms on both sides of one +"],
    [{ advice: Buffer.from("d0cf11e0a1b11ae1", "hex") }, {}, "advice.txt: it is not plain text, CSV or .xlsx"],
    [{ grammar: "negaton: 甭" }, {}, 'grammar.txt:1: there is no list "negaton"; did you mean "negation"?'],
    [{ grammar: "\nmodal: (快" }, {}, 'grammar.txt:2: "(快" is neither a word nor a regular expression'],
    [{ grammar: "modal: {nothing}" }, {}, 'grammar.txt:1: there is no list "nothing"'],
    [{ grammar: "wide-negation: {negation}" }, {}, "contains itself"],
    [{ grammar: "modal: -甭" }, {}, 'grammar.txt:1: "modal" has no entry "甭" to take out'],
    [{ grammar: "甭" }, {}, "grammar.txt:1: write the name of a list and its words"],
    [{ grammar: "# none" }, {}, "grammar.txt: it has no words"],
    [{ advice: "\n" }, {}, "advice.txt: it has no terms"],
    [{ features: "version: 1\n# up: 涨停" }, { replace: "features" }, "features.txt: it has no terms"],
    [{ features: "version: 2" }, {}, "only version 1"],
    [{ shares: "a,b\n1,2" }, {}, 'the columns "code" and "name"'],
    [{ shares: "code,name\nx,青禾园" }, {}, '"x,青禾园" is not a code and a name'],
    [{}, { advice: "gone.txt" }, "gone.txt: it cannot be opened"],
    [{}, { advise: "a.txt" }, 'there is no option "advise"'],
    [{}, { replace: "advice" }, "also give its file"],
    [{}, { replace: "all" }, '"replace" takes features'],
  ])("refuses %j with %j", (files, options, message) => {
    expect(() => stockWith(files, options)).toThrow(message);
  });
});
