import { existsSync, readFileSync } from "node:fs";
import path from "node:path";
import { Readable } from "node:stream";
import { writeWhole } from "../../../adapters/files/write-whole.ts";
import { StateFolder } from "../../../adapters/state/state-folder.ts";
import { UsageError } from "../../../engine/errors.ts";
import { summarize } from "../../../engine/run/summary.ts";
import { SHARED_INDEX } from "../../../filters/websearch/providers/own-index.ts";
import { RuleError, suggest } from "../../../rdf/diagnostic.ts";
import { compileRules } from "../../../rdf/rules.ts";
import { chooseProvider } from "../../../services/discovery/providers.ts";
import { type Discovery, type DiscoveryRule, PROVIDERS, writeRule } from "../../../services/discovery/rule.ts";
import { createRuleHost } from "../../../services/rules/rule-host.ts";
import { plural, say } from "../output.ts";
import { run } from "../run/run.ts";

export interface DiscoverOptions {
  state: string;
  library?: string;
  from?: string[];
  provider?: string;
  providerUrl?: string;
  count?: number;
  allow?: string[];
  name?: string;
  save?: string;
  out?: string;
}

export async function discover(keywords: string[], options: DiscoverOptions): Promise<void> {
  const { state, out, save, from = [], allow = [], count, name } = options;
  const folder = new StateFolder(state);
  // A task that is not saved still has a file, so that it can be resumed and retried.
  const directory = save === undefined ? path.join(folder.path, "discoveries") : path.dirname(path.resolve(save));
  const provider = from.length > 0 ? undefined : providerOf(options, folder, directory);
  const library = await libraryOf(options);
  const rule = writeRule({ keywords, library, from, provider, count, allow, name });
  await check(rule, directory);

  const file = save ?? path.join(directory, `${rule.task}.xml`);
  if (save !== undefined && existsSync(save) && !holds(save, rule))
    throw new UsageError("exists", `${save} exists already; run it with "sluice run ${save}", or choose another name`);
  await writeWhole(file, Readable.from([rule.text]));
  const startedAt = Date.now();
  await run([file], { state, out });

  const [last] = await folder.readStore((store) => store.runs({ task: rule.task, limit: 1 })).catch(() => []);
  if (save !== undefined) say(`The task is saved as ${save}. Set its autotime and serve its folder to repeat it.`);
  if (!last?.endedAt || last.endedAt < startedAt) return;
  const { new: added, changed, unchanged } = summarize(last).records;
  const found = added + changed + unchanged;
  if (found === 0) return say("No page was found.");
  const query = keywords[0] ?? library?.keywords[0] ?? "";
  const where = state === ".sluice" ? [] : ["--state", folder.url === undefined ? state : folder.name];
  const command = ["sluice", "search", query, "--source", rule.task, ...where].map(quoted).join(" ");
  say(`${plural(found, "page")} found. Search ${found === 1 ? "it" : "them"} with:\n  ${command}`);
}

/** The rule names files relative to its own folder. */
function providerOf(options: DiscoverOptions, folder: StateFolder, directory: string): Discovery["provider"] {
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

async function libraryOf({ library: name, state }: DiscoverOptions): Promise<Discovery["library"]> {
  if (name === undefined) return undefined;
  const { withLibraries } = await import("./libraries.ts");
  return { name, keywords: await withLibraries({ state }, (all) => all.values({ kind: "keywords", name })) };
}

/** A mistake is in the command, so no file is left to show it in. */
async function check({ text }: DiscoveryRule, directory: string): Promise<void> {
  try {
    await compileRules("(discover)", text, createRuleHost(directory, {}));
  } catch (error) {
    if (!(error instanceof RuleError)) throw error;
    throw new UsageError("option", error.diagnostics.map(({ message }) => message).join("; "));
  }
}

function holds(file: string, { text }: DiscoveryRule): boolean {
  try {
    return readFileSync(file, "utf8") === text;
  } catch {
    return false;
  }
}

function quoted(word: string): string {
  if (/^[\p{L}\p{N}_./:@-]+$/u.test(word)) return word;
  return /["$`\\!]/.test(word) ? `'${word.replaceAll("'", "'\\''")}'` : `"${word}"`;
}
