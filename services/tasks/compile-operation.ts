import { statSync } from "node:fs";
import path from "node:path";
import { MISSING, stampOf } from "../../adapters/files/stamps.ts";
import { type Compilation, mistakeIn, type PluginCode, type RuleSource } from "../../engine/contracts/rule-version.ts";
import { messageOf } from "../../engine/errors.ts";
import type { Emit } from "../../engine/processes/serve.ts";
import { BUILT_INS } from "../../filters/built-ins.ts";
import { RuleError } from "../../rdf/diagnostic.ts";
import { compileRules } from "../../rdf/rules.ts";
import { filesBehind, observePlugins, pinCode } from "../rules/plugin-code.ts";
import { createRuleHost } from "../rules/rule-host.ts";

export interface CompileEvents {
  /** It is about to be loaded. */
  plugin: { specifier: string; dependencies: Compilation["dependencies"] };
}

export interface Compiled {
  compilation: Compilation;
  /** The process may compile another file. */
  isReusable: boolean;
}

/** Compiles one rule file, in a child process. */
export async function compile(
  { file, bytes, code: pinned }: RuleSource,
  _signal: AbortSignal,
  emit: Emit<CompileEvents>,
): Promise<Compiled> {
  const code: PluginCode = { entries: {}, modules: {} };
  pinCode(pinned);
  observePlugins((sighting) => {
    code.entries[sighting.specifier] = sighting.file;
    Object.assign(code.modules, sighting.modules);
    const stamps = Object.fromEntries(filesBehind(sighting).map((each) => [each, stampNow(each)]));
    emit("plugin", { specifier: sighting.specifier, dependencies: stamps });
  });
  const host = createRuleHost(path.dirname(file), {});
  let isReusable = true;
  const dependencies: Compilation["dependencies"] = {};
  const result = await compileRules(file, bytes, {
    ...host,
    async readFragment(fragment) {
      dependencies[fragment] = stampNow(fragment);
      const copy = pinned?.modules[fragment]?.bytes;
      const content = copy === undefined ? Buffer.from(await host.readFragment(fragment)) : Buffer.from(copy, "base64");
      if (!code.modules[fragment]) (code.fragments ??= []).push(fragment);
      code.modules[fragment] = { bytes: content.toString("base64"), imports: {} };
      return content;
    },
    describeClass(name, base, options) {
      // A loaded module stays loaded, and the next compilation would not see its edits.
      isReusable &&= Object.hasOwn(BUILT_INS, name);
      return host.describeClass(name, base, options);
    },
  }).then(
    ({ plans, warnings }) => ({ plans, diagnostics: warnings }),
    (error: unknown): Pick<Compilation, "plans" | "diagnostics"> => ({
      plans: [],
      diagnostics:
        error instanceof RuleError
          ? error.diagnostics
          : [mistakeIn(file, "load-failed", messageOf(error), `"sluice check" may say more`)],
    }),
  );
  return { compilation: { ...result, code, dependencies }, isReusable };
}

/** At once, since the plug-in may never give the thread back. */
function stampNow(file: string): string {
  try {
    return stampOf(statSync(file));
  } catch {
    return MISSING;
  }
}
