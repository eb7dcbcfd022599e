import { escapeUTF8 } from "entities";
import sanitizeHtml from "sanitize-html";
import { asList, type Value, type Values } from "../../../engine/values.ts";
import type { FlatColumn } from "../../../rdf/plan.ts";
import type { Fields } from "../../../search/document.ts";
import { shorten } from "../../text.ts";

/** Of one entry's source, in characters. It bounds the time that a feed takes. */
const MOST_CONTENT = 50_000;
const LONGEST_TITLE = 200;
const LONGEST_SUMMARY = 1000;
const TITLE = /^(title|headline|subject|name|标题|名称)$/i;
const BODY = /^(content|body|text|article|description|summary|正文|内容)$/i;

export interface FeedEntry {
  /** The same for every version of the entry. */
  id: string;
  /** Plain text. */
  title: string;
  link?: string;
  /** Sanitised. */
  html: string;
  updated: Date;
  published?: Date;
}

interface RecordEntry {
  id: string;
  columns: FlatColumn[];
  values: Values;
  /** The page that it came from. */
  url: string;
  publishedAt: number;
}

/** A rule does not say which key is the title, so the keys' names and types decide. The other keys follow as a table. */
export function entryOfRecord({ id, columns, values: stored, url, publishedAt }: RecordEntry): FeedEntry {
  const values = Object.fromEntries(
    columns.map(({ name, type }) => [
      name,
      asList(stored[name]).map((item) => withoutFolder(String(item), type === "file")),
    ]),
  );
  const textOf = (column?: FlatColumn): string => asList(column && values[column.name]).join(", ");
  // The deepest filter comes first: its keys are the record's own, and those above it are shared with others.
  const filters = [...new Set(columns.map(({ filter }) => filter))].reverse();
  const filled = filters.flatMap((filter) => columns.filter((one) => one.filter === filter && textOf(one) !== ""));
  const single = (type: string): FlatColumn[] => filled.filter((column) => column.type === type && !column.array);
  const title = single("text").find(({ id }) => TITLE.test(id)) ?? single("text")[0];
  const links = single("url").filter(({ id }) => !/image|img|src|photo|thumb|logo|cover/i.test(id));
  const link = links.find(({ id }) => /^(url|link|href)$/i.test(id)) ?? links[0];
  const body = single("html")[0] ?? filled.find((column) => column !== title && BODY.test(column.id));
  const rest = columns.filter((column) => filled.includes(column) && ![title, link, body].includes(column));
  const cells = rest.map(
    (column) => `<tr><th>${escapeUTF8(column.name)}</th><td>${cellOf(column, values[column.name])}</td></tr>`,
  );
  const main = body?.type === "html" ? textOf(body) : paragraphs(textOf(body));
  const address = webAddress(textOf(link)) ?? webAddress(url);
  return {
    id,
    title: shorten(textOf(title) || (address ?? id), LONGEST_TITLE),
    link: address,
    html: sanitized(main) + sanitized(cells.length > 0 ? `<table>${cells.join("")}</table>` : ""),
    updated: new Date(publishedAt),
    published: dateOf(textOf(single("date")[0])),
  };
}

export function entryOfDocument(id: string, fields: Fields, foundAt: number | undefined, since: number): FeedEntry {
  const published = dateOf(fields.date);
  return {
    id,
    title: shorten(fields.title ?? fields.body ?? withoutFolder(id, id.startsWith("/")), LONGEST_TITLE),
    link: webAddress(fields.url),
    html: paragraphs(shorten(fields.describe ?? fields.body ?? "", LONGEST_SUMMARY)),
    updated: new Date(foundAt ?? published ?? since),
    published,
  };
}

function cellOf({ type }: FlatColumn, value: Value | undefined): string {
  const shown = (text: string): string =>
    type === "html"
      ? text
      : type === "url"
        ? `<a href="${escapeUTF8(text)}">${escapeUTF8(text)}</a>`
        : escapeUTF8(text);
  return asList(value)
    .map((item) => shown(shorten(String(item), type === "html" ? MOST_CONTENT : 2 * LONGEST_SUMMARY)))
    .join(", ");
}

function paragraphs(text: string): string {
  const lines = text.slice(0, MOST_CONTENT).split("\n");
  return lines.map((line) => (line.trim() ? `<p>${escapeUTF8(line)}</p>` : "")).join("");
}

function sanitized(html: string): string {
  return sanitizeHtml(shorten(html, MOST_CONTENT), {
    allowedTags: [...sanitizeHtml.defaults.allowedTags, "img", "del", "ins"],
    allowedAttributes: { a: ["href"], img: ["src", "alt"], td: ["colspan", "rowspan"], th: ["colspan", "rowspan"] },
    allowedSchemes: ["http", "https", "mailto"],
    nestingLimit: 100,
    transformTags: { "*": (tagName, attribs) => ({ tagName, attribs: withoutLocalLinks(attribs) }) },
  });
}

/** A feed leaves the server, so of a file on its disk only the name is told. */
function withoutFolder(text: string, isPath: boolean): string {
  return isPath || /^file:\/\/\S*$/.test(text) ? text.replace(/^.*[\\/]/, "") : text;
}

/** The links of a page are absolute by now, so any other leads to a stored copy. */
function withoutLocalLinks(attributes: Record<string, string>): Record<string, string> {
  return Object.fromEntries(
    Object.entries(attributes).filter(
      ([name, value]) => !/^(src|href)$/.test(name) || /^(https?:|mailto:|#)/i.test(value),
    ),
  );
}

function webAddress(text = ""): string | undefined {
  if (!/^https?:\/\//i.test(text) || !URL.canParse(text)) return undefined;
  return Object.assign(new URL(text), { username: "", password: "" }).href;
}

function dateOf(text = ""): Date | undefined {
  return /^\d{4}-\d\d/.test(text) && !Number.isNaN(Date.parse(text)) ? new Date(text) : undefined;
}
