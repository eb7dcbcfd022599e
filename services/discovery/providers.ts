import { UsageError } from "../../engine/errors.ts";
import type { Discovery } from "./rule.ts";

type Environment = Record<string, string | undefined>;

/** The search engines that the environment sets up, the default first. */
export function configuredProviders(env: Environment): ("searxng" | "brave")[] {
  return [...(env.SEARXNG_URL ? (["searxng"] as const) : []), ...(env.BRAVE_API_KEY ? (["brave"] as const) : [])];
}

/** Fills in what the user left out. `ownIndex` is the state folder, as the rule file would name it. */
export function chooseProvider(
  { name, url }: { name?: string; url?: string },
  env: Environment,
  ownIndex: string,
): Discovery["provider"] {
  const chosen = name ?? (url === undefined ? configuredProviders(env)[0] : "searxng");
  if (chosen === undefined) return undefined;
  if (chosen === "searxng" && !url && !env.SEARXNG_URL)
    throw new UsageError("no-provider", "SearXNG needs the address of an instance; give it, or set SEARXNG_URL");
  if (chosen === "brave" && !env.BRAVE_API_KEY)
    throw new UsageError("no-provider", "Brave needs an API key; set BRAVE_API_KEY");
  return {
    name: chosen,
    url: url ?? (chosen === "searxng" ? env.SEARXNG_URL : chosen === "index" ? ownIndex : undefined),
  };
}
