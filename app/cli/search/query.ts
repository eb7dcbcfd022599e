import { decodeHTML } from "entities/decode";
import { UsageError } from "../../../engine/errors.ts";
import { translate } from "../../../messages/translate.ts";
import type { Operations } from "../../../search/operations.ts";
import { plural } from "../../../services/text.ts";
import { type Hit, SearchError, type SearchOptions, type SearchResult } from "../../search-api.ts";
import { readBatch } from "../batch.ts";
import { print, printJson, say, table } from "../output.ts";
import { type StateOptions, withIndex } from "./with-index.ts";

type QueryOptions = StateOptions &
  SearchOptions & { limit: number; json?: boolean; batch?: string; suggest?: boolean; related?: boolean };

export async function search(words: string[], options: QueryOptions): Promise<void> {
  const query = words.join(" ");
  const unknown = process.argv.includes("--") ? undefined : words.find((word) => /^--\S+$/.test(word));
  if (unknown)
    throw new UsageError("usage", `unknown option ${unknown}; see --help, or put -- before it to search for it`);
  if (options.batch !== undefined && query) throw new UsageError("usage", "give a query or --batch, not both");
  if (!(query.trim() || options.batch || options.kind || options.source || options.date || options.within))
    throw new UsageError("usage", 'give a query, as in: sluice search "package manager"');
  await withIndex(options, "existing", async (index) => {
    if (options.batch !== undefined) return print(answers(index, await readBatch(options.batch, "q"), options));
    if (options.suggest) {
      const suggestions = await index.suggest(query, options.limit);
      const rows = suggestions.map(({ query: text, hits }) => [text, plural(hits, "hit")]);
      return options.json ? printJson(suggestions) : print(table(rows));
    }
    const result = await index.search(query, options);
    const related = options.related ? await index.related(query) : undefined;
    if (result.partial) say("a part of the index is missing or behind, so there may be more hits");
    if (result.searchedFor)
      say(`searched for "${result.searchedFor.query}" instead of "${query}" (--no-rewrite searches it as typed)`);
    if (options.json) return printJson({ ...result, related });
    await print(report(result, options.limit));
    if (related?.length)
      await print(table([[translate("related:"), related.map((one) => `${one.query} (${one.hits})`).join(", ")]]));
  });
}

/** A query that is refused fails alone. */
async function* answers(
  index: Operations,
  lines: Record<string, unknown>[],
  options: SearchOptions,
): AsyncGenerator<string> {
  for (const { id, q } of lines) {
    try {
      const { hits, searchedFor, partial } = await index.search(q as string, {
        ...options,
        plain: true,
        snippets: false,
        log: false,
      });
      yield `${JSON.stringify({ id, hits: hits.map((hit) => hit.id), searchedFor, partial: partial || undefined })}\n`;
    } catch (error) {
      if (!(error instanceof SearchError) || error.code === "bad-option") throw error;
      say(`query ${JSON.stringify(id ?? q)}: ${error.message}`);
      process.exitCode = 1;
      yield `${JSON.stringify({ id, hits: [], error: error.message })}\n`;
    }
  }
}

function* report({ hits, total, page, facets }: SearchResult, limit: number): Generator<string> {
  const first = (page - 1) * limit + 1;
  for (const [index, hit] of hits.entries()) yield describe(hit, first + index);
  const shown = hits.length === 0 ? `none on page ${page}` : `${first} to ${first + hits.length - 1} shown`;
  yield translate(`${plural(total, "hit")}${hits.length < total ? `, ${shown}` : ""}\n`);
  for (const [name, values] of Object.entries(facets ?? {}))
    if (values.length > 0)
      yield table([[translate(`${name}:`), values.map(({ value, count }) => `${value} (${count})`).join(", ")]]);
}

function describe({ id, fields, html }: Hit, rank: number): string {
  const [on, off] = process.stdout.isTTY && !process.env.NO_COLOR ? ["\x1b[1m", "\x1b[22m"] : ["", ""];
  const shown = (markup = ""): string => decodeHTML(markup.replaceAll("<mark>", on).replaceAll("</mark>", off));
  const about = table([[[`id ${id}`, fields.date, fields.kind, fields.url].filter(Boolean).join(" · ")]]).trimEnd();
  const lines = [`${rank}. ${shown(html?.title) || translate("(no title)")}`, about, shown(html?.snippet)];
  return `${lines.filter(Boolean).join("\n   ")}\n\n`;
}
