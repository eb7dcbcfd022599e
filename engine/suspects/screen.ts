import { requestBackoffMs } from "../backoff.ts";
import type { Changes } from "../contracts/run-store.ts";
import { keyOfPage, UnreadPages } from "../coverage/unread-pages.ts";
import { PageError } from "../errors.ts";
import type { JobContext } from "../run/context.ts";
import type { PageReader, Reading } from "../schedule/page-reader.ts";
import { pause } from "../waiting.ts";
import { isShort, type PageWork } from "../schedule/work.ts";
import { digestOf } from "../values.ts";

/** `unsure` is set on a page that has to wait for the run's other pages. */
export type Screened = Reading & { unsure?: Partial<Changes> };

/** Reads a page, and asks again while it is suspect. One that stays so fails or, after a long time, is gone. */
export async function readScreened(
  context: JobContext,
  reader: PageReader,
  work: PageWork,
  stored: string,
): Promise<Screened> {
  const { suspects, unread, plan, journal, signal } = context;
  for (let attempt = 0; ; attempt++) {
    const reading = await reader.read(work, stored, attempt > 0);
    if (reading.kind !== "read" || reading.skipped || !reading.summary || !suspects) return reading;
    const { summary } = reading;
    // After a page with fewer rows than the others, anything without rows is the end.
    if (work.series && isShort(work.series) && summary.isEmpty) return reading;
    const finding = await suspects.examine(work, summary, attempt > 0 || isLastCall(context, work));
    if (finding.kind === "ordinary") return reading;
    // What a class learns from a page with rows is meant for the pages that it links to, so that page cannot wait for them.
    if (finding.kind === "unsure") return summary.teaches ? reading : { ...reading, unsure: finding.changes };

    await reader.discard(work);
    // The address of the page after a list's end moves as the list grows.
    const key = work.series?.index ? digestOf([work.filters, summary.look?.digest]) : keyOfPage(work);
    const isLasting = unread?.isLasting(key) ?? false;
    if (isLasting || attempt >= plan.http.retries) {
      journal.add(
        UnreadPages.noting({ key, url: work.url, filters: work.filters, kind: "suspect", isOfSeries: !!work.series }),
      );
      if (isLasting)
        return { kind: "gone", reason: `for over a day ${finding.reason}, so it counts as gone`, isSuspect: true };
      throw new PageError(
        "suspect",
        `the page is suspect, as a captcha or a notice would be: ${finding.reason}; try a longer delay or, if the site has changed, add --accept-drift`,
      );
    }
    await pause(requestBackoffMs(attempt), signal);
  }
}

/** The pages of a list come in turn, and nothing comes before a filter's only start address. */
function isLastCall({ topology }: JobContext, { hasWaited, series, via, filters }: PageWork): boolean {
  const { inputs, follow } = topology.filter(filters[0] ?? "");
  return hasWaited === true || (series?.index ?? 0) > 0 || (via === "rule" && inputs.length === 1 && !follow);
}
