import { existsSync, readFileSync, statSync } from "node:fs";
import path from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import type { DatabaseClass } from "../engine/contracts/database-task.ts";
import type { FilterClass } from "../engine/contracts/filter-thread.ts";
import { messageOf } from "../engine/errors.ts";
import { version } from "../engine/package.ts";
import { digestOf } from "../engine/values.ts";
import { decodeText } from "../engine/web/charset.ts";
import { suggest } from "../rdf/diagnostic.ts";
import { BUILT_INS } from "./built-ins.ts";
import * as pluginApi from "./plugin-api.ts";

const IMPLIED_ENDINGS = [".ts", ".js", ".json", "/index.ts", "/index.js"];

interface Classes {
  FilterThread: FilterClass;
  DatabaseTask: DatabaseClass;
}

export interface LoadedClass<Base extends keyof Classes> {
  Class: Classes[Base];
  version: string;
}

/** Finds a plug-in class: a built-in, `./file.ts`, `./file.js#Export` or an npm package. */
export async function loadClass<Base extends keyof Classes>(
  name: string,
  base: Base,
  directory: string,
): Promise<LoadedClass<Base>> {
  const builtIn = base === "FilterThread" && Object.hasOwn(BUILT_INS, name) ? BUILT_INS[name] : undefined;
  if (builtIn) return { Class: (await builtIn()).default as Classes[Base], version };

  const [specifier = "", exportName = "default"] = name.split(/#(?=[\w$]+$)/);
  const { file, exports } = await importModule(specifier, directory);
  const fallback = exports.default as Record<string, unknown> | undefined;
  // CommonJS has its exports under the default one.
  const found =
    exportName === "default"
      ? (fallback?.default ?? fallback ?? exports)
      : (exports[exportName] ?? fallback?.[exportName]);
  if (typeof found !== "function") {
    const classes = Object.keys(exports).filter((key) => key !== "default" && typeof exports[key] === "function");
    const hint =
      exportName === "default" && classes[0]
        ? `write ${specifier}#${classes[0]}`
        : suggest(exportName, classes, "it exports");
    throw new Error(
      `it has no ${exportName === "default" ? "default export that is a class" : `export "${exportName}"`}; ${hint}`,
    );
  }
  if (!extendsClassNamed(found, base)) throw new Error(`it does not extend ${base}`);
  if (typeof (found.prototype as { run?: unknown }).run !== "function") throw new Error("it has no run method");
  return { Class: found as Classes[Base], version: digestOf([...sourcesOf(file).values()]) };
}

/** A module and the files that it imports by relative path, since a change to any of them may change its rows. */
function sourcesOf(file: string, sources = new Map<string, string>()): Map<string, string> {
  const source = readFileSync(file, "utf8");
  sources.set(file, source);
  for (const [, specifier = ""] of source.matchAll(/\b(?:from|import|require)[\s(]*["'](\.\.?\/[^"']+)/g)) {
    const written = path.resolve(path.dirname(file), specifier);
    const candidates = [written, written.replace(/js$/, "ts"), ...IMPLIED_ENDINGS.map((ending) => written + ending)];
    const found = candidates.find((candidate) => existsSync(candidate) && statSync(candidate).isFile());
    if (found && !sources.has(found)) sourcesOf(found, sources);
  }
  return sources;
}

async function importModule(
  specifier: string,
  directory: string,
): Promise<{ file: string; exports: Record<string, unknown> }> {
  const { createJiti } = await import("jiti");
  // jiti needs no build step for TypeScript, and gives the plug-in this very copy of the base classes.
  const jiti = createJiti(pathToFileURL(path.join(directory, "rule")).href, {
    virtualModules: { sluicebox: pluginApi },
    interopDefault: false,
  });
  const local = path.resolve(directory, specifier);
  const isPath = /^[./]|^\w:[\\/]/.test(specifier) || (/\.[cm]?[jt]s$/.test(specifier) && existsSync(local));
  const resolved = jiti.esmResolve(isPath ? local : specifier, { try: true });
  if (!resolved)
    throw new Error(
      isPath
        ? `there is no file ${local}`
        : `no such package is installed; ${suggest(specifier, Object.keys(BUILT_INS), "the built-in classes are")}`,
    );
  const file = resolved.startsWith("file:") ? fileURLToPath(resolved) : resolved;
  try {
    // Plain JavaScript is transformed too: Node's own import would not find "sluicebox" from where the plug-in lies.
    const exports = await jiti.evalModule(decodeText(readFileSync(file), "text/javascript"), {
      filename: file,
      async: true,
      forceTranspile: true,
    });
    return { file, exports: exports as Record<string, unknown> };
  } catch (error) {
    throw new Error(`loading it failed: ${messageOf(error).split("\nRequire stack")[0]}`, { cause: error });
  }
}

/** By name, since a package may bring its own copy of the base classes. */
function extendsClassNamed(Class: object, name: string): boolean {
  const parent = Object.getPrototypeOf(Class) as { name?: string } | null;
  return (
    parent !== null &&
    (parent === pluginApi[name as keyof Classes] || parent.name === name || extendsClassNamed(parent, name))
  );
}
