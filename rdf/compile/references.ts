import { type Span, suggest } from "../diagnostic.ts";
import { DOLLAR } from "../escape.ts";
import { hostAndPort } from "../host-and-port.ts";
import type { Dialect, KeyReference, NamedTemplate, Period, Reference, Statement, Template } from "../plan.ts";
import type { Given, RuleElement } from "../read.ts";
import type * as schema from "../schema.ts";
import { scanSql } from "../sql.ts";
import type { Context } from "./context.ts";

/** What a setting may refer to, besides `now`, `param` and `env`. */
export interface Allowed {
  /** Called with each reference to a key. Without it, there may be none. */
  onKey?: (reference: KeyReference, at: Span) => void;
  /** `${filter.key[]}` */
  lists?: boolean;
  /** `{page}` */
  page?: boolean;
  /** `${old:filter.key}` */
  old?: boolean;
  /** The ids of earlier `<sql>` elements. */
  results?: ReadonlySet<string>;
}

/** Many more would lead past the last date that there is. */
const MAX_YEARS = 9999;
const ESCAPE_HINT = "write ${$}{ for the characters ${";

export function parsePeriod(text: string): Period | undefined {
  const [, amount, unit] = /^([+-]?\s*\d{1,6})\s*([smhdwMy])$/.exec(text.trim()) ?? [];
  if (!amount || !unit) return undefined;
  const period = { amount: Number(amount.replace(/\s/g, "")), unit: unit as Period["unit"] };
  return unit === "y" && Math.abs(period.amount) > MAX_YEARS ? undefined : period;
}

export function compileTemplate(context: Context, { value, at }: Given<string>, allowed: Allowed = {}): Template {
  // An ASP.NET grid's argument is `Page$2`, so in `Page${page}` the dollar sign is text.
  return value.split(/((?!(?<=Page)\$\{page\})\$\{[^{}]*\}|\{page\})/).flatMap((piece, index): Template => {
    if (index % 2 === 0) {
      const unclosed = /\$\{\s*[\p{L}_][^\s${]*/u.exec(piece)?.[0];
      if (unclosed) {
        const place = context.report.narrow(at, piece.slice(piece.indexOf(unclosed)));
        context.report.error(
          place,
          "bad-reference",
          "this reference is never closed",
          `end it with }, or ${ESCAPE_HINT}`,
        );
      }
      return piece ? [piece] : [];
    }
    if (piece === DOLLAR) return ["$"];
    if (piece === "{page}") return [allowed.page ? { kind: "page" } : piece];
    const text = piece.slice(2, -1).trim();
    const reference = compileReference(context, text, context.report.narrow(at, piece), allowed);
    if (reference?.kind === "constant" && text.startsWith("param."))
      return compileParam(context, text.slice("param.".length), reference.value, allowed);
    return [reference ?? { kind: "constant", value: "" }];
  });
}

/** A parameter may hold `{page}`, and its default `${now}`. The rest of it is a constant. */
function compileParam(context: Context, name: string, value: string, allowed: Allowed): Template {
  const fallback = context.defaults.get(name);
  return value.split(/(\$\{\s*now\b[^{}]*\}|\{page\})/).flatMap((piece, index, pieces): Template => {
    if (piece === "{page}" && allowed.page) return [{ kind: "page" }];
    if (index % 2 === 1 && fallback?.value.includes(piece))
      return compileTemplate(context, { value: piece, at: fallback.at });
    return piece || pieces.length === 1 ? [{ kind: "constant", value: piece }] : [];
  });
}

/** Resolves the inside of a `${…}`. Gives nothing once a mistake is reported. */
export function compileReference(context: Context, text: string, at: Span, allowed: Allowed): Reference | undefined {
  const refuse = (code: string, message: string, hint: string): undefined =>
    void context.report.error(at, code, message, hint);
  const now = /^now\s*([+-][^:]*)?(?::(.+))?$/s.exec(text);
  if (now) {
    const [, shift, format] = now;
    const offset = shift === undefined ? undefined : parsePeriod(shift);
    if (shift !== undefined && !offset)
      return refuse(
        "bad-reference",
        `"${shift}" is not a period`,
        "write ${now-7d}; the units are s, m, h, d, w, M and y",
      );
    if (format) context.checkSyntax("date-format", { value: format, at });
    return { kind: "now", offset, format };
  }
  if (/^old\s*:/.test(text)) {
    const hint = "use ${old:filter.key} in an <sql> or an <alert>";
    if (!allowed.old) return refuse("bad-reference", "no earlier version of a record exists here", hint);
    const of = compileReference(context, text.replace(/^old\s*:\s*/, ""), at, { ...allowed, old: false });
    return of?.kind === "key"
      ? { kind: "old", of }
      : of && refuse("bad-reference", "only a key has an old value", hint);
  }
  const [, space, name, brackets] = /^([^.\s]+)\.([^[\]]+?)(\[\])?$/.exec(text) ?? [];
  if (!space || !name) {
    const hint =
      text === "page"
        ? "write {page}, without the $"
        : "write ${filter.key}, ${param.name}, ${env.NAME} or ${now}; " + ESCAPE_HINT;
    return refuse("bad-reference", `"${text}" is not a reference`, hint);
  }
  if (space === "param" || space === "env") {
    const value = context.constant(space, name, at);
    return value === undefined ? undefined : { kind: "constant", value };
  }
  if (allowed.results?.has(space)) return { kind: "result", sql: space, column: name };
  if (!context.checkFilter({ value: space, at })) return undefined;
  const keys = context.keysOf.get(space);
  // Links belong to the whole record, so they say nothing about which filter's rows the records are.
  if (name === "_links" && allowed.results && !keys?.includes(name))
    return { kind: "key", filter: space, key: name, all: false };
  if (keys && name !== "_url" && !keys.includes(name))
    return refuse("unknown-key", `filter "${space}" has no key "${name}"`, suggest(name, keys, "its keys are"));
  if (!allowed.onKey)
    return refuse(
      "bad-reference",
      `no row exists yet where "${text}" is used`,
      "use ${param.name}, ${env.NAME} or ${now} here",
    );
  if (brackets && !allowed.lists)
    return refuse(
      "bad-reference",
      "a list of rows exists only in a record",
      'use [] in a <database>, or all="true" on the key',
    );
  const reference: KeyReference = { kind: "key", filter: space, key: name, all: Boolean(brackets) };
  allowed.onKey(reference, at);
  return reference;
}

export function compilePairs(
  context: Context,
  elements: RuleElement<typeof schema.field | typeof schema.header>[],
  allowed: Allowed = {},
): NamedTemplate[] {
  return elements.map((element) => {
    const value = element.given("value");
    return { name: element.get("name") ?? "", value: value ? compileTemplate(context, value, allowed) : [] };
  });
}

export function checkHeaderName(context: Context, name: Given<string> | undefined): void {
  if (name && !/^[\w!#$%&'*+.^`|~-]*$/.test(name.value))
    context.report.error(name.at, "bad-value", "this is not a header's name", "write it without spaces or a colon");
}

export function compileHeaders(
  context: Context,
  elements: RuleElement<typeof schema.header>[],
  allowed: Allowed = {},
): NamedTemplate[] {
  for (const element of elements) checkHeaderName(context, element.given("name"));
  return compilePairs(context, elements, allowed).map(({ name, value }, index) => {
    return { name: name.toLowerCase(), value, hosts: compileHosts(context, elements[index]?.given("hosts")) };
  });
}

export function compileHosts(context: Context, given: Given<string> | undefined): string[] | undefined {
  if (!given) return undefined;
  const { value, at } = given;
  return value
    .split(/[\s,;，]+/)
    .filter(Boolean)
    .flatMap((written) => {
      if (written === "*") return written;
      const [, wildcard = "", host = ""] = /^(\*\.)?(.*)$/.exec(written) ?? [];
      const url = URL.parse(host.includes("://") ? host : `http://${host}`);
      if (url && !url.hostname.includes("*"))
        return wildcard + (/:\d+\/?$|:\/\//.test(host) && !wildcard ? hostAndPort(url) : url.hostname);
      context.report.error(
        at,
        "bad-value",
        `"${written}" is not a host`,
        "write cdn.example, *.cdn.example or 10.0.0.5:8080",
      );
      return [];
    });
}

export function compileSql(
  context: Context,
  { value, at }: Given<string>,
  dialect: Dialect,
  allowed: Allowed = {},
): Statement[] {
  const { statements, problems } = scanSql(value, dialect);
  for (const { excerpt, message, hint } of problems)
    context.report.error(context.report.narrow(at, excerpt), "bad-sql", message, hint);
  return statements.map((pieces) =>
    pieces.map((piece) =>
      typeof piece === "string"
        ? piece
        : { value: compileTemplate(context, { value: piece.text, at }, allowed), cast: piece.cast },
    ),
  );
}
