// Bundles the source into dist/. With --types it also checks the types and writes their declarations.
import { execFileSync } from "node:child_process";
import { chmodSync, cpSync, rmSync } from "node:fs";
import { createRequire } from "node:module";
import path from "node:path";
import { build } from "esbuild";
import { globSync } from "tinyglobby";

process.chdir(path.join(import.meta.dirname, ".."));
rmSync("dist", { recursive: true, force: true });
await build({
  // Threads and child processes start from files of their own.
  entryPoints: ["app/sluice.ts", "app/index.ts", ...globSync(["app/**/*worker.ts", "app/**/child.ts"])],
  outbase: ".",
  outdir: "dist",
  chunkNames: "chunks/[name]-[hash]",
  bundle: true,
  splitting: true,
  format: "esm",
  platform: "node",
  target: "node20",
  packages: "external",
  logLevel: "warning",
});
// Chinese PDFs need pdf.js's character maps, and users need nothing else of that large package.
cpSync("node_modules/pdfjs-dist/cmaps", "dist/cmaps", { recursive: true });
chmodSync("dist/app/sluice.js", 0o755);
if (process.argv.includes("--types")) {
  execFileSync(process.execPath, [createRequire(import.meta.url).resolve("typescript/bin/tsc")], { stdio: "inherit" });
}
