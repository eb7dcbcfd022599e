import fc from "fast-check";
import { expect, test } from "vitest";
import { parseHead } from "../../../adapters/http/wire/response-head.ts";
import { ResponseReader } from "../../../adapters/http/wire/response-reader.ts";

function read(text, cuts) {
  const seen = { body: "" };
  const reader = new ResponseReader({
    onHead: ({ statusCode }) => (seen.status = statusCode),
    onBody: (bytes) => (seen.body += bytes.toString("latin1")),
    onEnd: (isClean) => (seen.isClean = isClean),
  });
  const places = [...new Set([0, ...cuts.map((cut) => cut % text.length)])].sort((a, b) => a - b);
  for (const [index, from] of places.entries()) reader.push(Buffer.from(text.slice(from, places[index + 1]), "latin1"));
  if (seen.isClean === undefined) reader.end();
  return seen;
}

test("a response is the same however it is framed and wherever it is split, and fails if it is cut short", () => {
  const piece = fc.string({ unit: fc.constantFrom(..."\r\n0a;\xa0"), minLength: 1 });
  const cases = [fc.array(piece), fc.constantFrom("\r\n", "\n"), fc.boolean(), fc.array(fc.nat()), fc.nat()];
  const property = fc.property(...cases, (pieces, eol, isChunked, cuts, short) => {
    const body = pieces.join("");
    const chunks = pieces.map((each) => `${each.length.toString(16)};x=1${eol}${each}${eol}`).join("");
    const start = `HTTP/1.1 100 Continue${eol}${eol}HTTP/1.1 200 OK${eol}`;
    const needed = isChunked
      ? `${start}Transfer-Encoding: chunked${eol}${eol}${chunks}0${eol}`
      : `${start}Content-Length: ${body.length}${eol}${eol}${body}`;
    expect(read(isChunked ? `${needed}X-Sum: 1${eol}${eol}` : needed, cuts)).toEqual({
      status: 200,
      body,
      isClean: true,
    });
    expect(() => read(needed.slice(0, 1 + (short % (needed.length - 1))), cuts)).toThrow(/cut short|without an answer/);
  });
  fc.assert(property, { seed: 9112, numRuns: 500 });
});

test.each([
  ["HTTP/1.1 200 OK\r\nContent-Length: 1\r\n\r\nab", { status: 200, body: "a", isClean: false }],
  ["HTTP/1.1 304 Same\r\nContent-Length: 9\r\n\r\n", { status: 304, body: "", isClean: true }],
  ["HTTP/1.0 200 OK\r\n\r\nab", { status: 200, body: "ab", isClean: false }],
])("%j is read as %j", (text, seen) => {
  expect(read(text, [])).toEqual(seen);
});

test("a head over the limit is refused", () => {
  expect(() => read(`HTTP/1.1 200 OK\r\nX: ${"a".repeat(300_000)}`, [])).toThrow(/over 256 KB/);
});

test("headers are unfolded and joined, but not cookies or single values", () => {
  const lines =
    "Link: <a>\r\nlink: <b>,\r\n\t<c>\r\nSet-Cookie: a=\xa0\r\nSet-Cookie: b\r\nLocation: /1\r\nLocation: /2\r\nConstructor: x";
  expect(parseHead(`HTTP/1.1 302 Found: here\r\n${lines}\r\n\r\n`).headers).toEqual({
    link: "<a>, <b>, <c>",
    "set-cookie": ["a=\xa0", "b"],
    location: "/1",
    constructor: "x",
  });
});
