import { hostOf } from "../web/address.ts";
import type { FilterResult } from "../workers/protocol.ts";
import type { ReadContext } from "./context.ts";
import { furtherOrder, levelBarrier } from "./expansion.ts";
import { offerLinks } from "./frontier.ts";
import type { JobOptions, JobOutput } from "./job-output.ts";
import { newSeries, type PageWork } from "../schedule/work.ts";

/** Adds a job for each link that a filter's `<follow>` found on a page, unless the run has had one for it. */
export async function followLinks(
  { topology, seenLinks }: ReadContext,
  work: PageWork,
  output: JobOutput,
  { filter: id, links = [], scores = [], sessionLinks }: FilterResult,
  finalUrl: string,
): Promise<void> {
  const filter = topology.filter(id);
  if (!filter.follow || work.depth === undefined) return;
  const depth = work.depth + 1;
  // A link that redirects to another host does not take the crawl there, but a start address may.
  const hasStrayed = work.depth > 0 && hostOf(finalUrl) !== hostOf(work.url);
  const goesOn = !hasStrayed && depth <= (filter.follow.depth ?? Infinity);
  if (filter.follow.topic) return offerLinks(work, output, filter.id, goesOn ? links : [], scores, sessionLinks);
  if (!goesOn) return;
  // With a limit, one level ends before the next begins, so that each page is first reached by its shortest way.
  const inLevels: JobOptions = filter.follow.depth
    ? {
        holds: [levelBarrier(work, filter.id, depth)],
        waitsFor: [levelBarrier(work, filter.id, depth - 1)],
        impatient: true,
      }
    : {};
  const { kind, filters, lineage, gates, source } = work;
  const [firstOrder = ""] = work.order.split(".");
  for (const { url, index, seenKey: unique } of await seenLinks.unseen(work, filter.id, links)) {
    const series = filter.page?.kind === "links" ? newSeries(unique, 0) : undefined;
    const order = furtherOrder(firstOrder, index, unique);
    output.addJob(
      { kind, filters, lineage, gates, source, url, sendAs: sessionLinks?.[url], via: "link", depth, series, order },
      { unique, ...inLevels },
    );
  }
}
