import { existsSync } from "node:fs";
import path from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import type { Jiti } from "jiti";
import type { DatabaseClass } from "../../engine/contracts/database-task.ts";
import type { FilterClass } from "../../engine/contracts/filter-thread.ts";
import { messageOf } from "../../engine/errors.ts";
import { version } from "../../engine/package.ts";
import { decodeText } from "../../engine/web/charset.ts";
import { BUILT_INS } from "../../filters/built-ins.ts";
import { suggest } from "../../rdf/diagnostic.ts";
import * as pluginApi from "./plugin-api.ts";
import { isOnDisk, notePlugin, pinnedCode, readModules, versionOf } from "./plugin-code.ts";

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
  const { version: codeVersion, exports } = await importModule(specifier, directory);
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
  return { Class: found as Classes[Base], version: codeVersion };
}

async function importModule(
  specifier: string,
  directory: string,
): Promise<{ version: string; exports: Record<string, unknown> }> {
  const { createJiti } = await import("jiti");
  // jiti needs no build step for TypeScript, and gives the plug-in this very copy of the base classes.
  const loaderWith = (imports: Record<string, unknown>): Jiti =>
    createJiti(pathToFileURL(path.join(directory, "rule")).href, {
      virtualModules: { ...imports, sluicebox: pluginApi },
      interopDefault: false,
    });
  const pinned = pinnedCode();
  const pinnedFile = pinned?.entries[specifier];
  const { file, isOwn } = pinnedFile ? { file: pinnedFile, isOwn: true } : locate(specifier, directory, loaderWith({}));
  const modules = pinned && pinnedFile ? pinned.modules : readModules(file);
  if (isOwn) notePlugin({ specifier, file, modules });

  const isAsPinned = !pinnedFile || isOnDisk(modules);
  const evaluated = new Map<string, unknown>();
  /** Where files have changed, a module is handed its imports as they were. One that is in a cycle comes from disk. */
  async function evaluate(filename: string, importers: string[]): Promise<unknown> {
    const { bytes = "", imports = {} } = modules[filename] ?? {};
    const text = decodeText(Buffer.from(bytes, "base64"), "text/javascript");
    if (filename.endsWith(".json")) return JSON.parse(text);
    const given: Record<string, unknown> = {};
    for (const [written, imported] of isAsPinned ? [] : Object.entries(imports)) {
      if (importers.includes(imported) || !/\.([cm]?[jt]sx?|json)$/.test(imported)) continue;
      if (!evaluated.has(imported)) evaluated.set(imported, await evaluate(imported, [...importers, filename]));
      given[written] = evaluated.get(imported);
    }
    // Plain JavaScript is transformed too: Node's own import would not find "sluicebox" from where the plug-in lies.
    return loaderWith(given).evalModule(text, { filename, async: true, forceTranspile: true });
  }
  try {
    return { version: versionOf(file, modules), exports: (await evaluate(file, [])) as Record<string, unknown> };
  } catch (error) {
    throw new Error(`loading it failed: ${messageOf(error).split("\nRequire stack")[0]}`, { cause: error });
  }
}

/** A plug-in is the rule's own if it is named by its path, and not as a package. */
function locate(specifier: string, directory: string, jiti: Jiti): { file: string; isOwn: boolean } {
  const local = path.resolve(directory, specifier);
  const isOwn = /^[./]|^\w:[\\/]/.test(specifier) || (/\.[cm]?[jt]s$/.test(specifier) && existsSync(local));
  const resolved = jiti.esmResolve(isOwn ? local : specifier, { try: true });
  if (resolved) return { file: resolved.startsWith("file:") ? fileURLToPath(resolved) : resolved, isOwn };
  notePlugin({ specifier, file: local, modules: {} });
  throw new Error(
    isOwn
      ? `there is no file ${local}`
      : `no such package is installed; ${suggest(specifier, Object.keys(BUILT_INS), "the built-in classes are")}`,
  );
}

/** By name, since a package may bring its own copy of the base classes. */
function extendsClassNamed(Class: object, name: string): boolean {
  const parent = Object.getPrototypeOf(Class) as { name?: string } | null;
  return (
    parent !== null &&
    (parent === pluginApi[name as keyof Classes] || parent.name === name || extendsClassNamed(parent, name))
  );
}
