import { version } from "../../engine/package.ts";
import { expand } from "../../engine/templates.ts";
import type { Clock } from "../../engine/time.ts";
import type { HttpPlan } from "../../rdf/plan.ts";
import { ACCEPT_ENCODING } from "./decompress.ts";
import type { Middleware } from "./exchange.ts";
import { basicAuthorization } from "./proxy.ts";

export function userAgentOf(settings: HttpPlan, clock: Clock): string {
  const header = settings.headers.find(({ name }) => name === "user-agent");
  return settings.userAgent ?? (header ? expand(header.value, { clock }) : `Sluicebox/${version}`);
}

/** Node sends each character of a header as one byte, so anything else goes as its UTF-8. */
export function headerValue(text: string): string {
  return /^[ -~]*$/.test(text) ? text : Buffer.from(text.replace(/[\r\n]+\s*/g, " ")).toString("latin1");
}

/** Node gives each header byte as one character. Their charset is unknown, so in an address they go back as they came. */
export function escapeBytes(header: string): string {
  return header.replace(/[\x80-\xff]/g, (byte) => `%${byte.charCodeAt(0).toString(16).toUpperCase()}`);
}

/** Adds the task's headers. `withSecrets` then takes out those that an origin may not have. */
export function withHeaders(settings: HttpPlan, clock: Clock): Middleware {
  const written = settings.headers.map(({ name, value }) => [name, headerValue(expand(value, { clock }))] as const);
  const defaults = {
    "user-agent": headerValue(userAgentOf(settings, clock)),
    accept: "text/html,application/xhtml+xml,*/*;q=0.8",
    "accept-encoding": ACCEPT_ENCODING,
  };
  const common = { ...defaults, ...Object.fromEntries(written) };
  const byOrigin = new Map<string, Record<string, string>>();
  for (const [origin, credentials] of Object.entries(settings.credentials)) {
    const headers = { authorization: basicAuthorization(credentials), ...common };
    byOrigin.set(origin, headers);
    // The same site, once it redirects to HTTPS.
    if (/^http:\/\/[^:]+$/.test(origin)) byOrigin.set(origin.replace("http:", "https:"), headers);
  }
  return (exchange, next) =>
    next({ ...exchange, headers: { ...(byOrigin.get(exchange.url.origin) ?? common), ...exchange.headers } });
}
