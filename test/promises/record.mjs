// Records what the version in package.json promises, in fixtures/VERSION/. It needs PostgreSQL.
import path from "node:path";
import { startVitest } from "vitest/node";

await import("../../scripts/build.mjs");
const root = path.join(import.meta.dirname, "../..");
await startVitest("test", [], {
  root,
  config: false,
  watch: false,
  include: ["test/promises/record.ts"],
  testTimeout: 360_000,
});
