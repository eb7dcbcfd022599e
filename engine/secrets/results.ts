import { placeholderOf } from "../../rdf/secrets/secret.ts";
import type { PageResult } from "../workers/protocol.ts";
import type { Secrets } from "./secrets.ts";

/**
 * Takes the tokens out of what a worker gave for some filters, and any secret that came from the rule itself or was
 * hidden in the page's bytes, as in a PDF.
 */
export function maskResult(secrets: Secrets, filters: string[], json: string): string {
  const tokens = secrets.tokensOf(filters);
  if (tokens.length === 0 && secrets.mask(json) === json) return json;
  const page = JSON.parse(json) as PageResult;
  for (const token of tokens) {
    const { filter, key } = token.source;
    const values = page.results.find((result) => result.filter === filter)?.rows[0]?.values;
    const value = values?.[key];
    if (!values || typeof value !== "string" || value === placeholderOf(token)) continue;
    secrets.learn(token.name, value);
    values[key] = placeholderOf(token);
  }
  const masked = secrets.maskIn(page);
  // A class that puts one of its options into a request has itself chosen where that goes.
  for (const [index, result] of masked.results.entries()) result.requests = page.results[index]?.requests;
  return JSON.stringify(masked);
}
