import { existsSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { expect, test } from "vitest";
import { example, served } from "../../examples/support.ts";
import { describeWith, findProgram } from "../../support/needs.ts";
import { answer, serve } from "../../support/site.ts";
import { workspace } from "../../support/workspace.ts";
import { typed } from "../http/fetcher.ts";

const range = (count, from = 1) => Array.from({ length: count }, (_, n) => `item ${n + from}`);
const json = (value) => typed("application/json", JSON.stringify(value));
const pageOf = ({ url }) => Number(new URL(url, "http://x").searchParams.get("p"));
const LI = `<rows css="li"/><key id="v"/>`;
const CAPTURED = `<rows json="$.items[*]"/><key id="v" json="$"/>`;
const task = (url, body, before = `<http retries="0"/>`) =>
  `<task id="t">${before}<filter id="f" in="${url}">${body}</filter></task>`;
const render = (steps, settings = "") => `<request render="true" ${settings}>${steps}</request>`;
const valuesOf = ({ records }) => records.map(({ v }) => v).sort((a, b) => a.localeCompare(b, "en", { numeric: true }));

/** Three batches of five. */
const batches = (request, response) =>
  json({ items: pageOf(request) < 3 ? range(5, pageOf(request) * 5 + 1) : [], last: pageOf(request) >= 2 })(
    request,
    response,
  );
const growing = (markup) => `<style>li{height:200px}</style><ul id="list"></ul><script>let p = 0, busy, ended;
  async function more() { if (busy || ended) return; busy = true;
    try { const { items, last } = await (await fetch("/api?p=" + p++)).json();
      for (const item of items) list.insertAdjacentHTML("beforeend", "<li>" + item);
      ended = last; if (last) document.querySelector("button")?.remove(); } finally { busy = false; } }
  more();</script>${markup}`;
const BUTTON = `<button onclick="more()">More</button>`;
const ON_SCROLL = `<script>onscroll = () => innerHeight + scrollY > document.body.offsetHeight - 50 && more()</script>`;
/** The pager moves at once, the rows only later, and its last link is marked as disabled. */
const PAGED = `<ul id="list"></ul><p id="pager"></p><script>async function go(p) {
  pager.innerHTML = p + '<span class="' + (p < 2 ? "" : "is-disabled") + '"><a href="javascript:go(' + (p + 1) + ')">下一页</a></span>';
  const { items } = await (await fetch("/api?p=" + p)).json();
  setTimeout(() => (list.innerHTML = items.map((item) => "<li>" + item).join("")), 300); } go(0)</script>`;
const virtual = (
  draw,
) => `<div id="box" style="height:300px;overflow:auto"><ul id="list" style="height:3000px;position:relative;margin:0"></ul></div>
  <script>const place = (li, n) => { li.textContent = "item " + (n + 1); li.style = "position:absolute;height:50px;top:" + n * 50 + "px"; return li; };
  const draw = () => { const first = Math.floor(box.scrollTop / 50);
    const shown = Array.from({ length: Math.min(7, 60 - first) }, (_, n) => first + n); ${draw} };
  box.onscroll = () => setTimeout(draw, 30); draw()</script>`;

const found = process.env.SLUICE_CHROMIUM ?? findProgram("chromium");
describeWith("browser steps", { found, install: "Chromium (apt install chromium)" }, () => {
  const MORE = render(`<click css="button" times="-1"/>`);
  const SCROLL = render(`<scroll times="-1"/>`);
  test.each([
    ["a button under a banner", growing(`${BUTTON}<div style="position:fixed;inset:0"></div>`), MORE + LI, 15],
    [
      "scrolling, beside a clock",
      growing(
        `${ON_SCROLL}<b id="c"></b><script>(function tick() { c.textContent = Date.now(); setTimeout(tick, 200) })()</script>`,
      ),
      SCROLL + LI,
      15,
    ],
    ["captured responses", growing(ON_SCROLL), render(`<scroll times="-1"/>`, `capture="/api"`) + CAPTURED, 15],
    ["a pager", PAGED, `${render("")}<page click="a:contains(下一页)"/>${LI}`, 15],
    ["a pager's responses", PAGED, `${render("", `capture="/api"`)}<page click="#pager a" count="2"/>${CAPTURED}`, 10],
    [
      "a virtual list that removes rows",
      virtual(`list.replaceChildren(...shown.map((n) => place(document.createElement("li"), n)))`),
      SCROLL + LI,
      60,
    ],
    [
      "a virtual list that reuses elements",
      virtual(
        `for (const n of shown) place(list.children[n % 7] ?? list.appendChild(document.createElement("li")), n)`,
      ),
      SCROLL + LI,
      60,
    ],
    [
      "rows that fill in as they are seen",
      `<ul>${"<li style='height:400px'>…".repeat(6)}</ul><script>document.querySelectorAll("li").forEach((li, n) =>
      new IntersectionObserver(([seen]) => seen.isIntersecting && (li.textContent = "item " + (n + 1))).observe(li))</script>`,
      SCROLL + LI,
      6,
    ],
    [
      "a list in a frame",
      `<iframe id="inner" src="/inner" height="600"></iframe>`,
      `${MORE}<rows css="#inner li"/><key id="v"/>`,
      15,
    ],
    ["a frameset", `<frameset cols="*"><frame src="/inner"></frameset>`, MORE + LI, 15],
    [
      "shadow roots",
      `<x-list><i slot="a">item 1</i></x-list><script>const root = document.querySelector("x-list").attachShadow({ mode: "open" });
      root.innerHTML = "<li><slot name=a></slot></li><button>More</button>";
      root.lastChild.onclick = ({ target }) => (target.outerHTML = "<li>item 2</li>")</script>`,
      `${render(`<click css="x-list button"/>`)}<rows css="x-list li"/><key id="v"/>`,
      2,
    ],
    [
      "a form that loads another page",
      `<form action="/found"><input name="q"><select name="n" hidden><option>1<option value="b">3</select></form>`,
      render(
        `<click css=".cookies" optional="true"/><select css="select" value="3"/><fill css="input">item</fill><press key="enter"/>`,
      ) + `<page css="a"/>${LI}`,
      2,
    ],
  ])("%s", async (_, markup, filter, count) => {
    const site = await serve({
      "/": markup,
      "/inner": growing(BUTTON),
      "/api": batches,
      "/found": ({ url }) => (url.endsWith("?q=item&n=b") ? `<li>item 1</li><a href="/found?2">2</a>` : "<li>item 2"),
    });
    const result = await workspace().run(task(`${site.url}/`, filter));
    expect(valuesOf(result)).toEqual(range(count));
    expect(result.messages).toEqual([]);
    expect(site.hits("/")).toBe(1);
  });

  test("the example searches, and clicks through its three pages", async () => {
    const { dir, run, sqlite } = example("browser");
    await run({ site: await served(`${dir}/site`) });
    expect(sqlite("claims.db", "select count(*) as claims, sum(ounces) as ounces from claims")).toEqual([
      { claims: 5, ounces: 220.5 },
    ]);
  });

  test("routes after # are pages, and other fragments are not", async () => {
    const site = await serve({
      "/": `<body><script>document.write("<h1>" + (location.hash || "home") + "</h1>")</script>
        <a href="#/tea"></a><a href="#!cake"></a><a href="#/"></a><a href="#top"></a>`,
    });
    const rule = task(`${site.url}/`, `${render("", `wait="h1"`)}<follow/><key id="v" css="h1"/>`);
    expect(valuesOf(await workspace().run(rule)).sort()).toEqual(["#!cake", "#/tea", "home"]);
  });

  test("a page starts with empty storage, though its tab has shown others", async () => {
    const site = await serve({
      "*": `<body><script>document.write("<h1>" + [localStorage.length, sessionStorage.length, name] + "</h1>");
        localStorage.a = sessionStorage.a = name = "used"</script>`,
    });
    const filter = `${render("", `wait="h1"`)}<key id="v" css="h1"/><key id="n" value="\${f._url}"/>`;
    const rule = task(
      `${site.url}/1`,
      `<in>${site.url}/2</in><in>${site.url}/3</in>${filter}`,
      `<http concurrency="1"/>`,
    );
    expect(valuesOf(await workspace().run(rule))).toEqual(["0,0,", "0,0,", "0,0,"]);
  });

  test("a step that fails is named, with a screenshot and without its value", async () => {
    const site = await serve({ "/": `<input><button hidden>Go</button>` });
    const rule = task(`${site.url}/`, render(`<fill css="input" value="\${env.WORD}"/><click css="button"/>`) + LI);
    const { write, sluice } = workspace();
    const { stderr } = await sluice(["run", write("RDF.xml", rule)], { status: 1, env: { WORD: "hush-hush" } });
    expect(stderr).toContain(`<click css="button"> failed: what it matches is hidden`);
    expect(stderr).not.toContain("hush-hush");
    expect(existsSync(/screenshot is in (\S+\.png)/.exec(stderr)[1])).toBe(true);
  });

  test.each([
    ["a batch that fails", answer(500), "", /<click css="button"> failed: .*\/api: HTTP 500/],
    ["a batch that is refused", answer(403), "", /HTTP 403/],
    ["a batch that robots.txt forbids", batches, "User-agent: *\nDisallow: /api?p=1", /robots\.txt forbids/],
  ])("%s is not the end of the list", async (_, second, robots, message) => {
    const site = await serve({
      "/robots.txt": robots,
      "/": growing(BUTTON),
      "/api": (request, response) => (pageOf(request) === 1 ? second : batches)(request, response),
    });
    const { problems, records } = await workspace().run(task(`${site.url}/`, MORE + LI), { status: "failed" });
    expect(problems[0].message).toMatch(message);
    expect(records).toEqual([]);
  });

  test("a counter that robots.txt forbids fails no list, and a list that was left early loses no record", async () => {
    const counted = `<button onclick="more(); fetch('/count')">More</button><script>fetch("/count")</script>`;
    const routes = {
      "/robots.txt": "User-agent: *\nDisallow: /count",
      "/": growing(counted),
      "/api": batches,
      "/count": "ok",
    };
    const site = await serve(routes);
    const { run, sqlite } = workspace();
    const database = `<database url="sqlite:s.db" table="t" hashcode="f.v" missing="delete"/></task>`;
    const rule = task(`${site.url}/`, render(`<click css="button" times="2"/>`) + LI).replace("</task>", database);
    await run(rule);
    // Two new items push the last two beyond the clicks.
    routes["/api"] = (request, response) => json({ items: range(5, pageOf(request) * 5 - 1) })(request, response);
    await run(rule);
    expect(sqlite("s.db", "select v from t")).toHaveLength(17);
  });

  test("clicks keep the delay, which does not count towards the timeout", async () => {
    const times = [];
    const site = await serve({
      "/": growing(BUTTON),
      "/api": (...args) => (times.push(performance.now()), batches(...args)),
    });
    const result = await workspace().run(
      task(`${site.url}/`, MORE + LI, `<http delay="5s" timeout="4s" robots="false"/>`),
    );
    expect(valuesOf(result)).toEqual(range(15));
    expect(times[2] - times[1]).toBeGreaterThan(4500);
  });

  test.each([
    [
      "steps",
      `<fill css="[name=user]" value="ada"/><fill css="[type=password]" value="open-sesame"/><click css="button"/>`,
    ],
    ["fields", `<field name="user" value="ada"/><field name="word" value="open-sesame"/>`],
  ])("a login by %s keeps the token that a script stored, and is done again when that expires", async (_, inside) => {
    let [logins, uses] = [0, 0];
    const token = () => `t0ken-number-${logins}`;
    const site = await serve({
      "/login": `<form onsubmit="enter(); return false"><input name="user"><input name="word" type="password"><button>Go</button></form>
        <script>async function enter() { const body = document.forms[0].user.value + document.forms[0].word.value;
          localStorage.token = await (await fetch("/token", { method: "POST", body })).text(); sessionStorage.who = "ada";
          document.body.append("Wel" + "come"); }</script>`,
      "/token": ({ body }) => (body === "adaopen-sesame" ? (logins++, (uses = 0), token()) : "no"),
      "/me": ({ headers }) =>
        headers.authorization === token() && uses++ < 2 ? `<li>${headers["x-who"]} ${token()}` : "Sign in",
      "*": `<body><script>fetch("/me", { headers: { authorization: localStorage.token, "x-who": sessionStorage.who } })
        .then((reply) => reply.text()).then((html) => (document.body.innerHTML = html))</script>`,
    });
    const login = `<http concurrency="1"/><login url="${site.url}/login" render="true" success="Welcome" loggedout="Sign in">${inside}</login>`;
    const filter = `<in>${site.url}/2</in><in>${site.url}/3</in>${render("", `wait="li"`)}${LI}<key id="at" value="\${f._url}"/>`;
    const result = await workspace().run(task(`${site.url}/1`, filter, login));
    expect(valuesOf(result)).toEqual(Array(3).fill("ada ${storage.token}"));
    expect(logins).toBe(2);
  });

  test("a secret is not typed into a page of another origin", async () => {
    const other = await serve({ "/": `<input oninput="fetch('/took?' + this.value)">` });
    const site = await serve({ "/": answer(302, { location: `${other.url}/` }) });
    const steps = render(`<fill css="input" value="\${env.SITE_PASSWORD}"/>`);
    const { write, sluice } = workspace();
    const rule = write("RDF.xml", task(`${site.url}/`, steps + LI, `<http><allow host="${other.host}"/></http>`));
    const { stderr } = await sluice(["run", rule], { status: 1, env: { SITE_PASSWORD: "sunshine" } });
    expect(stderr).toContain(`which the rule did not write for ${other.url}`);
    expect(other.paths()).toEqual(["/"]);
  });

  test("a run that is killed between clicks goes on, and gives each row once", async () => {
    let running;
    const site = await serve({
      "/": PAGED,
      "/api": async (request, response) => {
        if (pageOf(request) !== 2 || !running) return batches(request, response);
        await sleep(300);
        running.child.kill("SIGKILL");
      },
    });
    const { dir, write, start, run, sqlite } = workspace();
    const database = `<database url="sqlite:s.db" hashcode="f.v" setup="create table if not exists t (v)"><sql>insert into t values (\${f.v})</sql></database></task>`;
    const rule = task(`${site.url}/`, `${render("")}<page click="#pager a"/>${LI}`).replace("</task>", () => database);
    write("RDF.xml", rule);
    await (running = start(["run", "RDF.xml"], { TMPDIR: dir })).done;
    running = undefined;
    await run(rule);
    expect(valuesOf({ records: sqlite("s.db", "select v from t") })).toEqual(range(15));
  });
});
