import type { Span } from "../diagnostic.ts";
import { hostAndPort } from "../host-and-port.ts";
import { DEFAULT_MAX_BYTES, type FilterPlan, type HttpPlan, type LoginPlan, type Template } from "../plan.ts";
import { proxyAddress } from "../proxy-address.ts";
import type { Given, RuleElement } from "../read.ts";
import type * as schema from "../schema.ts";
import type { Context } from "./context.ts";
import { checkHeaderName, compileHeaders, compileHosts, compilePairs, compileTemplate } from "./references.ts";
import { compileLoginSteps } from "./steps.ts";

/** A host that a reference after it cannot be meant to go on with, as in `http://10.0.0.5:8080${list.path}`. */
const WHOLE_HOST = /^https?:\/\/(?:[^/?#]+[/?#]|(?:[^/?#]+:\d+|localhost|\d+(?:\.\d+){3}|[^/?#]+\.[a-z]+)$)/i;

function checkAddress(context: Context, given: Given<string> | undefined): string | undefined {
  if (!given || (/^https?:\/\//i.test(given.value) && URL.canParse(given.value))) return given?.value;
  context.report.error(
    given.at,
    "bad-address",
    "this is not a web address",
    "write http://host:port or https://host/path",
  );
  return undefined;
}

export function compileLogin(context: Context, element: RuleElement<typeof schema.login>): LoginPlan {
  context.checkSyntax("css", element.given("form"));
  const fields = compilePairs(context, element.children("field"));
  return {
    url: checkAddress(context, element.given("url")) ?? "",
    api: compileApiLogin(context, element),
    form: element.get("form"),
    fields,
    steps: compileLoginSteps(context, element, fields),
    success: element.get("success"),
    loggedOut: element.get("loggedout"),
  };
}

function compileApiLogin(context: Context, element: RuleElement<typeof schema.login>): LoginPlan["api"] {
  const [body, token, tokenHeader] = [element.given("body"), element.given("token"), element.given("tokenheader")];
  const [headers, fields] = [element.children("header"), element.children("field")];
  const conflict = (at: Span, message: string, hint: string): void =>
    context.report.error(at, "conflict", message, hint);
  for (const name of ["tokenheader", "hosts"] as const)
    if (element.has(name) && !element.has("token"))
      conflict(element.where(name), `${name} goes with a token`, 'add token="$.access_token"');
  if (!body && !token) {
    if (headers[0])
      conflict(headers[0].at, "a login through a form takes no headers", "move them to <http>, or add body or token");
    return undefined;
  }
  for (const name of ["form", "render"] as const)
    if (element.get(name))
      conflict(element.where(name), `a login with a body or a token has no ${name}`, "keep one of them");
  if (body && fields[0]) conflict(fields[0].at, "a login sends either a body or fields", "keep one of them");
  context.checkSyntax("json", token);
  checkHeaderName(context, tokenHeader);
  return {
    method: element.get("method") ?? (body || fields.length > 0 ? "POST" : "GET"),
    headers: compileHeaders(context, headers),
    body: body && compileTemplate(context, body),
    token: token?.value,
    tokenHeader: tokenHeader?.value.toLowerCase(),
    hosts: compileHosts(context, element.given("hosts")),
  };
}

/** The address of a template, as far as the rule file itself fixes its host. */
export function writtenAddress(template: Template): URL | undefined {
  let fixed = "";
  for (const part of template) {
    if (typeof part !== "string" && part.kind !== "constant") {
      if (!WHOLE_HOST.test(fixed)) return undefined;
      break;
    }
    fixed += typeof part === "string" ? part : part.value;
  }
  return /^https?:/i.test(fixed) && URL.canParse(fixed) ? new URL(fixed) : undefined;
}

function compileProxies(context: Context, http: RuleElement<typeof schema.http>): string[] | undefined {
  const written = [...http.each("proxy"), ...http.children("proxy").flatMap((proxy) => proxy.each("url"))];
  const addresses = written.flatMap(({ value, at }) => {
    const address = proxyAddress(value);
    const hint = "write http://host:port or socks5://host:port, with any / # ? in a password percent-encoded";
    if (!address) context.report.error(at, "bad-address", "this is not a proxy's address", hint);
    return address ?? [];
  });
  return addresses.length > 0 ? [...new Set(addresses)] : undefined;
}

export function compileHttp(
  context: Context,
  element: RuleElement<typeof schema.http> | undefined,
  filters: FilterPlan[],
  login: LoginPlan | undefined,
): HttpPlan {
  const addressesOf = ({ inputs }: FilterPlan): Template[] =>
    inputs.flatMap((input) => (input.kind === "address" ? [input.template] : []));
  const valuesOf = ({ keys }: FilterPlan): Template[] =>
    keys.flatMap(({ attempts }) =>
      attempts.flatMap(({ select }) => (select?.kind === "value" ? [select.template] : [])),
    );
  const written = (templates: Template[]): URL[] =>
    [...templates, [login?.url ?? ""]].flatMap((template) => writtenAddress(template) ?? []);
  // A crawl that is seeded from a file or a query starts at its first filter with an address.
  const starts = filters.filter(({ path }) =>
    filters.every((other) => !path.slice(0, -1).includes(other.id) || addressesOf(other).length === 0),
  );
  const allowed = (element?.children("allow") ?? []).flatMap((allow) => {
    const host = allow.get("host");
    const url = host && (host.includes("://") ? host : `any://${host}`);
    if (url && URL.canParse(url))
      return url.startsWith("any:") ? new URL(url).host.toLowerCase() : hostAndPort(new URL(url));
    if (host)
      context.report.error(
        allow.where("host"),
        "bad-value",
        "this is not a host",
        "write host:port, such as 10.0.0.5:8080 or [::1]:80",
      );
    return [];
  });
  const trusted = written(starts.flatMap(addressesOf));
  return {
    concurrency: element?.get("concurrency") ?? 4,
    delayMs: element?.get("delay") ?? 0,
    timeoutMs: element?.get("timeout") ?? 30_000,
    retries: element?.get("retries") ?? 3,
    robots: element?.get("robots") ?? true,
    userAgent: element?.get("useragent"),
    proxies: element && compileProxies(context, element),
    archiveMs: element?.get("archive") || undefined,
    maxBytes: element?.get("maxsize") ?? DEFAULT_MAX_BYTES,
    blocked: element?.each("blocked").map(({ value }) => value) ?? [],
    headers: compileHeaders(context, element?.children("header") ?? []),
    allowedHosts: [
      ...new Set([
        ...written([...filters.flatMap(addressesOf), ...filters.flatMap(valuesOf)]).map(hostAndPort),
        ...allowed,
      ]),
    ],
    trustedOrigins: [...new Set(trusted.map(({ origin }) => origin))],
    credentials: Object.fromEntries(
      trusted.filter((url) => url.username).map((url) => [url.origin, `${url.username}:${url.password}`]),
    ),
  };
}
