import type { Secrets } from "../../engine/secrets/secrets.ts";
import { digestOf } from "../../engine/values.ts";
import { withoutSessionIds } from "../../engine/web/session-ids.ts";
import { isCredentialHeader } from "../../rdf/secrets/secret.ts";
import type { Exchange } from "../http/exchange.ts";

/** They say who asks, or on what condition, and not what for. */
const ABOUT_THE_CLIENT = /^(referer|origin|user-agent|accept-encoding|if-none-match|if-modified-since)$/;

/** An address without secrets, whose placeholders are spelt alike in its path and its query. */
export function archivedAddress(url: URL, secrets: Secrets): string {
  return secrets.mask(url.href).replaceAll("{", "%7B").replaceAll("}", "%7D");
}

export function withoutCredentials<Value>(
  headers: Record<string, Value>,
  isNeeded?: (name: string) => boolean,
): Record<string, Value> {
  return Object.fromEntries(Object.entries(headers).filter(([name]) => !isCredentialHeader(name) || isNeeded?.(name)));
}

/** What tells a request from others in an archive. It stays the same when a key is rotated or a session ends. */
export function requestKey(
  { method, url, knownAs, headers, body, render, purpose }: Exchange,
  secrets: Secrets,
  isRendered: boolean,
): string {
  const telling = Object.entries(purpose === "file" ? {} : headers).filter(
    // A header such as X-Page-Token is named like a credential, and holds a cursor.
    ([name, value]) =>
      !ABOUT_THE_CLIENT.test(name) &&
      !/authorization|cookie/.test(name) &&
      !secrets.all.some(
        (secret) =>
          secret.label === name && secret.place === "header" && secret.value !== "" && value.includes(secret.value),
      ),
  );
  const steps = isRendered && [render?.fragment, render?.steps, render?.capture, render?.pager];
  const rest = secrets.maskIn([telling.sort(), body?.toString("latin1") ?? null, steps]);
  return digestOf([method, withoutSessionIds(archivedAddress(knownAs ?? url, secrets)), rest]);
}
