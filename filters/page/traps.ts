// The links that would keep a `<follow>` from ever ending.
import { sessionParametersIn, withoutSessionIds } from "../../engine/web/session-ids.ts";
import type { FilterResult } from "../../engine/workers/protocol.ts";
import type { FilterPlan } from "../../rdf/plan.ts";
import type { ValueContext } from "../keys/convert.ts";

const MAX_REPEATS = 2;
/** The scheme and the host, and then enough parts for that many repeats. */
const LONG = new RegExp(`^(?:[^/?&]*[/?&]){${3 + MAX_REPEATS + 1}}`);

/** Takes session ids out of a page's links, and leaves out those that repeat themselves. */
export function avoidTraps(
  found: string[],
  { regex, depth }: NonNullable<FilterPlan["follow"]>,
  { warn }: ValueContext,
): Pick<FilterResult, "links" | "sessionLinks"> {
  // A rule that names a parameter takes it for a part of the address.
  const names = sessionParametersIn(found).filter((name) => !regex?.includes(`${name}=`));
  for (const name of names)
    warn(
      `session ${name}`,
      `takes "${name}" in its links for a session id; if it names a page, put ${name}= in <follow regex>`,
    );
  const links = new Set<string>();
  let sessionLinks: FilterResult["sessionLinks"];
  for (const link of found) {
    const url = withoutSessionIds(link, names);
    if (depth === undefined && repeatsItself(url)) {
      warn("repeats", `does not follow addresses that repeat themselves, such as ${url}; with <follow depth> it would`);
      continue;
    }
    links.add(url);
    if (url !== link) (sessionLinks ??= {})[url] = link;
  }
  return { links: [...links], sessionLinks };
}

/** A relative link on a page that answers for any path gives `/a/b/a/b/a/b`, and so on for ever. */
function repeatsItself(url: string): boolean {
  if (!LONG.test(url)) return false;
  const seen = new Set<string>();
  let repeats = 0;
  for (const part of url.split(/[/?&]/).slice(3)) {
    // Numbers repeat by chance, as in a date, and so do the empty parts before a query.
    if (seen.has(part)) repeats += /^\d*$/.test(part) ? 0.4 : 1;
    seen.add(part);
  }
  return repeats > MAX_REPEATS;
}
