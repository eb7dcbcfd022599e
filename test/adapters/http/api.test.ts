import { readdirSync, readFileSync } from "node:fs";
import path from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { nextLinksIn } from "../../../engine/web/link-header.ts";
import { createApi } from "../../../examples/token-api/api.mjs";
import { example } from "../../examples/support.ts";
import { answer, listen, serve } from "../../support/site.ts";
import { workspace } from "../../support/workspace.ts";
import { fetcherFor, inTurn, redirect, typed } from "./fetcher.ts";

const json = (value, headers = {}) => typed("application/json", JSON.stringify(value), headers);
const ITEMS = `<rows json="$.items[*]"/><key id="v" json="$"/>`;
const list = (url, body, before = "") => `<task id="t">${before}<filter id="f" in="${url}">${body}</filter></task>`;
const valuesOf = ({ records }) => records.map(({ v }) => v).sort();

test.each([
  [`</a?x=1,2>; rel="prev", </b>; title="a, <b>; rel=next"; rel=last, <http://h/c>; REL=Next`, ["http://h/c"]],
  [`</a>;rel="next last";rel=prev, </b>; rel="next-archive", </c>; rel=prev; rel=next`, ["/a"]],
  [`nonsense <`, []],
])("the Link header %s leads to %j", (header, links) => {
  expect(nextLinksIn(header)).toEqual(links);
});

test("the example logs in again on its way, and stores no token", async () => {
  vi.stubEnv("ORDERS_KEY", "open-sesame");
  onTestFinished(() => void vi.unstubAllEnvs());
  const tokens = new Set();
  const api = createApi().on(
    "request",
    ({ headers }) => headers.authorization && tokens.add(headers.authorization.slice(7)),
  );
  const site = `http://127.0.0.1:${await listen(api)}`;
  const { dir, run, sqlite, sluice } = example("token-api");
  await run({ site });
  expect(sqlite("orders.db", "select count(*) n, min(total) total from orders")).toEqual([{ n: 5, total: 5 }]);
  expect(tokens.size).toBe(2);
  for (const more of [["--save"], []]) await sluice(["test", "RDF.xml", "--param", `site=${site}`, ...more]);
  const files = readdirSync(dir, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());
  const stored = files.map(({ parentPath, name }) => readFileSync(path.join(parentPath, name), "latin1")).join();
  expect(stored).toContain('"x-total-count": "5"');
  expect([...tokens].filter((token) => stored.includes(token))).toEqual([]);
});

test("a 401 logs in once for all who wait, and the token stays with its origin", async () => {
  let token = 0;
  const other = await serve({
    "*": ({ headers }, response) => void answer(headers["x-token"] ? 200 : 401)(0, response),
  });
  const site = await serve({
    "/token": (request, response) => json({ data: { token: `t${++token}` } })(request, response),
    "/away": redirect(302, other.url),
    "/closed": answer(401),
    "*": (request, response) => (request.headers["x-token"] === `t${token}` ? "ok" : answer(401)(request, response)),
  });
  const login = `<login url="${site.url}/token" token="$.data.token" tokenheader="X-Token">
    <header name="X-App" value="1"/><field name="grant_type" value="a b"/></login><http><allow host="${other.host}"/></http>`;
  const { text } = await fetcherFor(site, login);
  expect(site.requests).toMatchObject([{ method: "POST", body: "grant_type=a+b", headers: { "x-app": "1" } }]);
  token++;
  expect(await Promise.all([..."abcdefgh"].map((name) => text(`/${name}`)))).toEqual(Array(8).fill("ok"));
  await expect(text("/away")).rejects.toThrow(/^HTTP 401/);
  expect(site.hits("/token")).toBe(2);
  await expect(text("/closed")).rejects.toThrow("HTTP 401 even after logging in again");
  expect(await (await fetcherFor(site, login.replace("<login", `<login hosts="${other.host}"`))).text("/away")).toBe(
    "",
  );
});

test.each([
  [answer(403), /HTTP 403; check its credentials/],
  ["<h1>Welcome</h1>", /not JSON/],
  [json({ errcode: 1, errmsg: "no" }), /no token at \$\.token.*it has: errcode, errmsg/],
])("a login that gives no token says why", async (route, message) => {
  const site = await serve({ "/token": route });
  await expect(fetcherFor(site, `<login url="${site.url}/token" token="$.token"/>`)).rejects.toThrow(message);
});

test("a body without a token logs in for its cookies", async () => {
  const site = await serve({
    "/in": json({}, { "set-cookie": "s=1" }),
    "/": inTurn(answer(401), ({ headers }) => `${headers.cookie} ${headers.authorization}`),
  });
  const { text } = await fetcherFor(
    site,
    `<param id="name" default='"A"'/><login url="${site.url}/in" body='{"name":"\${param.name}"}'/>`,
  );
  expect([await text("/"), site.hits("/in")]).toEqual(["s=1 undefined", 2]);
  expect(JSON.parse(site.requests[0].body)).toEqual({ name: '"A"' });
});

const PAGES = { "": [["a"], "1"], 1: [[], "2"], 2: [["a"], "3"], 3: [["b"], undefined] };
test.each([
  [`<page header="X-Next"/>`, "{page}"],
  [`<page json="$.cursor"/>`, "{page}"],
  [`<page header="Link"/>`, ""],
  [`<page json="$.url"/>`, ""],
])("%s passes a page that is empty, and one that repeats", async (page, placeholder) => {
  const site = await serve({
    "/": (request, response) => {
      const [items, cursor] = PAGES[request.url.split("=")[1]];
      const url = cursor && `/?c=${cursor}`;
      json({ items, cursor, url }, cursor && { "x-next": cursor, link: `<${url}>; rel="next"` })(request, response);
    },
  });
  expect(valuesOf(await workspace().run(list(`${site.url}/?c=${placeholder}`, page + ITEMS)))).toEqual(["a", "b"]);
});

test("a cursor that moves on for ever over empty pages is left, with a warning", async () => {
  const site = await serve({
    "/": (request, response) =>
      json({ items: site.requests.length > 1 ? [] : ["a"], next: site.requests.length })(request, response),
  });
  const { messages } = await workspace().run(list(`${site.url}/?c={page}`, `<page json="$.next"/>${ITEMS}`));
  expect([site.requests.length, messages.join()]).toEqual([101, expect.stringMatching(/100 pages in a row/)]);
});

test("keys read headers, which a 304 does not hide", async () => {
  let total = 1;
  const site = await serve({
    "/": (request, response) =>
      (request.headers["if-none-match"]
        ? answer(304)
        : json(
            { items: ["a"] },
            { etag: "1", "content-range": `0-0/${total++}`, "x-name": Buffer.from("股票").toString("latin1") },
          ))(request, response),
  });
  const keys = `<key id="total" header="content-RANGE" regex="/(\\d+)" type="integer"/><key id="name" header="X-None"><or header="X-Name"/></key>`;
  const { run } = workspace();
  for (const total of [1, 2])
    expect((await run(list(site.url, ITEMS + keys))).records).toEqual([{ v: "a", total, name: "股票" }]);
});

test("requests that differ only in a header do not share an answer, in a run or a trial", async () => {
  const site = await serve({
    "/": (request, response) => json({ items: [request.headers["x-page"]] })(request, response),
  });
  const { run, sluice } = workspace();
  const rule = list(site.url, `<request><header name="X-Page" value="p{page}"/></request><page end="3"/>${ITEMS}`);
  expect(valuesOf(await run(rule))).toEqual(["p1", "p2", "p3"]);
  expect((await sluice(["test", "RDF.xml", "--pages", "3"])).stdout).toMatch(/p1[^]*p2[^]*p3/);
});

test("check names the settings, and a trial explains a header that is missing or leads nowhere", async () => {
  const site = await serve({ "/": json({ items: ["a"] }, { link: `</>; rel="first"` }) });
  const { write, sluice, start } = workspace();
  write(
    "RDF.xml",
    list(site.url, `<page header="Link"/>${ITEMS}<key id="n" header="X-Total"/>`, `<http archive="7d"/>`),
  );
  expect((await sluice(["check", "RDF.xml"])).stdout).toMatch(
    /keeps responses for (7 days|one week)[^]*by the header link/,
  );
  const { stdout } = await start(["test", "RDF.xml"]).done;
  expect(stdout).toContain(`the response has no header "x-total"`);
  expect(stdout).toContain("names no next page");
});

test("plug-ins see the status and the headers, and are told when the run has ended", async () => {
  const site = await serve({ "/": answer(202, { "X-Left": "7", "set-cookie": "sid=1" }, "x") });
  const { dir, write, run, sqlite } = workspace();
  write(
    "plugins.js",
    `import { writeFileSync } from "node:fs";
    import { DatabaseTask, FilterThread } from "sluicebox";
    export class Seen extends FilterThread {
      static keys = ["seen"];
      run({ httpStatus, headers }) { return [{ seen: [httpStatus, headers["x-left"], headers["set-cookie"]].join() }]; }
      onRunEnd({ status }) { writeFileSync(this.directory + "/ended", status); }
    }
    export class Log extends DatabaseTask {
      run() {}
      async onRunEnd({ records }, db) {
        await db("log").insert({ records: records.new });
        if (records.new === 0) throw new Error("nothing new");
      }
    }`,
  );
  const rule = `<task id="t"><filter id="f" in="${site.url}" class="./plugins.js#Seen"/>
    <database url="sqlite:a.db" class="./plugins.js#Log" setup="create table if not exists log (records)"/></task>`;
  expect((await run(rule)).records).toEqual([{ seen: "202,7," }]);
  expect(readFileSync(path.join(dir, "ended"), "utf8")).toBe("ok");
  await expect(run(rule)).rejects.toThrow(/onRunEnd.*plugins.js#Log.*nothing new/);
  expect(sqlite("a.db", "select * from log")).toEqual([{ records: 1 }]);
});

test.each([
  [`<login url="http://h/" tokenheader="X-T"/>`, "", /tokenheader goes with a token/],
  [`<login url="http://h/" token="$.t" form="#f"/>`, "", /has no form/],
  [`<login url="http://h/" token="$["/>`, "", /JSONPath/i],
  [`<login url="http://h/" body="a=1"><field name="b"/></login>`, "", /either a body or fields/],
  ["", `<key id="k" header="X-A" css="a"/>`, /without a selector/],
  ["", `<key id="k" header="X-A:"/>`, /not a header's name/],
  ["", `<key id="k" header="Set-Cookie"/>`, /cookies are secrets/],
  [`<http><proxy url="ftp://p"/></http>`, "", /not a proxy's address/],
])("%s%s is a mistake", async (settings, key, message) => {
  await expect(workspace().run(list("http://127.0.0.1/", ITEMS + key, settings))).rejects.toThrow(message);
});
