import iconv from "iconv-lite";
import { expect, test } from "vitest";
import { encodeForm, resolveAddress } from "../../../engine/web/address.ts";
import { decodeText } from "../../../engine/web/charset.ts";

const TEXTS = [
  ["gb18030", "gb2312", "今天沪深两市成交量明显放大，银行板块领涨。"],
  ["big5", "Big5", "今天台北股市開高走低，電子類股表現疲弱。"],
  ["shift_jis", "Shift_JIS", "今日の東京は晴れ、午後から風が強くなります。"],
  ["euc-jp", "EUC-JP", "今日の東京は晴れ、午後から風が強くなります。"],
  ["euc-kr", "ks_c_5601-1987", "오늘 서울의 날씨는 맑고 바람이 강하게 불겠습니다."],
  ["windows-1251", "cp1251", "Сегодня в городе открылась новая библиотека."],
  ["windows-1253", "windows-1253", "Σήμερα άνοιξε στην πόλη η νέα βιβλιοθήκη."],
  ["windows-1255", "windows-1255", "היום נפתחה בעיר הספרייה החדשה לילדים."],
  ["windows-1256", "windows-1256", "افتتحت اليوم في المدينة مكتبة جديدة للأطفال."],
  ["windows-1252", "ISO-8859-1", "As informações custam 5 € – “não há promoções”."],
];
const PADDING = `<script>${"var a = 1;\n".repeat(3000)}</script>`;

test.each(TEXTS)("%s is read however it is labelled", (charset, label, text) => {
  const cases = [
    [`text/html; charset=${label}`, ""],
    [`text/html;charset="${label}"`, `<meta charset="utf-8">`],
    ["text/html", `<meta charset=${label}>`],
    ["text/html", `<!-- <meta charset="koi8-r"> -->${PADDING}<META content='text/html; CHARSET=${label}'>`],
    ["text/xml", `<?xml version="1.0" encoding="${label}"?>`],
    ["text/html; charset=nonsense", ""],
    ["text/html; charset=utf-8", `<meta charset="${label}">`],
    ["text/html; charset=iso-8859-1", `<meta charset="${label}">`],
    ["text/html; charset=iso-8859-1", ""],
    ["text/html; charset=utf-8", ""],
    ["", ""],
    ["", PADDING],
  ];
  for (const [contentType, head] of cases) {
    for (const times of [1, 300]) {
      const html = head + `<p>${text}</p>`.repeat(times);
      const decoded = decodeText(iconv.encode(html, charset), contentType);
      expect(decoded.slice(-80), `${contentType} ${head.slice(0, 40)} ×${times}`).toBe(html.slice(-80));
    }
  }
  expect(decodeText(Buffer.from(text), `text/html; charset=${label}`)).toBe(text);
});

test.each([
  ["gb18030", "", "公告"],
  ["gb18030", "", "第1页 共3页"],
  ["gb18030", "", "朱镕基"],
  ["gb18030", "text/html; charset=gb2312", "镕𠮷€"],
  ["gb18030", "text/html; charset=gbk", "联通"],
  ["gb18030", "text/html; charset=gbk", "小说"],
  ["big5", "", "最新消息"],
  ["shift_jis", "", "ニュースリスト"],
  ["euc-kr", "", "공지사항"],
  ["windows-1252", "", "Größe"],
  ["windows-1252", "", "café"],
  ["windows-1252", "text/html; charset=iso-8859-1", "INFORMAÇÕES"],
  ["windows-1250", "text/html; charset=windows-1250", "Zażółć gęślą jaźń"],
  ["windows-1254", "text/html; charset=iso-8859-9", "Türkçe öğrenmek"],
  ["windows-1257", "text/html; charset=windows-1257", "Ačiū, Rīga"],
  ["utf-16le", "", "新闻"],
  ["utf-16be", "", "新闻"],
  ["utf-16le", "text/html; charset=utf-16", "新闻"],
  ["utf-8", "text/html; charset=utf-16", "新闻"],
])("a short page in %s, labelled %j: %s", (charset, contentType, text) => {
  expect(decodeText(iconv.encode(`<h1>${text}</h1>`, charset), contentType)).toBe(`<h1>${text}</h1>`);
});

test.each(["utf-8", "utf-16le", "utf-16be", "gb18030"])("the BOM of %s outranks the header", (charset) => {
  expect(decodeText(iconv.encode("\ufeff新闻", charset), "text/html; charset=big5")).toBe("新闻");
});

test("the rule's charset outranks everything", () => {
  expect(decodeText(iconv.encode("łódź", "windows-1250"), "text/html; charset=gbk", "windows-1250")).toBe("łódź");
});

test.each(["utf-8", "gb18030"])("a character that was cut in half costs %s only that character", (charset) => {
  const whole = iconv.encode(TEXTS[0][2], charset);
  const bytes = Buffer.concat([whole.subarray(0, 7), Buffer.from("...<p>"), whole]);
  for (const contentType of ["", `text/html; charset=${charset}`])
    expect(decodeText(bytes, contentType)).toContain(TEXTS[0][2]);
});

test.each([
  ["gbk", "股票 a&b", "%B9%C9%C6%B1+a%26b"],
  ["gb2312", "€😀", "%80%26%23128512%3B"],
  ["gb18030", "€😀", "%A2%E3%949%FC6"],
  ["big5", "許", "%B3%5C"],
  ["shift_jis", "表", "%95%5C"],
  ["euc-kr", "한", "%C7%D1"],
  ["windows-1251", "я中", "%FF%26%2320013%3B"],
  ["iso-8859-1", "€", "%80"],
  ["utf-16", "中", "%E4%B8%AD"],
])("a form in %s sends %s as %s", (charset, value, sent) => {
  expect(encodeForm([["q", value]], charset)).toBe(`q=${sent}`);
});

test.each([
  ["/新?q=股票#股", "gb18030", "http://h/%E6%96%B0?q=%B9%C9%C6%B1#%E8%82%A1"],
  ["?q=€😀", "gbk", "http://h/a/b?q=%80%26%23128512%3B"],
  ["?q=%B9%C9&flag&a=%zz", "gb18030", "http://h/a/b?q=%B9%C9&flag&a=%zz"],
  [" ../c\n ", "utf-8", "http://h/c"],
  ["file:///etc/hostname", "utf-8", null],
  ["javascript:void(0)", "utf-8", null],
])("the link %j on a page in %s", (link, charset, address) => {
  expect(resolveAddress(link, "http://h/a/b", charset)).toBe(address);
});
