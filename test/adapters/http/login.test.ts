import { readFileSync, statSync, writeFileSync } from "node:fs";
import { gzipSync } from "node:zlib";
import iconv from "iconv-lite";
import { expect, test } from "vitest";
import { answer, serve } from "../../support/site.ts";
import { workspace } from "../../support/workspace.ts";
import { fetcherFor, redirect, typed } from "./fetcher.ts";

const FORM = `<form action="/search"><input name="q"></form><form method="post" action="/enter">Sign in
  <input type="hidden" name="token" value="t+1"><input name="u"><input type="password" name="p">
  <input type="checkbox" name="no"><input type="submit" name="go" value="登录"></form>`;
const many = (count) => Array.from({ length: count }, (_, n) => `/${n}`);

/** A site for members. A session serves `lasts` pages, and `refuse` answers without one. */
async function club({ refuse = typed("text/html", "Sign in"), lasts = Infinity, routes = {} } = {}) {
  const state = { logins: 0, left: 0 };
  const isIn = ({ headers }) => headers.cookie === `sid=${state.logins}` && state.left > 0;
  const site = await serve({
    "/robots.txt": "User-agent: *\nDisallow: /login\nDisallow: /enter",
    "/login": (request, response) =>
      isIn(request)
        ? `<form action="/search"><input name="q"></form>`
        : typed("text/html; charset=gbk", iconv.encode(FORM, "gbk"))(request, response),
    "/enter": (request, response) => {
      if (request.body.split("&").sort().join() !== "go=%B5%C7%C2%BC,p=s3cret,token=t%2B1,u=%D5%C5") return "Sign in";
      state.left = lasts;
      const welcome = `Welcome<script>location = "/home"</script>`;
      typed("text/html", welcome, { "set-cookie": `sid=${++state.logins}; HttpOnly` })(request, response);
    },
    "/home": "home",
    "/premium": "Sign in",
    "*": (request, response) => (isIn(request) ? (state.left--, request.url) : refuse(request, response)),
    ...routes,
  });
  const login = ({ settings = `success="Welcome" loggedout="Sign in"`, password = "s3cret", url = "/login" } = {}) =>
    `<login url="${site.url}${url}" ${settings}><field name="u" value="张"/><field name="p" value="${password}"/></login>`;
  return { site, state, login };
}

test("the cookies are kept in a private file, and serve the next run of the same user", async () => {
  const { site, state, login } = await club();
  const space = workspace();
  const { cookieFile, close } = await fetcherFor(site, login(), { space });
  await close();
  expect(statSync(cookieFile).mode & 0o777).toBe(0o600);
  expect(readFileSync(cookieFile, "utf8")).not.toContain("s3cret");
  expect(await (await fetcherFor(site, login(), { space })).text("/a")).toBe("/a");
  expect(state.logins).toBe(1);
  await expect(fetcherFor(site, login({ password: "other" }), { space })).rejects.toThrow(/login at/);
  writeFileSync(cookieFile, "{damaged");
  expect(await (await fetcherFor(site, login(), { space })).text("/a")).toBe("/a");
});

test.each([
  ["a page", typed("text/html", "Sign in")],
  ["a compressed 401", answer(401, { "content-encoding": "gzip" }, gzipSync("Sign in"))],
  ["a redirect to a page that robots.txt forbids", redirect(302, "/login?next=1")],
  ["a page that redirects", typed("text/html", `Sign in<meta http-equiv="refresh" content="1;url=/home">`)],
  ["a new guest cookie", typed("text/html", "Sign in", { "set-cookie": "sid=guest" })],
])("a session that ends with %s is renewed once for all waiting requests", async (_name, refuse) => {
  const { site, state, login } = await club({ refuse });
  const { text, download } = await fetcherFor(site, login());
  state.left = 0;
  expect(await Promise.all(many(12).map((path) => text(path)))).toEqual(many(12));
  expect(state.logins).toBe(2);
  state.left = 0;
  expect(readFileSync((await download("/file")).path, "utf8")).toBe("/file");
});

test("sessions that last one page each still serve every page", async () => {
  const { site, state, login } = await club({ lasts: 1 });
  const { text } = await fetcherFor(site, login());
  expect(await Promise.all(many(15).map((path) => text(path)))).toEqual(many(15));
  expect(state.logins).toBe(15);
});

test("pages that no login helps fail alone, and cause no storm of logins", async () => {
  const { site, state, login } = await club();
  const { text } = await fetcherFor(site, login());
  const outcomes = await Promise.all(many(10).map((path) => text(`/premium?${path}`).catch(({ code }) => code)));
  expect(outcomes).toEqual(Array(10).fill("logged-out"));
  expect([state.logins, await text("/a"), site.paths().filter((path) => path.includes("search"))]).toEqual([
    3,
    "/a",
    [],
  ]);
});

test.each([
  [{ password: "wr0ng" }, /"Welcome" \(<login success>\) did not appear/],
  [{ password: "wr0ng", settings: `loggedout="Sign in"` }, /still has "Sign in"/],
  [{ settings: `form="#other"` }, /no form that matches "#other"/],
  [{ url: "/missing" }, /HTTP 404; see <login url>/],
])("a login with %j fails", async (options, message) => {
  const { site, login } = await club({ routes: { "/missing": answer(404) } });
  await expect(fetcherFor(site, login(options))).rejects.toThrow(message);
});

test("a welcome counts even if the page after it cannot be had", async () => {
  const { site, login } = await club({ routes: { "/home": redirect(302, "/home") } });
  expect(await (await fetcherFor(site, login())).text("/a")).toBe("/a");
});

test("a login that fails later ends the run for every waiting request", async () => {
  const { site, state, login } = await club({
    routes: {
      "/login": () =>
        state.logins === 0 ? FORM.replace("<form method", `<form accept-charset="gbk" method`) : "closed",
    },
  });
  const { text } = await fetcherFor(site, login());
  state.left = 0;
  const errors = await Promise.all(many(5).map((path) => text(path).catch((error) => error)));
  expect(errors.map(({ name, code }) => `${name} ${code}`)).toEqual(Array(5).fill("SluiceError login"));
});

test("a redirect takes the password to no other origin", async () => {
  const other = await serve({ "*": "Welcome" });
  const { site, login } = await club({ routes: { "/enter": redirect(307, other.url) } });
  await expect(fetcherFor(site, `${login()}<http><allow host="${other.host}"/></http>`)).rejects.toThrow(
    /redirects the form/,
  );
  expect(other.requests).toEqual([]);
});

test("cookies keep their bytes, their path and their expiry, and replace the rule's", async () => {
  const site = await serve({
    "/set": answer(200, {
      "set-cookie": ["n=\xd5\xc5", "k=new", "deep=1; Path=/deep", "x=1; Domain=site.example", "t=1"],
    }),
    "/unset": answer(200, { "set-cookie": "t=; Max-Age=0" }),
    "/echo": ({ headers }) => escape(headers.cookie),
  });
  const { text } = await fetcherFor(site, `<http><header name="Cookie" value="k=old; own=1"/></http>`);
  await text("/set");
  await text("/unset");
  expect(unescape(await text("/echo"))).toBe("own=1; n=\xd5\xc5; k=new");
});

test("a form pager posts each page's own form, in its charset and with the cookies", async () => {
  const site = await serve({
    "/list": (request, response) => {
      const page = Math.min(3, Number(/arg=(\d)/.exec(request.body)?.[1] ?? 1));
      const html = `<form id="f" method="post"><input type="hidden" name="state" value="页${page}"><input name="arg">
        <input type="submit" name="search" value="x"></form><h1>${page}</h1>`;
      typed("text/html; charset=gbk", iconv.encode(html, "gbk"), { "set-cookie": `p=${page}` })(request, response);
    },
  });
  const { records } = await workspace().run(`<task id="t"><filter id="f" in="${site.url}/list">
    <page form="#f"><field name="arg" value="{page}"/></page><key id="h" css="h1"/></filter></task>`);
  expect(records.map(({ h }) => h).sort()).toEqual(["1", "2", "3"]);
  expect(site.requests[2]).toMatchObject({ body: "state=%D2%B32&arg=3", headers: { cookie: "p=2" } });
});
