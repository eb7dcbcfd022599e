import { defineConfig } from "vitest/config";

/** These start whole servers, clusters and browsers, and take as long as all the rest together. */
const SYSTEM = [
  "test/{console,server}/**/*.test.ts",
  "test/adapters/browser/**/*.test.ts",
  "test/adapters/state/shared-run.test.ts",
  "test/cluster/serve.test.ts",
];

export default defineConfig({
  test: {
    // Many tests start servers and processes. The limits only catch a hang.
    testTimeout: 180_000,
    hookTimeout: 180_000,
    maxWorkers: "100%",
    projects: [
      { extends: true, test: { name: "quick", include: ["test/**/*.test.ts"], exclude: SYSTEM } },
      { extends: true, test: { name: "system", include: SYSTEM } },
    ],
  },
});
