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
await build({
  entryPoints: [
    { in: "console/main.tsx", out: "main" },
    { in: "console/main.css", out: "main" },
    { in: "console/index.html", out: "index" },
    { in: "console/icon.svg", out: "icon" },
    { in: "pdfjs-dist/legacy/build/pdf.worker.mjs", out: "pdf-worker" },
  ],
  loader: { ".html": "copy", ".svg": "copy" },
  outdir: "dist/console",
  bundle: true,
  splitting: true,
  minify: true,
  format: "esm",
  target: "es2022",
  logLevel: "warning",
});
// Chinese PDFs need pdf.js's character maps, and users need nothing else of that large package.
cpSync("node_modules/pdfjs-dist/cmaps", "dist/cmaps", { recursive: true });
chmodSync("dist/app/sluice.js", 0o755);
if (process.argv.includes("--types")) {
  const tsc = createRequire(import.meta.url).resolve("typescript/bin/tsc");
  for (const project of [".", "console"]) execFileSync(process.execPath, [tsc, "-p", project], { stdio: "inherit" });
}
