import http from "node:http";
import https from "node:https";
import net from "node:net";
import path from "node:path";
import { expect, test } from "vitest";
import { proxyChooser } from "../../../adapters/http/proxy.ts";
import { certify } from "../../support/certificates.ts";
import { describeWith, findProgram } from "../../support/needs.ts";
import { listen, serve } from "../../support/site.ts";
import { workspace } from "../../support/workspace.ts";
import { fetcherFor } from "./fetcher.ts";

/** Answers plain requests itself, and ends every tunnel at one loopback port. */
async function startProxy(tunnelPort = 0) {
  const seen = [];
  const admits = ({ method, url, headers }) => {
    seen.push(`${method} ${url}`);
    return headers["proxy-authorization"] === `Basic ${btoa("me:p@ss")}`;
  };
  const server = http.createServer((request, response) =>
    response.writeHead(admits(request) ? 200 : 407).end(`proxied for ${request.headers.host}`),
  );
  server.on("connect", (request, client) => {
    if (!admits(request)) return void client.end("HTTP/1.1 407 Who\r\n\r\n");
    const target = net.connect(tunnelPort, "127.0.0.1", () => client.write("HTTP/1.1 200 OK\r\n\r\n"));
    for (const socket of [client, target]) socket.on("error", () => [client, target].forEach((end) => end.destroy()));
    client.pipe(target).pipe(client);
  });
  const host = `127.0.0.1:${await listen(server)}`;
  return { host, url: `http://me:p%40ss@${host}`, seen };
}

test.each([
  [{ HTTP_PROXY: "p:1" }, "http://a.example/", "p:1"],
  [{ http_proxy: "http://p:1", HTTP_PROXY: "q:2" }, "http://a.example/", "p:1"],
  [{ HTTP_PROXY: "p:1", HTTPS_PROXY: "q:2" }, "https://a.example/", "q:2"],
  [{ HTTPS_PROXY: "q:2" }, "http://a.example/", undefined],
  ...[
    ["*", "http://a.example/", undefined],
    ["x, A.example", "http://www.a.example/", undefined],
    [".a.example", "http://a.example/", undefined],
    ["a.example", "http://nota.example/", "p:1"],
    ["a.example:8080", "http://a.example:8080/", undefined],
    ["a.example:8080", "http://a.example/", "p:1"],
    ["10.0.0.0/8", "http://10.1.1.1/", undefined],
    ["::1", "http://[::1]:81/", undefined],
  ].map(([NO_PROXY, ...rest]) => [{ HTTP_PROXY: "p:1", NO_PROXY }, ...rest]),
])("with %j, %s goes through %s", (env, url, proxy) => {
  expect(proxyChooser(undefined, env)(new URL(url))?.next().host).toBe(proxy);
});

test("a proxy of another kind is refused by name", () => {
  expect(() => proxyChooser(undefined, { HTTP_PROXY: "ftp://p:1" })).toThrow(/HTTP_PROXY is not/);
});

test("the rule's proxy gets whole addresses and its password, and the guard still holds", async () => {
  const [site, hidden, proxy] = await Promise.all([serve({}), serve({}), startProxy()]);
  const { text } = await fetcherFor(site, `<http proxy="${proxy.url}"/>`);
  expect(await text("/a?q=%B9")).toBe(`proxied for ${site.host}`);
  await expect(text(hidden.url)).rejects.toThrow(/<allow/);
  expect([proxy.seen, site.requests]).toEqual([[`GET ${site.url}/robots.txt`, `GET ${site.url}/a?q=%B9`], []]);
  const stranger = await fetcherFor(site, `<http proxy="${proxy.host}"/>`);
  for (const link of ["/", `https://${site.host}/`])
    await expect(stranger.text(link)).rejects.toThrow(/407.*user and password/);
});

describeWith("HTTPS", { found: findProgram("openssl"), install: "openssl" }, () => {
  test("a private authority is trusted by NODE_EXTRA_CA_CERTS, through a tunnel too", async () => {
    const { dir, write, sluice } = workspace();
    certify(dir, "ca");
    const { key, cert } = certify(dir, "site", { issuer: "ca", extensions: ["subjectAltName=IP:127.0.0.1"] });
    const port = await listen(
      https.createServer({ key, cert }, ({ headers }, response) =>
        response.end(`<h1>${headers["proxy-authorization"] ?? "secure"}</h1>`),
      ),
    );
    const url = `https://127.0.0.1:${port}`;
    await expect((await fetcherFor({ url })).text("/")).rejects.toThrow(/not trusted.*NODE_EXTRA_CA_CERTS/);

    const proxy = await startProxy(port);
    write("RDF.xml", `<task id="t"><filter id="f" in="${url}/"><key id="h" css="h1"/></filter></task>`);
    for (const NO_PROXY of ["127.0.0.1", ""]) {
      const env = { NODE_EXTRA_CA_CERTS: path.join(dir, "ca.pem"), https_proxy: proxy.url, no_proxy: "", NO_PROXY };
      expect((await sluice(["run", "RDF.xml", "--out", "-"], { env })).stdout).toBe(`{"h":"secure"}\n`);
      expect([...new Set(proxy.seen)]).toEqual(NO_PROXY ? [] : [`CONNECT 127.0.0.1:${port}`]);
    }
  });
});
