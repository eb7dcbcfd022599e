import fc from "fast-check";
import iconv from "iconv-lite";
import { expect, test } from "vitest";
import { addElement, changeSettings } from "../../../authoring/rule-text/edits.ts";
import { decodeRuleFile } from "../../../authoring/rule-text/encoding.ts";
import { RuleText } from "../../../authoring/rule-text/rule-text.ts";
import { compile, ruleWith } from "./support.ts";

const KEY = { task: "t", filter: "f", part: "key", key: "k" };
const change = (inside, settings) => changeSettings(new RuleText(ruleWith(inside)), KEY, settings).text;

test.each([
  [`<KEY id="k"  CSS = '.a' /><!-- why -->`, { css: ".b" }, `<KEY id="k"  CSS = '.b' /><!-- why -->`],
  ['<key id="k" start="a" end="b"/>', { start: '<i class="x">' }, `<key id="k" start='&lt;i class="x">' end="b"/>`],
  [
    '<key id="k" start="a" end="b" type="date"/>',
    { css: "i", start: null, end: null },
    '<key id="k" css="i" type="date"/>',
  ],
  [
    "<keys><key><id>k</id><start> <![CDATA[</start>]]> </start></key></keys>",
    { start: "<b>" },
    "<keys><key><id>k</id><start> <![CDATA[<b>]]> </start></key></keys>",
  ],
  ["<key><id>k</id><end>&lt;/a&gt;</end></key>", { end: "</b>" }, "<key><id>k</id><end>&lt;/b&gt;</end></key>"],
  ["<key><id>k</id><css>\r\n  a\r\n</css></key>", { css: "b" }, "<key><id>k</id><css>\r\n  b\r\n</css></key>"],
  [
    "<key>\r\n <id>k</id>\n <start>a</start>\r\n <end>b</end>\r\n</key>",
    { css: "i", start: null, end: null, type: "url" },
    "<key>\r\n <id>k</id>\n <css>i</css>\r\n <type>url</type>\r\n</key>",
  ],
])("changes %j in its own spelling", (before, settings, after) => {
  expect(change(before, settings)).toBe(ruleWith(after));
});

test.each([
  ['\n  <key id="k" css="a"/> <!-- k -->\n', "key", '\n  <key id="k" css="a"/> <!-- k -->\n  <key css="b"/>\n'],
  ['\r\n\t<key id="k" css="a"/>\r\n', "rows", '\r\n\t<rows css="b"/>\r\n\t<key id="k" css="a"/>\r\n'],
  ["<keys><key><id>k</id></key></keys>", "key", "<keys><key><id>k</id></key><key><css>b</css></key></keys>"],
])("adds to %j a %s", (before, name, after) => {
  expect(addElement(new RuleText(ruleWith(before)), KEY, name, { css: "b" }).text).toBe(ruleWith(after));
});

test("any marker is read back as it was given", async () => {
  const marker = fc
    .array(fc.constantFrom("<", ">", "&", "&amp;", '"', "'", "]]>", " ", "\n", "a", "价", "<!--", "${env.HOME}"), {
      maxLength: 6,
    })
    .map((parts) => `x${parts.join("")}`);
  const spelling = fc.constantFrom(
    '<key id="k" start="a"/>',
    "<key><id>k</id><start><![CDATA[a]]></start></key>",
    "<key><id>k</id><start>&lt;</start></key>",
    "<key><id>k</id></key>",
  );
  const property = fc.asyncProperty(spelling, marker, async (inside, start) => {
    expect((await compile(change(inside, { start }))).filters[0].keys[0].attempts[0].cut.start).toBe(start);
  });
  await fc.assert(property, { seed: 1, numRuns: 150 });
});

test.each([
  ["utf-8", "\ufeff"],
  ["utf-16le", "\ufeff"],
  ["utf-16be", "\ufeff"],
  ["gbk", '<?xml version="1.0" encoding="GB2312"?>'],
  ["gb18030", ""],
  ["big5", '<?xml version="1.0" encoding="Big5"?>'],
])("keeps a file in %s", (encoding, head) => {
  const bytesWith = (css) =>
    iconv.encode(`${head}<!-- 新聞 -->\r\n${ruleWith(`<key id="k" css="${css}"/>`)}`, encoding);
  const file = decodeRuleFile(bytesWith("a"));
  expect(file.encode(changeSettings(new RuleText(file.text), KEY, { css: ".中" }).text)).toEqual(bytesWith(".中"));
});

test("writes as a reference what the file's encoding lacks", () => {
  const file = decodeRuleFile(Buffer.from('<?xml version="1.0" encoding="ISO-8859-1"?><a>é</a>', "latin1"));
  expect(file.encode("é中<![CDATA[中]]>").toString("latin1")).toBe("é&#20013;<![CDATA[]]>&#20013;<![CDATA[]]>");
});
