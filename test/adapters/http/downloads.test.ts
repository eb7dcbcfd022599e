import { readdirSync, readFileSync, rmSync, statSync } from "node:fs";
import path from "node:path";
import { gzipSync } from "node:zlib";
import { expect, test, vi } from "vitest";
import { assetsIn } from "../../../engine/web/assets.ts";
import { answer, linksTo, serve } from "../../support/site.ts";
import { workspace } from "../../support/workspace.ts";
import { fetcherFor, inTurn, typed } from "./fetcher.ts";

const PNG = Buffer.from(
  "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8BQDwAEhQGAhKmMIQAAAABJRU5ErkJggg==",
  "base64",
);
const filesIn = (folder) =>
  readdirSync(folder, { recursive: true })
    .map((name) => path.join(folder, name))
    .filter((file) => statSync(file).isFile());

test.each([
  ["png", "/a.jpg", typed("image/jpeg", PNG)],
  ["png", "/a", typed("application/octet-stream", gzipSync(PNG), { "content-encoding": "gzip" })],
  ["pdf", "/get.do", typed("text/html", "\r\n%PDF-1.4\n")],
  ["svg", "/a", typed("text/plain", `<?xml version="1.0"?>\n<svg xmlns="x"/>`)],
  ["html", "/a.png", typed("image/png", "<!DOCTYPE html><html><p>No")],
  ["csv", "/get", typed("text/plain", "a,b", { "content-disposition": `attachment; filename="../t.CSV"` })],
  ["bin", "/run.sh", typed("application/x-sh", "true", { "content-disposition": "attachment; filename=x.sh" })],
  ["txt", "/empty", typed("text/plain", "")],
])("a file gets the extension %s (%s)", async (extension, link, route) => {
  const { download, filesFolder } = await fetcherFor(await serve({ [link]: route }));
  const { path: file } = await download(link);
  expect(path.relative(filesFolder, file)).toMatch(new RegExp(`^\\w\\w/\\w{32}\\.${extension}$`));
});

test("equal content is stored once, whatever it is called", async () => {
  const site = await serve({ "/a.txt": typed("text/plain", "a,b"), "/b.csv": typed("text/csv", "a,b") });
  const { download, filesFolder } = await fetcherFor(site);
  const [a, b] = await Promise.all([download("/a.txt"), download("/b.csv")]);
  expect([[a.path], [b.path]]).toEqual([filesIn(filesFolder), filesIn(filesFolder)]);
});

test("a file reaches the disk as it comes, and a broken or refused one leaves nothing", async () => {
  const site = await serve({
    "/file": inTurn(async (_request, response) => {
      response.writeHead(200, { "content-length": 9000 }).write("x".repeat(3000));
      await vi.waitFor(() => expect(statSync(filesIn(filesFolder)[0]).size).toBe(3000), { timeout: 20_000 });
      response.destroy();
    }, "whole"),
    "/huge": (_request, response) => void response.write("x".repeat(20_000)),
    "/captcha": "Captcha",
  });
  const { download, filesFolder } = await fetcherFor(site, `<http maxsize="10KB" retries="1" blocked="Captcha"/>`);
  await download("/file");
  await expect(download("/huge")).rejects.toThrow(/maxsize/);
  await expect(download("/captcha")).rejects.toThrow(/blocked/);
  expect(filesIn(filesFolder).map((file) => readFileSync(file, "utf8"))).toEqual(["whole"]);
});

test.each([
  [`<img src="http://h/1?a&amp;b">`, ["http://h/1?a&b"]],
  [`<video poster="http://h/1"><source src="http://h/2"></video>`, ["http://h/1", "http://h/2"]],
  [`<picture><source srcset="http://h/1 1x, http://h/2 2x"></picture>`, ["http://h/1"]],
  [
    `<a href="http://h/a.PDF?v=1">x</a><a href="http://h/get?f=a.xls">x</a>`,
    ["http://h/a.PDF?v=1", "http://h/get?f=a.xls"],
  ],
  [
    `<a href="http://h/1"><b>附件.docx</b>（12KB）</a><a href="http://h/2" download="">x</a>`,
    ["http://h/1", "http://h/2"],
  ],
  [`<a href="http://h.zip/a.html">next</a> a.pdf <img src="data:image/png;base64,AA">`, []],
])("the assets of %s", (html, urls) => {
  expect(assetsIn(html)).toEqual(urls);
});

test("assets point at their copies; one that fails keeps its address, with a warning", async () => {
  const site = await serve({
    "/": `<article><img src="/blank.gif" data-original="/lazy"><img src="/same" srcset="/big 2x"><img src="/same">
      <img src="/broken"><a href="/get?id=1">report.pdf</a><a href="/next">next</a></article>`,
    "/lazy": typed("image/png", PNG),
    "/same": typed("image/png", PNG),
    "/broken": answer(403),
    "/get": typed("application/pdf", "%PDF-1.4"),
  });
  const { run, dir } = workspace();
  const { records, messages } = await run(`<task id="t" files="saved"><filter id="f" in="${site.url}/">
    <key id="body" css="article" type="html" assets="true"/></filter></task>`);
  const [pdf, png] = [".pdf", ".png"].map((end) => filesIn(path.join(dir, "saved")).find((file) => file.endsWith(end)));
  const links = [...records[0].body.matchAll(/="([^"]*)"/g)].map(([, link]) => link);
  expect(links).toEqual([png, png, png, `${site.url}/broken`, pdf, `${site.url}/next`]);
  expect(messages.join()).toMatch(/keeps the remote address.*broken.*403/);
  expect(site.paths().sort()).toEqual(["/", "/broken", "/get?id=1", "/lazy", "/same"]);
  expect(site.requests[1].headers.referer).toBe(`${site.url}/`);
});

test("a file that is gone is null; one that fails fails its record, until a later run gets it", async () => {
  const site = await serve({
    "/": linksTo("/fine", "/gone", "/late"),
    "/fine": typed("image/png", PNG),
    "/late": inTurn(answer(403), typed("text/plain", "late")),
  });
  const { run } = workspace();
  const rule = `<task id="t"><filter id="f" in="${site.url}/"><rows css="a"/>
    <key id="url" css="@href"/><key id="file" css="@href" type="file"/></filter></task>`;
  const kinds = ({ records }) => records.map(({ file }) => (file ? path.extname(file) : "null")).sort();
  const first = await run(rule, { status: "failed" });
  expect(kinds(first)).toEqual([".png", "null"]);
  expect(JSON.stringify(first.problems)).toMatch(/could not download.*late.*403/);
  expect(kinds(await run(rule))).toEqual([".png", ".txt", "null"]);
});

test("a later run asks for a file conditionally, unless its copy is gone", async () => {
  const site = await serve({
    "/": linksTo("/file"),
    "/file": (request, response) =>
      (request.headers["if-none-match"] ? answer(304) : typed("image/png", PNG, { etag: `"1"` }))(request, response),
  });
  const { run } = workspace();
  const rule = `<task id="t"><filter id="f" in="${site.url}/"><key id="file" css="a@href" type="file"/></filter></task>`;
  const { records } = await run(rule);
  expect((await run(rule)).records).toEqual(records);
  rmSync(records[0].file);
  await run(rule);
  expect(readFileSync(records[0].file)).toEqual(PNG);
  const asked = site.requests.filter(({ url }) => url === "/file");
  expect(asked.map(({ headers }) => headers["if-none-match"])).toEqual([undefined, `"1"`, undefined]);
});
