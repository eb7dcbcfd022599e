// Holds the HTML fast path against parse5's own tokenizer on real pages.
import { readdirSync, readFileSync } from "node:fs";
import path from "node:path";
import { gunzipSync } from "node:zlib";
import { build } from "esbuild";

export async function compareParsers(folders) {
  const root = path.join(import.meta.dirname, "../..");
  const outfile = path.join(root, "dist/bench/parsers.mjs");
  const contents = [
    "filters/html/fast-path",
    "filters/html/tree-builder",
    "engine/web/charset",
    "test/support/describe-tree",
  ]
    .map((module) => `export * from "./${module}.ts";`)
    .join("");
  await build({
    stdin: { contents, resolveDir: root },
    outfile,
    bundle: true,
    format: "esm",
    platform: "node",
    packages: "external",
  });
  const { parseQuickly, TreeBuilder, decodeText, describeTree } = await import(outfile);

  const files = folders.flatMap((folder) =>
    readdirSync(folder, { recursive: true }).map((name) => path.join(folder, name)),
  );
  const outcome = { pages: 0, fellBack: 0, different: [], fastMs: 0, plainMs: 0 };
  const timed = (name, parse) => {
    const startedAt = performance.now();
    const tree = parse();
    outcome[name] += performance.now() - startedAt;
    return tree;
  };
  for (const file of new Set(files.filter((name) => /\.html?(\.gz)?$/.test(name)))) {
    const source = decodeText(file.endsWith(".gz") ? gunzipSync(readFileSync(file)) : readFileSync(file));
    const plainly = () => new TreeBuilder(source).readPlainly();
    const fast = timed("fastMs", () => parseQuickly(source) ?? (outcome.fellBack++, plainly()));
    if (describeTree(fast) !== describeTree(timed("plainMs", plainly))) outcome.different.push(file);
    outcome.pages++;
  }
  return outcome;
}
