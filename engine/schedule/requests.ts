import { type FilterPlan, type Input, keysIn, type Reference, type Template } from "../../rdf/plan.ts";
import { stepsAfterForm, withValues } from "../../rdf/steps.ts";
import type { Fetcher, PageRequest, Rendering } from "../contracts/fetcher.ts";
import { type Lineage, valueIn } from "../records/rows.ts";
import { expand, resolve, type Scope } from "../templates.ts";
import type { Clock } from "../time.ts";
import { encodeForeign, fillForm, hostOf, percentEncode, resolveAddress, withoutFragment } from "../web/address.ts";
import type { PageWork } from "./work.ts";

export function scopeOf(clock: Clock, lineage: Lineage, page?: string): Scope {
  return { clock, page, key: ({ filter, key }) => valueIn(lineage, filter, key) };
}

/** Characters outside ASCII are left for whoever knows the charset. */
function escapeAscii(text: string): string {
  return text.replace(/[^\w*.~\x80-\uffff-]+/g, (run) => percentEncode(Buffer.from(run)));
}

function escapeInAddress(text: string, before: string, reference: Reference): string {
  if (/[?#]/.test(before)) return escapeAscii(text);
  if (/^(\w+:\/\/[^/]*)?$/.test(before)) return text;
  // A parameter may well hold a path that is already escaped.
  const escaped = escapeAscii(text).replaceAll("%2F", "/");
  return reference.kind === "constant" ? escaped.replace(/%25([\da-f]{2})/gi, "%$1") : escaped;
}

/** A request to the site that its values came from is encoded as that site's page was. */
function charsetFor(filter: FilterPlan, lineage: Lineage, url: string): string | undefined {
  const parent = lineage.at(-1);
  return filter.request.charset ?? (hostOf(String(parent?.values._url)) === hostOf(url) ? parent?.charset : undefined);
}

/** Gives null if a key that the address needs has no value, or if the result is no web address. */
export function expandAddress(template: Template, filter: FilterPlan, lineage: Lineage, scope: Scope): string | null {
  const keys = keysIn(template);
  if (keys.some((reference) => resolve(reference, scope) === null)) return null;
  const text = expand(template, scope, escapeInAddress);
  const base = keys.length > 0 ? String(lineage.at(-1)?.values._url ?? "") : undefined;
  return resolveAddress(text, base, charsetFor(filter, lineage, text));
}

/** The address that stands for a `text:` input or a library's keyword. Only what would end an address is escaped. */
export function addressOfText(text: string): string {
  return `text:${text.replace(/[%#]/g, encodeURIComponent)}`;
}

/** What a `text:` input or a library gives a filter to read. */
export async function listedAddresses(
  { reads, clock }: { reads: Pick<Fetcher, "listFiles">; clock: Clock },
  input: Extract<Input, { kind: "text" | "library" }>,
  lineage: Lineage,
): Promise<string[]> {
  if (input.kind === "library") return reads.listFiles(input.source);
  const scope = scopeOf(clock, lineage);
  const lacksAKey = keysIn(input.template).some((reference) => resolve(reference, scope) === null);
  return lacksAKey ? [] : [addressOfText(expand(input.template, scope))];
}

const BODY_TYPES: [type: string, opening: RegExp, escape: (text: string) => string][] = [
  ["application/json", /^\s*[[{]/, (text) => JSON.stringify(text).slice(1, -1)],
  ["application/xml", /^\s*</, (text) => text.replace(/[<>&"']/g, (character) => `&#${character.charCodeAt(0)};`)],
  ["application/x-www-form-urlencoded", /^[^\s=]+=/, escapeAscii],
];

export function addBody(request: PageRequest, template: Template, scope: Scope): void {
  const declared = request.headers["content-type"];
  const opening = typeof template[0] === "string" ? template[0] : "";
  const [type = "text/plain", , escape] =
    BODY_TYPES.find(([name, opens]) =>
      declared ? declared.includes(name.replace("application/", "")) : opens.test(opening),
    ) ?? [];
  const isJson = type === "application/json";
  request.body = expand(template, scope, (text, before, reference) => {
    const insideString = isJson && before.replace(/\\[^]/g, "").split('"').length % 2 === 0;
    if (!isJson || insideString) return escape && template.length > 1 ? escape(text) : text;
    // Outside quotes a value stands as JSON of its own type; digits stay a number.
    return /^-?(0|[1-9]\d*)(\.\d+)?$/.test(text) || reference.kind === "constant"
      ? text
      : JSON.stringify(resolve(reference, scope));
  });
  if (type.endsWith("urlencoded")) request.body = encodeForeign(request.body, request.charset);
  else if (isJson && !/charset/i.test(declared ?? "")) request.charset = undefined;
  request.headers["content-type"] ??= type;
}

/** All further work waits for the next page of a task's list. Taken last, it would let every stage run dry. */
export function leadsOn({ series, lineage }: PageWork): boolean {
  return series !== undefined && lineage.length === 0;
}

export function renderingFor(
  { via, series }: Pick<PageWork, "via" | "series">,
  filter: FilterPlan,
  scope: Scope,
): Rendering | undefined {
  const { request, page, rows } = filter;
  if (!request.render) return undefined;
  const { steps: all, ...rest } = request.render;
  const steps = all && (via === "link" || via === "class" ? stepsAfterForm(all) : all);
  const pager = page?.kind === "click" && series ? { click: page.selector, turn: series.index } : undefined;
  if (!steps && !pager) return rest;
  const isInMarkup = rest.capture === undefined && rows?.select?.kind !== "json";
  return {
    ...rest,
    steps: steps && withValues(steps, (value) => expand(value, scope)),
    rows: isInMarkup ? rows?.select : undefined,
    pager,
  };
}

/** Built when it is sent rather than stored with the job, which keeps headers and their secrets out of the queue. */
export function requestFor(work: PageWork, filter: FilterPlan, clock: Clock): PageRequest {
  const { method, headers, fields, body, charset, render, expect } = filter.request;
  const scope = scopeOf(clock, work.lineage, work.token);
  const pairs = (list: typeof fields): [string, string][] =>
    list.map(({ name, value }) => [name, expand(value, scope)]);
  const request: PageRequest = {
    method: "GET",
    // A page that is rendered may route by its fragment.
    url: render ? work.url : withoutFragment(work.url),
    headers: Object.fromEntries(pairs(headers)),
    responseCharset: charset,
    render: renderingFor(work, filter, scope),
    expect,
    isUrgent: leadsOn(work),
    now: clock.now,
  };
  if (work.form) {
    const form = fillForm(work.form, pairs(filter.page?.kind === "form" ? filter.page.fields : []));
    return { ...request, ...form, charset: charset ?? form.charset, render: undefined };
  }
  if (work.via === "link") return request;
  if (work.via === "class") {
    for (const [name, value] of Object.entries(work.headers ?? {})) request.headers[name.toLowerCase()] ??= value;
    return work.api ? { ...request, api: true, render: undefined } : request;
  }
  request.method = method;
  if (fields.length > 0 || body) request.charset = charsetFor(filter, work.lineage, work.url);
  if (fields.length > 0) request.fields = pairs(fields);
  if (body) addBody(request, body, scope);
  return request;
}
