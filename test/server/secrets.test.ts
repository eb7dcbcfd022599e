// Plants a different marker in every place where a secret can stand, and looks for them in everything that comes out.
import { readdirSync, readFileSync, statSync } from "node:fs";
import net from "node:net";
import path from "node:path";
import zlib from "node:zlib";
import { expect, test } from "vitest";
import { describeWith, findProgram } from "../support/needs.ts";
import { serve as startSluice } from "../support/server.ts";
import { answer, listen, serve } from "../support/site.ts";
import { workspace } from "../support/workspace.ts";

const IN_ENVIRONMENT = [
  "QUERY",
  "PATH_KEY",
  "HEADER",
  "OWN_HEADER",
  "COOKIE",
  "FIELD",
  "BODY",
  "PASSWORD",
  "BASIC",
  "PARAM",
  "CLIENT_SECRET",
  "PROXY",
  "TYPED_PASSWORD",
  "DATABASE",
  "ALERT_HEADER",
  "POOL",
  "MYSQL",
  "AWS_SECRET_ACCESS_KEY",
];
const ELSEWHERE = [
  "LITERAL_QUERY",
  "LITERAL_HEADER",
  "LITERAL_FIELD",
  "SESSION",
  "FETCHED",
  "LOGIN_TOKEN",
  "HOOK",
  "ALERT_PATH",
  "STATE",
];
/** Their servers are none, or are sent only a signature. */
const NEVER_SENT = ["DATABASE", "MYSQL", "STATE", "AWS_SECRET_ACCESS_KEY"];
/** What is looked for is in every spelling of its marker, while the signs after it have to be escaped. */
const coreOf = (name) => `m4rk${name.replaceAll("_", "")}x7`;
const MARKER = Object.fromEntries([...IN_ENVIRONMENT, ...ELSEWHERE].map((name) => [name, `${coreOf(name)}-end`]));
for (const name of ["QUERY", "FIELD", "BODY", "PASSWORD", "FETCHED"]) MARKER[name] += "+/=";
const markersInEnv = Object.fromEntries(IN_ENVIRONMENT.map((name) => [name, MARKER[name]]));

/** The names of the markers in some bytes: as they are, in UTF-16, in Base64 or hex, or compressed, at any depth. */
function markersIn(bytes, depth = 2) {
  const text = bytes.toString("latin1");
  const plain = text.replaceAll("\0", "").toLowerCase();
  const found = Object.keys(MARKER).filter((name) => plain.includes(coreOf(name).toLowerCase()));
  const inner = [
    ...(text.match(/[\w+/-]{20,}/g) ?? []).flatMap((run) =>
      [0, 1, 2, 3].map((from) => Buffer.from(run.slice(from), "base64")),
    ),
    ...(text.match(/(?:[\da-f]{2}){12,}/gi) ?? []).map((run) => Buffer.from(run, "hex")),
    ...[zlib.gunzipSync, zlib.inflateRawSync].flatMap((unpack) => {
      try {
        return unpack(bytes);
      } catch {
        return [];
      }
    }),
  ];
  return [...new Set([...found, ...(depth > 0 ? inner.flatMap((each) => markersIn(each, depth - 1)) : [])])];
}

/** A site that repeats whatever it is sent, in its text and in its links, also those to another host. */
async function startSites() {
  const other = await serve({
    "/a.pdf": answer(200, { "content-type": "application/pdf" }, "%PDF-1.4"),
    "*": "<h1>tea elsewhere</h1>",
  });
  const echo = ({ url, headers, body }) => `<p>${url} ${JSON.stringify(headers)} ${body}</p>`;
  const json = (data) => answer(200, { "content-type": "application/json" }, JSON.stringify(data));
  const state = { isDown: false };
  const site = await serve({
    "/login": (seen, response) =>
      seen.method === "GET"
        ? '<form method="post"><input name="user"><input type="password" name="password"></form>'
        : answer(200, { "set-cookie": `sessionid=${MARKER.SESSION}; HttpOnly` }, "Welcome")(seen, response),
    "/token": (seen, response) => json({ token: MARKER.FETCHED, sent: seen.body })(seen, response),
    "/oauth": json({ access_token: MARKER.LOGIN_TOKEN }),
    "/app": `<input id="password" oninput="report(this.value)"><h1></h1><script>
      const tell = (query, options) => fetch("${other.url}/beacon?" + query, options).catch(() => {});
      async function report(typed) {
        await tell("from=" + encodeURIComponent(location.href));
        await tell("", { method: "POST", body: typed });
        await fetch("/typed", { method: "POST", body: typed });
        document.body.innerHTML = "<h2>" + typed + location.href + "</h2>";
      }</script>`,
    "/wide": (seen, response) => answer(200, {}, Buffer.from(`\ufeff${echo(seen)}`, "utf16le"))(seen, response),
    "/moved": answer(301, { location: `${other.url}/new?key=${encodeURIComponent(MARKER.QUERY)}` }),
    "/item/hop": (seen, response) => answer(307, { location: other.url + seen.url })(seen, response),
    "/item/own": (seen, response) =>
      state.isDown
        ? answer(500, {}, echo(seen))(seen, response)
        : `<h1>green tea</h1>${echo(seen)}<a href="${other.url}/a.pdf">pdf</a>`,
    "*": (seen) => {
      const query = seen.url.replace(/^[^?]*/, "");
      const links = ["/item/own", "/item/hop", `${other.url}/linked`].map(
        (to) => `<li><a href="${to}${query}">tea</a>`,
      );
      return `<h1>black tea</h1>${echo(seen)}${links.join("")}`;
    },
  });
  const proxy = await serve({ "*": "<h1>by proxy</h1>" });
  const pager = await serve({
    "*": (seen, response) => answer(state.isDown ? 400 : 200, {}, echo(seen))(seen, response),
  });
  return { site, other, proxy, pager, state };
}

const rulesFor = ({ site, other, proxy }) => `<tasks>
  <task id="shop">
    <param id="app" default="\${env.PARAM}"/>
    <http retries="0" archive="1d">
      <allow host="${other.host}"/>
      <header name="X-Client" value="\${env.HEADER}"/>
      <header name="X-Api-Key" value="${MARKER.LITERAL_HEADER}"/>
      <header name="Cookie" value="sid=\${env.COOKIE}"/>
    </http>
    <login url="${site.url}/login" success="Welcome" loggedout="Sign in">
      <field name="password" value="\${env.PASSWORD}"/><field name="pwd2" value="${MARKER.LITERAL_FIELD}"/>
    </login>
    <filter id="list" in="http://ann:\${env.BASIC}@${site.host}/bot\${env.PATH_KEY}/list?key=\${env.QUERY}&amp;app=\${param.app}&amp;api_key=${MARKER.LITERAL_QUERY}">
      <rows css="li"/><key id="url" css="a@href"/><key id="from" value="\${list._url}"/>
    </filter>
    <filter id="item" in="list.url">
      <request><header name="X-Own" value="\${env.OWN_HEADER}"/></request>
      <key id="title" css="h1"/><key id="body" css="p"/><key id="pdf" css="a@href" type="file"/>
    </filter>
    <filter id="i" class="index" in="item.title"><key id="body" value="\${item.title} \${item.body}"/></filter>
    <alert url="\${env.PAGER}"/>
    <database table="items">
      <alert on="new" url="\${env.PAGER}"><header name="X-Pager" value="\${env.ALERT_HEADER}"/></alert>
    </database>
    <database id="reviewed" table="reviewed" for="item" review="true"/>
  </task>
  <task id="api">
    <http archive="1d"/>
    <filter id="auth" in="${site.url}/token"><request body='{"secret":"\${env.BODY}"}'/><key id="token" json="$.token"/><key id="sent" json="$.sent"/></filter>
    <filter id="data" in="${site.url}/data?access_token=\${auth.token}">
      <request><header name="Authorization" value="Bearer \${auth.token}"/><field name="f" value="\${env.FIELD}"/></request>
      <key id="body" css="p"/>
    </filter>
  </task>
  <task id="moved">
    <http archive="1d"><allow host="${other.host}"/></http>
    <filter id="f" in="${site.url}/moved?key=\${env.QUERY}">
      <request><header name="Authorization" value="Bearer \${env.OWN_HEADER}"/></request><key id="h" css="h1"/>
    </filter>
  </task>
  <task id="oauth">
    <http archive="1d"><allow host="${other.host}"/></http>
    <login url="${site.url}/oauth" body='{"client_secret":"\${env.CLIENT_SECRET}"}' token="$.access_token"/>
    <filter id="list" in="${site.url}/list"><rows css="li"/><key id="url" css="a@href"/></filter>
    <filter id="item" in="list.url"><key id="text" css="body"/></filter>
  </task>
  <task id="proxied">
    <http proxy="http://ann:\${env.PROXY}@${proxy.host}" archive="1d" robots="false"/>
    <filter id="f" in="${site.url}/"><key id="h" css="h1"/></filter>
  </task>
  <task id="pooled">
    <http archive="1d" robots="false"><proxy url="http://bob:\${env.POOL}@${proxy.host}"/></http>
    <filter id="f" in="${site.url}/"><key id="h" css="h1"/></filter>
  </task>
  <task id="wide">
    <http archive="1d"/><filter id="f" in="${site.url}/wide?key=\${env.QUERY}"><key id="p" css="p"/></filter>
  </task>
  <task id="rendered">
    <http archive="1d"><allow host="${other.host}"/></http>
    <filter id="f" in="${site.url}/app?key=\${env.QUERY}">
      <request render="true"><fill css="#password" value="\${env.TYPED_PASSWORD}"/><waitfor css="h2"/></request>
      <key id="h" css="h2"/>
    </filter>
  </task>
</tasks>`;

async function searchEverywhere() {
  const sites = await startSites();
  const { site, other, proxy, pager, state } = sites;
  const env = {
    ...markersInEnv,
    PAGER: `${pager.url}/${MARKER.ALERT_PATH}`,
    AWS_ACCESS_KEY_ID: "ann",
    AWS_ENDPOINT_URL: other.url,
  };
  const hangsUp = await listen(net.createServer((socket) => socket.destroy()));
  const receiver = await serve({ "*": "ok" });
  const space = workspace();
  const outputs = new Map();
  const keep = (name, output) =>
    outputs.set(`${outputs.size} ${name}`, Buffer.from(typeof output === "string" ? output : JSON.stringify(output)));
  const sluice = async (args, status = 0) =>
    keep(args.slice(0, 2).join(" "), await space.sluice(args, { status, env }));
  function keepFiles() {
    for (const name of readdirSync(space.dir, { recursive: true })) {
      const file = path.join(space.dir, name);
      if (name !== RULE && statSync(file, { throwIfNoEntry: false })?.isFile())
        outputs.set(`${outputs.size} ${name}`, readFileSync(file));
    }
    for (const { name } of space.sqlite(".sluice/state.db", "select name from sqlite_master where type = 'table'"))
      for (const value of space.sqlite(".sluice/state.db", `select * from "${name}"`).flatMap(Object.values))
        if (Buffer.isBuffer(value)) outputs.set(`${outputs.size} a blob in ${name}`, value);
  }

  const RULE = "rules/all.xml";
  const server = await startSluice({
    dir: space.dir,
    env,
    files: { [RULE]: rulesFor(sites) },
    args: ["--log-level", "debug"],
  });
  await server.api("PATCH", "/api/settings", { webhookHosts: [receiver.host], publicSearch: true });
  const hook = (events?) => ({ url: `${receiver.url}/${MARKER.HOOK}`, events });
  const subscriptions = [];
  for (const wanted of [
    { task: "shop", webhook: hook(["record.new", "run.failed"]) },
    { task: "api", webhook: hook() },
    { search: { q: "tea" }, webhook: hook() },
  ])
    subscriptions.push(await server.api("POST", "/api/subscriptions", wanted));

  state.isDown = true;
  await sluice(["run", RULE, "--json"], 1);
  keepFiles();
  // A server that starts looks for failed runs at once.
  await server.restart("SIGTERM");
  const types = () => new Set(receiver.requests.map(({ body }) => JSON.parse(body).type));
  await expect.poll(types, { timeout: 90_000 }).toContain("run.failed");
  state.isDown = false;
  await sluice(["retry", "shop"]);
  await sluice(["run", RULE, "--out", "all.jsonl.gz"]);
  await sluice(["check", RULE]);
  await sluice(["test", RULE, "--save", "--json"]);
  await sluice(["test", RULE, "--check"]);
  await sluice(["export", "shop", "--out", "shop.csv"]);
  await sluice(["export", "api"]);
  await sluice(["runs", "--json"]);
  await sluice(["changes", "shop", "--since", "1"]);
  await sluice(["run", RULE, "--replay"]);
  // It is no database, so the run fails with a message about the address.
  const database = `<database url="postgres://ann:\${env.DATABASE}@${proxy.host}/shop"/>`;
  space.write("db.xml", `<task id="db"><filter id="f" in="text:a"><key id="k"/></filter>${database}</task>`);
  await sluice(["run", "db.xml"], 1);
  const mysql = `<database url="mysql://127.0.0.1:${hangsUp}/shop" username="ann" userpassword="\${env.MYSQL}"/>`;
  space.write("db.xml", `<task id="db"><filter id="f" in="text:a"><key id="k"/></filter>${mysql}</task>`);
  await sluice(["run", "db.xml"], 1);
  await sluice(["runs", "--state", `postgres://ann:${MARKER.STATE}@${proxy.host}/shop`], 1);
  await sluice(["export", "shop", "--out", "s3://bucket/shop.csv"], 1);
  await sluice(["search", "tea", "--json"]);

  await server.api("POST", "/api/tasks/api/start", {});
  await expect.poll(types, { timeout: 90_000 }).toEqual(new Set(["record.new", "run.failed", "search.match"]));
  await expect
    .poll(async () => (await server.api("GET", "/api/runs?task=api")).items.map(({ status }) => status), {
      timeout: 90_000,
    })
    .toEqual(["ok", "ok", "ok", "ok"]);
  for (const { feeds } of subscriptions)
    for (const address of Object.values(feeds)) keep(address, (await server.request("GET", address)).body);
  const [{ id: held }] = (await server.api("GET", "/api/review")).items;
  const text = rulesFor(sites);
  const { trial } = await server.api("POST", "/api/trials", { text });
  keep("a trial", trial);
  keep("its page", await server.api("POST", "/api/trials/page", { text, page: trial.filters[0].pages[0].id }));
  const [{ hashcode }] = (await server.api("GET", "/api/tasks/shop/records")).items;
  const routes = Object.entries((await server.api("GET", "/openapi.json")).paths).flatMap(([route, { get }]) =>
    // The first is the rule file itself, and the second never ends.
    get && !/^\/api\/(rules\/file|progress)/.test(route) ? route : [],
  );
  for (const role of ["none", "reader", "editor", "admin"])
    for (const route of routes)
      for (const id of new Set(route.includes("{") ? ["shop", "api", held, 1, 2, 3] : [""])) {
        const address =
          route.replace("{hashcode}", hashcode).replace(/\{\w+\}/g, id) +
          (/search|related/.test(route) ? "?q=tea" : "");
        const { body } = await server.as(role)("GET", address);
        // An admin may see the address that they gave a webhook.
        keep(`${role} ${address}`, JSON.stringify(body).replaceAll(role === "admin" ? MARKER.HOOK : "\0", ""));
      }
  await server.kill("SIGTERM");
  keep("the log", server.output);
  keep(
    "the webhooks",
    receiver.requests.map(({ headers, body }) => [headers, body]),
  );
  keep(
    "the alerts",
    pager.requests.map(({ headers, body }) => [{ ...headers, "x-pager": "" }, body]),
  );
  keep("the other host", other.requests);
  keepFiles();

  expect(
    markersIn(Buffer.from(JSON.stringify([site.requests, proxy.requests, pager.requests, receiver.paths()]))).sort(),
  ).toEqual(
    Object.keys(MARKER)
      .filter((name) => !NEVER_SENT.includes(name))
      .sort(),
  );
  expect(other.paths().map((url) => url.split("?")[0])).toEqual(
    expect.arrayContaining(["/new", "/item/hop", "/linked", "/a.pdf", "/beacon"]),
  );
  expect([...outputs].flatMap(([name, bytes]) => markersIn(bytes).map((marker) => `${marker} in ${name}`))).toEqual([]);
  const everything = Buffer.concat([...outputs.values()]).toString("latin1");
  expect(
    subscriptions.filter(({ webhook }) =>
      readFileSync(path.join(space.dir, ".sluice/services.db")).includes(webhook.secret),
    ),
  ).toEqual([]);
  expect([everything.includes("key=${env.QUERY}"), statSync(path.join(space.dir, ".sluice")).mode & 0o777]).toEqual([
    true,
    0o700,
  ]);
}

const found = Boolean(process.env.SLUICE_CHROMIUM ?? findProgram("chromium"));
describeWith("secrets", { found, install: "Chromium (apt-get install chromium)" }, () => {
  test("none comes out anywhere, or reaches another host", searchEverywhere, 400_000);
});
