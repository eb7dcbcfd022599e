// Bundles the source into dist/. --declarations also writes the types' declarations, and --types checks them too.
import { chmodSync, cpSync, existsSync, rmSync, writeFileSync } from "node:fs";
import path from "node:path";
import { build } from "esbuild";
import { globSync } from "tinyglobby";
import { bundleStartUpPackages, REQUIRE_BANNER } from "./bundled.mjs";
import { checkTypes, keepDeclarationsOf, writeDeclarations } from "./declarations.mjs";
import { noticesOf } from "./notices.mjs";

const COMMON = { bundle: true, splitting: true, format: "esm", metafile: true, logLevel: "warning" };

process.chdir(path.join(import.meta.dirname, ".."));
rmSync("dist", { recursive: true, force: true });
const program = await build({
  ...COMMON,
  // Threads and child processes start from files of their own.
  entryPoints: ["app/sluice.ts", "app/index.ts", "app/child.ts", ...globSync("app/*worker.ts")],
  outbase: ".",
  outdir: "dist",
  chunkNames: "chunks/[name]-[hash]",
  platform: "node",
  target: "node20",
  plugins: [bundleStartUpPackages],
  banner: { js: REQUIRE_BANNER },
});
const webConsole = await build({
  ...COMMON,
  entryPoints: [
    { in: "console/main.tsx", out: "main" },
    { in: "console/main.css", out: "main" },
    { in: "console/index.html", out: "index" },
    { in: "console/icon.svg", out: "icon" },
    { in: "pdfjs-dist/legacy/build/pdf.worker.mjs", out: "pdf-worker" },
  ],
  loader: { ".html": "copy", ".svg": "copy" },
  outdir: "dist/console",
  minify: true,
  charset: "utf8",
  target: "es2022",
});
// The script that the renderer puts into every page.
await build({
  entryPoints: ["adapters/browser/in-page/main.ts"],
  outfile: "dist/in-page.js",
  bundle: true,
  minify: true,
});
writeFileSync("dist/THIRD-PARTY-NOTICES.txt", noticesOf([program.metafile, webConsole.metafile]));
// Chinese PDFs need pdf.js's character maps, and users need nothing else of that large package.
cpSync("node_modules/pdfjs-dist/cmaps", "dist/cmaps", { recursive: true });
chmodSync("dist/app/sluice.js", 0o755);
if (process.argv.includes("--types")) {
  for (const project of [".", "console", "adapters/browser/in-page"]) checkTypes(project);
} else if (process.argv.includes("--declarations")) writeDeclarations();
if (existsSync("dist/app/index.d.ts")) keepDeclarationsOf("dist/app/index.d.ts", "dist");
