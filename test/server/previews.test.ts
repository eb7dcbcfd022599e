import { chmodSync, readFileSync, symlinkSync } from "node:fs";
import path from "node:path";
import { pathToFileURL } from "node:url";
import { strToU8, unzipSync, zipSync } from "fflate";
import { afterAll, beforeAll, expect, test } from "vitest";
import { convertWithLibreOffice } from "../../filters/document/libreoffice.ts";
import { FFMPEG, makeMedia, officeFile, PICTURE, SOUND } from "../support/media.ts";
import { describeWith, findProgram } from "../support/needs.ts";
import { serve, startServer } from "../support/server.ts";
import { serve as serveSite } from "../support/site.ts";
import { workspace } from "../support/workspace.ts";

const SOFFICE = { found: Boolean(findProgram("soffice")), install: "LibreOffice (apt-get install libreoffice-writer)" };

/** Indexes a file as `sluice index add` would, and gives the query that names it. */
async function indexed(server, file) {
  await server.api("PATCH", "/api/settings", { previewFolders: [path.join(server.dir, "shown")] });
  await server.api("POST", "/api/index/documents", {
    documents: [{ id: file, title: "t", url: pathToFileURL(file).href }],
  });
  return `id=${encodeURIComponent(file)}&file=original`;
}

async function viewOf(server, query) {
  for (;;) {
    const view = await server.api("GET", `/api/previews/view?${query}`);
    if (view.shownAs !== "converting") return view;
  }
}

describeWith("previews", FFMPEG, () => {
  let server;
  let calls;
  const media = (name, ...args) =>
    indexed(server, (makeMedia(server.write(`shown/${name}`, ""), ...args), path.join(server.dir, "shown", name)));

  beforeAll(async () => {
    // The real ffmpeg, behind a script that notes each call.
    server = await startServer({ env: { PATH: `bin${path.delimiter}${process.env.PATH}` } });
    const log = server.write("calls.log", "");
    chmodSync(
      server.write("bin/ffmpeg", `#!/bin/sh\necho "$@" >> '${log}'\nexec '${findProgram("ffmpeg")}' "$@"\n`),
      0o755,
    );
    calls = (text) =>
      readFileSync(log, "utf8")
        .split("\n")
        .filter((line) => text.every((part) => line.includes(part))).length;
  });
  afterAll(() => server.close());

  test("a video is converted once however many ask, and served in ranges", async () => {
    const query = await media("-开闸 放水.wmv", ...PICTURE, ...SOUND);
    const [view, ...others] = await Promise.all([1, 2, 3, 4].map(() => viewOf(server, query)));
    expect(others).toEqual([view, view, view]);
    expect(view).toMatchObject({ shownAs: "video", converted: "converted.mp4", clip: "clip.mp4" });
    expect(view.thumbnails.map(({ seconds }) => Math.round(seconds))).toEqual([1, 3, 5, 7]);
    expect(calls(["开闸", "converted.mp4"])).toBe(1);

    const { status, headers, body } = await server.as("reader")(
      "GET",
      `/api/previews/file?${query}&part=converted.mp4`,
      undefined,
      { range: "bytes=4-7" },
    );
    expect([status, headers.get("content-type"), body]).toEqual([206, "video/mp4", "ftyp"]);
    expect((await server.as("reader")("GET", `/api/previews/file?${query}&part=manifest.json`)).status).toBe(404);
    const download = await server.as("reader")("GET", `/api/previews/file?${query}&download=true`);
    expect(decodeURIComponent(download.headers.get("content-disposition"))).toMatch(
      /^attachment;.*UTF-8''-开闸 放水\.wmv$/,
    );
  });

  test("what a browser plays is not converted, and the settings choose the thumbnails", async () => {
    const query = await media("a.mp4", ...PICTURE, "-s", "320x180", "-pix_fmt", "yuv420p");
    await server.api("PATCH", "/api/settings", { thumbnailTimes: ["0:06", "25%", "1:00"], clipSeconds: 0 });
    const { converted, clip, thumbnails } = await viewOf(server, query);
    expect([converted, clip, thumbnails.map(({ seconds }) => seconds)]).toEqual([undefined, undefined, [2, 6]]);
    await server.api("DELETE", "/api/previews/cache");
    expect(await server.api("GET", "/api/previews/cache")).toEqual({ entries: 0, bytes: 0 });
  });

  test("a playlist under a video's name leads ffmpeg to no other file or address", async () => {
    const site = await serveSite({});
    makeMedia(server.write("shown/private.avi", ""), ...PICTURE);
    const playlists = [
      "ffconcat version 1.0\nfile private.avi\n",
      `#EXTM3U\n#EXT-X-TARGETDURATION:1\n#EXTINF:1,\n${site.url}/a.ts\n#EXT-X-ENDLIST\n`,
    ];
    for (const [index, text] of playlists.entries()) {
      const view = await viewOf(server, await indexed(server, server.write(`shown/list${index}.avi`, text)));
      expect(view).toMatchObject({ shownAs: "nothing", problem: { code: "broken-media" } });
    }
    expect(site.requests).toEqual([]);
  });

  test("a document opens no file outside the allowed folders, by its address, a link or a value", async () => {
    const secret = server.write(`shown-not/ab/ab${"0".repeat(30)}.txt`, "secret");
    const link = path.join(path.dirname(server.write("shown/beside.txt", "")), "link.txt");
    symlinkSync(secret, link);
    await server.api("POST", "/api/index/documents", { documents: [{ id: "value", attachment: secret }] });
    for (const query of [
      await indexed(server, secret),
      await indexed(server, link),
      `id=value&file=${path.basename(secret)}`,
    ])
      expect((await server.as("admin")("GET", `/api/previews/file?${query}`)).status).toBe(404);
  });

  test.each([
    ["page.html", "application/octet-stream", "attachment"],
    ["drawing.svg", "image/svg+xml", "inline"],
  ])("%s cannot run as the console's origin", async (name, type, disposition) => {
    const query = await indexed(server, server.write(`shown/${name}`, "<svg><script>alert(1)</script></svg>"));
    const headers = Object.fromEntries((await server.as("reader")("GET", `/api/previews/file?${query}`)).headers);
    expect(headers).toMatchObject({ "content-type": type, "x-content-type-options": "nosniff" });
    expect(headers["content-security-policy"]).toMatch(/^sandbox;/);
    expect(headers["content-disposition"].split(";")[0]).toBe(disposition);
  });

  test("sluice media convert prepares a folder once, and names a file that fails", async () => {
    const { dir, write, sluice } = workspace();
    makeMedia(write("讲座/一.wma", ""), ...SOUND);
    write("讲座/坏.avi", "no video");
    write("讲座/notes.txt", "text");
    expect((await sluice(["media", "convert", "讲座"], { status: 1 })).stderr).toMatch(
      /坏\.avi: ffmpeg could not[^]*1 converted, 0 ready already, 1 failed/,
    );
    expect((await sluice(["media", "convert", path.join(dir, "讲座/一.wma")])).stderr).toContain(
      "0 converted, 1 ready already",
    );
  });
});

test("without ffmpeg and LibreOffice a view says what to install, and shows what it can", async () => {
  const server = await serve({ env: { PATH: "" } });
  const view = async (name, content) => viewOf(server, await indexed(server, server.write(`shown/${name}`, content)));
  expect(await view("a.avi", "x")).toMatchObject({
    shownAs: "nothing",
    problem: { message: expect.stringContaining("apt install ffmpeg") },
  });
  expect(await view("a.mp4", "x")).toMatchObject({ shownAs: "video", problem: { code: "missing-program" } });
  expect(await view("a.docx", officeFile("notice.docx"))).toMatchObject({
    shownAs: "text",
    content: expect.stringMatching(/\p{Script=Han}{4}/u),
    problem: { message: expect.stringContaining("libreoffice-writer") },
  });
  const levels = [
    [{ text: "站名" }, { text: "水位" }],
    [{ text: "东闸" }, { text: "3.25", isNumber: true }],
  ];
  expect((await view("a.xlsx", officeFile("levels.xlsx"))).sheets[0].rows).toEqual(levels);
  expect((await view("a.csv", "站名;水位\r\n东闸;3.25\r\n")).sheets[0].rows).toEqual(levels);
});

describeWith("converting with LibreOffice", SOFFICE, () => {
  test("fetches no image that a document links to", async () => {
    const site = await serveSite({});
    const parts = unzipSync(officeFile("notice.docx"));
    const edit = (name, before, added) =>
      (parts[name] = strToU8(
        Buffer.from(parts[name])
          .toString()
          .replace(before, added + before),
      ));
    const RELATIONSHIPS = "http://schemas.openxmlformats.org/officeDocument/2006/relationships";
    const drawing = (name) => `xmlns:${name[0]}="http://schemas.openxmlformats.org/drawingml/2006/${name[1]}"`;
    const picture = `<w:p><w:r><w:drawing><wp:inline ${[
      ["wp", "wordprocessingDrawing"],
      ["a", "main"],
      ["pic", "picture"],
    ]
      .map(drawing)
      .join(" ")}>
      <wp:extent cx="900000" cy="900000"/><wp:docPr id="9" name="p"/><a:graphic><a:graphicData uri="http://schemas.openxmlformats.org/drawingml/2006/picture">
      <pic:pic><pic:blipFill><a:blip xmlns:r="${RELATIONSHIPS}" r:link="linked"/></pic:blipFill><pic:spPr/></pic:pic>
      </a:graphicData></a:graphic></wp:inline></w:drawing></w:r></w:p>`;
    edit("word/document.xml", "<w:sectPr", picture);
    edit(
      "word/_rels/document.xml.rels",
      "</Relationships>",
      `<Relationship Id="linked" Type="${RELATIONSHIPS}/image" Target="${site.url}/a.png" TargetMode="External"/>`,
    );
    const pdf = await convertWithLibreOffice(Buffer.from(zipSync(parts)), "docx", "pdf", { timeoutMs: 100_000 });
    expect(pdf.toString("latin1", 0, 5)).toBe("%PDF-");
    expect(site.paths()).toEqual([]);
  });
});
