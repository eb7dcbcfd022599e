import { expect, onTestFinished, test, vi } from "vitest";
import { Cookies } from "../../../adapters/http/cookies.ts";

const bytes = (text) => Buffer.from(text).toString("latin1");

async function sentTo(cookies, path) {
  const exchange = { url: new URL(path, "http://h.test"), headers: {} };
  return (await cookies.middleware(exchange, async ({ headers }) => ({ headers }))).headers.cookie;
}

test.each([
  ["a=1; Path=/%E6%96%B0", "/", "/新/1", "a=1"],
  [bytes("a=1; Path=/你"), "/", "/你/1", "a=1"],
  ["a=1; Path=/my%20shop", "/", "/my shop/%B9%C9", "a=1"],
  ["a=1", "/my%20shop/in", "/my%20shop/%B9%C9", "a=1"],
  ["a=1; Path=/a/b", "/", "/a%2Fb", undefined],
  [bytes("name=你; Path=/"), "/", "/", bytes("name=你")],
])("%j from %s is sent to %s as %j", async (cookie, from, to, sent) => {
  const cookies = new Cookies();
  cookies.set(cookie, `http://h.test${from}`);
  expect(await sentTo(cookies, to)).toBe(sent);
});

test("using a cookie does not lengthen its Max-Age", async () => {
  vi.useFakeTimers({ toFake: ["Date"] });
  onTestFinished(() => void vi.useRealTimers());
  const cookies = new Cookies();
  cookies.set("a=1; Max-Age=60", "http://h.test/");
  for (const sent of ["a=1", undefined]) {
    vi.advanceTimersByTime(40_000);
    expect(await sentTo(cookies, "/")).toBe(sent);
  }
});
