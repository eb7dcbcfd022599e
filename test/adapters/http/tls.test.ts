import { X509Certificate } from "node:crypto";
import { mkdtempSync, rmSync, statSync } from "node:fs";
import http2 from "node:http2";
import https from "node:https";
import net from "node:net";
import { tmpdir } from "node:os";
import path from "node:path";
import { pipeline } from "node:stream";
import tls from "node:tls";
import { afterAll, beforeAll, expect, test, vi } from "vitest";
import { certify } from "../../support/certificates.ts";
import { describeWith, findProgram } from "../../support/needs.ts";
import { answer, listen, serve } from "../../support/site.ts";
import { workspace } from "../../support/workspace.ts";
import { fetcherFor, inTurn } from "./fetcher.ts";

const ONCE = `<http retries="0" robots="false"><allow host="127.0.0.1"/></http>`;
const LOOPBACK = "subjectAltName=IP:127.0.0.1";

describeWith("HTTPS", { found: findProgram("openssl"), install: "openssl" }, () => {
  const dir = mkdtempSync(path.join(tmpdir(), "sluice-test-"));
  let site;
  beforeAll(() => {
    const root = certify(dir, "root");
    site = certify(dir, "site", { issuer: "root", extensions: [LOOPBACK] });
    // Node reads the variable only at its start, so this process is also told of the root directly.
    vi.stubEnv("NODE_EXTRA_CA_CERTS", path.join(dir, "root.pem"));
    const create = tls.createSecureContext;
    vi.spyOn(tls, "createSecureContext").mockImplementation((options) =>
      create({ ...options, ca: options?.ca ?? root.cert }),
    );
  });
  afterAll(() => rmSync(dir, { recursive: true }));

  const fetcherAt = async (server, settings = ONCE) =>
    fetcherFor({ url: `https://127.0.0.1:${await listen(server)}` }, settings);
  const greet = ({ httpVersion }, response) => void response.end(`<h1>${httpVersion}</h1>`);

  test("a server without HTTP/2 is asked over the connection on which it said so", async () => {
    const connected = vi.fn();
    const { text } = await fetcherAt(https.createServer(site, greet).on("connection", connected));
    expect([await text("/"), await text("/"), connected.mock.calls.length]).toEqual([
      "<h1>1.1</h1>",
      "<h1>1.1</h1>",
      1,
    ]);
  });

  test("HTTP/2 carries all requests over one connection, with their bodies and cookies", async () => {
    const connected = vi.fn();
    const server = http2.createSecureServer(site, async (request, response) => {
      const { method, url, headers } = request;
      const body =
        url === "/large"
          ? "x".repeat(6_000_000)
          : [method, url, headers.cookie, ...(await request.toArray())].join(" ");
      response.writeHead(url === "/gone" ? 404 : 200, { "set-cookie": ["a=1", "b=2"] }).end(body);
    });
    const { text, download } = await fetcherAt(server.on("session", connected));
    expect(await Promise.all([text("/?q=%B9"), text("/gone")])).toEqual(["GET /?q=%B9 ", "gone"]);
    const post = { method: "POST", body: "x=1", headers: { connection: "keep-alive" } };
    expect(await text("/", post)).toBe("POST / a=1; b=2 x=1");
    expect(await text("/large")).toHaveLength(6_000_000);
    expect(statSync((await download("/large")).path).size).toBe(6_000_000);
    expect(connected).toHaveBeenCalledOnce();
  });

  const { NGHTTP2_CANCEL, NGHTTP2_REFUSED_STREAM, NGHTTP2_HTTP_1_1_REQUIRED } = http2.constants;
  const reset =
    (code) =>
    ({ stream }) =>
      stream.on("error", () => {}).close(code);
  const halfThen =
    (end, headers = {}) =>
    (request, response) =>
      void response.writeHead(200, headers).write("<h1>half", () => setTimeout(() => end(request), 30));
  test.each([
    ["is broken off", halfThen(({ stream }) => stream.on("error", () => {}).destroy(new Error("broken"))), "network"],
    ["loses its connection", halfThen(({ stream }) => stream.session.destroy(NGHTTP2_CANCEL)), "network"],
    ["is shorter than it said", halfThen(({ stream }) => stream.destroy(), { "content-length": 99 }), "network"],
    ["is refused", reset(NGHTTP2_REFUSED_STREAM), "<h1>2.0</h1>"],
    ["asks for HTTP/1.1", reset(NGHTTP2_HTTP_1_1_REQUIRED), "<h1>1.1</h1>"],
  ])("an HTTP/2 response that %s", async (_name, first, outcome) => {
    const { text } = await fetcherAt(http2.createSecureServer({ ...site, allowHTTP1: true }, inTurn(first, greet)));
    expect(await text("/", { method: "POST", body: "x" }).catch(({ code }) => code)).toBe(outcome);
    expect(await text("/")).toMatch("<h1>");
  });

  test("a page without a length is not whole when its HTTP/2 connection is cut", async () => {
    let socket;
    const server = http2.createSecureServer(
      site,
      halfThen(() => socket.destroy()),
    );
    const { text } = await fetcherAt(server.on("connection", (made) => (socket = made)));
    await expect(text("/")).rejects.toThrow(/network error/);
  });

  test.each([
    ["its authority's", "root", "<h1>1.1</h1>"],
    ["a stranger's", "stranger", "chain lacks an intermediate"],
    ["its own root", "", "chain lacks an intermediate"],
  ])("a missing intermediate certificate is fetched, and is %s", async (_name, issuer, outcome) => {
    certify(dir, "stranger");
    const middle = new X509Certificate(certify(dir, "middle", { issuer }).cert);
    const authority = await serve({ "/middle.cer": answer(200, {}, middle.raw) });
    const extensions = [LOOPBACK, `authorityInfoAccess=caIssuers;URI:${authority.url}/middle.cer`];
    const { text } = await fetcherAt(https.createServer(certify(dir, "leaf", { issuer: "middle", extensions }), greet));
    expect(await text("/").catch(({ message }) => message)).toContain(outcome);
    expect(authority.paths()).toEqual(["/middle.cer"]);
  });

  test("a certificate for another name, or of an unknown authority, is refused", async () => {
    const misnamed = certify(dir, "other", { issuer: "root", extensions: ["subjectAltName=DNS:other.test"] });
    await expect((await fetcherAt(https.createServer(misnamed, greet))).text("/")).rejects.toThrow(
      /not trusted.*altnames/,
    );
    const unknown = certify(dir, "unknown", { extensions: [LOOPBACK] });
    await expect((await fetcherAt(https.createServer(unknown, greet))).text("/")).rejects.toThrow(
      /NODE_EXTRA_CA_CERTS/,
    );
  });

  test("a port without TLS is named", async () => {
    const { host } = await serve({});
    await expect((await fetcherFor({ url: `https://${host}` }, ONCE)).text("/")).rejects.toThrow(/try http:\/\//);
  });

  test("an old TLS is refused with a cure that works", async () => {
    const old = { ...site, minVersion: "TLSv1", maxVersion: "TLSv1", ciphers: "DEFAULT@SECLEVEL=0" };
    const url = `https://127.0.0.1:${await listen(https.createServer(old, greet))}`;
    const { message } = await (await fetcherFor({ url }, ONCE)).text("/").catch((error) => error);
    expect(message).toMatch(/no version of TLS/);
    const { write, sluice } = workspace();
    write("RDF.xml", `<task id="t"><filter id="f" in="${url}/"><key id="h" css="h1"/></filter></task>`);
    const env = { NODE_OPTIONS: /NODE_OPTIONS="(.*)"/.exec(message)[1] };
    expect((await sluice(["run", "RDF.xml", "--out", "-"], { env })).stdout).toBe(`{"h":"1.1"}\n`);
  });

  test("an HTTPS proxy is checked under its own name, and the site under the site's", async () => {
    const named = certify(dir, "named", { issuer: "root", extensions: ["subjectAltName=DNS:localhost"] });
    const port = await listen(https.createServer(named, greet));
    const through = async (certificate, address) => {
      const proxy = https.createServer(certificate, (_request, response) => response.end("forwarded"));
      proxy.on("connect", (_request, client) => {
        const target = net.connect(port, "127.0.0.1", () => client.write("HTTP/1.1 200 OK\r\n\r\n"));
        pipeline(client, target, client, () => {});
      });
      const settings = `<http retries="0" robots="false" proxy="https://127.0.0.1:${await listen(proxy)}"/>`;
      return (await fetcherFor({ url: address }, settings)).text("/").catch(({ message }) => message);
    };
    expect(await through(site, `https://localhost:${port}`)).toBe("<h1>1.1</h1>");
    expect(await through(site, `http://localhost:${port}`)).toBe("forwarded");
    expect(await through(site, `https://127.0.0.1:${port}`)).toMatch(/certificate of 127\S+ is not trusted/);
    for (const address of [`https://localhost:${port}`, `http://localhost:${port}`])
      expect(await through(named, address)).toMatch(/certificate of the proxy .* is not trusted/);
  });
});
