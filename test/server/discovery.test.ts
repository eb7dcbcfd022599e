import { readFileSync } from "node:fs";
import path from "node:path";
import iconv from "iconv-lite";
import { afterAll, beforeAll, expect, test } from "vitest";
import { startServer } from "../support/server.ts";
import { serve } from "../support/site.ts";
import { workspace } from "../support/workspace.ts";
import { article, searxng } from "../filters/websearch/engines.ts";

let server;
beforeAll(async () => void (server = await startServer({ env: { SEARXNG_URL: "", BRAVE_API_KEY: "" } })), 60_000);
afterAll(() => server.close());

test("a library is filled, paged, exported and deleted", async () => {
  const library = `/api/libraries/keywords/${encodeURIComponent("能源")}`;
  expect(await server.api("POST", library, { entries: ["wind", "Wind", "!"] })).toMatchObject({
    added: 1,
    duplicates: 1,
    refused: 1,
  });
  const content = iconv.encode("关键词\r\n太阳能电池\r\n风力发电\r\n", "gbk").toString("base64");
  expect(await server.api("POST", `${library}/import`, { file: "a.csv", content })).toMatchObject({ added: 2 });
  expect(await server.api("POST", `${library}/remove`, { entries: ["WIND"] })).toEqual({ removed: 1 });
  const { next } = await server.api("GET", `${library}?limit=1`);
  expect(await server.api("GET", `${library}?after=${next}`)).toMatchObject({
    items: [{ value: "风力发电" }],
    next: null,
  });
  expect(await server.api("GET", `${library}/export`)).toBe("太阳能电池\n风力发电\n");
  expect((await server.api("GET", "/api/libraries/keywords")).items).toContainEqual({ name: "能源", entries: 2 });
  await server.api("DELETE", library);
  expect((await server.as("reader")("GET", library)).status).toBe(404);
});

test("a discovery runs as a task on drawn keywords, never replaces another, and its index serves as a provider", async () => {
  const site = await serve({ "/search": searxng(() => [`${site.url}/a`]), "/a": article("Geothermal wells") });
  const { keywords, failures } = await server.api("POST", "/api/discovery/keywords", {
    pages: [`${site.url}/a`, `${site.url}/b`],
  });
  expect([keywords[0].keyword, failures.length]).toEqual(["Geothermal", 1]);
  await server.api("POST", "/api/libraries/keywords/heat", { entries: [keywords[0].keyword] });

  const request = { library: "heat", providerUrl: site.url };
  const { task, file, rule } = await server.api("POST", "/api/discovery", request);
  const hits = async () => (await server.api("GET", `/api/search?q=wells&source=${task}`)).total;
  await expect.poll(hits, { timeout: 60_000 }).toBe(1);
  expect((await server.api("POST", "/api/discovery", { ...request, count: 1 })).task).toBe(`${task}-2`);
  expect((await server.as("admin")("POST", "/api/discovery", { ...request, count: 2, name: task })).status).toBe(409);
  expect(readFileSync(path.join(server.dir, "rules", file), "utf8")).toBe(rule);

  const { records } = await workspace().run(`<task id="own"><http><allow host="${server.url}"/></http>
    <filter id="hit" in="text:wells" class="websearch">
      <option name="provider" value="index"/><option name="url" value="${server.url}"/>
      <request><header name="Authorization" value="Bearer ${server.token}"/></request>
    </filter></task>`);
  expect(records).toMatchObject([{ url: `${site.url}/a`, title: "Geothermal wells" }]);
});

test.each([
  ["/api/discovery", { keywords: ["solar"] }],
  ["/api/discovery", { keywords: [], provider: "index" }],
  ["/api/discovery", { keywords: ["solar"], provider: "index", name: "../up" }],
  ["/api/discovery", { keywords: ["solar"], provider: "./plugin.js" }],
  ["/api/discovery/keywords", { pages: ["rules/page.html"] }],
  ["/api/libraries/urls/a%20b", { entries: [] }],
  ["/api/libraries/keywords/a/import", { file: "a.csv", content: btoa("x,y\n1,2") }],
])("POST %s refuses %j", async (address, body) => {
  expect((await server.as("admin")("POST", address, body)).status).toBe(400);
});
