// Between the engine's requests and pages, and the chain's exchanges and replies.
import type { Page, PageRequest, Validators } from "../../engine/contracts/fetcher.ts";
import { encodeForm } from "../../engine/web/address.ts";
import { encodeText } from "../../engine/web/charset.ts";
import type { Exchange, Reply } from "./exchange.ts";
import { headerValue } from "./headers.ts";

export function toExchange(request: PageRequest, purpose: Exchange["purpose"], validators?: Validators): Exchange {
  const { method, fields, body, charset } = request;
  const url = new URL(request.url);
  // Those of a start address are sent as a header, and must not spread to the links that are resolved against it.
  if (url.username || url.password) url.username = url.password = "";
  if (url.hash) url.hash = "";
  const headers = Object.fromEntries(
    Object.entries(request.headers).map(([name, value]) => [name, headerValue(value)]),
  );
  const exchange: Exchange = {
    method,
    url,
    headers,
    purpose,
    charset: request.responseCharset,
    expect: request.expect,
  };
  if (fields && method === "GET") url.search += (url.search ? "&" : "") + encodeForm(fields, charset);
  else if (fields) {
    exchange.body = Buffer.from(encodeForm(fields, charset));
    headers["content-type"] ??= "application/x-www-form-urlencoded";
  } else if (body !== undefined) exchange.body = encodeText(body, charset);
  if (validators?.etag) headers["if-none-match"] = validators.etag;
  if (validators?.lastModified) headers["if-modified-since"] = validators.lastModified;
  return exchange;
}

export function toPage({ url, headers, bytes }: Reply): Page {
  return { url: url.href, contentType: headers["content-type"] ?? "", bytes };
}

export function validatorsOf({ headers }: Reply): Validators | undefined {
  const { etag, "last-modified": lastModified, "cache-control": cacheControl = "" } = headers;
  return (etag ?? lastModified) && !cacheControl.includes("no-store") ? { etag, lastModified } : undefined;
}
