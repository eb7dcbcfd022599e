import { execFileSync } from "node:child_process";
import iconv from "iconv-lite";
import { expect, test, vi } from "vitest";
import { findChromium } from "../../../adapters/browser/chromium.ts";
import { describeWith, findProgram } from "../../support/needs.ts";
import { answer, linksTo, serve } from "../../support/site.ts";
import { workspace } from "../../support/workspace.ts";
import { fetcherFor, follow, redirect, typed } from "../http/fetcher.ts";

const WAIT = { render: { wait: "h1" } };
const page = (script) =>
  `<body><script>const show = (text) => document.body.insertAdjacentHTML("beforeend", "<h" + "1>" + text);
  const read = (url, options) => fetch(url, options).then((reply) => reply.text());
  (async () => { ${script} })()</script>`;
const heading = (html) => /<h1>(.*?)<\/h1>/s.exec(html)?.[1];

function processes() {
  const lines = execFileSync("ps", ["-eo", "pid=,ppid=,pgid=,stat=,comm="], { encoding: "utf8" }).trim().split("\n");
  return lines
    .map((line) => line.trim().split(/\s+/))
    .filter(([, , , state]) => !state.startsWith("Z"))
    .map(([pid, parent, group, , name]) => ({ pid: +pid, parent: +parent, group: +group, name }));
}
const browsersOf = (pid) => processes().filter(({ parent, name }) => parent === pid && /chrom/i.test(name));
const expectGone = ({ pid }) =>
  vi.waitFor(() => expect(processes().filter(({ group }) => group === pid)).toEqual([]), {
    timeout: 30_000,
    interval: 200,
  });

test.each([
  [{ PATH: "" }, /apt install chromium.*SLUICE_CHROMIUM/],
  [{ SLUICE_CHROMIUM: "/no/such/browser" }, /SLUICE_CHROMIUM is \/no\/such\/browser/],
])("a missing browser says what to do: %j", (env, message) => {
  expect(() => findChromium(env)).toThrow(message);
});

test("a run without a browser stops before any request", async () => {
  const site = await serve({});
  const { write, sluice } = workspace();
  write("RDF.xml", follow(site.url, "", `<request render="true"/>`));
  const { stderr } = await sluice(["run", "RDF.xml"], { status: 1, env: { PATH: "", SLUICE_CHROMIUM: "" } });
  expect(stderr).toMatch(/needs Chromium/);
  expect(site.requests).toEqual([]);
});

const found = process.env.SLUICE_CHROMIUM ?? findProgram("chromium");
describeWith("rendering", { found, install: "Chromium (apt install chromium)" }, () => {
  test("a page is read after its scripts, redirects and requests", async () => {
    const site = await serve({
      "/late": page(`setTimeout(async () => show(await read("/api", { method: "POST", body: "q=1" })), 700)`),
      "/api": ({ method, body, headers }) => [method, body, headers["x-task"], headers["x-filter"]].join(" "),
      "/plain": `<noscript><meta http-equiv="refresh" content="0;url=/no-js"></noscript>${page(`show(await read("/hop"))`)}`,
      "/hop": redirect(302, "/data"),
      "/data": "data",
      "/lib.js": typed("text/javascript", "", { "cache-control": "max-age=60" }),
      "/live.js": typed("text/javascript", ""),
      "/moved": redirect(301, "/app/"),
      "/app/": `<script src="/lib.js"></script><script src="/live.js"></script>${page(`show(location.pathname + location.hash)`)}`,
      "/leaves": page(`location.href = "/moved"`),
      "/leads-nowhere": page(`location.href = "/missing"`),
      "/image": `<img src="/a.png" onerror="this.src = '/broken.png'">${page(`onload = () => show(document.images[0].src)`)}`,
      "/gbk": typed("text/html", iconv.encode(page(`show("今天的新闻" + document.characterSet)`), "gbk")),
      "/json": typed("application/json", `{"a":1}`),
    });
    const { get, text } = await fetcherFor(site, `<http retries="0"><header name="X-Task" value="t"/></http>`);
    expect(heading(await text("/late", { ...WAIT, headers: { "x-filter": "f" } }))).toBe("POST q=1 t f");
    expect(heading(await text("/plain", { render: {} }))).toBe("data");
    expect(heading(await text("/moved#/news", WAIT))).toBe("/app/#/news");
    expect((await get("/leaves", WAIT)).page.url).toBe(`${site.url}/app/`);
    expect(await text("/leads-nowhere", WAIT)).toBe("gone");
    expect(heading(await text("/image", WAIT))).toBe(`${site.url}/a.png`);
    const { page: gbk } = await get("/gbk", WAIT);
    expect([gbk.charset, heading(iconv.decode(gbk.bytes, "gbk"))]).toEqual(["gbk", "今天的新闻GBK"]);
    expect(await text("/json", WAIT)).toBe(`{"a":1}`);
    expect([site.hits("/late"), site.hits("/app/"), site.hits("/no-js")]).toEqual([1, 2, 0]);
    expect([site.hits("/lib.js"), site.hits("/live.js")]).toEqual([1, 2]);
    expect(new Set(site.requests.map(({ headers }) => headers["user-agent"])).size).toBe(1);
  });

  test("cookies pass in both directions, and a logged-out page logs in again", async () => {
    let logins = 0;
    const site = await serve({
      "/login": `<form method="post" action="/enter"><input name="u"></form>`,
      "/enter": (request, response) =>
        typed("text/html", "in", { "set-cookie": [`sid=${++logins}; HttpOnly`, "seen=1", "old=1"] })(request, response),
      "/member": page(`const who = await read("/who"); if (who === "ok") show(who); else document.body.append(who)`),
      "/who": ({ headers }) => (headers.cookie.includes("sid=2") ? "ok" : "Sign in"),
      "/cookies": page(`document.cookie = "script=1"; document.cookie = "old=; max-age=0"; document.cookie = "sid=x";
        const sent = await read("/set"); document.cookie = "last=1"; show(sent + "|" + /seen=1.*server=1/.test(document.cookie))`),
      "/set": (request, response) =>
        typed("text/plain", request.headers.cookie, { "set-cookie": "server=1" })(request, response),
      "/echo": ({ headers }) => headers.cookie,
    });
    const { text } = await fetcherFor(
      site,
      `<login url="${site.url}/login" loggedout="Sign in"><field name="u" value="a"/></login>`,
    );
    expect(heading(await text("/member", WAIT))).toBe("ok");
    expect(heading(await text("/cookies", WAIT))).toBe("sid=2; seen=1; script=1|true");
    expect(await text("/echo")).toBe("sid=2; seen=1; script=1; server=1; last=1");
  });

  test("the browser reaches no address that the rule does not name, and reads no other origin", async () => {
    const hidden = await serve({ "*": "hidden" });
    const named = await serve({
      "/closed": "secret",
      "/open": typed("text/plain", "shared", { "access-control-allow-origin": "*" }),
    });
    const site = await serve({
      "/": `<script src="${hidden.url}/script"></script><iframe src="${hidden.url}/frame"></iframe>
        <link rel="prefetch" href="${hidden.url}/prefetch">${page(`
        open("${hidden.url}/popup"); navigator.sendBeacon("${hidden.url}/beacon");
        new Worker(URL.createObjectURL(new Blob(['fetch("${hidden.url}/worker"); new WebSocket("ws://${hidden.host}/")'])));
        await new Promise((closed) => (new WebSocket("ws://${hidden.host}/").onclose = closed));
        const urls = ["${hidden.url}/fetch", "/to-hidden", "${named.url}/closed", "/to-closed", "${named.url}/open"];
        show(await Promise.all(urls.map((url) => read(url).catch(() => "no"))))`)}`,
      "/to-hidden": redirect(302, `${hidden.url}/hop`),
      "/to-closed": redirect(302, `${named.url}/closed`),
      "/leaves": page(`location.href = "${hidden.url}/main"`),
    });
    const { text } = await fetcherFor(site, `<http retries="0"><allow host="${named.host}"/></http>`);
    expect(heading(await text("/", WAIT))).toBe("no,no,no,no,shared");
    await expect(text("/leaves", WAIT)).rejects.toThrow(/<allow host=/);
    expect(hidden.requests).toEqual([]);
  });

  test("robots.txt, expect, blocked and maxsize apply to the rendered page", async () => {
    const site = await serve({
      "/robots.txt": "User-agent: *\nDisallow: /private",
      "/leaves": page(`location.href = "/private"`),
      "/made": page(`show("ab" + "cd")`),
      "/captcha": page(`document.body.append("Cap" + "tcha")`),
      "/huge": page(`show("x".repeat(200000))`),
    });
    const { text } = await fetcherFor(site, `<http retries="0" blocked="Captcha" maxsize="100KB"/>`);
    expect([await text("/private", WAIT), await text("/leaves", WAIT)]).toEqual(["forbidden", "forbidden"]);
    expect(heading(await text("/made", { ...WAIT, expect: "abcd" }))).toBe("abcd");
    await expect(text("/made", { ...WAIT, expect: "other" })).rejects.toThrow(/expect/);
    await expect(text("/captcha", WAIT)).rejects.toThrow(/blocked/);
    await expect(text("/huge", WAIT)).rejects.toThrow(/maxsize/);
    await expect(text("/made", { render: { wait: "h1:nonsense(" } })).rejects.toThrow(/does not understand/);
    expect(site.hits("/private")).toBe(0);
  });

  test("a page that never gets ready fails at the timeout, with what it lacked", async () => {
    const site = await serve({
      "/waits": page(`await read("/api")`),
      "/api": answer(403),
      "/spins": page(`for (;;);`),
    });
    const { text } = await fetcherFor(site, `<http retries="0" timeout="2s"/>`);
    await Promise.all([
      expect(text("/waits", WAIT)).rejects.toThrow(/nothing matched <request wait="h1"> within 2s/),
      expect(text("/spins", { render: {} })).rejects.toThrow(/did not finish loading/),
    ]);
  });

  test("one browser serves a bounded number of pages, is replaced after a crash, and ends with the task", async () => {
    let [open, most, crashed] = [0, 0, undefined];
    const site = await serve({
      "/page": page(`await read("/start"); await new Promise((go) => setTimeout(go, 100)); show(await read("/end"))`),
      "/start": () => String((most = Math.max(most, ++open))),
      "/end": () => (open--, "done"),
      "/crash": page(`show(await read("/kill"))`),
      "/kill": () => {
        if (crashed) return "again";
        [crashed] = browsersOf(process.pid);
        process.kill(crashed.pid, "SIGKILL");
      },
    });
    const { text, close } = await fetcherFor(site, `<http concurrency="2"/>`);
    const pages = await Promise.all([1, 2, 3, 4].map((n) => text(`/page?${n}`, WAIT)));
    expect(pages.map(heading)).toEqual(["done", "done", "done", "done"]);
    expect(most).toBeLessThanOrEqual(2);
    expect(heading(await text("/crash", WAIT))).toBe("again");
    const browsers = browsersOf(process.pid);
    expect(browsers).toHaveLength(1);
    await close();
    await Promise.all([expectGone(crashed), expectGone(browsers[0])]);
  });

  test("no browser is left after a kill or a stop, and the run goes on", async () => {
    let signal;
    let running;
    const browsers = [];
    const site = await serve({
      "/": linksTo("/a"),
      "/a": page(`show(await read("/api"))`),
      "/api": () => {
        if (!signal) return "finished";
        browsers.push(...browsersOf(running.child.pid));
        running.child.kill(signal);
      },
    });
    const { dir, write, start, run } = workspace();
    const rule = follow(site.url, "", `<request render="true" wait="h1"/>`);
    write("RDF.xml", rule);
    for (signal of ["SIGKILL", "SIGINT"]) await (running = start(["run", "RDF.xml"], { TMPDIR: dir })).done;
    expect(browsers).toHaveLength(2);
    await Promise.all(browsers.map(expectGone));
    signal = undefined;
    expect((await run(rule)).records).toMatchObject([{ h: "finished" }]);
  });
});
