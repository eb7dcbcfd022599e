// The fixtures are three small invented documents, saved in each format by LibreOffice. The locked ones have the password "pw".
import { randomBytes } from "node:crypto";
import { readFileSync } from "node:fs";
import { gunzipSync } from "node:zlib";
import { strToU8, zipSync } from "fflate";
import { expect, onTestFinished, test, vi } from "vitest";
import { textOfPages } from "../../../filters/document/pdf-text.ts";
import { readDocument } from "../../../filters/document/read-document.ts";
import { describeWith, findProgram } from "../../support/needs.ts";
import { pdfWithStandardMap } from "../../support/pdf.ts";
import { answer, linksTo, serve } from "../../support/site.ts";
import { workspace } from "../../support/workspace.ts";

const fixture = (name) => gunzipSync(readFileSync(new URL(`fixtures/${name}.gz`, import.meta.url)));
const NOTICE = "河道清淤通知\n工期三十天，自三月起。\nCafé & quay stay open.";
const PLAN = { title: "水闸改造方案", text: "水闸改造方案\nBudget 预算" };
const LEVELS = { title: "站名 水位", text: "站名 水位\n东闸 3.25\n备注" };

test.each([
  ["notice.pdf", { title: "清淤通知（正式稿）", text: NOTICE }],
  ["notice.docx", { title: "清淤通知（正式稿）", text: NOTICE }],
  ["notice.doc", { title: "河道清淤通知", text: NOTICE }],
  ["plan.pptx", PLAN],
  ["levels.xlsx", LEVELS],
])("reads %s, whatever it is called", async (name, expected) => {
  expect(await readDocument(fixture(name), "download.do")).toEqual({ kind: name.split(".")[1], ...expected });
});

test.each([
  [
    "a PDF with a standard Chinese map",
    pdfWithStandardMap("分布式采集"),
    { kind: "pdf", title: "分布式采集", text: "分布式采集" },
  ],
  ["a web page named .doc", Buffer.from("<html><title>T</title><p>a<p>b"), { kind: "html", title: "T", text: "a\nb" }],
  [
    "UTF-16 text",
    Buffer.from("\ufeff标题\r\n\r\n正文", "utf16le"),
    { kind: "text", title: "标题", text: "标题\n正文" },
  ],
])("reads %s", async (_, bytes, expected) => {
  expect(await readDocument(bytes, "file.doc")).toEqual(expected);
});

test.each([
  ["关于开展检查的通知", 2, "关于开展检查的通知"],
  ["通知", 12, "通知"],
  ["附件１：名单", 6, "附件１：名单"],
  ["甲乙丙", 40, "甲 乙 丙"],
])("reads %s, spaced out by %d points in a PDF", async (written, spacing, text) => {
  expect((await readDocument(pdfWithStandardMap(written, spacing), "a.pdf")).text).toBe(text);
});

test.each([
  ["\u2ed3江\u2f24桥的\u2ecb辆与居\u2ea0", "长江大桥的车辆与居民"],
  ["\u2ec4\u2ed4 \u2ee2\u2ee5 \u2ef0\u2ef3", "西门 马鱼 龙龟"],
  ["开\u2f3e", "开户"],
  ["開\u2f3e", "開戶"],
  ["2 0 2 6 年 \u2f2f 作", "2026年工作"],
  ["北京 上海 和 广州", "北京 上海 和 广州"],
  ["1 2 3 个 a b", "1 2 3 个 a b"],
  ["그 외 것", "그 외 것"],
])("a PDF's %s is %s", (str, text) => {
  expect(textOfPages([[{ str, x: 0, width: 9, fontSize: 9, hasEOL: false }]])).toBe(text);
});

const WORDS =
  "<w:body><w:p><w:r><w:t>清淤</w:t></w:r><w:r><w:t>通知</w:t></w:r></w:p><w:p><w:r><w:t>A &amp; B</w:t></w:r></w:p></w:body>";

test.each([
  [
    "Excel 2003 XML",
    `<?xml version="1.0"?><?mso-application progid="Excel.Sheet"?><Workbook xmlns="urn:schemas-microsoft-com:office:spreadsheet">
      <DocumentProperties><Title>水位</Title></DocumentProperties><Worksheet><Table><Row><Cell><ss:Data>东<B>闸</B>口</ss:Data></Cell>
      <Cell><Data>3.25</Data><Comment><ss:Data>note</ss:Data></Comment></Cell></Row><Row><Cell><Data>2026-03-01T00:00:00.000</Data></Cell></Row></Table></Worksheet></Workbook>`,
    { kind: "xls", title: "水位", text: "东闸口 3.25\n2026-03-01" },
  ],
  [
    "Word 2003 XML",
    `<w:wordDocument xmlns:w="http://schemas.microsoft.com/office/word/2003/wordml"><w:binData>AAAA</w:binData>${WORDS}</w:wordDocument>`,
    { kind: "doc", title: "清淤通知", text: "清淤通知\nA & B" },
  ],
  [
    "a docx in one XML file",
    `<?xml version="1.0"?><pkg:package xmlns:pkg="http://schemas.microsoft.com/office/2006/xmlPackage"><pkg:part pkg:name="/word/document.xml"><pkg:xmlData>
      <w:document xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main">${WORDS}</w:document></pkg:xmlData></pkg:part></pkg:package>`,
    { kind: "docx", title: "清淤通知", text: "清淤通知\nA & B" },
  ],
  [
    "a single-file web page",
    `MIME-Version: 1.0\r\nContent-Type: multipart/related; boundary="b"\r\n\r\n--b\r\nContent-Transfer-Encoding: quoted-printable\r\nContent-Type: text/html; charset="gb2312"\r\n\r\n<p class=3Da>=CD=A8=\r\n=D6=AA</p>\r\n--b\r\nContent-Type: image/png\r\n\r\nAAAA\r\n--b--`,
    { kind: "html", title: "通知", text: "通知" },
  ],
])("reads %s under an old name", async (_, text, expected) => {
  expect(await readDocument(Buffer.from(text), "export.doc")).toEqual(expected);
});

describeWith(
  "old PowerPoint and Excel files",
  { found: findProgram("soffice"), install: "libreoffice-impress and libreoffice-calc" },
  () => {
    test.concurrent.each([
      ["plan.ppt", PLAN],
      ["levels.xls", LEVELS],
    ])("reads %s", async (name, expected) => {
      expect(await readDocument(fixture(name), name)).toEqual({ kind: name.split(".")[1], ...expected });
    });
  },
);

test("says what to install for an old Excel file", async () => {
  vi.stubEnv("PATH", "/nonexistent");
  onTestFinished(() => void vi.unstubAllEnvs());
  await expect(readDocument(fixture("levels.xls"), "levels.xls")).rejects.toThrow(/levels\.xls.*libreoffice-calc/);
});

function zipThatClaims(size) {
  const zip = Buffer.from(zipSync({ "word/document.xml": randomBytes(700_000) }));
  zip.writeUInt32LE(size, zip.indexOf("PK\x01\x02") + 24);
  return zip;
}

test.each([
  ["locked.pdf", fixture("locked.pdf"), /password/],
  ["locked.doc", fixture("locked.doc"), /password/],
  ["locked.docx", fixture("locked.docx"), /password/],
  ["half.pdf", fixture("notice.pdf").subarray(0, 300), /damaged/],
  ["half.docx", fixture("notice.docx").subarray(0, 2000), /damaged/],
  ["half.doc", fixture("notice.doc").subarray(0, 2000), /cut short|damaged/],
  ["error.pdf", Buffer.from("<h1>Please sign in</h1>"), /error page/],
  ["photos.zip", zipSync({ "a.txt": strToU8("a") }), /archive/],
  ["bomb.docx", zipThatClaims(600 * 1024 * 1024), /over 500 MB/],
  ["logo.png", Buffer.from("89504e470d0a1a0a0000000d", "hex"), /is no PDF/],
])("refuses %s by name", async (name, bytes, reason) => {
  const { message } = await readDocument(bytes, `https://site.example/files/${name}?v=1`).catch((error) => error);
  expect(message).toContain(`document ${name}:`);
  expect(message).toMatch(reason);
});

test("in a rule, each attachment is downloaded once and read, and a broken one fails alone", async () => {
  const file = (bytes) => answer(200, { "content-type": "application/octet-stream" }, bytes);
  const site = await serve({
    "/": linksTo("/a", "/b", "/locked.pdf"),
    "/a": file(pdfWithStandardMap("水位公报")),
    "/b": file(fixture("notice.docx")),
    "/locked.pdf": file(fixture("locked.pdf")),
  });
  const { records, problems } = await workspace().run(
    `<task id="t"><filter id="list" in="${site.url}/"><rows css="a"/><key id="file" css="@href" type="file"/></filter>
      <filter id="doc" in="list.file" class="document"/></task>`,
    { status: "failed" },
  );
  expect(records.map(({ file: stored, text }) => [stored.split(".").at(-1), text]).sort()).toEqual([
    ["docx", NOTICE],
    ["pdf", "水位公报"],
  ]);
  expect(problems).toEqual([expect.objectContaining({ code: "encrypted-document", url: `${site.url}/locked.pdf` })]);
  expect(site.paths().sort()).toEqual(["/", "/a", "/b", "/locked.pdf"]);
});
