import { appendFileSync, createReadStream, readdirSync, readFileSync, renameSync, utimesSync } from "node:fs";
import path from "node:path";
import { gunzipSync, gzipSync } from "node:zlib";
import { expect, onTestFinished, test, vi } from "vitest";
import { WARCParser } from "warcio";
import { example, served, SHOP } from "../../examples/support.ts";
import { answer, linksTo, serve } from "../../support/site.ts";
import { workspace } from "../../support/workspace.ts";
import { follow, inTurn, redirect, typed } from "../http/fetcher.ts";

const ARCHIVE = `<http archive="7d" retries="0"/>`;
const replay = true;

function filesIn(dir, ending = ".warc.gz") {
  const folder = path.join(dir, ".sluice/archive");
  return readdirSync(folder, { recursive: true })
    .filter((name) => name.endsWith(ending))
    .sort()
    .map((name) => path.join(folder, name));
}

async function responsesIn(file) {
  const responses = [];
  for await (const record of new WARCParser(createReadStream(file)))
    if (record.warcType === "response")
      responses.push(
        `${record.httpHeaders.statusCode} ${new URL(record.warcTargetURI).pathname} ${await record.contentText()}`.trim(),
      );
  return responses.sort();
}

test("the example's new key is filled in from the archive", async () => {
  const { dir, write, run, sluice, sqlite } = example("replay");
  const site = await served(SHOP);
  await run({ site });
  write("RDF.xml", readFileSync(path.join(dir, "RDF.xml"), "utf8").replace(/<!--|-->/g, ""));
  await sluice(["run", "RDF.xml", "--replay", "--param", `site=${site}`]);
  expect(sqlite("shop.db", "select count(*) n, count(added) added from items")).toEqual([{ n: 5, added: 5 }]);
});

test("redirects, absences, refusals and downloads are replayed, and another reader reads them", async () => {
  const robots = vi.fn(() => "User-agent: *\nDisallow: /private");
  const site = await serve({
    "/robots.txt": robots,
    "/": linksTo("/moved", "/gone", "/private"),
    "/moved": redirect(302, "/a"),
    "/a": typed("text/html", gzipSync(`<h1>新闻</h1><a href="/f.txt">f</a>`), {
      "content-encoding": "gzip",
      etag: "1",
    }),
    "/f.txt": typed("text/plain", "file"),
  });
  const { dir, run } = workspace();
  const rule = follow(site.url, ARCHIVE, `<key id="file" css="a@href" type="file"/>`);
  const crawled = await run(rule);
  expect(await responsesIn(filesIn(dir)[0])).toEqual([
    `200 / ${linksTo("/moved", "/gone", "/private")}`,
    `200 /a <h1>新闻</h1><a href="/f.txt">f</a>`,
    "200 /f.txt file",
    "200 /robots.txt User-agent: *\nDisallow: /private",
    "302 /moved",
    "404 /gone",
  ]);
  await run(rule);
  expect(site.requests.filter(({ headers }) => headers["if-none-match"])).toEqual([]);
  site.requests.length = 0;
  const replayed = await run(rule, { replay });
  expect(replayed.records).toEqual(expect.arrayContaining(crawled.records));
  expect(replayed.summary.pages).toEqual(crawled.summary.pages);
  expect([site.requests, robots.mock.calls.length]).toEqual([[], 2]);
});

test("the newest good response wins, and a page that was never fetched fails by name", async () => {
  const site = await serve({
    "/": `${linksTo("/a")}<link href="/b">`,
    "/a": inTurn("<h1>1</h1>", "<h1>2</h1>", answer(500)),
  });
  const { run } = workspace();
  const rule = follow(site.url, ARCHIVE);
  await expect(run(rule, { replay })).rejects.toThrow(/has no archive.*<http archive/);
  for (const status of ["ok", "ok", "failed"]) await run(rule, { status });
  const { records, problems } = await run(rule.replace(`css="a"`, `css="a, link"`), { replay, status: "failed" });
  expect(records.map(({ h }) => h)).toEqual(["2"]);
  expect(problems).toMatchObject([{ code: "not-archived", url: `${site.url}/b` }]);
  expect(site.hits("/b")).toBe(0);
});

test("time counts from the capture, revisit skips nothing, and nothing goes missing", async () => {
  const site = await serve({
    "/": inTurn(linksTo("/old"), linksTo("/old", "/new"), linksTo("/old", "/new", "/later")),
    "*": "<h1>x</h1><p>3 hours ago</p>",
  });
  const { run, sqlite } = workspace();
  const rule = (settings, keys = "") =>
    follow(site.url, settings, keys)
      .replace(`in="list.url"`, `$& revisit="never"`)
      .replace(`id="t"`, `$& timezone="UTC"`)
      .replace("</task>", `<database url="sqlite:a.db" table="t" hashcode="list.url" missing="delete"/></task>`);
  const realNow = Date.now;
  const clock = vi.spyOn(Date, "now");
  onTestFinished(() => clock.mockRestore());
  const starts = [];
  for (const [hoursAgo, settings] of [
    [48, ARCHIVE],
    [24, ARCHIVE],
    [0, ""],
  ]) {
    clock.mockImplementation(() => realNow() - hoursAgo * 3_600_000);
    starts.push(Date.parse((await run(rule(settings))).summary.startedAt));
  }
  const { records } = await run(rule(ARCHIVE, `<key id="at" css="p" type="datetime"/>`), { replay });
  const hoursBefore = records.map(({ url, at }) =>
    Math.round((starts[url.endsWith("old") ? 0 : 1] - Date.parse(at)) / 3_600_000),
  );
  expect(hoursBefore).toEqual([3, 3]);
  expect(sqlite("a.db", "select * from t")).toHaveLength(3);
});

test("an archive has no secret, and is replayed after the key has changed", async () => {
  const [key, token, cookie, fetched] = ["c4naryKEY0001", "c4naryTOKEN02", "c4naryCOOKIE3", "c4naryFETCH04"];
  vi.stubEnv("KEY", key);
  onTestFinished(() => void vi.unstubAllEnvs());
  const site = await serve({
    "/in": typed("application/json", JSON.stringify({ token })),
    "/ticket": typed("application/json", JSON.stringify({ ticket: fetched })),
    "/": typed("text/html", linksTo(`/a?key=${key}`), { "set-cookie": `sid=${cookie}`, "x-echo": key }),
    "/a": ({ headers }) => `<h1>a</h1><p>${JSON.stringify(headers)}`,
  });
  const rule = `<task id="t">${ARCHIVE}<login url="${site.url}/in" body="key=\${env.KEY}" token="$.token"/>
    <filter id="auth" in="${site.url}/ticket"><key id="_ticket" json="$.ticket"/></filter>
    <filter id="list" in="${site.url}/?key=\${env.KEY}"><request><header name="X-Auth-Token" value="\${auth._ticket}"/></request>
      <rows css="a"/><key id="url" css="@href"/></filter>
    <filter id="page" in="list.url"><key id="h" css="h1"/></filter></task>`;
  const { dir, run } = workspace();
  const { records } = await run(rule);
  const stored = gunzipSync(readFileSync(filesIn(dir)[0])) + readFileSync(filesIn(dir, ".index")[0]);
  expect(stored).toContain("${env.KEY}");
  expect(stored).not.toContain("c4nary");
  vi.stubEnv("KEY", "an0therKEY0002");
  site.requests.length = 0;
  expect([(await run(rule, { replay })).records, site.requests]).toEqual([records, []]);
});

test("a killed run's file is replayed and then mended, and an old file is deleted", async () => {
  const site = await serve({ "/": linksTo("/a"), "/a": "<h1>a</h1>" });
  const { dir, run } = workspace();
  const rule = follow(site.url, ARCHIVE);
  await run(rule);
  const [first] = filesIn(dir);
  const whole = readFileSync(first);
  appendFileSync(first, whole.subarray(0, 50));
  appendFileSync(filesIn(dir, ".index")[0], `{"key":"ha`);
  renameSync(first, `${first}.open`);
  expect((await run(rule, { replay })).records).toHaveLength(1);
  await run(rule);
  expect(readFileSync(first)).toEqual(whole);
  utimesSync(first, 0, 0);
  await run(rule);
  expect([filesIn(dir).includes(first), filesIn(dir).length, filesIn(dir, ".index").length]).toEqual([false, 2, 2]);
});

test("pages that are too large to wait in memory are archived whole", async () => {
  const page = (name) => `<p>${"text ".repeat(500_000)}</p><h1>${name}</h1>`;
  const site = await serve({ "/": linksTo("/a", "/b"), "/a": page("a"), "/b": page("b") });
  const { dir, run } = workspace();
  const crawled = await run(follow(site.url, ARCHIVE));
  expect(crawled.records).toHaveLength(2);
  const responses = await responsesIn(filesIn(dir)[0]);
  expect(["a", "b"].filter((name) => responses.includes(`200 /${name} ${page(name)}`))).toEqual(["a", "b"]);
});
