import { execFile } from "node:child_process";
import { symlinkSync } from "node:fs";
import path from "node:path";
import { promisify } from "node:util";
import { expect, test } from "vitest";
import { ROOT, workspace } from "../support/workspace.ts";
import { copyExample } from "./support.ts";

test("the quick start shows its rows and their place, and a second start adds none", async () => {
  const { dir, sqlite } = workspace();
  for (const name of ["quick-start", "serve.mjs"]) copyExample(name, path.join(dir, "examples", name));
  for (const name of ["dist", "node_modules"]) symlinkSync(path.join(ROOT, name), path.join(dir, name));
  const start = () => promisify(execFile)(process.execPath, ["examples/quick-start/start.mjs"], { cwd: dir });

  const first = await start();
  expect(first.stderr).toContain("5 new, 0 changed, 0 unchanged, 0 failed");
  expect(first.stdout).toContain("examples/quick-start/shop.db holds 5 rows");
  expect(first.stdout).toMatch(/Folding sluice.*1049.*F-050.*2026-02-07/);

  const second = await start();
  expect(second.stderr).toContain("0 new, 0 changed, 5 unchanged, 0 failed");
  expect(sqlite("examples/quick-start/shop.db", "select * from items")).toHaveLength(5);
});
