import { StateFolder } from "../../../adapters/state/state-folder.ts";
import { summarize } from "../../../engine/run/summary.ts";
import { type LocalDiscovery, saveDiscovery } from "../../../services/discovery/local.ts";
import type { Discovery } from "../../../services/discovery/rule.ts";
import { plural } from "../../../services/text.ts";
import { say } from "../output.ts";
import { run } from "../run/run.ts";

export type DiscoverOptions = LocalDiscovery & { state: string; library?: string; out?: string };

export async function discover(keywords: string[], options: DiscoverOptions): Promise<void> {
  const { state, out, save } = options;
  const folder = new StateFolder(state);
  const library = await libraryOf(options);
  const { file, task } = await saveDiscovery(folder, keywords, library, options);
  const startedAt = Date.now();
  await run([file], { state, out });

  const [last] = await folder.readStore((store) => store.runs({ task, limit: 1 })).catch(() => []);
  if (save !== undefined) say(`The task is saved as ${save}. Set its autotime and serve its folder to repeat it.`);
  if (!last?.endedAt || last.endedAt < startedAt) return;
  const { new: added, changed, unchanged } = summarize(last).records;
  const found = added + changed + unchanged;
  if (found === 0) return say("No page was found.");
  const query = keywords[0] ?? library?.keywords[0] ?? "";
  const where = state === ".sluice" ? [] : ["--state", folder.url === undefined ? state : folder.name];
  const command = ["sluice", "search", query, "--source", task, ...where].map(quoted).join(" ");
  say(`${plural(found, "page")} found. Search ${found === 1 ? "it" : "them"} with:\n  ${command}`);
}

async function libraryOf({ library: name, state }: DiscoverOptions): Promise<Discovery["library"]> {
  if (name === undefined) return undefined;
  const { withLibraries } = await import("./libraries.ts");
  return { name, keywords: await withLibraries({ state }, (all) => all.values({ kind: "keywords", name })) };
}

function quoted(word: string): string {
  if (/^[\p{L}\p{N}_./:@-]+$/u.test(word)) return word;
  return /["$`\\!]/.test(word) ? `'${word.replaceAll("'", "'\\''")}'` : `"${word}"`;
}
