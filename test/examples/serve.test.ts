import { spawnSync } from "node:child_process";
import path from "node:path";
import { expect, test } from "vitest";
import { ROOT, workspace } from "../support/workspace.ts";
import { served, SHOP } from "./support.ts";

test.each([
  ["/", 200, "text/html", "home"],
  ["/%E4%B9%A6.json?page=2", 200, "application/json", "[]"],
  ["/missing.html", 404, "text/plain", "Not found\n"],
  ["/..%2Foutside.txt", 404, "text/plain", "Not found\n"],
  ["/%E4", 404, "text/plain", "Not found\n"],
])("the example server answers %s with %i", async (url, status, type, body) => {
  const { dir, write } = workspace();
  write("site/index.html", "home");
  write("site/书.json", "[]");
  write("outside.txt", "private");
  const response = await fetch((await served(path.join(dir, "site"))) + url);
  expect([response.status, response.headers.get("content-type"), await response.text()]).toEqual([status, type, body]);
});

test("its command names what is wrong", async () => {
  const { port } = new URL(await served(SHOP));
  for (const [args, message] of [
    [[], "usage:"],
    [["nowhere"], "there is no folder"],
    [[SHOP, port], `port ${port} is in use`],
  ]) {
    const { status, stderr } = spawnSync(process.execPath, ["examples/serve.mjs", ...args], { cwd: ROOT });
    expect([status, String(stderr)]).toEqual([2, expect.stringContaining(message)]);
  }
});
