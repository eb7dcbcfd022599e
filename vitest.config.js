import { defineConfig } from "vitest/config";

/** These start whole servers, clusters and browsers, and take as long as all the rest together. */
const SYSTEM = [
  "test/{console,exports,server}/**/*.test.ts",
  "test/adapters/browser/**/*.test.ts",
  "test/adapters/database/{connections,plugin-call}.test.ts",
  "test/adapters/state/shared-run.test.ts",
  "test/docs/programs.test.ts",
  "test/cluster/{serve,one-system}.test.ts",
];

/** This builds dist/ anew, so it cannot run beside the others, and it installs from the registry. */
const PACKAGE = ["test/package/installed.test.ts"];

// The commands that tests run speak English, whatever the developer's locale.
const env = { LC_ALL: "", LC_MESSAGES: "C" };

// Many tests start servers and processes. The limits only catch a hang.
const project = (name, files) => ({ test: { name, env, testTimeout: 180_000, hookTimeout: 180_000, ...files } });

export default defineConfig({
  test: {
    // The projects do not inherit this, since a project's own value would override --maxWorkers.
    maxWorkers: "100%",
    projects: [
      project("quick", { include: ["test/**/*.test.ts"], exclude: [...SYSTEM, ...PACKAGE] }),
      project("system", { include: SYSTEM }),
      project("package", { include: PACKAGE }),
    ],
  },
});
