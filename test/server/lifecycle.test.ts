import { once } from "node:events";
import { existsSync } from "node:fs";
import http from "node:http";
import { expect, test } from "vitest";
import { serve } from "../support/server.ts";
import { workspace } from "../support/workspace.ts";

test("refuses a second server and mistakes, and lets a request finish at SIGTERM", async () => {
  const { dir, sluice } = workspace();
  const server = await serve({ dir });
  const { port, hostname } = new URL(server.url);
  expect(hostname).toBe("127.0.0.1");
  for (const [args, message] of [
    [["rules", "--port", "0"], "another server uses the state folder"],
    [["rules", "--port", port, "--state", "other"], "the port is taken"],
    [["nowhere"], "nowhere is not a folder"],
    [["rules", "--public-url", "https://a.test/sub"], "with no path"],
    [["rules", "--port", "0", "--state", "other", "--trust-proxy", "nginx"], "--trust-proxy takes"],
  ])
    expect((await sluice(["serve", ...args], { status: 2 })).stderr).toContain(message);

  const headers = {
    "content-type": "application/json",
    expect: "100-continue",
    authorization: `Bearer ${server.token}`,
  };
  const change = http.request(`${server.url}/api/settings`, { method: "PATCH", headers });
  await once(change, "continue");
  const exited = server.kill("SIGTERM");
  await expect.poll(() => server.output.stderr, { timeout: 60_000 }).toContain("stopping");
  const [response] = await once(change.end('{"publicSearch":true}'), "response");
  expect([response.resume().statusCode, (await exited).status]).toEqual([200, 0]);
});

test("sluice users is the way back in", async () => {
  const { dir, sluice, start } = workspace();
  async function typed(args, input) {
    const { child, done } = start(["users", ...args]);
    child.stdin.end(input);
    return done;
  }
  expect((await sluice(["users", "list"], { status: 2 })).stderr).toContain("has no users");
  expect(existsSync(`${dir}/.sluice`)).toBe(false);
  expect((await typed(["add", "李雷"], "first password\n")).stderr).toContain("added the admin 李雷");
  const token = (await sluice(["users", "token", "李雷"])).stdout.trim();
  const server = await serve({ dir, token });
  expect(server.setupToken).toBeUndefined();

  await typed(["passwd", "李雷"], Buffer.from("\ufeff密码 second one\r\n", "utf16le"));
  expect((await server.request("POST", "/api/session", { name: "李雷", password: "密码 second one" })).status).toBe(
    200,
  );
  for (const args of [
    ["remove", "李雷"],
    ["role", "李雷", "reader"],
  ])
    expect((await sluice(["users", ...args], { status: 2 })).stderr).toContain("the last admin");
  const [{ tokens }] = JSON.parse((await sluice(["users", "list", "--json"])).stdout);
  await sluice(["users", "token", "李雷", "--revoke", tokens[0].id]);
  expect((await server.as("admin")("GET", "/api/users")).status).toBe(401);
});
