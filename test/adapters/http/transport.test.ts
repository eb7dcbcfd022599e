import net from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import zlib from "node:zlib";
import { expect, test } from "vitest";
import { answer, listen, serve } from "../../support/site.ts";
import { workspace } from "../../support/workspace.ts";
import { fetcherFor, inTurn, typed } from "./fetcher.ts";

const TEXT = `<h1>whole</h1>${Array.from({ length: 2000 }, (_, n) => n * 7919).join(" ")}`;
const { gzipSync: gzip, deflateSync: deflate, deflateRawSync: raw, brotliCompressSync: brotli } = zlib;
const withJunk = (bytes) => Buffer.concat([bytes, Buffer.from("\n<!-- 0.01s -->")]);
const ONCE = `<http retries="0" robots="false" maxsize="100KB"/>`;

async function readEncoded(encoding, body) {
  const site = await serve({ "/": typed("text/html", body, { "content-encoding": encoding }) });
  return (await fetcherFor(site, ONCE)).text("/");
}

test.each([
  ["gzip", "gzip", gzip(TEXT)],
  ["gzip in two members", "X-Gzip", Buffer.concat([gzip(TEXT.slice(0, 9)), gzip(TEXT.slice(9))])],
  ["gzip and junk", "gzip", withJunk(gzip(TEXT))],
  ["zlib and junk", "deflate", withJunk(deflate(TEXT))],
  ["raw deflate and junk", "deflate", withJunk(raw(TEXT))],
  ["brotli and junk", "br", withJunk(brotli(TEXT))],
  ["two codings", "deflate, gzip", gzip(deflate(TEXT))],
  ["gzip called deflate", "deflate", gzip(TEXT)],
  ["zlib called gzip", "gzip", deflate(TEXT)],
  ...["gzip", "deflate", "br", "identity", "UTF-8"].map((encoding) => [
    `plain text called ${encoding}`,
    encoding,
    TEXT,
  ]),
])("reads %s", async (_name, encoding, body) => {
  expect(await readEncoded(encoding, body)).toBe(TEXT);
});

test.each([
  ["gzip", gzip],
  ["deflate", deflate],
  ["deflate", raw],
  ["br", brotli],
])("a %s stream fails if it is cut short or too large, and a tiny one is read", async (encoding, pack) => {
  for (const end of [1000, -1])
    await expect(readEncoded(encoding, pack(TEXT).subarray(0, end))).rejects.toThrow(/cut short/);
  await expect(readEncoded(encoding, pack(" ".repeat(200_000)))).rejects.toThrow(/larger than 100KB.*maxsize/);
  expect(await readEncoded(encoding, pack("<h1>a</h1>"))).toBe("<h1>a</h1>");
});

test.each([
  ["bare line feeds", "HTTP/1.0 200 OK\nContent-Type: text/html\n\nbody", "body"],
  ["a control character", "HTTP/1.1 200 OK\r\nX-A: \x01\r\nContent-Length: 4\r\n\r\nbody", "body"],
  ["a huge header", `HTTP/1.1 200 OK\r\nX-A: ${"a".repeat(50_000)}\r\nContent-Length: 4\r\n\r\nbody`, "body"],
  ["bytes past its length", "HTTP/1.1 200 OK\r\nContent-Length: 4\r\n\r\nbody<!-- more -->", "body"],
  ["early hints", "HTTP/1.1 103 Early Hints\r\n\r\nHTTP/1.1 200 OK\r\nContent-Length: 4\r\n\r\nbody", "body"],
  ["its length twice", "HTTP/1.1 200 OK\r\nContent-Length: 4\r\ncontent-length: 4, 4\r\n\r\nbody", "body"],
  ["a length that is none", "HTTP/1.1 200 OK\r\nContent-Length: -1\r\n\r\nbody", "body"],
  [
    "sloppy lines",
    "HTTP/1.1 200 OK\r\nno colon\r\nX A: 1\r\n: 2\r\nX-B: 1\r\n 2\r\nContent-Length : 4\r\n\r\nbody!",
    "body",
  ],
  ["a sloppy status line", "\r\nhttp/1.1  200\r\n\r\nbody", "body"],
  [
    "chunks and a length",
    "HTTP/1.1 200 OK\r\nContent-Length: 1\r\nTransfer-Encoding: chunked\r\nTransfer-Encoding: chunked\r\n\r\n4\r\nbody\r\n0\r\n\r\n",
    "body",
  ],
  ["a head in pieces", ["HTTP/1.1 100 Go\r\n\r\nHTTP/1.1 2", "00 OK\r\nx\r\n\r", "\nbo", "dy"], "body"],
  ["two lengths", "HTTP/1.1 200 OK\r\nContent-Length: 4\r\nContent-Length: 2\r\n\r\nbody", "network"],
  ["too few bytes", "HTTP/1.1 200 OK\r\nContent-Length: 40\r\n\r\nbody", "network"],
  ["no last chunk", "HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n4\r\nbody\r\n", "network"],
  ["a broken chunk", "HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n4\r\nbody\r\nzz\r\n", "network"],
  ["no HTTP at all", "hello", "network"],
])("a response with %s", async (_name, response, outcome) => {
  const server = net.createServer({ noDelay: true }, (socket) =>
    socket
      .on("error", () => {})
      .once("data", async () => {
        for (const piece of [response].flat()) await sleep(5, socket.write(piece));
        socket.end();
      }),
  );
  const { text } = await fetcherFor({ url: `http://127.0.0.1:${await listen(server)}` }, ONCE);
  expect(await text("/").catch(({ code }) => code)).toEqual(outcome);
});

test("a body without a length that ends in a reset is not taken for whole", async () => {
  const site = await serve({
    "/": (_request, { socket }) =>
      void socket.write("HTTP/1.0 200 OK\r\n\r\n<h1>half", () => setTimeout(() => socket.resetAndDestroy(), 50)),
  });
  await expect((await fetcherFor(site, ONCE)).text("/")).rejects.toThrow(/network error/);
});

test.each([
  ["GET", "ok", 2],
  ["PUT", "ok", 2],
  ["POST", "network", 1],
])("a %s whose idle connection resets gives %s", async (method, outcome, hits) => {
  const site = await serve({ "/": "ok", "/reset": inTurn((_request, response) => void response.destroy(), "ok") });
  const { text } = await fetcherFor(site, ONCE);
  await text("/");
  expect([await text("/reset", { method }).catch(({ code }) => code), site.hits("/reset")]).toEqual([outcome, hits]);
});

test.each([
  ["HTTP/1.1 200 OK", "", 1],
  ["HTTP/1.1 200 OK", "stray", 2],
  ["HTTP/1.1 200 OK\r\nConnection: close", "", 2],
  ["HTTP/1.1 200 OK\r\nKeep-Alive: timeout=1", "", 2],
  ["HTTP/1.0 200 OK", "", 2],
])("after %j and %j, two requests take %i connections", async (head, after, connections) => {
  let made = 0;
  const server = net.createServer((socket) => {
    made++;
    socket.on("error", () => {}).on("data", () => socket.write(`${head}\r\nContent-Length: 2\r\n\r\nok${after}`));
  });
  const { text } = await fetcherFor({ url: `http://127.0.0.1:${await listen(server)}` }, ONCE);
  expect([await text("/"), await text("/"), made]).toEqual(["ok", "ok", connections]);
});

test("a header cannot add a line to its request", async () => {
  const site = await serve({ "/": ({ headers }) => `${headers["x-a"]} ${headers["x-b"]}` });
  const { text } = await fetcherFor(site, ONCE);
  expect(await text("/", { headers: { "x-a": "1\r\nx-b: 2" } })).toBe("1 x-b: 2 undefined");
  await expect(text("/", { headers: { "x-b: 2\r\nx-a": "1" } })).rejects.toThrow(/check the <header>/);
});

test("zstd is asked for and read where Node has it", async () => {
  const site = await serve({ "/": ({ headers }) => headers["accept-encoding"] });
  const zstd = zlib.zstdCompressSync;
  expect((await (await fetcherFor(site, ONCE)).text("/")).includes("zstd")).toBe(zstd !== undefined);
  if (!zstd) return;
  expect(await readEncoded("zstd", zstd(TEXT))).toBe(TEXT);
  await expect(readEncoded("zstd", zstd(TEXT).subarray(0, 1000))).rejects.toThrow(/cut short/);
  await expect(readEncoded("zstd", zstd(" ".repeat(200_000)))).rejects.toThrow(/maxsize/);
});

test("addresses are sent as written", async () => {
  const written = ["/s?q=%B9%c9&flag&a=2&a=1", "/a%252Fb%2f", "/100%?x=%zz", "/a;j=1?[]={}|+", "//a//b", "/a?"];
  const site = await serve({ "*": ({ url }) => url });
  const { text } = await fetcherFor(site);
  expect(await Promise.all(written.map((path) => text(path)))).toEqual(written);
});

test("the timeout covers the whole response, and maxsize one without a length", async () => {
  const site = await serve({
    "/drip": (_request, response) => {
      const timer = setInterval(() => response.write(" "), 20);
      response.on("close", () => clearInterval(timer));
    },
    "/endless": (_request, response) => void response.write(" ".repeat(5000)),
  });
  const { text } = await fetcherFor(site, `<http retries="0" robots="false" timeout="500ms" maxsize="4KB"/>`);
  await expect(text("/drip")).rejects.toThrow(/within 500ms.*<http timeout>/);
  await expect(text("/endless")).rejects.toThrow(/maxsize/);
});

test("what may pass is tried again, and what will not is not", async () => {
  const passing = [408, 429, 500, 502, 503];
  const lasting = [400, 401, 403, 404, 410];
  const site = await serve({
    ...Object.fromEntries([...passing, ...lasting].map((status) => [`/${status}`, inTurn(answer(status), "ok")])),
    "/reset": inTurn((_request, response) => void response.destroy(), "ok"),
    "/throttled": inTurn("slow down", "ok"),
    "/down": answer(500),
    "/blocked": answer(403, { "content-encoding": "gzip" }, gzip("请输入验证码")),
    "/bounced": `验证码<script>location = "/elsewhere"</script>`,
  });
  const { text } = await fetcherFor(site, `<http retries="1" blocked="验证码"/>`);
  const paths = [...passing, "reset", "throttled", ...lasting, "down", "blocked", "bounced"].map((name) => `/${name}`);
  const outcomes = await Promise.all(paths.map((path) => text(path, { expect: "^ok$" }).catch(({ code }) => code)));
  expect(outcomes.join(" ")).toBe("ok ok ok ok ok ok ok http-400 http-401 http-403 gone gone http-500 blocked blocked");
  expect([site.hits("/down"), site.hits("/403"), site.hits("/blocked")]).toEqual([2, 1, 2]);
});

test("<request> sends its method, headers, fields and body in the right charset", async () => {
  const site = await serve({ "*": "<h1>x</h1>" });
  const requests = [
    `<request charset="gbk"><field name="q" value="股 票"/><header name="X-A" value="1"/></request>`,
    `<request method="GET" charset="big5"><field name="q" value="許"/></request>`,
    `<request method="PUT" body='{"a":"b"}'/>`,
    `<request method="DELETE"/>`,
    `<request body="q=股&amp;p=1" charset="gbk"/>`,
  ];
  const filters = requests.map(
    (request, n) => `<filter id="f${n}" in="${site.url}/${n}?a=%B9">${request}<key id="h${n}" css="h1"/></filter>`,
  );
  await workspace().run(`<task id="t">${filters.join("")}</task>`);
  const sent = site.requests.map(({ url, method, body, headers }) =>
    [url, method, body, headers["content-type"], headers["x-a"]].filter(Boolean).join(" "),
  );
  expect(sent.sort()).toEqual([
    "/0?a=%B9 POST q=%B9%C9+%C6%B1 application/x-www-form-urlencoded 1",
    "/1?a=%B9&q=%B3%5C GET",
    `/2?a=%B9 PUT {"a":"b"} application/json`,
    "/3?a=%B9 DELETE",
    "/4?a=%B9 POST q=%B9%C9&p=1 application/x-www-form-urlencoded",
  ]);
  expect(site.requests[0].headers["user-agent"]).toMatch(/^Sluicebox\/\d/);
});
