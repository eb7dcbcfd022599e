import { setTimeout as sleep } from "node:timers/promises";
import { afterEach, describe, expect, test, vi } from "vitest";
import { Politeness, retryAfterMs } from "../../../adapters/http/politeness.ts";
import { parseRobots } from "../../../adapters/http/robots-rules.ts";
import { answer, linksTo, serve } from "../../support/site.ts";
import { workspace } from "../../support/workspace.ts";
import { fetcherFor, follow, inTurn, redirect, typed } from "./fetcher.ts";

describe("a host's throttle", () => {
  afterEach(() => void vi.useRealTimers());

  /** When each request starts, on a clock of the test's own, if every answer takes 100 ms. */
  async function startTimes(settings, requests) {
    vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout", "performance"] });
    const pass = new Politeness().middleware({ concurrency: 4, delayMs: 0, ...settings }, new AbortController().signal);
    const starts = [];
    const sent = requests.map(({ host = "a", status = 200, headers = {}, connectMs, ...exchange }, index) =>
      pass({ url: new URL(`http://${host}/`), ...exchange }, async ({ onSent }) => {
        starts[index] = performance.now();
        if (connectMs) setTimeout(onSent, connectMs);
        await new Promise((resolve) => setTimeout(resolve, 100));
        return { status, headers };
      }),
    );
    await Promise.all([...sent, vi.runAllTimersAsync()]);
    return starts;
  }

  const busy = { status: 503 };
  test.each([
    ["keeps to the concurrency", { concurrency: 2 }, [{}, {}, {}, { host: "b" }], [0, 0, 100, 0]],
    ["keeps the delay", { delayMs: 30 }, [{}, {}, {}, { host: "b" }], [0, 30, 60, 0]],
    ["counts the delay from when a request has left", { delayMs: 30 }, [{ connectMs: 20 }, {}], [0, 50]],
    ["keeps the longer Crawl-delay", { delayMs: 30 }, [{}, { crawlDelayMs: 500 }, { crawlDelayMs: 5 }], [0, 500, 530]],
    ["lets a page's parts past the delay", { delayMs: 500 }, [{}, {}, { purpose: "resource" }], [0, 500, 0]],
    ["slows down", {}, [busy, busy, busy, busy, {}, {}, {}], [0, 0, 0, 0, 100, 200, 300]],
    ["pauses for Retry-After", { concurrency: 1 }, [{ status: 429, headers: { "retry-after": "2" } }, {}], [0, 2100]],
  ])("%s", async (_name, settings, requests, starts) => {
    expect(await startTimes(settings, requests)).toEqual(starts);
  });

  test("speeds up again", async () => {
    const starts = await startTimes({}, [busy, busy, ...Array(100).fill({})]);
    expect(starts.filter((start) => start === starts.at(-6))).toHaveLength(4);
  });
});

test.each([
  [{ "retry-after": "1.5" }, 1500],
  [{ "retry-after": "Mon, 01 Jan 2024 00:00:07 GMT", date: "Mon, 01 Jan 2024 00:00:00 GMT" }, 7000],
  [{ "retry-after": "Mon, 01 Jan 2024 00:00:07 GMT" }, 0],
  [{ "retry-after": "soon" }, undefined],
])("%j means %s ms", (headers, ms) => {
  expect(retryAfterMs({ headers })).toBe(ms);
});

test("Retry-After and Crawl-delay are waited for, unless they are too long", async () => {
  const [busy, slow, closed] = await Promise.all([
    serve({ "/": inTurn(answer(500, { "retry-after": "1" }), "ok"), "/day": answer(429, { "retry-after": "86400" }) }),
    serve({ "/robots.txt": "User-agent: *\nCrawl-delay: 0.5", "/": "ok" }),
    serve({ "/robots.txt": "User-agent: *\nCrawl-delay: 86400" }),
  ]);
  const { text } = await fetcherFor(busy, `<http><allow host="127.0.0.1"/></http>`);
  const start = performance.now();
  await Promise.all([text("/"), text(slow.url), text(slow.url)]);
  expect(Math.min(busy.requests[1].at, slow.requests[1].at) - start).toBeGreaterThanOrEqual(990);
  await expect(text("/day")).rejects.toThrow(/Retry-After.*too long/);
  await expect(text(closed.url)).rejects.toThrow(/Crawl-delay.*too long/);
});

test.each([429, 403])("a %i with a long Retry-After holds the whole host, in the next run too", async (status) => {
  const links = linksTo(...Array.from({ length: 50 }, (_, n) => `/${n}`));
  const site = await serve({ "/": links, "*": answer(status, { "retry-after": "3600" }) });
  const { run } = workspace();
  await run(follow(site.url), { status: "failed" });
  expect(site.requests.splice(0).length).toBeLessThanOrEqual(5);
  const { problems } = await run(follow(site.url), { status: "failed" });
  expect(problems).toMatchObject([{ code: "retry-after" }]);
  expect(site.requests).toEqual([]);
});

test("a host that does not answer holds up no other", async () => {
  const paths = Array.from({ length: 60 }, (_, n) => `/${n}`);
  const quick = await serve({ "*": "<h1>quick</h1>" });
  const stuck = await serve({
    "*": async () => {
      while (quick.requests.length < paths.length) await sleep(10);
      return "<h1>stuck</h1>";
    },
  });
  const site = await serve({ "/": linksTo(...[stuck, quick].flatMap(({ url }) => paths.map((path) => url + path))) });
  const { records } = await workspace().run(follow(site.url, `<http retries="0"><allow host="127.0.0.1"/></http>`));
  expect(records).toHaveLength(120);
});

describe("robots.txt", () => {
  const RULES = `\ufeffUser-agent: *\nDisallow: /private\nAllow: /private/open\nDisallow: /*.pdf$\nDisallow: /%7Eme
    Disallow: /新闻\r\n\r\nUSER-AGENT: MyBot # ours\nDisallow: /mine`;

  test.each([
    ["", "/private/x /a.pdf /~me /%7eme /%70rivate /新闻 /hop", "/private/open /a.pdf?x /mine /Private"],
    [`useragent="MyBot 2.0 (+http://bot.example)"`, "/mine", "/private"],
    [`useragent="Mozilla/5.0 (compatible; mybot/2.0)"`, "/mine", "/private"],
    [`robots="false"`, "", "/private /mine"],
  ])("with <http %s> forbids %j and allows %j", async (setting, forbidden, allowed) => {
    const site = await serve({ "/robots.txt": RULES, "/hop": redirect(302, "/private"), "*": "ok" });
    const { text } = await fetcherFor(site, `<http ${setting}/>`);
    for (const path of forbidden.split(" ").filter(Boolean)) expect(await text(path), path).toBe("forbidden");
    for (const path of allowed.split(" ")) expect(await text(path), path).toBe("ok");
  });

  test.each([
    ["a 403", answer(403), "ok"],
    ["a 500", answer(500), expect.stringMatching(/robots\.txt answers HTTP 500/)],
    ["a 429", answer(429), expect.stringMatching(/robots\.txt answers HTTP 429/)],
    ["a web page", typed("text/html", "<h1>Home</h1>"), "ok"],
    ["a redirect", redirect(301, "/rules"), "forbidden"],
    ["a loop", redirect(302, "/robots.txt"), "ok"],
    ["a dropped connection", (_request, response) => void response.destroy(), expect.stringMatching(/robots\.txt/)],
  ])("that is %s", async (_name, route, outcome) => {
    const site = await serve({ "/robots.txt": route, "/rules": "User-agent: Sluicebox\nDisallow: /", "/": "ok" });
    const { text } = await fetcherFor(site, `<http retries="0"/>`);
    expect(await text("/").catch(({ message }) => message)).toEqual(outcome);
  });

  test.each([
    ["Disallow: /*?filter[", "/s?filter[a]=1 /s?filter%5Ba%5D=1", "/s?filter=1"],
    ["Disallow: /*|\nDisallow: /a%7Bb", "/p?ids=1|2 /p%7c /a{b", "/p"],
    ["Disallow: /file-%2A.html\nDisallow: /a$b\nDisallow: /%24$", "/file-*.html /a$b /$", "/file-a.html /a /$x"],
    ["Disallow: /*?q='\nDisallow: /100%\nDisallow: /a%2Fb\nDisallow: /😀", "/s?q=' /100% /a%2fb /😀", "/a/b"],
    ["Sitemap: /s.xml\nHost: a\nUser-agent: other\nDisallow: /x", "/x", "/y"],
    ["Disallow: /\nUser-agent: Sluicebox 1.0 (ours)\nDisallow: /x", "/x", "/y"],
    ["Disallow: /", "/x", "/robots.txt"],
  ])("with %j forbids %j and allows %j", (lines, forbidden, allowed) => {
    const rules = parseRobots("http://a.test", `User-agent: *\n${lines}`, "Sluicebox/1");
    const paths = `${forbidden} ${allowed}`.split(" ");
    expect(paths.filter((path) => rules.forbids(new URL(path, "http://a.test"))).join(" ")).toBe(forbidden);
  });

  test("holds although it is larger than maxsize", async () => {
    const site = await serve({ "/robots.txt": `User-agent: *\nDisallow: /\n#${"-".repeat(5000)}` });
    expect(await (await fetcherFor(site, `<http maxsize="1KB"/>`)).text("/")).toBe("forbidden");
  });

  test("that is down fails the pages, unless an earlier run has left a copy", async () => {
    const robots = inTurn(answer(503), "User-agent: *\nDisallow: /b", answer(503), answer(404), answer(503));
    const site = await serve({ "/robots.txt": robots, "/": linksTo("/a", "/b"), "*": "<h1>x</h1>" });
    const { run } = workspace();
    const pagesRead = async (status) => {
      await run(follow(site.url, `<http retries="0"/>`), { status });
      return site.requests.splice(0).length;
    };
    for (const [status, pages] of [
      ["failed", 0],
      ["ok", 2],
      ["ok", 2],
      ["ok", 3],
      ["failed", 0],
    ])
      expect(await pagesRead(status)).toBe(pages);
  });

  test("is asked for once", async () => {
    const robots = vi.fn(() => "");
    const { text } = await fetcherFor(await serve({ "/robots.txt": robots, "*": "ok" }));
    await Promise.all(["/a", "/b", "/c"].map((path) => text(path)));
    expect(robots).toHaveBeenCalledOnce();
  });
});

test("a process's limit on requests in flight holds over all hosts, which take turns", async () => {
  const pass = new Politeness(2).middleware({ concurrency: 4, delayMs: 0 }, new AbortController().signal);
  const order = [];
  let [active, most] = [0, 0];
  const send = async ({ url }) => {
    order.push(url.host);
    most = Math.max(most, ++active);
    await new Promise(setImmediate);
    active--;
    return { status: 200 };
  };
  await Promise.all([..."aaaaaabc"].map((host) => pass({ url: new URL(`http://${host}/`) }, send)));
  expect([most, order.join("")]).toEqual([2, "aaabcaaa"]);
});
