// A crawl with a topic goes in rounds. Each page leaves its scored links in its round's barrier, and one job that waits
// for the round chooses the best links so far for the next. So the order and the budget do not depend on which response
// comes first, on how many machines share the run, or on where it was interrupted.
import { ordinal } from "../records/rows.ts";
import type { ReadContext } from "./context.ts";
import { furtherOrder, levelBarrier } from "./expansion.ts";
import type { JobOutput } from "./job-output.ts";
import { type FrontierWork, type PageWork, visitKey } from "../schedule/work.ts";

type Link = [url: string, score: number, depth: number, sendAs?: string];

/** A row of a round's barrier: one page's links, or those that earlier rounds left over. */
interface Offer {
  links: Link[];
  /** What it took from the budget. */
  pages: number;
}

/** Small rounds learn soonest, and large ones keep a long crawl quick. */
const SMALLEST_ROUND = 4;
const LARGEST_ROUND = 500;
const ROUND_SHARE = 0.1;
const MAX_WAITING_LINKS = 50_000;
/** Links kept beyond the budget, since some turn out to have been read by way of a redirect. */
const SPARE_LINKS = 200;

/** Leaves a page's links for the job that chooses the next round. */
export function offerLinks(
  work: PageWork,
  output: JobOutput,
  filter: string,
  urls: string[],
  scores: number[],
  sessionLinks?: Record<string, string>,
): void {
  const { lineage, gates, order, round = 0, depth = 0 } = work;
  const links = urls.map((url, index): Link => linkOf(url, scores[index] ?? 0, depth + 1, sessionLinks?.[url]));
  const frontier: FrontierWork = { kind: "frontier", filter, lineage, gates, order: "", round };
  // Later pages were counted when they were chosen, and their round has its job.
  addOffer(output, frontier, `page ${order}`, { links, pages: round === 0 ? 1 : 0 });
  if (round === 0) awaitRound(output, { ...frontier, order: ordinal(0) });
}

export async function chooseRound(context: ReadContext, work: FrontierWork, output: JobOutput): Promise<void> {
  const { filter, lineage, gates } = work;
  const offers = (await context.reads.barrierRows(barrierOf(work))).map((row) => JSON.parse(row) as Offer);
  const spent = offers.reduce((sum, { pages }) => sum + pages, 0);
  const left = (context.topology.filter(filter).follow?.topic?.count ?? 0) - spent;
  if (left <= 0) return;

  const offered = bestFirst(offers);
  const visited = await context.reads.seenAmong(offered.map(([url]) => visitKey(work, filter, url)));
  const links = offered.filter(([url]) => !visited.has(visitKey(work, filter, url)));
  if (links.length === 0) {
    if (!work.isLastTry) output.addJob({ ...work, isLastTry: true }, { waitsFor: [barrierOf(work)] });
    return;
  }
  const size = Math.min(left, LARGEST_ROUND, Math.max(SMALLEST_ROUND, Math.floor(spent * ROUND_SHARE)));
  const chosen = links.splice(0, size);
  const next: FrontierWork = { ...work, round: work.round + 1, isLastTry: undefined };
  for (const [index, [url, score, depth, sendAs]] of chosen.entries()) {
    const unique = visitKey(work, filter, url);
    const order = furtherOrder(work.order, spent + index, unique);
    output.addJob(
      { kind: "page", filters: [filter], lineage, gates, url, sendAs, via: "link", depth, round: next.round, order },
      { unique, holds: [barrierOf(next)], priority: score },
    );
  }
  const waiting = links.slice(0, Math.min(left + SPARE_LINKS, MAX_WAITING_LINKS));
  addOffer(output, next, "left", { links: waiting, pages: spent + chosen.length });
  awaitRound(output, next);
}

/** Each link once, with the best score and the shortest way that it was found by. Of equals the older comes first. */
function bestFirst(offers: Offer[]): Link[] {
  const best = new Map<string, Link>();
  for (const [url, score, depth, sendAs] of offers.flatMap(({ links }) => links)) {
    const [, knownScore = 0, knownDepth = Infinity] = best.get(url) ?? [];
    best.set(url, linkOf(url, Math.max(score, knownScore), Math.min(depth, knownDepth), sendAs));
  }
  return [...best.values()].sort((a, b) => b[1] - a[1]);
}

/** JSON would store a missing last item as null. */
function linkOf(url: string, score: number, depth: number, sendAs: string | undefined): Link {
  return sendAs === undefined ? [url, score, depth] : [url, score, depth, sendAs];
}

function barrierOf(work: FrontierWork): string {
  return levelBarrier(work, work.filter, work.round);
}

function addOffer(output: JobOutput, work: FrontierWork, id: string, offer: Offer): void {
  output.changes.barrierRows.push({ barrier: barrierOf(work), id, row: JSON.stringify(offer) });
}

function awaitRound(output: JobOutput, work: FrontierWork): void {
  const barrier = barrierOf(work);
  output.addJob(work, { unique: `frontier ${barrier}`, waitsFor: [barrier], impatient: true });
}
