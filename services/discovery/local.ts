// A discovery that a command runs, with no server.
import { existsSync, readFileSync } from "node:fs";
import path from "node:path";
import { Readable } from "node:stream";
import { writeWhole } from "../../adapters/files/write-whole.ts";
import type { StateFolder } from "../../adapters/state/state-folder.ts";
import { UsageError } from "../../engine/errors.ts";
import { SHARED_INDEX } from "../../filters/websearch/providers/own-index.ts";
import { suggest } from "../../rdf/diagnostic.ts";
import { compileFromOptions } from "../rules/load.ts";
import { chooseProvider } from "./providers.ts";
import { type Discovery, type DiscoveryRule, PROVIDERS, writeRule } from "./rule.ts";

export interface LocalDiscovery {
  from?: string[];
  provider?: string;
  providerUrl?: string;
  count?: number;
  allow?: string[];
  name?: string;
  save?: string;
}

/** Writes its rule file. */
export async function saveDiscovery(
  folder: StateFolder,
  keywords: string[],
  library: Discovery["library"],
  options: LocalDiscovery,
): Promise<{ file: string; task: string }> {
  const { save, from = [], allow = [], count, name } = options;
  // A task that is not saved still has a file, so that it can be resumed and retried.
  const directory = save === undefined ? path.join(folder.path, "discoveries") : path.dirname(path.resolve(save));
  const provider = from.length > 0 ? undefined : providerOf(options, folder, directory);
  const rule = writeRule({ keywords, library, from, provider, count, allow, name });
  await compileFromOptions("(discover)", rule.text, directory);

  const file = save ?? path.join(directory, `${rule.task}.xml`);
  if (save !== undefined && existsSync(save) && !holds(save, rule))
    throw new UsageError("exists", `${save} exists already; run it with "sluice run ${save}", or choose another name`);
  await writeWhole(file, Readable.from([rule.text]));
  return { file, task: rule.task };
}

/** The rule names files relative to its own folder. */
function providerOf(options: LocalDiscovery, folder: StateFolder, directory: string): Discovery["provider"] {
  const relative = (file: string): string =>
    `./${path.relative(directory, path.resolve(file))}`.replace(/^\.\/(?=\.\.)/, "");
  let { provider: name, providerUrl: url } = options;
  if (name !== undefined && !PROVIDERS.some((known) => known === name)) {
    if (!existsSync(name.replace(/#\w+$/, "")))
      throw new UsageError(
        "provider",
        `"${name}" is neither a provider nor a plug-in's file; ${suggest(name, [...PROVIDERS], "the providers are")}`,
      );
    name = relative(name);
  }
  if (name === "index" && url !== undefined && url !== SHARED_INDEX && !/^https?:/i.test(url)) url = relative(url);
  return chooseProvider({ name, url }, process.env, folder.url ? SHARED_INDEX : relative(folder.path));
}

function holds(file: string, { text }: DiscoveryRule): boolean {
  try {
    return readFileSync(file, "utf8") === text;
  } catch {
    return false;
  }
}
