// Between the engine's requests and pages, and the chain's exchanges and replies.
import type { Page, PageRequest, Validators } from "../../engine/contracts/fetcher.ts";
import { encodeForm } from "../../engine/web/address.ts";
import { decodeText, encodeText } from "../../engine/web/charset.ts";
import { headersReadBy, type Plan } from "../../rdf/plan.ts";
import { isCredentialHeader } from "../../rdf/secrets/secret.ts";
import { bareUrl, type Exchange, type Reply } from "./exchange.ts";
import { headerValue } from "./headers.ts";

export function toExchange(request: PageRequest, purpose: Exchange["purpose"], validators?: Validators): Exchange {
  const { method, fields, body, charset } = request;
  const url = bareUrl(request.url);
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
    validators,
    isUrgent: request.isUrgent,
    grant: request.grant,
    knownAs: request.knownAs === undefined ? undefined : bareUrl(request.knownAs),
    now: request.now,
    givesToken: request.givesToken,
    render: request.render && { ...request.render, fragment: new URL(request.url).hash },
  };
  if (fields && method === "GET") url.search += (url.search ? "&" : "") + encodeForm(fields, charset);
  else if (fields) {
    exchange.body = Buffer.from(encodeForm(fields, charset));
    headers["content-type"] ??= "application/x-www-form-urlencoded";
  } else if (body !== undefined) exchange.body = encodeText(body, charset);
  return exchange;
}

export function toPage({ url, headers, bytes, held, charset, capturedAt }: Reply): Page {
  return { url: url.href, contentType: headers["content-type"] ?? "", bytes, held, charset, capturedAt };
}

/** Gives a task's pages the headers that its rule names and, if it has classes, all that hold no credential. */
export function pageMakerFor({ filters }: Plan): (reply: Reply) => Page {
  const named = headersReadBy(filters);
  const hasClasses = filters.some((filter) => filter.class);
  if (named.length === 0 && !hasClasses) return toPage;
  const isShown = (name: string): boolean => named.includes(name) || (hasClasses && !isCredentialHeader(name));
  return (reply) => {
    const shown = Object.entries(reply.headers).filter(([name]) => isShown(name));
    const headers = Object.fromEntries(shown.map(([name, value]) => [name, headerText(String(value))]));
    return { ...toPage(reply), httpStatus: reply.status, headers };
  };
}

/** Node gives each byte of a header as one character. */
function headerText(value: string): string {
  return /^[ -~]*$/.test(value) ? value : decodeText(Buffer.from(value, "latin1"));
}

export function validatorsOf({ headers, url }: Reply): Validators | undefined {
  const { etag, "last-modified": lastModified, "cache-control": cacheControl = "" } = headers;
  if (!(etag ?? lastModified) || cacheControl.includes("no-store")) return undefined;
  return { etag, lastModified, url: url.href };
}
