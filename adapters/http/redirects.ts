import { PageError } from "../../engine/errors.ts";
import { resolveAddress } from "../../engine/web/address.ts";
import { bareUrl, type Exchange, isSuccess, type Middleware, type Reply } from "./exchange.ts";
import { escapeBytes } from "./headers.ts";
import { softRedirectOf } from "./soft-redirect.ts";

export const MAX_REDIRECTS = 20;
const REDIRECTS = new Set([301, 302, 303, 307, 308]);

export function tooManyRedirects(last: URL): PageError {
  return new PageError("redirects", `more than ${MAX_REDIRECTS} redirects, the last to ${last.href}`);
}

/** Follows redirects hop by hop, so that robots.txt, the guard and the cookie jar see each one. */
export const withRedirects: Middleware = async (first, next) => {
  let exchange = first;
  let movedTo: URL | undefined;
  let isPermanent = true;
  for (let hops = 0; ; hops++) {
    const reply = await next(withConditions(exchange));
    exchange.inspect?.(reply);
    const target = REDIRECTS.has(reply.status) ? httpTarget(reply) : softTarget(exchange, reply);
    if (!target) return movedTo ? { ...reply, movedTo } : reply;
    if (hops === MAX_REDIRECTS) throw tooManyRedirects(target);
    isPermanent &&= reply.status === 301 || reply.status === 308;
    // A round trip that fetches a cookie has moved nothing.
    if (target.href === first.url.href) [movedTo, isPermanent] = [undefined, false];
    if (isPermanent) movedTo = target;
    exchange = redirected(exchange, target, keepsMethod(reply.status, exchange.method));
  }
};

/** RFC 9110 §15.4: a 301 or 302 turns only a POST into a GET. A page's own redirect always does. */
function keepsMethod(status: number, method: string): boolean {
  return status === 307 || status === 308 || ((status === 301 || status === 302) && method !== "POST");
}

/** Validators hold for the hop that gave them. Another hop's 304 would hide a change. */
function withConditions(exchange: Exchange): Exchange {
  const { validators, url } = exchange;
  if (validators?.url !== url.href) return exchange;
  const headers = { ...exchange.headers };
  if (validators.etag) headers["if-none-match"] = validators.etag;
  if (validators.lastModified) headers["if-modified-since"] = validators.lastModified;
  return { ...exchange, headers };
}

function httpTarget({ headers: { location }, url }: Reply): URL | undefined {
  if (!location) return undefined;
  const escaped = escapeBytes(location);
  const address = resolveAddress(escaped, url.href);
  if (address) return bareUrl(address);
  throw new PageError("redirects", `it redirects to ${escaped.slice(0, 100)}, which is not a web address`);
}

export function softTarget({ purpose, charset, render }: Exchange, reply: Reply): URL | undefined {
  // A browser follows these itself, and rightly ignores the ones in <noscript>.
  if ((purpose !== "page" && purpose !== "login") || render || !isSuccess(reply) || reply.held) return undefined;
  const { refresh, "content-type": contentType = "" } = reply.headers;
  const address = softRedirectOf({
    bytes: reply.bytes,
    url: reply.url.href,
    contentType,
    charset,
    refresh: refresh && escapeBytes(String(refresh)),
  });
  const target = address ? bareUrl(address) : undefined;
  // A page that reloads itself is not going anywhere.
  return target?.href === reply.url.href ? undefined : target;
}

function redirected(exchange: Exchange, url: URL, isRepeated: boolean): Exchange {
  if (isRepeated && exchange.body && exchange.bodyOrigins?.includes(url.origin) === false)
    throw new PageError("redirects", `it redirects the form to ${url.origin}; if that is right, use it in <login url>`);
  const isElsewhere = url.origin !== exchange.url.origin && url.origin !== `https://${exchange.url.host}`;
  const isDropped = (name: string): boolean =>
    (isElsewhere && name === "host") || (!isRepeated && /^(content-|origin$)/.test(name));
  const headers = Object.fromEntries(Object.entries(exchange.headers).filter(([name]) => !isDropped(name)));
  return {
    ...exchange,
    url,
    headers,
    knownAs: undefined,
    hasLeftOrigin: exchange.hasLeftOrigin === true || isElsewhere,
    ...(isRepeated ? {} : { method: "GET", body: undefined }),
  };
}
