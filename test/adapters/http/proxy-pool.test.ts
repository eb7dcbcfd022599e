import { spawn } from "node:child_process";
import https from "node:https";
import net from "node:net";
import path from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { ProxyPool } from "../../../adapters/http/proxy-pool.ts";
import { example, served, SHOP } from "../../examples/support.ts";
import { certify } from "../../support/certificates.ts";
import { describeWith, findProgram } from "../../support/needs.ts";
import { linksTo, listen, serve } from "../../support/site.ts";
import { workspace } from "../../support/workspace.ts";
import { fetcherFor, follow } from "./fetcher.ts";

test("proxies take requests in rotation, and one that fails rests for longer each time", () => {
  vi.useFakeTimers({ toFake: ["performance"] });
  onTestFinished(() => void vi.useRealTimers());
  const [a, b, c] = ["a", "b", "c"].map((host) => new URL(`http://${host}`));
  const pool = new ProxyPool([a, b, c]);
  const nextFour = (afterMs = 0) => {
    vi.advanceTimersByTime(afterMs);
    return Array.from({ length: 4 }, () => pool.next().host).join("");
  };
  expect(nextFour()).toBe("abca");
  pool.note(b, "failed");
  for (const proxy of [a, a, c, c, c]) pool.note(proxy, "doubtful");
  expect([nextFour(), nextFour(30_000)]).toEqual(["aaaa", "bcab"]);
  pool.note(b, "failed");
  expect([nextFour(30_000), nextFour(30_000)]).toEqual(["caca", "bcab"]);
  for (const proxy of [b, c, a]) pool.note(proxy, "failed");
  expect([pool.next(), pool.next([a, c]), pool.next([a, b, c])]).toEqual([a, b, undefined]);
});

/** A port that refuses connections, or that a proxy may take. */
async function freePort() {
  const server = net.createServer();
  const port = await listen(server);
  await new Promise((resolve) => server.close(resolve));
  return port;
}

/** Starts a real proxy, whose own connections come from a loopback address by which the site can tell it. */
async function startProxy(scheme, from, password) {
  const port = await freePort();
  const config = `Port ${port}\nListen 127.0.0.1\nBind ${from}\nLogLevel Critical\nBasicAuth me ${password}\n`;
  const child =
    scheme === "http"
      ? spawn("tinyproxy", ["-d", "-c", workspace().write("tinyproxy.conf", config)], { stdio: "ignore" })
      : spawn(MICROSOCKS, ["-i", "127.0.0.1", "-p", port, "-b", from, "-u", "me", "-P", password], { stdio: "ignore" });
  onTestFinished(() => void child.kill("SIGKILL"));
  const connect = () =>
    new Promise((resolve, reject) => {
      const socket = net.connect(port, "127.0.0.1", () => resolve(socket.destroy())).on("error", reject);
    });
  await vi.waitFor(connect, { timeout: 20_000 });
  return `${scheme}://me:${password}@127.0.0.1:${port}`;
}

const MICROSOCKS = findProgram("microsocks", ["/usr/sbin"]);
const found = MICROSOCKS && findProgram("tinyproxy") && findProgram("openssl");
describeWith("a pool of real proxies", { found, install: "tinyproxy-bin, microsocks and openssl" }, () => {
  const startBoth = () =>
    Promise.all([startProxy("http", "127.0.0.2", "s3cret"), startProxy("socks5", "127.0.0.3", "100%zz")]);
  const pool = (proxies, settings = "") =>
    `<http retries="0" ${settings}>${proxies.map((url) => `<proxy url="${url}"/>`).join("")}</http>`;
  const PAGES = Array.from({ length: 12 }, (_, n) => `/${n}`);

  test("shares the pages, passes over the dead ones, and keeps the host's concurrency", async () => {
    let [active, most] = [0, 0];
    const site = await serve({
      "/": linksTo(...PAGES),
      "*": async ({ headers }, { socket }) => {
        most = Math.max(most, ++active);
        await new Promise((resolve) => setTimeout(resolve, 10));
        active--;
        return `<h1>${headers["proxy-authorization"] ?? socket.remoteAddress}</h1>`;
      },
    });
    const live = await startBoth();
    const dead = [`127.0.0.1:${await freePort()}`, ...live.map((url) => url.replace("me:", "you:"))];
    const { records } = await workspace().run(follow(site.url, pool([...dead, ...live], `concurrency="2"`)));
    expect(records).toHaveLength(PAGES.length);
    expect(new Set(records.map(({ h }) => h))).toEqual(new Set(["127.0.0.2", "127.0.0.3"]));
    expect(most).toBeLessThanOrEqual(2);
  });

  test("reads the example's shop", async () => {
    const [first, second] = await startBoth();
    const { run, sqlite } = example("proxy-pool");
    await run({ site: await served(SHOP), first, second });
    expect(sqlite("shop.db", "select * from items")).toHaveLength(5);
  });

  test("tunnels HTTPS", async () => {
    const { dir, write, sluice } = workspace();
    const server = https.createServer(
      certify(dir, "site", { extensions: ["subjectAltName=IP:127.0.0.1"] }),
      ({ url, socket }, response) => response.end(url === "/" ? linksTo(...PAGES) : `<h1>${socket.remoteAddress}</h1>`),
    );
    write("RDF.xml", follow(`https://127.0.0.1:${await listen(server)}/`, pool(await startBoth())));
    const env = { NODE_EXTRA_CA_CERTS: path.join(dir, "site.pem") };
    const { stdout } = await sluice(["run", "RDF.xml", "--out", "-"], { env });
    expect(new Set(stdout.match(/127\.0\.0\.[2-9]/g))).toEqual(new Set(["127.0.0.2", "127.0.0.3"]));
  });

  test("fails a page by name when none works, and never goes direct", async () => {
    const site = await serve({ "/": "ok" });
    const wrong = (await startProxy("socks5", "127.0.0.3", "right")).replace("right", "wrong");
    const { text } = await fetcherFor(site, pool([`127.0.0.1:${await freePort()}`, wrong]));
    await expect(text("/")).rejects.toThrow(/the proxy 127.0.0.1:\d+ failed.*user and password/);
    expect(site.requests).toEqual([]);
  });
});
