// Finds the stored records that a run should have met and did not, and puts a version that says so in the outbox.
import type { MissingMode } from "../../rdf/plan.ts";
import type { Counts, UnmetFilter } from "../contracts/run-store.ts";
import { asMissing, asNewRecord, packerOf, pageDigest, viewOfPacked } from "../publish/versions.ts";
import type { KnownBlock } from "../records/block-past.ts";
import type { SharedText } from "../records/shared-texts.ts";
import type { RunContext } from "../run/context.ts";
import { partialCount, sourcesOfRun } from "./sources.ts";
import type { UnreadPage, UnreadPages } from "./unread-pages.ts";

const PAGE_SIZE = 500;
/** From this many, a filter's pages that are mostly gone are an outage. */
const LEAST_OUTAGE = 10;

/**
 * For a run without drift whose own records are all published. Doing it again adds nothing. Gives the addresses of the
 * records whose own pages are gone.
 */
export async function findMissing(context: RunContext, unread: UnreadPages, pages: UnreadPage[]): Promise<Set<string>> {
  const { plan, state, topology } = context;
  const counts = await state.counts();
  const ownPages = new Set<string>();
  for (const block of plan.blocks) {
    const { path, follow } = topology.filter(block.for);
    const above = pages.filter(({ filters }) => filters.some((id) => path.includes(id)));
    const own = above.filter(
      (page) => page.kind !== "forbidden" && !page.isOfSeries && page.filters.includes(block.for),
    );
    // A suspect page that has not been so for long has failed, and is not gone.
    const gone = own.filter(({ kind, key }) => kind === "gone" || unread.isLasting(key));
    if (
      isOutage(
        context,
        block,
        counts,
        gone.filter(({ key }) => unread.mayHideRecords(key)),
      )
    )
      continue;
    const met = await markUnmet(context, block, { sources: [], pages: gone.map(({ url }) => pageDigest(url)) });
    for (const url of met) ownPages.add(url);

    // Under <follow> any page may lead to others, but one that was a record of its own is taken to be just that.
    const leadsOn = (page: UnreadPage): boolean => !gone.includes(page) || (follow !== undefined && !met.has(page.url));
    const isHidden = above.some((page) => leadsOn(page) && unread.mayHideRecords(page.key));
    const hasFailed = ["failed pages", "failed records", "unmatched"].some((name) => counts[name]);
    if (!isHidden && !hasFailed && !path.some((id) => counts[partialCount(id)]))
      await markUnmet(context, block, { sources: await sourcesOfRun(context), pages: [] });
  }
  return ownPages;
}

function isOutage({ warn, acceptsDrift }: RunContext, block: KnownBlock, counts: Counts, gone: UnreadPage[]): boolean {
  if (acceptsDrift || gone.length < LEAST_OUTAGE || gone.length <= (counts[`inputs ${block.for}`] ?? 0)) return false;
  warn(
    `most pages of filter "${block.for}" are gone, which looks like an outage, so no record counts as missing; if it is so, add --accept-drift`,
  );
  return true;
}

/** Gives the addresses of the records that it found. */
async function markUnmet(
  context: RunContext,
  block: KnownBlock,
  among: Pick<UnmetFilter, "sources" | "pages">,
): Promise<Set<string>> {
  const { state, journal, layout, clock, texts } = context;
  const mode: MissingMode = block.missing ?? "keep";
  const urls = new Set<string>();
  for (let afterId = 0; among.sources.length + among.pages.length > 0;) {
    const unmet = await state.unmet({ block: block.id, mode, ...among, afterId, limit: PAGE_SIZE });
    if (unmet.length === 0) break;
    afterId = unmet.at(-1)?.id ?? 0;
    const views = await Promise.all(unmet.map((stored) => viewOfPacked(texts, layout, block, stored)));
    const records = views.map((view) => asMissing(view, mode, clock.now));
    if (among.pages.length > 0) for (const { url } of records) urls.add(url);
    const shared: SharedText[] = [];
    journal.add({
      records: records.map((record) => asNewRecord(record, true, packerOf(texts, shared))),
      texts: shared,
    });
    await journal.commit();
  }
  return urls;
}
