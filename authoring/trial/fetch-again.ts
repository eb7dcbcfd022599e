import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import path from "node:path";
import { PageError } from "../../engine/errors.ts";
import { requestFor } from "../../engine/schedule/requests.ts";
import { isWebAddress } from "../../engine/web/address.ts";
import { filterOf, type Plan } from "../../rdf/plan.ts";
import type { Specimen } from "./inputs.ts";
import { Supplier, type Supply } from "./supplier.ts";

/** Asks for a kept page as its filter would. Gives nothing if it is no longer to be had. */
export async function fetchAgain(
  plan: Plan,
  specimen: Specimen,
  supply: Supply,
  signal: AbortSignal = new AbortController().signal,
): Promise<Specimen | undefined> {
  const { page, readers, ancestors } = specimen;
  const filter = filterOf(plan, readers[0] ?? "");
  // Only the rule may name a local file, and a saved test may have come from anywhere.
  if (!isWebAddress(page.url)) return undefined;
  const now = Date.now();
  const lineage = Object.entries(ancestors).map(([id, values]) => ({ id, filter: id, values, at: now }));
  const work = {
    kind: "page" as const,
    filters: readers,
    url: page.url,
    order: "",
    via: "link" as const,
    lineage,
    gates: [],
  };
  const scratch = await mkdtemp(path.join(tmpdir(), "sluice-trial-"));
  const supplier = new Supplier(supply, scratch, signal);
  try {
    const response = await supplier.fetch(requestFor(work, filter, { now, timezone: plan.timezone }));
    return response.kind === "page" ? { ...specimen, page: response.page, now } : undefined;
  } catch (error) {
    if (error instanceof PageError) return undefined;
    throw error;
  } finally {
    await supplier.close();
    await rm(scratch, { recursive: true, force: true });
  }
}
