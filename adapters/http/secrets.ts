// Where a task's secrets meet the web: they are put into requests, kept from other origins, and taken out of answers.
import { isIP } from "node:net";
import type * as ToughCookie from "tough-cookie";
import type { PageRequest, PageResponse, Validators } from "../../engine/contracts/fetcher.ts";
import { PageError } from "../../engine/errors.ts";
import { lazyPackage } from "../../engine/lazy.ts";
import type { Grant, Secrets } from "../../engine/secrets/secrets.ts";
import {
  isCredentialHeader,
  looksLikeAKey,
  namesASession,
  placeholderOf,
  type Secret,
  SESSION,
} from "../../rdf/secrets/secret.ts";
import type { Exchange, Middleware } from "./exchange.ts";
import { headerValue } from "./headers.ts";

const toughCookie = lazyPackage<typeof ToughCookie>("tough-cookie");

/** Fetches with the secrets in place of their placeholders, and gives an answer that has only the placeholders. */
export async function fetchMasked(
  secrets: Secrets,
  request: PageRequest,
  validators: Validators | undefined,
  fetch: (request: PageRequest, validators?: Validators) => Promise<PageResponse>,
): Promise<PageResponse> {
  if (secrets.all.length === 0 || !/^https?:/i.test(request.url)) return fetch(request, validators);
  const { grant, fields, body, headers } = request;
  const url = new URL(request.url);
  const unmask = ([name, value]: [string, string]): [string, string] => [name, secrets.unmask(value, url, grant)];
  const response = await fetch(
    {
      ...request,
      url: secrets.unmaskAddress(request.url, grant),
      headers: Object.fromEntries(Object.entries(headers).map(unmask)),
      fields: fields?.map(unmask),
      body: body && secrets.unmask(body, url, grant),
    },
    unmaskValidators(secrets, validators, grant),
  );
  if (response.kind !== "page") return secrets.maskIn(response);
  const { bytes, held, ...page } = response.page;
  const masked = secrets.maskIn({ ...response, page });
  return {
    ...masked,
    page: { ...masked.page, held, bytes: request.givesToken ? bytes : secrets.maskBytes(bytes, page.contentType) },
  };
}

export function unmaskValidators(secrets: Secrets, validators?: Validators, grant?: Grant): Validators | undefined {
  return validators?.url ? { ...validators, url: secrets.unmaskAddress(validators.url, grant) } : validators;
}

/** Stands after all that adds headers, and sees every hop: of a link, a redirect, robots.txt or a rendered page. */
export function withSecrets(secrets: Secrets): Middleware {
  return async (exchange, next) => {
    const withheld = new Set<string>();
    const reply = await next(
      secrets.all.length > 0 || exchange.hasLeftOrigin ? confine(secrets, exchange, withheld) : exchange,
    );
    return withheld.size > 0 ? { ...reply, withheld: [...withheld] } : reply;
  };
}

function confine(secrets: Secrets, exchange: Exchange, withheld: Set<string>): Exchange {
  const { url, grant, body, purpose } = exchange;
  const isLoginForm = exchange.bodyOrigins?.includes(url.origin) ?? false;
  const isAstray = (secret: Secret): boolean =>
    !(secret.place === "login" && (isLoginForm || (purpose === "login" && secret.name.startsWith(`${SESSION}.`)))) &&
    !secrets.mayGoTo(secret, url, grant);

  // The page of a login decides where its form goes.
  const inBody =
    body && secrets.foundIn(body.toString("latin1")).find((secret) => secret.place !== "login" && isAstray(secret));
  if (inBody && !isLoginForm)
    throw new PageError(
      "secret",
      `its body has ${placeholderOf(inBody)}, which the rule did not write for ${url.origin}`,
    );

  const headers: Record<string, string> = {};
  for (const [name, value] of Object.entries(exchange.headers)) {
    const written = secrets.all.filter(
      (secret) =>
        secret.place === "header" &&
        secret.label === name &&
        // A rendered page's script may send a header of the same name with a value of its own.
        (secret.value ? value.includes(headerValue(secret.value)) : purpose !== "resource"),
    );
    const exact = written.filter((secret) => secret.value);
    // One that the rule did not write, such as a class's, goes no further than its first origin.
    const isBound =
      written.length > 0
        ? (exact.length > 0 ? exact : written).every(isAstray)
        : exchange.hasLeftOrigin && isCredentialHeader(name);
    if (name === "referer") headers[name] = refererFor(secrets, value);
    else if (isBound || secrets.foundIn(value).some(isAstray)) withheld.add(`the header ${name}`);
    else headers[name] = value;
  }

  const inAddress = secrets.foundIn(url.href).filter(isAstray);
  for (const secret of inAddress) withheld.add(placeholderOf(secret));
  const address = inAddress.length > 0 ? new URL(secrets.unmaskAddress(secrets.mask(url.href), grant)) : url;
  return { ...exchange, url: address, headers };
}

/** Of an address with a secret only the origin is told, as browsers do between sites. */
function refererFor(secrets: Secrets, referer: string): string {
  const masked = secrets.mask(referer).replace(/%7B/gi, "{").replace(/%7D/gi, "}");
  const hasSecret = secrets.all.some((secret) => masked.includes(placeholderOf(secret)));
  return hasSecret ? new URL("/", URL.parse(referer) ?? "http://invalid").href : referer;
}

/**
 * Stands after the jar. A site may write the cookie of a login into its links and scripts, where it is to be hidden. And
 * cookies know no ports, so the jar would give it to any other service on the site's machine.
 */
export function learningSessions(secrets: Secrets): Middleware {
  const written = secrets.all.find(({ name }) => name === SESSION)?.origins ?? [];
  const sessionIn = (pair: string): { name: string; value: string } | undefined => {
    const [, name = "", value = ""] = /^\s*([\w.-]+)=([^;]*)/.exec(pair) ?? [];
    return namesASession(name) && looksLikeAKey(value) ? { name: `${SESSION}.${name}`, value } : undefined;
  };
  const known = (value: string): Secret | undefined => secrets.all.find((secret) => secret.value === value);
  const learn = (pairs: string[], { hostname, origin }: URL): void => {
    for (const { name, value } of pairs.flatMap((pair) => sessionIn(pair) ?? [])) {
      if (known(value)) continue;
      const site = toughCookie().getPublicSuffix(hostname, { ignoreError: true });
      const hosts = site && !isIP(hostname) ? [site, `*.${site}`] : [];
      secrets.learn(name, value, { place: "login", origins: [origin, ...written], hosts });
    }
  };
  return async (exchange, next) => {
    const { url, purpose } = exchange;
    const { cookie, ...headers } = exchange.headers;
    const pairs = cookie?.split("; ") ?? [];
    learn(pairs, url);
    const kept = pairs.filter((pair) => {
      const session = url.port && purpose !== "login" ? sessionIn(pair) : undefined;
      const secret = session && known(session.value);
      return secret?.place !== "login" || secret.origins.includes(url.origin);
    });
    if (kept.length > 0) headers.cookie = kept.join("; ");
    const reply = await next(kept.length < pairs.length ? { ...exchange, headers } : exchange);
    learn(reply.headers["set-cookie"] ?? [], url);
    return reply;
  };
}
