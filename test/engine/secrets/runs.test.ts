import { beforeEach, expect, test, vi } from "vitest";
import { Secrets } from "../../../engine/secrets/secrets.ts";
import { loadRules } from "../../../services/rules/load.ts";
import { follow, redirect } from "../../adapters/http/fetcher.ts";
import { answer, linksTo, serve } from "../../support/site.ts";
import { workspace } from "../../support/workspace.ts";

const KEY = "k3y/Of+the=Site";
const IN_QUERY = encodeURIComponent(KEY);
const saw = (site, text = "Of") => JSON.stringify(site.requests).includes(text);
const json = (data) => answer(200, { "content-type": "application/json" }, JSON.stringify(data));

beforeEach(() => {
  vi.stubEnv("KEY", KEY);
  return () => vi.unstubAllEnvs();
});

test.each([
  ['<header name="X-Custom" value="${env.KEY}"/>', "x-custom"],
  ['<header name="X-Api-Key" value="k3y/Of+the=Site"/>', "x-api-key"],
])("%s follows no link and no redirect to another origin", async (header, name) => {
  const other = await serve({ "*": "<h1>other</h1>" });
  const site = await serve({
    "/": linksTo(`${other.url}/a`, "/hop", "/own"),
    "/hop": redirect(302, `${other.url}/b`),
    "/own": "<h1>own</h1>",
  });
  const allow = `<allow host="${other.host}"/>`;
  await workspace().run(follow(`${site.url}/`, `<http>${allow}${header}</http>`));
  await workspace().run(follow(`${site.url}/`, `<http>${allow}</http>`, `<request>${header}</request>`));
  expect(site.requests.filter(({ url }) => url === "/own").map(({ headers }) => headers[name])).toEqual([KEY, KEY]);
  expect([other.requests.length, saw(other)]).toEqual([4, false]);
});

test("hosts widens where a header goes, and a refusal elsewhere says what was withheld", async () => {
  const guarded = ({ headers }, response) => (headers.authorization ? "<h1>in</h1>" : answer(401)({}, response));
  const [cdn, stranger] = [await serve({ "*": guarded }), await serve({ "*": guarded })];
  const site = await serve({ "/": linksTo("/hop", `${stranger.url}/`), "/hop": redirect(302, `${cdn.url}/`) });
  const { records, problems } = await workspace().run(
    follow(
      `${site.url}/`,
      '<http><allow host="127.0.0.1"/></http>',
      `<request><header name="Authorization" value="Bearer \${env.KEY}" hosts="a.example, ${cdn.host}"/></request>`,
    ),
    { status: "failed" },
  );
  expect(records.map(({ h }) => h)).toEqual(["in"]);
  expect(problems[0].message).toContain(`${stranger.host} was not sent the header authorization`);
});

test("a filter that reads a list of the user's addresses sends its header to those", async () => {
  const site = await serve({ "*": "<h1>x</h1>" });
  const space = workspace();
  space.write("seeds.txt", `<a href="${site.url}/a">a</a>`);
  const request = '<request><header name="X-Api-Key" value="${env.KEY}"/></request>';
  await space.run(follow("seeds.txt", `<http><allow host="${site.host}"/></http>`, request));
  expect(site.requests[0].headers["x-api-key"]).toBe(KEY);
});

test("a key in an address pages through links that repeat it, and a new key changes no record", async () => {
  const site = await serve({
    "*": ({ url }) => {
      const [, key, page = "1"] = /(?:key|k)=([^&]*)(?:&p=(\d))?/.exec(url);
      return `<h1>page ${page}</h1>${page === "1" ? `<a href="/?k=${key}&amp;p=2">next</a>` : ""}`;
    },
  });
  const rule = `<task id="t"><filter id="f" in="${site.url}/?key=\${env.KEY}"><page css="a@href"/>
    <key id="h" css="h1"/><key id="at" value="\${f._url}"/></filter></task>`;
  const space = workspace();
  const { records } = await space.run(rule);
  expect(site.paths()).toEqual([`/?key=${IN_QUERY}`, `/?k=${IN_QUERY}&p=2`]);
  expect(records.map(({ at }) => at)).toEqual([`${site.url}/?key=\${env.KEY}`, `${site.url}/?k=\${env.KEY}&p=2`]);
  vi.stubEnv("KEY", "an0therKeyAltogether");
  await space.run(rule);
  expect(site.paths().at(-1)).toBe("/?k=an0therKeyAltogether&p=2");
  expect(space.sqlite(".sluice/data.db", "select count(*) as n from t")).toEqual([{ n: 2 }]);
});

test("a page cannot get a secret by writing its placeholder, nor pass one on to another origin", async () => {
  const other = await serve({ "*": "<h1>other</h1>" });
  const site = await serve({
    "/": linksTo(
      "/echo?text=${env.KEY}",
      "/${env.KEY}",
      `${other.url}/?key=\${env.KEY}`,
      `${other.url}/a?key=${IN_QUERY}`,
      "/hop",
    ),
    "/hop": redirect(302, `${other.url}/b?key=${IN_QUERY}`),
    "*": "<h1>own</h1>",
  });
  await workspace().run(follow(`${site.url}/?key=\${env.KEY}`, `<http><allow host="${other.host}"/></http>`));
  expect(site.paths().filter((url) => url.includes("Of"))).toEqual([`/?key=${IN_QUERY}`]);
  expect([other.requests.length, saw(other)]).toEqual([3, false]);
});

test("a field with a secret is not posted to a scraped address elsewhere", async () => {
  const other = await serve({ "*": "<h1>other</h1>" });
  const site = await serve({ "/": linksTo(`${other.url}/`, "/own"), "/own": "<h1>own</h1>" });
  const request = '<request><field name="key" value="${env.KEY}"/></request>';
  const rule = follow(`${site.url}/`, `<http><allow host="${other.host}"/></http>`, request);
  const { problems } = await workspace().run(rule, { status: "failed" });
  expect([site.requests.at(-1).body, other.requests]).toEqual([`key=${IN_QUERY}`, []]);
  expect(problems).toMatchObject([{ code: "secret" }]);
});

test("ordinary words from the environment stay in the records", async () => {
  vi.stubEnv("CITY", "beijing");
  vi.stubEnv("PASSWORD", "sunshine");
  vi.stubEnv("BATCH_KEY", "spring-2026-a1");
  const site = await serve({ "/": "<h1>sunshine in beijing</h1>" });
  const { records } = await workspace()
    .run(`<task id="t"><filter id="f" in="${site.url}/?city=\${env.CITY}&amp;pwd=\${env.PASSWORD}">
    <key id="h" css="h1"/><key id="batch" value="\${env.BATCH_KEY}"/><key id="at" value="\${f._url}"/></filter></task>`);
  expect(records).toEqual([
    { h: "sunshine in beijing", batch: "spring-2026-a1", at: `${site.url}/?city=beijing&pwd=\${env.PASSWORD}` },
  ]);
  expect(site.paths()).toEqual(["/?city=beijing&pwd=sunshine"]);
});

test("a token that a filter fetched is in no record, and a retry fetches it again", async () => {
  let [issued, isDown] = [0, true];
  const site = await serve({
    "/token": (...call) => json({ token: `t0ken+${++issued}` })(...call),
    "/items": (...call) => (isDown ? answer(500) : json({ name: "tea" }))(...call),
  });
  const space = workspace();
  space.write(
    "RDF.xml",
    `<task id="t"><http retries="0"/><filter id="auth" in="${site.url}/token"><key id="token" json="$.token"/></filter>
    <filter id="item" in="${site.url}/items?access_token=\${auth.token}"><key id="name" json="$.name"/>
      <request body="token=\${auth.token}"><header name="Authorization" value="Bearer \${auth.token}"/></request></filter></task>`,
  );
  await space.sluice(["run", "RDF.xml"], { status: 1 });
  isDown = false;
  await space.sluice(["retry", "RDF.xml"]);
  expect(site.requests.at(-1)).toMatchObject({
    url: "/items?access_token=t0ken%2B2",
    body: "token=t0ken%2B2",
    headers: { authorization: "Bearer t0ken+2" },
  });
  await space.sluice(["run", "RDF.xml"]);
  expect(space.sqlite(".sluice/data.db", "select token, name from t")).toEqual([
    { token: "${auth.token}", name: "tea" },
  ]);
});

test.each([
  ["UTF-16LE", "text/html", (text) => Buffer.from(`\ufeff${text}`, "utf16le")],
  ["UTF-16BE", "text/html", (text) => Buffer.from(text, "utf16le").swap16()],
  ["UTF-8", "application/octet-stream", (text) => Buffer.from(text)],
])("a page in %s that is sent as %s has its secret taken out", (_, type, encode) => {
  const secrets = new Secrets([
    { name: "env.KEY", value: KEY, place: "address", label: "", origins: [], isNamed: true },
  ]);
  expect(secrets.maskBytes(encode(`<b>茶 ${IN_QUERY}`), type)).toEqual(encode("<b>茶 ${env.KEY}"));
  expect(secrets.maskBytes(Buffer.from(`%PDF ${KEY}`), type).toString()).toBe(`%PDF ${KEY}`);
});

test("a run that failed for its key is retried with a new one", async () => {
  const site = await serve({ "/?key=th3RightOne": "<h1>in</h1>", "*": answer(401) });
  const rule = `<task id="t"><filter id="f" in="${site.url}/?key=\${env.KEY}"><key id="h" css="h1"/></filter></task>`;
  const { run } = workspace();
  await run(rule, { status: "failed" });
  vi.stubEnv("KEY", "th3RightOne");
  expect((await run(rule, { mode: "retry" })).records).toEqual([{ h: "in" }]);
});

test("a login that fails is in the history, and its retry begins the run", async () => {
  const site = await serve({
    "/login": ({ body }) => (body.includes("right") ? "Welcome" : '<form method="post"><input name="password"></form>'),
    "/": "<h1>in</h1>",
  });
  const { run, sluice } = workspace();
  const rule = `<task id="t"><login url="${site.url}/login" success="Welcome"><field name="password" value="\${env.KEY}"/></login>
    <filter id="f" in="${site.url}/"><key id="h" css="h1"/></filter></task>`;
  await expect(run(rule)).rejects.toMatchObject({ code: "login" });
  expect((await sluice(["runs", "t", "--json"])).stdout).toMatch(/"status":\s*"failed"/);
  vi.stubEnv("KEY", "right");
  expect((await run(rule, { mode: "retry" })).records).toEqual([{ h: "in" }]);
});

test("a class may follow a link that repeats the key in its options, and its rows hide it", async () => {
  const site = await serve({ "/": "start", "/a": `/b?k=${IN_QUERY}`, "/b": "end" });
  const { write, run } = workspace();
  write(
    "api.js",
    `import { FilterThread } from "sluicebox";
     export default class extends FilterThread {
       static keys = ["at"];
       run({ text, url, resolve }) {
         if (text === "end") return [{ at: url }];
         return [this.request(resolve(text === "start" ? "/a?k=" + encodeURIComponent(this.options.key) : text))];
       }
     }`,
  );
  const { records } = await run(
    `<task id="t"><filter id="f" in="${site.url}/" class="./api.js"><option name="key" value="\${env.KEY}"/></filter></task>`,
  );
  expect([site.paths().at(-1), records]).toEqual([`/b?k=${IN_QUERY}`, [{ at: `${site.url}/b?k=\${env.KEY}` }]]);
});

test("a secret header that no site would get is pointed out", async () => {
  const rule =
    '<task id="t"><http><header name="X-Api-Key" value="${env.KEY}"/></http><filter id="f" in="urls:shops"><key id="k"/></filter></task>';
  expect((await loadRules([workspace().write("RDF.xml", rule)])).warnings).toMatchObject([{ code: "unsent-header" }]);
});
