// Which packages the build copies into dist/. The others are loaded from node_modules.
import { relative } from "node:path";

/** Every crawl loads these. Installed, they and what they need are some 700 files, and loading them is most of start-up. */
const BUNDLED = new Set([
  "birpc",
  "cheerio-select",
  "commander",
  "css-select",
  "css-what",
  "dom-serializer",
  "domhandler",
  "domutils",
  "entities",
  "fast-xml-parser",
  "fastest-levenshtein",
  "got",
  "knex",
  "parse5",
  "parse5-htmlparser2-tree-adapter",
  "toposort",
  "zod",
]);
/** knex requires a driver when its dialect is used. */
const DRIVER = /^(?:better-sqlite3|mariadb|mysql2?|oracledb|pg|pg-query-stream|sqlite3|tedious)$/;

/** An esbuild plug-in. */
export const bundleStartUpPackages = {
  name: "bundle-start-up-packages",
  setup(build) {
    build.onResolve({ filter: /^[^./]/ }, ({ path, importer, kind }) => {
      if (kind === "entry-point") return undefined;
      const [name] = /^(?:@[^/]+\/)?[^/]+/.exec(path);
      const isFromPackage = relative(".", importer).includes("node_modules");
      const isBundled = isFromPackage ? !DRIVER.test(name) : BUNDLED.has(name);
      return isBundled ? undefined : { external: true };
    });
  },
};

/** Bundled CommonJS code calls `require`, which an ES module lacks. */
export const REQUIRE_BANNER =
  'import { createRequire as createRequireForBundle } from "node:module"; const require = createRequireForBundle(import.meta.url);';
