import path from "node:path";
import { pathToFileURL } from "node:url";
import { build } from "esbuild";

const ROOT = path.resolve(import.meta.dirname, "../..");

/** The exports of some source files that the package does not export, bundled under a name. */
export async function loadSource(name, files) {
  const outfile = path.join(ROOT, `dist/bench/${name}.js`);
  const stdin = { contents: files.map((file) => `export * from "./${file}";`).join("\n"), resolveDir: ROOT };
  await build({ stdin, outfile, bundle: true, platform: "node", format: "esm", packages: "external" });
  return import(pathToFileURL(outfile).href);
}
