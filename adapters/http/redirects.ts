import { PageError } from "../../engine/errors.ts";
import { resolveAddress, withoutFragment } from "../../engine/web/address.ts";
import { type Exchange, isSuccess, type Middleware, type Reply } from "./exchange.ts";
import { refreshTarget, softRedirectOf } from "./soft-redirect.ts";

const MAX_REDIRECTS = 20;
const REDIRECTS = new Set([301, 302, 303, 307, 308]);

/** Follows redirects hop by hop, so that robots.txt, the guard and the cookie jar see each one. */
export const withRedirects: Middleware = async (first, next) => {
  let exchange = first;
  let movedTo: URL | undefined;
  let isPermanent = true;
  for (let hops = 0; ; hops++) {
    const reply = await next(exchange);
    exchange.onHop?.(reply);
    const target = REDIRECTS.has(reply.status) ? httpTarget(reply) : softTarget(exchange, reply);
    if (!target) return { ...reply, movedTo };
    if (hops === MAX_REDIRECTS)
      throw new PageError("redirects", `more than ${MAX_REDIRECTS} redirects, the last to ${target.href}`);
    isPermanent &&= reply.status === 301 || reply.status === 308;
    if (isPermanent && target.href !== first.url.href) movedTo = target;
    exchange = redirected(exchange, target, reply.status === 307 || reply.status === 308);
  }
};

function httpTarget({ headers: { location }, url }: Reply): URL | undefined {
  if (!location) return undefined;
  // Node gives each header byte as one character. Their charset is unknown, so they go back as they came.
  const escaped = location.replace(/[\x80-\xff]/g, (byte) => `%${byte.charCodeAt(0).toString(16).toUpperCase()}`);
  const address = resolveAddress(escaped, url.href);
  if (!address)
    throw new PageError("redirects", `it redirects to ${escaped.slice(0, 100)}, which is not a web address`);
  return new URL(withoutFragment(address));
}

function softTarget({ purpose, charset }: Exchange, reply: Reply): URL | undefined {
  if ((purpose !== "page" && purpose !== "login") || !isSuccess(reply)) return undefined;
  const byHeader = reply.bytes.length < 200 ? refreshTarget(String(reply.headers.refresh ?? "")) : undefined;
  const soft = byHeader
    ? { link: byHeader, charset }
    : softRedirectOf(reply.bytes, reply.headers["content-type"] ?? "", charset);
  const address = soft && resolveAddress(soft.link, reply.url.href, soft.charset);
  // A page that reloads itself is not going anywhere.
  return address && withoutFragment(address) !== reply.url.href ? new URL(withoutFragment(address)) : undefined;
}

function redirected(exchange: Exchange, url: URL, keepsMethod: boolean): Exchange {
  const isElsewhere = url.origin !== exchange.url.origin;
  const isDropped = (name: string): boolean =>
    (isElsewhere && /^(authorization|cookie|host)$/.test(name)) || (!keepsMethod && /^(content-|origin$)/.test(name));
  const headers = Object.fromEntries(Object.entries(exchange.headers).filter(([name]) => !isDropped(name)));
  return { ...exchange, url, headers, ...(keepsMethod ? {} : { method: "GET", body: undefined }) };
}
