// A run says nothing about the records of other start addresses or parameters, so each record names its source.
import { type FilterPlan, hasReference, templatesOfRequest } from "../../rdf/plan.ts";
import type { Changes } from "../contracts/run-store.ts";
import type { ReadContext } from "../read/context.ts";
import { requestFor } from "../schedule/requests.ts";
import type { PageWork } from "../schedule/work.ts";
import { digestOf } from "../values.ts";

const BARRIER = "sources";

/** A filter under this count did not read all that its inputs lead to. */
export const partialCount = (filter: string): string => `partial ${filter}`;

const shortDigest = (value: unknown): string => digestOf(value).slice(0, 16);

/** Covers the first request of a list, whatever its place in the run. */
export function listOf({ clock }: ReadContext, work: PageWork, filter: FilterPlan): string {
  const { method, url, fields, body, render } = requestFor(work, filter, clock);
  return shortDigest([method, url, fields, body, render?.steps]);
}

export function sourceOf(context: ReadContext, work: PageWork, filter: FilterPlan): string {
  const { page, follow } = filter;
  // Days up to today take in those up to yesterday.
  const end =
    page && "end" in page && !(Array.isArray(page.end) && hasReference(page.end, "now")) ? page.end : undefined;
  const params = Object.entries(context.run.source.params).sort();
  return shortDigest([listOf(context, work, filter), params, end, follow]);
}

export function noting(source: string): Changes["barrierRows"] {
  return [{ barrier: BARRIER, id: source, row: source }];
}

export async function sourcesOfRun({ plan, run, reads }: ReadContext): Promise<string[]> {
  const isFixed = ({ path, inputs, page, request }: FilterPlan): boolean =>
    path.length > 1 ||
    (page?.kind !== "dates" &&
      !templatesOfRequest(request).some((template) => hasReference(template, "now")) &&
      inputs.every((input) => input.kind === "address" && !hasReference(input.template, "now")));
  // In the first format a record has only the digest of its run's rule.
  return [...(await reads.barrierRows(BARRIER)), ...(plan.filters.every(isFixed) ? [run.planDigest] : [])];
}
