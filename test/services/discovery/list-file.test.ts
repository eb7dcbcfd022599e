import { buffer } from "node:stream/consumers";
import iconv from "iconv-lite";
import { expect, test } from "vitest";
import { encodeList, LIST_FORMATS, readListFile } from "../../../services/discovery/list-file.ts";

const WORDS = ["太阳能电池", "solar, cheap", "风力发电"];
const LINES = WORDS.join("\r\n");
const URLS = ["https://a.example/x?ids=1,2", "https://b.example/"];
const read = async (kind, name, content, column?) => readListFile(kind, { name, bytes: Buffer.from(content), column });

test.each([
  ["a BOM, CRLF and blank lines", "a.txt", `\ufeff\r\n${LINES}\r\n  \r\n`],
  ["UTF-16", "a.txt", iconv.encode(LINES, "utf16le", { addBOM: true })],
  ["GBK", "a.txt", iconv.encode(LINES, "gbk")],
  ["old Mac line ends and a comment", "a.txt", `# mine\r${WORDS.join("\r")}`],
  ["a header over one column", "a.csv", '关键词\n太阳能电池\n"solar, cheap"\n风力发电\n'],
  ["no header, and empty cells", "a.csv", '太阳能电池,,\n"solar, cheap",,\n,,\n风力发电,,\n'],
  ["semicolons and a title", "a.csv", "My list;\nNo;Keyword\n1;太阳能电池\n2;solar, cheap\n;\n3;风力发电"],
  ["Excel's Unicode text", "a.txt", iconv.encode(`keyword\tn\r\n${WORDS.join("\t1\r\n")}\t2`, "utf16")],
  ["a table on standard input", "-", `n;"keyword"\n1;${WORDS.join("\n1;")}`],
  ["a column by its name", "a.csv", `Begriff;n\n${WORDS.join(";1\n")};1`, "begriff"],
  ["a column by its number", "a.csv", `1;${WORDS.join("\n2;")}`, "2"],
])("reads keywords with %s", async (_, name, content, column) => {
  expect(await read("keywords", name, content, column)).toEqual(WORDS);
});

test.each([
  ["a.txt", URLS.join("\n")],
  ["a.csv", `URL\n${URLS.join("\n")}`],
  ["a.csv", `Name;Seite\nA;${URLS[0]}\nB;${URLS[1]}`],
  ["a.csv", `name,address,URL\nA,1 High St,"${URLS[0]}"\nB,2 Low St,${URLS[1]}`],
])("reads addresses from %s: %j", async (name, content) => {
  expect(await read("urls", name, content)).toEqual(URLS);
});

test("a comma that may be part of an address is not guessed at", async () => {
  await expect(read("urls", "a.csv", URLS.join("\n"))).rejects.toThrow("end the file's name in .txt");
});

test("a header's word further down a list is a keyword", async () => {
  expect(await read("keywords", "a.txt", "sql\nquery\nkeyword\nindex")).toEqual(["sql", "query", "keyword", "index"]);
});

test.each([
  ["a.csv", "Begriff;Anzahl\nsolar;3", undefined, /does not say which column.*Begriff \| Anzahl/],
  ["a.csv", "keyword,n\nsolar,3", "word", /has no column "word"/],
  ["a.csv", "solar,3", "7", /has no column "7"/],
  ["a.xls", Buffer.from("d0cf11e0a1b11ae1", "hex"), undefined, /save it as/],
  ["a.xlsx", Buffer.from("504b0304ffff", "hex"), undefined, /cannot read a.xlsx/],
])("refuses %s: %j", async (name, content, column, message) => {
  await expect(read("keywords", name, content, column)).rejects.toThrow(message);
});

test.each(LIST_FORMATS)("an export as %s is imported unchanged", async (format) => {
  const values = ["query", ...WORDS, '=sum "a"', "-b; c", "#tag", "007"];
  const bytes = await buffer(encodeList("keywords", values, format));
  expect(await read("keywords", `a.${format}`, bytes)).toEqual(values);
});
