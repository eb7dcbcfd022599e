import { type Effect, type FilterInput, FilterThread } from "../../engine/contracts/filter-thread.ts";
import { PageError } from "../../engine/errors.ts";
import { analyse, contentOf } from "../../search/document.ts";
import { SearchError } from "../../search/errors.ts";
import { readDocument } from "../document/read-document.ts";
import { ANALYSED } from "./analysed.ts";
import { plainText, withIsoDate } from "./fields.ts";

/**
 * Puts its input into [the search index](search.md) as a document's body, with the filter's keys as the document's
 * [fields](search.md#fields). It adds no columns, and does not change which filter the records come from.
 *
 * If the input is an address, the page or file there is read, and gives the title and the kind too.
 *
 * A document becomes searchable when the task's first database has published its record, and is replaced when that
 * record changes. A crash neither loses nor doubles it. Without a `hashcode` on the database, a changed record is a new
 * record, so its old document stays unless the filter has an `id` key.
 * @example <filter id="i" class="index" in="story.body"><key id="title" value="${story.title}"/></filter>
 */
export default class Index extends FilterThread {
  static override sink = true;

  async run(input: FilterInput): Promise<Effect[]> {
    const given = Object.entries(input.values).filter(([key, value]) => !key.startsWith("_") && value !== null);
    const found = await readInput(input);
    const document = { ...found, url: input.url, ...Object.fromEntries(given) };
    try {
      const { fields, weight } = contentOf(document);
      withIsoDate(fields, { now: input.now.getTime(), timezone: input.timezone });
      return [
        this.document({ id: input.values.id ?? null, [ANALYSED]: { fields, weight, analysis: analyse(fields) } }),
      ];
    } catch (error) {
      throw error instanceof SearchError ? new PageError(error.code, error.message) : error;
    }
  }
}

/** A key's value arrives as its source, and a fetched address as a page or a file. */
async function readInput(input: FilterInput): Promise<{ title?: string | null; kind?: string; body: string }> {
  const isMarkup = /html|xml/.test(input.contentType) && !/officedocument/.test(input.contentType);
  if (isMarkup && !/<(?:html|head|body)[\s>]/i.test(input.text.slice(0, 4096))) return { body: plainText(input.text) };
  const { kind, title, text } = await readDocument(
    isMarkup ? Buffer.from(input.text) : input.bytes,
    input.url,
    isMarkup ? "text/html; charset=utf-8" : input.contentType,
  );
  return { title, kind, body: text };
}
