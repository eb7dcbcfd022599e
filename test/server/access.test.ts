import { readdirSync, readFileSync } from "node:fs";
import http from "node:http";
import path from "node:path";
import { text } from "node:stream/consumers";
import { afterAll, beforeAll, expect, test } from "vitest";
import { cookiesIn, PASSWORD, startServer } from "../support/server.ts";

const PUBLIC = "https://sluice.example.test";
const admin = { name: "admin", password: PASSWORD };
let server;
let cookie;
beforeAll(async () => {
  const args = ["--public-url", PUBLIC, "--trust-proxy", "127.0.0.1", "--log-level", "debug"];
  server = await startServer({ setUp: false, args });
});
afterAll(() => server.close());

/** `fetch` would mend the path and the Host header. */
function raw(method, target, headers = {}, body?) {
  return new Promise((resolve, reject) =>
    http
      .request(server.url, { method, path: target, headers, agent: false }, async (response) =>
        resolve({
          status: response.statusCode,
          headers: response.headers,
          body: JSON.parse((await text(response)) || "{}"),
        }),
      )
      .on("error", reject)
      .end(body),
  );
}
const logIn = (login, headers = {}) => server.request("POST", "/api/session", login, headers);
const whoIs = async (headers) => (await server.request("GET", "/api/session", undefined, headers)).body.user;

test("the set-up link makes one admin, once", async () => {
  expect(server.output.stdout).toContain(`${PUBLIC}/#/setup?token=`);
  expect((await server.request("GET", "/api/session")).body).toMatchObject({ user: null, needsSetup: true });
  const setUp = (changes = {}) =>
    server.request("POST", "/api/setup", { ...admin, token: server.setupToken, ...changes });
  expect((await setUp({ token: "wrong" })).status).toBe(403);
  expect((await setUp({ password: "short" })).body.error.code).toBe("bad-password");
  const answers = await Promise.all([setUp(), setUp()]);
  expect(answers.map(({ status }) => status).sort()).toEqual([200, 409]);
  const { headers, body } = answers.find(({ status }) => status === 200);
  expect(body).toMatchObject({ user: { name: "admin", role: "admin" }, needsSetup: false });
  for (const flag of ["HttpOnly", "SameSite=Strict", "Secure"]) expect(headers.getSetCookie()[0]).toContain(flag);
  cookie = cookiesIn(headers);
  server.token = (await server.request("POST", "/api/tokens", { label: "test" }, { cookie })).body.token;
});

const json = { "content-type": "application/json" };
test.each([
  ["another host", "GET", "/api/session", { host: "other.test" }, undefined, 403, "unknown-host"],
  [
    "a host that only begins well",
    "GET",
    "/api/session",
    { host: "127.0.0.1.other.test" },
    undefined,
    403,
    "unknown-host",
  ],
  [
    "a forwarded host",
    "GET",
    "/api/session",
    { host: "other.test", "x-forwarded-host": "localhost" },
    undefined,
    403,
    "unknown-host",
  ],
  ["localhost", "GET", "/api/session", { host: "LOCALHOST:1" }, undefined, 200],
  ["an IPv6 address", "GET", "/api/session", { host: "[::1]:1" }, undefined, 200],
  ["the public name", "GET", "/api/session", { host: "sluice.example.test" }, undefined, 200],
  ["a probe under any name", "GET", "/healthz", { host: "other.test" }, undefined, 200],
  ["another origin", "PATCH", "/api/settings", { ...json, origin: "http://other.test" }, "{}", 403, "cross-site"],
  ["another port", "PATCH", "/api/settings", { ...json, origin: "http://127.0.0.1:1" }, "{}", 403, "cross-site"],
  ["a sandboxed frame", "PATCH", "/api/settings", { ...json, origin: "null" }, "{}", 403, "cross-site"],
  ["a sibling site", "PATCH", "/api/settings", { ...json, "sec-fetch-site": "same-site" }, "{}", 403, "cross-site"],
  ["the public origin", "PATCH", "/api/settings", { ...json, origin: PUBLIC }, "{}", 200],
  ["a form", "PATCH", "/api/settings", { "content-type": "text/plain" }, "{}", 415, "not-json"],
  ["broken JSON", "PATCH", "/api/settings", json, "{", 400, "bad-json"],
  ["JSON in Latin-1", "POST", "/api/tokens", json, Buffer.from('{"label":"é"}', "latin1"), 400, "bad-json"],
  ["JSON with a BOM", "PATCH", "/api/settings", json, "\ufeff{}", 200],
  ["a prototype", "PATCH", "/api/settings", json, '{"__proto__":{}}', 400, "bad-json"],
  ["an unknown setting", "PATCH", "/api/settings", json, '{"publicsearch":true}', 400, "bad-request"],
  [
    "a body over 10 MB",
    "PATCH",
    "/api/settings",
    { ...json, "content-length": 10 * 2 ** 20 + 1 },
    "",
    413,
    "body-too-large",
  ],
  ["a way up", "DELETE", "/api/users/..%2F..%2Fx", {}, undefined, 400, "bad-path"],
  ["a way up on Windows", "DELETE", "/api/users/a%5C..%5Cx", {}, undefined, 400, "bad-path"],
  ["a NUL", "DELETE", "/api/users/a%00", {}, undefined, 400, "bad-path"],
  ["a broken escape", "DELETE", "/api/users/%zz", {}, undefined, 400, "bad-path"],
  ["no route", "GET", "/api/nothing", {}, undefined, 404, "unknown-route"],
  ["a bad query", "GET", "/api/audit?limit=many", {}, undefined, 400, "bad-request"],
  ["an unknown parameter", "GET", "/api/runs?before=3", {}, undefined, 400, "bad-request"],
  ["a wrong token", "GET", "/api/users", { authorization: "Bearer wrong" }, undefined, 401, "bad-token"],
  ["a proxy's own password", "GET", "/api/users", { authorization: "Basic YTpi" }, undefined, 200],
])("answers %s", async (_, method, target, headers, body, status, code?) => {
  const answer = await raw(method, target, { cookie, ...headers }, body);
  expect([answer.status, answer.body.error?.code]).toEqual([status, code]);
  expect(answer.headers).toMatchObject({ "x-content-type-options": "nosniff", "cache-control": "no-store" });
});

test("a token has at most its user's role, belongs to that user, and can be revoked", async () => {
  const editor = server.as("editor");
  expect((await editor("POST", "/api/tokens", { label: "x", role: "admin" })).body.error.code).toBe("token-role");
  const { id, token } = await server.api("POST", "/api/tokens", { label: "metrics", role: "reader", days: 1 });
  const headers = { authorization: `Bearer ${token}` };
  expect(await whoIs(headers)).toEqual({ name: "admin", role: "reader" });
  expect((await server.request("POST", "/api/tokens", { label: "x" }, headers)).status).toBe(403);
  expect((await server.request("DELETE", `/api/tokens/${id}`, undefined, headers)).status).toBe(403);
  expect((await editor("GET", "/api/tokens")).body.items.map(({ user }) => user)).toEqual(["editor"]);
  expect((await editor("DELETE", `/api/tokens/${id}`)).status).toBe(404);
  await server.api("DELETE", `/api/tokens/${id}`);
  expect((await server.request("GET", "/metrics", undefined, headers)).status).toBe(401);
});

test("a new role holds at once, a new password ends other sessions, and logging out ends one", async () => {
  const login = { name: "editor", password: PASSWORD };
  const [here, there] = (await Promise.all([logIn(login), logIn(login)])).map(({ headers }) => ({
    cookie: cookiesIn(headers),
  }));
  await server.api("PATCH", "/api/users/Editor", { role: "reader" });
  expect(await whoIs(here)).toEqual({ name: "editor", role: "reader" });
  const change = (current) =>
    server.request("PUT", "/api/session/password", { current, password: "a new password" }, here);
  expect((await change("not this one")).status).toBe(403);
  const renewed = { cookie: cookiesIn((await change(PASSWORD)).headers) };
  expect([await whoIs(there), (await whoIs(renewed)).name]).toEqual([null, "editor"]);
  await server.request("DELETE", "/api/session", undefined, renewed);
  expect(await whoIs(renewed)).toBeNull();
});

test("guessing is stopped, but not the browser that has logged in before", async () => {
  const from = { "x-forwarded-for": "192.0.2.1" };
  const guesses = await Promise.all(Array.from({ length: 8 }, () => logIn({ ...admin, password: "a guess" }, from)));
  expect(guesses.map(({ status }) => status).sort()).toEqual([401, 401, 401, 401, 401, 429, 429, 429]);
  const refused = await logIn(admin, from);
  expect([refused.status, Number(refused.headers.get("retry-after")) > 0]).toEqual([429, true]);
  expect((await logIn(admin, { ...from, cookie })).status).toBe(200);
  expect((await logIn(admin, { "x-forwarded-for": "192.0.2.2" })).status).toBe(200);
});

test("pages through the audit log and the recent log", async () => {
  for (const list of ["/api/audit", "/api/logs"]) {
    const first = await server.api("GET", `${list}?limit=2`);
    const second = await server.api("GET", `${list}?limit=2&after=${first.next}`);
    expect([...first.items, ...second.items].map(({ id }) => first.items[0].id - id)).toEqual([0, 1, 2, 3]);
  }
  expect((await server.api("GET", "/api/audit?action=user.role")).items).toMatchObject([
    { by: "admin", subject: "editor", detail: "editor → reader" },
  ]);
});

test("counts requests by their route", async () => {
  expect(await server.api("GET", "/metrics")).toContain(
    'sluice_http_request_duration_seconds_count{method="DELETE",route="/api/users/:name",status="400"} 3',
  );
});

test("keeps no secret in the log or the state", async () => {
  await server.request("GET", `/feeds/${server.token}/atom?password=${PASSWORD}`);
  await server.kill("SIGTERM");
  const state = path.join(server.dir, ".sluice");
  const stored = readdirSync(state).filter((name) => name.includes(".db"));
  const written = server.output.stderr + stored.map((name) => readFileSync(path.join(state, name), "latin1")).join("");
  expect(written).toContain("$scrypt$");
  expect(written).not.toMatch(/sluice_[a-z]+_[\w-]{43}|correct.{1,3}horse|a guess/);
  for (const line of server.output.stderr.trim().split("\n")) expect(JSON.parse(line)).toHaveProperty("level");
});
