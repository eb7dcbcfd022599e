import { existsSync, readFileSync, statSync } from "node:fs";
import path from "node:path";
import { getEnvironmentData, setEnvironmentData } from "node:worker_threads";
import type { PluginCode } from "../../engine/contracts/rule-version.ts";
import { digestOf } from "../../engine/values.ts";

const IMPLIED_ENDINGS = [".ts", ".js", ".json", "/index.ts", "/index.js"];
const PINNED = "sluicebox.pinnedCode";

type Modules = PluginCode["modules"];

/** A plug-in that is about to be loaded. One that was not found has no modules. */
export interface PluginSighting {
  specifier: string;
  file: string;
  modules: Modules;
}

let observer: ((sighting: PluginSighting) => void) | undefined;

export function observePlugins(listener: typeof observer): void {
  observer = listener;
}

export function notePlugin(sighting: PluginSighting): void {
  observer?.(sighting);
}

/** Makes this process, and the threads that it starts from now on, load this code whatever is on disk. */
export function pinCode(code: PluginCode | undefined): void {
  setEnvironmentData(PINNED, code);
}

export function pinnedCode(): PluginCode | undefined {
  return getEnvironmentData(PINNED) as PluginCode | undefined;
}

/** A module and the files that it imports by relative path, since a change to any of them may change its rows. */
export function readModules(file: string, modules: Modules = {}): Modules {
  const bytes = readFileSync(file);
  const imports: Record<string, string> = {};
  modules[file] = { bytes: bytes.toString("base64"), imports };
  for (const { specifier, candidates } of importsOf(file, bytes)) {
    const found = candidates.find((candidate) => existsSync(candidate) && statSync(candidate).isFile());
    if (found) imports[specifier] = found;
    if (found && !modules[found]) readModules(found, modules);
  }
  return modules;
}

/** The files that the modules are, or that would be an import of theirs if they existed. */
export function filesBehind({ file, modules }: PluginSighting): string[] {
  const imported = Object.entries(modules).flatMap(([importer, { bytes, imports }]) =>
    importsOf(importer, Buffer.from(bytes, "base64")).flatMap(
      ({ specifier, candidates }) => imports[specifier] ?? candidates,
    ),
  );
  return [file, ...imported];
}

export function versionOf(file: string, modules: Modules): string {
  const texts = new Map<string, string>();
  const visit = (each: string): void => {
    const { bytes = "", imports = {} } = modules[each] ?? {};
    texts.set(each, Buffer.from(bytes, "base64").toString());
    for (const imported of Object.values(imports)) if (!texts.has(imported)) visit(imported);
  };
  visit(file);
  return digestOf([...texts.values()]);
}

export function isOnDisk(modules: Modules): boolean {
  return Object.entries(modules).every(
    ([file, { bytes }]) => existsSync(file) && readFileSync(file, "base64") === bytes,
  );
}

function importsOf(file: string, bytes: Buffer): { specifier: string; candidates: string[] }[] {
  const found = bytes.toString().matchAll(/\b(?:from|import|require)[\s(]*["'](\.\.?\/[^"']+)/g);
  return Array.from(found, ([, specifier = ""]) => {
    const written = path.resolve(path.dirname(file), specifier);
    const implied = IMPLIED_ENDINGS.map((ending) => written + ending);
    return { specifier, candidates: [written, written.replace(/js$/, "ts"), ...implied] };
  });
}
