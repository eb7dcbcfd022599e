import type { ReadContext } from "../read/context.ts";
import { type Lineage, valueIn } from "../records/rows.ts";
import type { JobContext } from "../run/context.ts";
import type { Values } from "../values.ts";
import type { Extraction, Source } from "../workers/protocol.ts";
import { classSpace, type PageWork } from "./work.ts";

/** Collects all that some filters need in order to read a source. */
export async function extractionFor(
  context: JobContext,
  filters: string[],
  lineage: Lineage,
  source: Source,
  work?: PageWork,
): Promise<Extraction> {
  const { topology, state, clock } = context;
  const extraction: Extraction = {
    filters,
    source,
    now: (source.kind === "page" ? source.capturedAt : undefined) ?? clock.now,
    ancestors: ancestorsFor(context, filters, lineage),
    relative: lineage.some(({ relative }) => relative)
      ? Object.fromEntries(lineage.map((row) => [row.filter, row.relative]))
      : undefined,
    state: {},
    data: work?.data,
    look: work && context.suspects?.wishFor(work),
  };
  const url = "url" in source ? source.url : source.kind === "merge" ? String(source.rows[0]?.values._url) : "";
  for (const name of topology.reader(filters).classes)
    extraction.state[name] = await state.recall(classSpace(name, url));
  return extraction;
}

/** The values of the rows above that the filters refer to. */
export function ancestorsFor({ topology }: ReadContext, filters: string[], lineage: Lineage): Record<string, Values> {
  const ancestors: Record<string, Values> = {};
  for (const [filter, key] of topology.reader(filters).ancestorKeys)
    (ancestors[filter] ??= {})[key] = valueIn(lineage, filter, key);
  return ancestors;
}
