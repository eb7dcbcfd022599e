// Holds the HTML fast path against plain parse5 on real pages: the whole tree, and what each of many rules takes.
import { readdirSync, readFileSync } from "node:fs";
import path from "node:path";
import { gunzipSync } from "node:zlib";
import { build } from "esbuild";

const RULES = [
  '<key id="a" css="title"/><key id="b" css="h1, h2"/><key id="c" css="p" join="|"/>',
  '<key id="a" css="meta[property^=og]@content" all="true"/><key id="b" css="link[rel=canonical]@href" type="url"/>',
  '<key id="a" css="article, main, #content, .content" type="html" remove="aside, .ad"/>',
  '<key id="a" css="[class*=title]" type="raw" all="true"/><key id="b" css="script[type*=json]" all="true"/>',
  '<key id="a" css="div > a[href]" type="url" all="true"/><key id="b" css="img@src" type="url" all="true"/>',
  '<key id="a" css="b, i, em, strong, font" type="raw" all="true"/><key id="b" css="svg@viewBox" all="true"/>',
  '<page css="a[rel=next], .next"/><rows css="ul li"/><key id="a" css="a:first"/><key id="b" css="a@href" type="url"/>',
  '<rows css="tr"/><key id="a" css="td:nth-child(2)"/><key id="b" css="> td" type="raw" all="true"/>',
  '<key id="a" css="form" type="raw" all="true"/><key id="b" css="option, button, time" all="true"/>',
  '<key id="a" start="&lt;p(*)>" end="&lt;/p>" join="|"/><key id="b" start="&lt;title(*)>" end="&lt;/title>"/>',
  '<key id="a" start="&lt;h2" end="&lt;/h2>" type="raw"/><key id="b" start=\'href="\' end=\'"\' type="url"/>',
  '<key id="a" start="的" end="。" all="true"/><key id="b" start="“" end="”" all="true"/><key id="c" start="’" end="&#10;"/>',
];

export async function compareParsers(folders) {
  const root = path.join(import.meta.dirname, "../..");
  const outfile = path.join(root, "dist/bench/parsers.mjs");
  const contents = [
    "filters/html/fast-path",
    "filters/html/tree-builder",
    "engine/web/charset",
    "test/rdf/compile",
    "test/support/describe-tree",
    "test/support/plain-path",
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
  const { parseQuickly, TreeBuilder, decodeText, describeTree, planOf, describeRows, openQuickly, openPlainly } =
    await import(outfile);
  const taskOf = (keys) => `<task id="t"><filter id="f" in="https://site.example/">${keys}</filter></task>`;
  const filters = await Promise.all(RULES.map(async (keys) => (await planOf(taskOf(keys))).filters[0]));

  const files = folders.flatMap((folder) =>
    readdirSync(folder, { recursive: true }).map((name) => path.join(folder, name)),
  );
  const outcome = { pages: 0, rules: RULES.length, fellBack: 0, different: [], fastMs: 0, plainMs: 0 };
  const timed = (name, parse) => {
    const startedAt = performance.now();
    const tree = parse();
    outcome[name] += performance.now() - startedAt;
    return tree;
  };
  for (const file of new Set(files.filter((name) => /\.html?(\.gz)?$/.test(name)))) {
    const bytes = file.endsWith(".gz") ? gunzipSync(readFileSync(file)) : readFileSync(file);
    const source = decodeText(bytes);
    const plainly = () => new TreeBuilder(source).readPlainly();
    const fast = timed("fastMs", () => parseQuickly(source) ?? (outcome.fellBack++, plainly()));
    const page = { url: "https://site.example/", contentType: "", bytes };
    const whole = openPlainly(page);
    const agrees = (filter) => describeRows(filter, openQuickly(page, filter)) === describeRows(filter, whole);
    if (describeTree(fast) !== describeTree(timed("plainMs", plainly)) || !filters.every(agrees))
      outcome.different.push(file);
    outcome.pages++;
  }
  return outcome;
}
