import type { Topology } from "../read/topology.ts";
import type { PageResult } from "../workers/protocol.ts";
import type { Look } from "./look.ts";
import { traitsOf } from "./traits.ts";

const FINGERPRINT_CHARACTERS = 24;

/** What the main thread needs to know of a page, to tell whether it is suspect and whether to keep its result. */
export interface PageSummary {
  url: string;
  look?: Look;
  traits?: string[];
  /** How many it has for `<follow>`. */
  links: number;
  isEmpty: boolean;
  /** It has rows, and a class learnt something from it. */
  teaches: boolean;
  gaveSomething: boolean;
  /** The same for pages with the same first rows, and seldom for others. */
  fingerprint: number;
}

export function summaryOf(topology: Topology, { url, look, results, remembered }: PageResult): PageSummary {
  const filters = results.map(({ filter }) => topology.filter(filter));
  return {
    url,
    look,
    traits: traitsOf(filters, results),
    links: results[0]?.links?.length ?? 0,
    isEmpty: results.every(({ matched }) => matched === 0),
    teaches: remembered.length > 0 && results.some(({ rows }) => rows.length > 0),
    gaveSomething: results.some(
      // A row that a condition dropped is not wanted, but one that lacks a required key may yet get it.
      ({ matched, requests, rows, lacking = {} }) =>
        requests ?? (rows.length > 0 || (matched > 0 && !Object.values(lacking).some(Boolean))),
    ),
    fingerprint: fingerprintOf(results),
  };
}

/** It runs for every page, so it reads only each value's length and its end. */
function fingerprintOf(results: PageResult["results"]): number {
  let hash = 0;
  for (const { rows } of results)
    for (const key in rows[0]?.values) {
      const text = key === "_url" ? "" : String(rows[0].values[key]);
      hash = (Math.imul(hash, 31) + text.length) | 0;
      for (let at = Math.max(0, text.length - FINGERPRINT_CHARACTERS); at < text.length; at++)
        hash = (Math.imul(hash, 31) + text.charCodeAt(at)) | 0;
    }
  return hash;
}
