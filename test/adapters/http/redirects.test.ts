import iconv from "iconv-lite";
import { expect, test } from "vitest";
import { softRedirectOf } from "../../../adapters/http/soft-redirect.ts";
import { answer, serve } from "../../support/site.ts";
import { workspace } from "../../support/workspace.ts";
import { fetcherFor, redirect, typed } from "./fetcher.ts";

const echo = ({ method, url, body, headers }) => [method, url, body, headers["content-type"]].filter(Boolean).join(" ");
const soft = (html, contentType = "text/html") =>
  softRedirectOf({ bytes: Buffer.from(html), url: "http://h/a/", contentType });
const script = (code) => `<script>${code}</script>`;

test.each([
  [301, "GET /to"],
  [302, "GET /to"],
  [303, "GET /to"],
  [307, "POST /to a=1 application/x-www-form-urlencoded"],
  [308, "POST /to a=1 application/x-www-form-urlencoded"],
])("a POST that meets a %i becomes %s", async (status, sent) => {
  const { text } = await fetcherFor(await serve({ "/from": redirect(status, "to#x"), "/to": echo }));
  expect(await text("/from", { method: "POST", fields: [["a", "1"]] })).toBe(sent);
});

test.each([
  [301, "PUT /to {} application/json"],
  [302, "PUT /to {} application/json"],
  [303, "GET /to"],
])("a PUT that meets a %i becomes %s", async (status, sent) => {
  const { text } = await fetcherFor(await serve({ "/from": redirect(status, "to"), "/to": echo }));
  expect(await text("/from", { method: "PUT", body: "{}", headers: { "content-type": "application/json" } })).toBe(
    sent,
  );
});

test("foreign characters in a redirect keep their charset", async () => {
  const site = await serve({
    "/gbk": redirect(302, iconv.encode("/股?q=票", "gbk").toString("latin1")),
    "/utf8": redirect(302, Buffer.from("/股 1").toString("latin1")),
    "/meta": typed("text/html; charset=gbk", iconv.encode(`<meta http-equiv=refresh content="0;url=/s?q=票">`, "gbk")),
    "/wide": typed("text/html", iconv.encode(`\ufeff<meta http-equiv=refresh content="0;url=/w">`, "utf-16le")),
    "/header": typed("text/html", "<p>One moment", { refresh: "0; url=/\xb9\xc9" }),
    "*": ({ url }) => url,
  });
  const { text } = await fetcherFor(site);
  expect(await Promise.all(["/gbk", "/utf8", "/meta", "/wide", "/header"].map((path) => text(path)))).toEqual([
    "/%B9%C9?q=%C6%B1",
    "/%E8%82%A1%201",
    "/s?q=%C6%B1",
    "/w",
    "/%B9%C9",
  ]);
});

test("twenty redirects are followed; a loop, a local file and a missing Location fail by name", async () => {
  const site = await serve({
    "/n": (request, response) => {
      const left = Number(request.url.split("?")[1]);
      return left === 0 ? "end" : redirect(302, `/n?${left - 1}`)(request, response);
    },
    "/ping": script(`location = "/pong"`),
    "/pong": redirect(302, "/ping"),
    "/file": redirect(302, "file:///no/such/file"),
    "/nowhere": answer(302),
    "/self": `<meta http-equiv="refresh" content="5;url=/self#top">`,
  });
  const { text } = await fetcherFor(site);
  expect(await text("/n?20")).toBe("end");
  await expect(text("/n?21")).rejects.toThrow(/more than 20 redirects/);
  await expect(text("/ping")).rejects.toThrow(/more than 20 redirects/);
  await expect(text("/file")).rejects.toThrow(/not a web address/);
  await expect(text("/nowhere")).rejects.toThrow(/HTTP 302/);
  expect([await text("/self"), site.hits("/self")]).toEqual([expect.stringContaining("<meta"), 1]);
});

test("only an unbroken line of permanent redirects is a move", async () => {
  const site = await serve({
    "/old": redirect(301, "/newer"),
    "/newer": redirect(308, "/new"),
    "/new": redirect(302, "/today"),
    "/brief": redirect(302, "/old"),
    "/gate": (request, response) => (request.headers.cookie ? "in" : redirect(301, "/stamp")(request, response)),
    "/stamp": redirect(302, "/gate", { "set-cookie": "a=1" }),
    "/today": "news",
  });
  const { get } = await fetcherFor(site);
  const pages = await Promise.all(["/old", "/brief", "/gate"].map((path) => get(path)));
  expect(pages.map(({ movedTo }) => movedTo)).toEqual([`${site.url}/new`, undefined, undefined]);
});

test("a start address that has moved is reported, and used until it stops working", async () => {
  const routes = { "/old": redirect(301, "/new"), "/new": "<h1>new</h1>" };
  const site = await serve(routes);
  const { run } = workspace();
  const rule = `<task id="t"><filter id="f" in="${site.url}/old"><key id="h" css="h1"/></filter></task>`;
  expect((await run(rule)).messages.join()).toContain(`moved for good to ${site.url}/new`);
  await run(rule);
  expect(site.paths()).toEqual(["/old", "/new", "/new"]);
  Object.assign(routes, { "/old": "<h1>back</h1>", "/new": answer(404) });
  expect((await run(rule)).records).toEqual([{ h: "back" }]);
});

test("validators go only to the hop that gave them", async () => {
  const stamp = { "last-modified": "Mon, 01 Jan 2024 00:00:00 GMT" };
  const dated = (body) => (request, response) =>
    (request.headers["if-modified-since"] ? answer(304) : typed("text/html", body(), stamp))(request, response);
  let latest = "/v1";
  const site = await serve({
    "/latest": dated(() => script(`location = "${latest}"`)),
    "*": dated(() => latest),
  });
  const { get } = await fetcherFor(site);
  const { validators } = await get("/latest");
  expect((await get("/latest", {}, validators)).kind).toBe("unchanged");
  latest = "/v2";
  expect((await get("/latest", {}, validators)).page.url).toBe(`${site.url}/v2`);
});

test.each([
  `<meta http-equiv="refresh" content="0;url=/to">`,
  `<META CONTENT="3; URL='/to'" HTTP-EQUIV=Refresh>`,
  `<meta http-equiv=refresh content=0;url=../to>`,
  `<meta http-equiv="refresh" content="0, /to">`,
  `<meta http-equiv="refresh" content="0;url=&#47;to"><title>${"t".repeat(300)}</title>`,
  `<noscript><meta http-equiv="refresh" content="0;url=/to"></noscript>`,
  `<base href="/"><meta http-equiv="refresh" content="0;url=to">`,
  `Moved. <meta http-equiv="refresh" content="0;url=/to">`,
  `<meta http-equiv="refresh" content="0;url=/to"><p>${"字".repeat(199)}</p><style>${" ".repeat(100_000)}</style>`,
  `<body onload="location.href='/to'">`,
  `<body onload="go()">${script(`function go() { location = "/to" }`)}`,
  `<script language="JavaScript"><!--\nself.location='/to'\n//--></script>`,
  script(`location="/to"`),
  script(`window.top.location.href = '\\/to';`),
  script(`document.location.replace( "/to" )`),
  script(`location.assign("\\x2fto")`),
  script(`setTimeout("location.href='/to'", 3000)`),
  script(`setTimeout(function () { window.location = "/to"; }, 1000)`),
  script(`setTimeout(() => location.replace("/to"), 1000)`),
  script(`function go() { location = "/to" }\nsetTimeout("go()", 1)`),
  script(`window.onload = function () { location = "/to" }`),
  script(`addEventListener("load", () => { location = "/to" })`),
  script(`(function () { location.href = "/to" })()`),
  script(`var url = "/to";\nwindow.location.href = url;`),
  script(`location = "/t" + "o"`),
  script(`if (isPhone) { location = "/phone" }\nlocation = "/to"`),
  script(`// location = "/old"\n/* location = "/older" */ location = "/to"`),
])("follows %s", (html) => {
  expect(soft(html)).toBe("http://h/to");
});

test.each([
  `<meta http-equiv="refresh" content="30">`,
  `<meta http-equiv="refresh" content="1800;url=/to">`,
  script(`setTimeout(function () { location = "/to" }, 1800000)`),
  script(`setTimeout("location.href='/to'", 30 * 60 * 1000)`),
  `<meta http-equiv="refresh" content="0;url=">`,
  `<meta http-equiv="refresh" content="0;url=javascript:go()">`,
  `<meta name="refresh" content="0;url=/to">`,
  `<meta http-equiv="refresh" content="0;url=/to"><p>${"字".repeat(200)}</p>`,
  `<!-- <meta http-equiv="refresh" content="0;url=/to"> -->`,
  `<button onclick="location.href='/to'">Go</button>`,
  `<button onclick="go()"></button>${script(`function go() { location = "/to" }`)}`,
  `<script type="text/template">location = "/to"</script>`,
  `{"html": "<script>location = '/to'</script>"}`,
  `<p>location = "/to"</p>`,
  script(`if (top != self) top.location = "/to"`),
  script(`isPhone && (location = "/to")`),
  script(`if (a) { b() } else { location = "/to" }`),
  script(`function go() { location = "/to" }\nif (isPhone) go()`),
  script(`function go() { location = "/to" }\nbutton.onclick = go`),
  script(`button.addEventListener("click", () => { location = "/to" })`),
  script(`$("#b").click(function () { location = "/to" })`),
  script(`var location = "Paris"; shop.location = "Rome"`),
  script(`location.href == "/to"`),
  script(`location = "/to?id=" + id`),
  script(`var url = "/t"; url += x; location = url`),
  script(`var tip = "location = '/to'"`),
])("stays on %s", (html) => {
  expect(soft(html)).toBeNull();
});

// With quadratic time any of these would outlast the limit of a test.
test.each([
  ...["<script", "<meta ", "<!--", '<a b="', "<a b= ", "<body ", "<title>", "</script", " ", "<"].map((unit) => [
    "",
    unit,
  ]),
  ...["{", "window.", "location=", "'", "/*", "function a(){location='/';a()};", "setTimeout('"].map((unit) => [
    "<script>",
    unit,
  ]),
  ["", "<script>function a(){location='/';a();a()}</script>"],
  ["<meta http-equiv=refresh ", "a "],
  ["<a b=", " "],
  [`<meta http-equiv=refresh content="1`, " "],
])("a hostile page of %j and a megabyte of %j is got through", (opening, unit) => {
  expect(soft(`<!-- location -->${opening}${unit.repeat(1_000_000 / unit.length)}`)).toBeNull();
});
