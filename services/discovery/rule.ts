// Writes the rule file of a discovery.
import { UsageError } from "../../engine/errors.ts";
import { digestOf } from "../../engine/values.ts";
import { hostOf, isWebAddress, resolveAddress } from "../../engine/web/address.ts";
import { DEFAULT_RESULTS } from "../../filters/websearch/web-search.ts";
import { DEFAULT_TOPIC_PAGES } from "../../rdf/compile/follow.ts";
import { escapeReferences } from "../../rdf/escape.ts";
import { toEntry } from "./entries.ts";

export const PROVIDERS = ["searxng", "brave", "index"] as const;

export interface Discovery {
  keywords: string[];
  /** A search reads the library at each run. A crawl's topic has the keywords that it has now. */
  library?: { name: string; keywords: string[] };
  /** Start addresses, for a crawl in place of a search. */
  from: string[];
  /** One of PROVIDERS, or a class that extends WebSearch. */
  provider?: { name: string; url?: string };
  /** Results for each keyword, or pages of a crawl. */
  count?: number;
  /** Private hosts that results may lie on. */
  allow: string[];
  /** The start addresses are a stranger's. They are written as text, so the address guard checks them as it does links. */
  guardsStart?: boolean;
  /** Its table is dropped with it, and so gets a name that no other task's can have. */
  temporary?: boolean;
  /** The task's id. */
  name?: string;
}

export interface DiscoveryRule {
  task: string;
  table: string;
  text: string;
}

const MAX_SLUG_LENGTH = 32;

function escape(text: string): string {
  const entities: Record<string, string> = { "&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&quot;" };
  return escapeReferences(text)
    .replace(/[\p{Cc}\ufffe\uffff]/gu, " ")
    .replace(/[&<>"]/g, (character) => entities[character] ?? "");
}

export function writeRule(discovery: Discovery): DiscoveryRule {
  const keywords = [...new Set(discovery.keywords.map(checkKeyword))];
  const from = discovery.from.map(checkAddress);
  if (keywords.length === 0 && !discovery.library?.keywords.length)
    throw new UsageError("no-keywords", "give some keywords, or a keyword library that has some");
  const checked = { ...discovery, keywords, from };
  const task = discovery.name ?? nameOf(checked);
  if (!/^[\p{L}\p{N}_][\p{L}\p{N}_-]{0,49}$/u.test(task))
    throw new UsageError("task-name", `"${task}" cannot name a task; use up to 50 letters, digits, _ and -`);
  const table = tableOf(task) + (discovery.temporary ? `_${markOf(task)}` : "");
  const text = `<!-- To repeat it under "sluice serve", set autotime: "07:30", "every 6h" or a cron expression. -->
<task id="${task}" autotime="-1">
${(from.length > 0 ? crawl(checked) : search(checked)).map((line) => `  ${line}\n`).join("")}
  <!-- Makes each page searchable, with the task's id as its source. -->
  <filter id="searchable" in="story.body" class="index">
    <key id="title" value="\${story.title}"/>
    <key id="url" value="\${story._url}"/>
    <key id="author" value="\${story.author}"/>
    <key id="date" value="\${story.date}"/>
    <key id="keywords" value="\${story.keywords}"/>
    <key id="kind" value="\${story.kind}"/>
  </filter>

  <database table="${table}" hashcode="story._url"/>
</task>
`;
  return { task, table, text };
}

function search({ keywords, library, provider, count = DEFAULT_RESULTS, allow }: Discovery): string[] {
  if (!provider)
    throw new UsageError(
      "no-provider",
      "there is no search engine to ask; set SEARXNG_URL or BRAVE_API_KEY, choose a provider, or crawl from an address (--from)",
    );
  const isBuiltIn = PROVIDERS.some((name) => name === provider.name);
  const isOnline = provider.url !== undefined && (provider.name !== "index" || /^https?:/i.test(provider.url));
  const url = isOnline ? checkAddress(provider.url ?? "") : provider.url;
  const isBrave = provider.name === "brave";
  const option = (name: string, value: string | undefined): string[] =>
    value === undefined ? [] : [`  <option name="${name}" value="${escape(value)}"/>`];
  return [
    // Brave's smallest plan takes one request a second.
    ...http(isOnline ? [new URL(url ?? "").origin, ...allow] : allow, isBrave ? ' delay="1100ms"' : ""),
    "<!-- Asks the search engine about each keyword. -->",
    `<filter id="hit" class="${isBuiltIn ? "websearch" : escape(provider.name)}">`,
    ...keywords.map((keyword) => `  <in>text:${escape(keyword)}</in>`),
    ...(library ? [`  <in>keywords:${escape(library.name)}</in>`] : []),
    ...option("provider", isBuiltIn ? provider.name : undefined),
    ...option("url", url),
    ...option("results", String(count)),
    ...(isBrave ? ['  <request><header name="X-Subscription-Token" value="${env.BRAVE_API_KEY}"/></request>'] : []),
    "</filter>",
    "<!-- Takes the main content from each address that it gives. -->",
    '<filter id="story" in="hit.url" class="content"/>',
  ];
}

function crawl({ keywords, library, from, count = DEFAULT_TOPIC_PAGES, allow, guardsStart }: Discovery): string[] {
  const topic = [...new Set([...keywords, ...(library?.keywords ?? [])])].join(", ");
  const inputs = (kind: string): string[] => from.map((address) => `  <in>${kind}${escape(address)}</in>`);
  return [
    ...http(allow, ""),
    ...(guardsStart ? ['<filter id="start">', ...inputs("text:"), '  <key id="site" type="url"/>', "</filter>"] : []),
    "<!-- Reads the most promising links first, and takes the pages that are about the topic. -->",
    `<filter id="story"${guardsStart ? ' in="start.site"' : ""} class="content">`,
    "  <!-- Lists are read only for their links. -->",
    '  <option name="kinds" value="article, forum, product, documentation, service"/>',
    ...(guardsStart ? [] : inputs("")),
    `  <follow topic="${escape(topic)}" count="${count}" offtopic="drop"/>`,
    "</filter>",
  ];
}

function http(hosts: string[], settings: string): string[] {
  if (hosts.length === 0) return settings ? [`<http${settings}/>`] : [];
  return [`<http${settings}>`, ...hosts.map((host) => `  <allow host="${escape(host)}"/>`), "</http>"];
}

function checkKeyword(written: string): string {
  const entry = toEntry("keywords", written);
  if ("value" in entry) return entry.value;
  throw new UsageError("bad-keyword", `"${written.slice(0, 60)}" cannot be a keyword: ${entry.problem}`);
}

/** With its braces escaped, it can hold neither a reference nor `{page}`. */
function checkAddress(written: string): string {
  const address = isWebAddress(written) ? resolveAddress(written, undefined) : null;
  if (address === null)
    throw new UsageError("bad-address", `"${written.slice(0, 100)}" is not a web address; write https://host/path`);
  return address.replace(/[{}]/g, encodeURIComponent);
}

/** The same discovery always has the same name, so that a second run goes on from the first. */
function nameOf({ keywords, library, from }: Discovery): string {
  const subject = [...keywords, ...(library ? [library.name] : [])];
  const words =
    subject
      .join(" ")
      .toLowerCase()
      .match(/[\p{L}\p{N}]+/gu) ?? [];
  const slug = Buffer.from(words.join("-"))
    .subarray(0, MAX_SLUG_LENGTH)
    .toString()
    .replace(/[-\ufffd]+$/, "");
  const saysItAll = from.length === 0 && slug.replaceAll("-", " ") === subject.join(", ").toLowerCase();
  return `discover-${slug}${saysItAll ? "" : `-${markOf([subject, from.map(hostOf)])}`}`;
}

function markOf(subject: unknown): string {
  return digestOf(subject).replace(/[\W_]/g, "").slice(0, 4).toLowerCase();
}

function tableOf(task: string): string {
  return task.replaceAll("-", "_");
}
