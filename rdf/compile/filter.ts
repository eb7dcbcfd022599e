import type { Span } from "../diagnostic.ts";
import type { ClassInfo } from "../host.ts";
import {
  type ClassPlan,
  type Column,
  type Dialect,
  type FilterPlan,
  hasReference,
  type KeyPlan,
  type RequestPlan,
  templatesOfRequest,
} from "../plan.ts";
import type { RuleElement } from "../read.ts";
import type * as schema from "../schema.ts";
import type { Context } from "./context.ts";
import { compileFollow } from "./follow.ts";
import { compileInputs } from "./inputs.ts";
import { compileKey, compileRows, namesALink } from "./keys.ts";
import { compilePage, finite } from "./paging.ts";
import { type Allowed, compileHeaders, compilePairs, compileTemplate } from "./references.ts";
import { compileRender } from "./steps.ts";

export type FilterElement = RuleElement<typeof schema.filter>;

export interface FilterSource {
  id: string;
  element: FilterElement;
  page?: RuleElement<typeof schema.page>;
  class?: { plan: ClassPlan; info: ClassInfo };
}

/** A filter that does not have its place in the tree yet. */
export interface LooseFilter {
  plan: FilterPlan;
  element: FilterElement;
  /** The filters that it refers to, with the first place where it does. */
  refersTo: Map<string, Span>;
}

const DEFAULT_TIMEOUT_MS = 30_000;

export function compileFilter(context: Context, source: FilterSource, databases: Map<string, Dialect>): LooseFilter {
  const { id, element } = source;
  const refersTo = new Map<string, Span>();
  const allowed: Allowed = { onKey: ({ filter }, at) => void (refersTo.has(filter) || refersTo.set(filter, at)) };
  const inputs = compileInputs(context, element, databases, { ...allowed, page: true });
  if (inputs.length < Math.max(1, element.each("in").length)) context.adrift.add(id);
  const request = compileRequest(context, element.child("request"), { ...allowed, page: true });
  const addresses = inputs.flatMap((input) => ("template" in input ? [input.template] : []));
  const hasPlaceholder = [...addresses, ...templatesOfRequest(request)].some((template) =>
    hasReference(template, "page"),
  );
  if (hasPlaceholder && !source.page)
    context.report.error(
      element.where("in"),
      "missing-setting",
      "{page} needs a <page> element",
      'add <page/>, or <page start="1" end="10"/>',
    );

  const lostPlaceholder = context.adrift.has(id) && element.each("in").some(({ value }) => value.includes("{page}"));

  const keys = compileKeys(context, source, allowed);
  const rows = element.child("rows");
  const follow = element.child("follow");
  const plan: FilterPlan = {
    id,
    path: [id],
    children: [],
    inputs,
    limit: finite(element.get("time")),
    class: source.class?.plan,
    sink: source.class?.info.sink ?? false,
    timeoutMs: element.get("timeout") ?? DEFAULT_TIMEOUT_MS,
    revisitMs: 0,
    rows: rows && compileRows(context, rows),
    keys,
    columns: columnsOf(source, keys),
    page:
      source.page &&
      compilePage(context, source.page, context.keysOf.get(id), hasPlaceholder || lostPlaceholder, allowed),
    follow: follow && compileFollow(context, follow, source.page !== undefined),
    request,
  };
  if (source.page?.has("click") && !request.render)
    context.report.error(
      source.page.where("click"),
      "conflict",
      "only a browser can click",
      'add <request render="true"/>',
    );
  const [option] = element.children("option");
  if (option && !element.has("class"))
    context.report.error(option.at, "conflict", "options are for a class", 'add class="…" to the filter');
  if (element.get("assets") && !plan.columns.some((column) => column.assets))
    context.report.error(
      element.where("assets"),
      "conflict",
      "the filter has no html key with assets to download",
      'add a key with type="html"',
    );
  return { plan, element, refersTo };
}

function compileKeys(context: Context, { id, element, class: plugin }: FilterSource, allowed: Allowed): KeyPlan[] {
  const elements = element.children("key");
  if (elements.length === 0 && !element.has("class"))
    context.report.error(
      element.at,
      "missing-setting",
      `filter "${id}" has no keys`,
      'add <key id="…" css="…"/>, or a class',
    );
  const rowsAreElements = element.child("rows")?.has("css") || element.child("rows")?.has("xpath");
  const earlier = new Set<string>();
  const onKey: Allowed["onKey"] = (reference, at) => {
    if (reference.filter !== id) allowed.onKey?.(reference, at);
    else if (reference.key !== "_url" && !earlier.has(reference.key) && !plugin?.info.keys.includes(reference.key))
      context.report.error(
        at,
        "later-key",
        `key "${reference.key}" has no value yet at this point`,
        "move that key above this one",
      );
  };
  const row = { filter: id, earlier: () => [...earlier, ...(plugin?.info.keys ?? [])] };
  return elements.map((key) => {
    const plan = compileKey(context, key, { onKey }, plugin?.info, row);
    if (rowsAreElements && key.get("xpath")?.startsWith("//")) {
      const hint = "write .// to look inside the row, or /descendant:: if the whole page is meant";
      context.report.warn(key.where("xpath"), "absolute-xpath", "// gives every row the same value", hint);
    }
    if (plan.id === "_url")
      context.report.error(
        key.where("id"),
        "reserved-id",
        "_url is the address of the row's page",
        "choose another id",
      );
    if (plan.id) context.claimName(earlier, plan.id, key.where("id"), "key");
    return plan;
  });
}

function columnsOf({ element, class: plugin }: FilterSource, keys: KeyPlan[]): Column[] {
  const columns = new Map<string, Column>();
  for (const id of plugin?.info.keys ?? []) {
    const type = plugin?.info.types[id] ?? (namesALink(id) ? "url" : undefined);
    columns.set(id, { id, type: type ?? "text", untyped: !type, array: false, assets: false });
  }
  for (const { id, type, untyped, array, assets } of keys) columns.set(id, { id, type, untyped, array, assets });
  for (const column of columns.values()) column.assets ||= column.type === "html" && Boolean(element.get("assets"));
  return [...columns.values()];
}

function compileRequest(
  context: Context,
  element: RuleElement<typeof schema.request> | undefined,
  allowed: Allowed,
): RequestPlan {
  if (!element) return { method: "GET", headers: [], fields: [] };
  const body = element.given("body");
  const fields = compilePairs(context, element.children("field"), allowed);
  const method = element.get("method") ?? (body || fields.length > 0 ? "POST" : "GET");
  const conflict = (name: "body" | "render", message: string, hint: string): void =>
    context.report.error(element.where(name), "conflict", message, hint);
  if (body && fields.length > 0) conflict("body", "a request has either a body or fields", "keep one of them");
  if (body && method === "GET") conflict("body", "a GET request has no body", 'set method="POST"');
  if (element.get("render") && method !== "GET")
    conflict("render", "a browser opens pages with GET", "remove render, or the method and body");
  return {
    method,
    headers: compileHeaders(context, element.children("header"), allowed),
    fields,
    body: body && compileTemplate(context, body, allowed),
    charset: element.get("charset"),
    render: compileRender(context, element, allowed),
    expect: element.get("expect"),
  };
}
