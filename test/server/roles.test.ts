// Every route of a running server, against who-may-call/PART.txt, whose lines are "LEAST-ROLE METHOD PATH".
import { readdirSync, readFileSync } from "node:fs";
import path from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import { startServer } from "../support/server.ts";

const TABLES = path.join(import.meta.dirname, "who-may-call");
const ADMITTED = {
  anyone: ["none", "reader", "editor", "admin"],
  search: ["reader", "editor", "admin"],
  reader: ["reader", "editor", "admin"],
  editor: ["editor", "admin"],
  admin: ["admin"],
};
const table = readdirSync(TABLES).flatMap((file) =>
  readFileSync(path.join(TABLES, file), "utf8")
    .split("\n")
    .filter(Boolean)
    .map((line) => line.split(/ +/)),
);

let server;
let description;
let operations;
beforeAll(async () => {
  server = await startServer();
  description = await server.api("GET", "/openapi.json");
  operations = Object.entries(description.paths).flatMap(([template, methods]) =>
    Object.entries(methods).map(([method, operation]) => ({ method: method.toUpperCase(), template, ...operation })),
  );
});
afterAll(() => server.close());

/** The body is no JSON, so a caller who is let in is stopped just after, and changes nothing. */
async function call(role, method, template, headers = {}) {
  const response = await fetch(server.url + template.replace(/\{\w+\}/g, "1"), {
    method,
    headers: {
      "content-type": "application/json",
      ...(role !== "none" && { authorization: `Bearer ${await server.tokenOf(role)}` }),
      ...headers,
    },
    body: method === "GET" ? undefined : "{",
  });
  await response.body?.cancel();
  return response;
}

const verdictOf = ({ status }) => ([401, 403].includes(status) || status >= 500 ? status : "admitted");

test("the table lists exactly the routes that the server has", () => {
  expect(table.map((row) => row.join(" ")).sort()).toEqual(
    operations.map((route) => `${route["x-access"]} ${route.method} ${route.template}`).sort(),
  );
});

test.each(table)("%s is the least for %s %s", async (least, method, template) => {
  for (const role of ADMITTED.anyone) {
    const response = await call(role, method, template);
    expect(verdictOf(response), role).toBe(ADMITTED[least].includes(role) ? "admitted" : role === "none" ? 401 : 403);
    expect(response.headers.get("x-content-type-options")).toBe("nosniff");
    expect(response.headers.get("content-security-policy")).toContain("default-src");
  }
  if (method !== "GET")
    expect((await call("admin", method, template, { origin: "http://other.test" })).status).toBe(403);
});

test("a public search opens the search routes, and no others", async () => {
  await server.api("PATCH", "/api/settings", { publicSearch: true });
  for (const [least, method, template] of table)
    expect(verdictOf(await call("none", method, template)), template).toBe(
      ["anyone", "search"].includes(least) ? "admitted" : 401,
    );

  // A visitor can put no words among everyone's suggestions, and raise no hit.
  await server.api("POST", "/api/index/documents", { documents: [{ id: "a", body: "green tea" }] });
  expect((await server.request("GET", "/api/search?q=tea+cheap+pills")).body.total).toBe(1);
  expect((await server.request("POST", "/api/search/clicks", { query: "tea", id: "a" })).body.recorded).toBe(false);
  await server.api("GET", "/api/search?q=tea+green");
  const suggested = async () =>
    (await server.api("GET", "/api/search/suggestions?q=tea")).items.map(({ query }) => query);
  await expect.poll(suggested, { timeout: 30_000 }).toContain("tea green");
  expect(await suggested()).not.toContain("tea cheap pills");

  // Nor does a visitor learn what the users searched for.
  for (const address of [
    "/api/search/suggestions?q=tea",
    "/api/search/related?q=tea",
    "/opensearch/suggestions?q=tea",
  ]) {
    expect(JSON.stringify(await server.api("GET", address))).toContain("tea green");
    const { status, body } = await server.request("GET", address);
    expect([status, JSON.stringify(body)]).toEqual([200, expect.not.stringContaining("tea green")]);
  }
  await server.api("PATCH", "/api/settings", { publicSearch: false });
});

test("every body is closed to fields that it does not have", () => {
  const isClosed = (schema) => schema.anyOf?.every(isClosed) ?? schema.additionalProperties === false;
  const open = operations.filter(
    ({ requestBody }) => requestBody && !isClosed(requestBody.content["application/json"].schema),
  );
  expect(open.map(({ operationId }) => operationId)).toEqual([]);
});

test("every long list is paged in the same way", () => {
  const pagingOf = ({ parameters = [], responses }) => ({
    parameters: parameters.filter(({ name }) => name === "after" || name === "limit"),
    next: responses[200]?.content["application/json"]?.schema.properties?.next,
  });
  const paged = operations.filter((operation) => operation.method === "GET" && pagingOf(operation).next);
  expect(paged.length).toBeGreaterThan(5);
  for (const operation of paged) expect(pagingOf(operation), operation.template).toEqual(pagingOf(paged[0]));
});

test.each([
  ["GET", "/api/tasks?limit=1", undefined, 400, "bad-request"],
  ["GET", "/api/search/document?id=none", undefined, 404, "unknown-document"],
  ["POST", "/api/search/clicks", { query: "tea", id: "none" }, 404, "unknown-document"],
  ["DELETE", "/api/users/none", undefined, 404, "unknown-user"],
])("%s %s is refused", async (method, address, body, status, code) => {
  expect(await server.as("admin")(method, address, body)).toMatchObject({ status, body: { error: { code } } });
});

test("the description has unique operations, declared path parameters and references that resolve", () => {
  expect(new Set(operations.map(({ operationId }) => operationId)).size).toBe(operations.length);
  const shapes = Object.keys(description.paths).map((template) => template.replace(/\{\w+\}/g, "{}"));
  expect(shapes).toEqual([...new Set(shapes)]);
  for (const { template, parameters = [] } of operations)
    expect(parameters.filter((one) => one.in === "path").map(({ name }) => `{${name}}`)).toEqual(
      template.match(/\{\w+\}/g) ?? [],
    );
  for (const [, pointer] of JSON.stringify(description).matchAll(/"\$ref":"#(.*?)"/g))
    expect(description).toHaveProperty(pointer.split("/").slice(1));
  expect(description.paths["/api/users"].post.requestBody.content["application/json"].schema).toMatchObject({
    required: ["name", "password", "role"],
    properties: { role: { enum: ["reader", "editor", "admin"] } },
  });
});
