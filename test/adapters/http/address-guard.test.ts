import { expect, test } from "vitest";
import { guardLookup, isPrivateAddress, PRIVATE_ADDRESS } from "../../../adapters/http/address-guard.ts";
import { serve } from "../../support/site.ts";
import { fetcherFor, redirect } from "./fetcher.ts";

// These addresses are only looked at. Nothing connects to them.
test.each([
  [
    true,
    "0.0.0.0 10.1.2.3 100.64.0.1 127.9.9.9 169.254.1.1 172.31.255.255 192.168.0.1 224.0.0.1 255.255.255.255 192.0.2.1",
  ],
  [
    true,
    ":: ::1 [::1] fe80::1%eth0 fd00::1 ::ffff:127.0.0.1 ::ffff:a00:1 64:ff9b::7f00:1 2002:c0a8:1:: ::7f00:1 64:ff9b:1::1",
  ],
  [
    false,
    "172.15.255.255 172.32.0.0 100.128.0.0 198.18.0.1 204.0.0.1 2400::1 ::ffff:204.0.0.1 64:ff9b::cc00:1 2002:cc00:1:: site.example",
  ],
])("private is %s for %s", (isPrivate, addresses) => {
  expect(addresses.split(" ").filter((address) => isPrivateAddress(address) !== isPrivate)).toEqual([]);
});

test.each([
  ["204.0.0.1", undefined],
  ["10.0.0.1", PRIVATE_ADDRESS],
  [[{ address: "204.0.0.1" }, { address: "::1" }], PRIVATE_ADDRESS],
])("a name that resolves to %j gives the error %s", async (found, code) => {
  const lookup = guardLookup((_name, _options, done) => done(null, found, 4));
  expect((await new Promise((done) => lookup("site.example", {}, done)))?.code).toBe(code);
});

test("a loopback server that the rule does not name is reached by no spelling and no route", async () => {
  const hidden = await serve({ "*": "hidden" });
  const { port } = new URL(hidden.url);
  const site = await serve({
    "/robots.txt": redirect(302, `${hidden.url}/rules`),
    "/http": redirect(302, hidden.url),
    "/meta": `<meta http-equiv="refresh" content="0;url=${hidden.url}">`,
    "/own": "own",
  });
  const { text, download } = await fetcherFor(site);
  const hosts = [
    "127.0.0.1",
    "localhost",
    "LOCALHOST.",
    "2130706433",
    "0x7f.1",
    "[::ffff:127.0.0.1]",
    `${site.host}@127.0.0.1`,
  ];
  for (const link of ["/http", "/meta", ...hosts.map((host) => `http://${host}:${port}/`)])
    await expect(text(link), link).rejects.toThrow(/<allow host=/);
  await expect(download("/http")).rejects.toThrow(`<allow host="${hidden.host}"/>`);
  expect([await text("/own"), hidden.requests]).toEqual(["own", []]);
  for (const host of [hidden.host, hidden.url, "127.0.0.1"])
    expect(await (await fetcherFor(site, `<http><allow host="${host}"/></http>`)).text("/http")).toBe("hidden");
});

test("credentials go only to the origin of the start address", async () => {
  const show = ({ headers }) => [headers.authorization, headers.cookie, headers["x-a"]].join("|");
  const other = await serve({ "*": show });
  const site = await serve({
    "/away": redirect(302, other.url),
    "/planted": redirect(302, `http://x:y@${other.host}/`),
    "*": show,
  });
  const { get, text } = await fetcherFor(
    { url: `http://me:p%40ss@${site.host}` },
    `<http><allow host="${other.host}"/><header name="Cookie" value="k=v"/><header name="X-A" value="1"/></http>`,
  );
  await text(`${site.url}/`);
  expect(show(site.requests[0])).toBe(`Basic ${btoa("me:p@ss")}|k=v|1`);
  expect((await get("/")).page.url).toBe(`${site.url}/`);
  expect([await text(other.url), await text("/planted")]).toEqual(["||1", "||1"]);
  expect(await text("/away", { headers: { authorization: "Bearer t" } })).toBe("||1");
});
