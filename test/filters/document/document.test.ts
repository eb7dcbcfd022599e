// The fixtures are three small invented documents, saved in each format by LibreOffice. The locked ones have the password "pw".
import { randomBytes } from "node:crypto";
import { readFileSync } from "node:fs";
import { gunzipSync } from "node:zlib";
import { strToU8, zipSync } from "fflate";
import { expect, onTestFinished, test, vi } from "vitest";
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
