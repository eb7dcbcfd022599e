import type { Hit, SearchOptions } from "../options.ts";
import type { QueryPlan } from "./plan.ts";
import { Highlighter } from "./snippets.ts";

/** Gives each hit its marked title and snippet, unless the options forgo them. */
export function highlighted(hits: Hit[], plan: QueryPlan, { snippets, scope }: SearchOptions): Hit[] {
  const highlighter = snippets === false ? undefined : new Highlighter(plan.phrases);
  return hits.map(({ id, score, fields }) => {
    const texts = scope === "metadata" ? [fields.describe, fields.keywords] : [fields.body, fields.describe];
    const html = highlighter && {
      title: highlighter.whole(fields.title ?? ""),
      snippet: highlighter.snippet(texts.filter((text) => text !== undefined)),
    };
    return { id, score, fields, html };
  });
}
