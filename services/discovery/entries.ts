// What may stand in a library, and when two entries are the same.
import { hostOf, isWebAddress, resolveAddress, withoutFragment } from "../../engine/web/address.ts";

export const LIBRARY_KINDS = ["keywords", "urls"] as const;
export type LibraryKind = (typeof LIBRARY_KINDS)[number];

/** `identity` is what duplicates share. */
export type Entry = { value: string; identity: string } | { problem: string };

const MAX_KEYWORD_LENGTH = 200;
const MAX_URL_LENGTH = 8000;
const INVISIBLE = /[\u00ad\u200b\u200e\u200f\u202a-\u202e\u2060\ufeff]/g;
const TRACKING = /^(utm_\w+|gclid|fbclid|msclkid|yclid|mc_cid|mc_eid|spm)(=|$)/i;
/** An address as people copy it from print, without its scheme. */
const BARE_ADDRESS =
  /^(?:(?:[\p{L}\p{N}-]+\.)+(?:\p{L}{2,}|xn--[\w-]+)|localhost|\d+(?:\.\d+){3})(?::\d+)?(?:[/?#]|$)/u;

export function toEntry(kind: LibraryKind, written: string): Entry {
  const text = written.replace(INVISIBLE, "").toWellFormed();
  return kind === "keywords" ? toKeyword(text) : toUrl(text.trim());
}

/** It keeps its first spelling. Case, width and spacing make no difference. */
function toKeyword(text: string): Entry {
  const value = text
    .normalize("NFC")
    .replace(/[\s\p{Cc}]+/gu, " ")
    .trim();
  if (!/[\p{L}\p{N}]/u.test(value)) return { problem: "it has no letter or digit" };
  if (value.length > MAX_KEYWORD_LENGTH) return { problem: `it is longer than ${MAX_KEYWORD_LENGTH} characters` };
  return { value, identity: value.normalize("NFKC").toLowerCase() };
}

/** It loses its fragment and tracking parameters, and is otherwise fetched as written. */
function toUrl(text: string): Entry {
  const absolute = BARE_ADDRESS.test(text) ? `https://${text}` : text;
  const resolved = /^https?:\/\/[^\p{Cc}]+$/iu.test(absolute) ? resolveAddress(absolute, undefined) : null;
  if (!resolved || !isWebAddress(resolved)) return { problem: "it is not a web address; write https://host/path" };
  if (/\shttps?:\/\//i.test(text)) return { problem: "it holds several addresses; give each its own line" };
  if (/^\w+:\/\/[^/]*@/.test(resolved))
    return { problem: "it holds a user name or password; use a <header> or <login>" };
  const [, path = "", query] = /^([^?]*)(?:\?(.*))?$/.exec(withoutFragment(resolved)) ?? [];
  // By hand, since URLSearchParams would respell a query that is not UTF-8.
  const parameters = query?.split("&").filter((parameter) => parameter && !TRACKING.test(parameter)) ?? [];
  const value = parameters.length > 0 ? `${path}?${parameters.join("&")}` : path;
  if (value.length > MAX_URL_LENGTH) return { problem: `it is longer than ${MAX_URL_LENGTH} characters` };
  const rest = `${new URL(path).pathname.replace(/\/$/, "")}?${parameters.toSorted().join("&")}`;
  return { value, identity: hostOf(value) + rest.replace(/%[\da-f]{2}/gi, respellEscape) };
}

/** RFC 3986 §6.2.2 */
function respellEscape(escape: string): string {
  const character = String.fromCharCode(parseInt(escape.slice(1), 16));
  return /[\w.~-]/.test(character) ? character : escape.toUpperCase();
}
