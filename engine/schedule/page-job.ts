import { trouble } from "../coverage/list-notes.ts";
import { checkCoverage, isPastKnown } from "../coverage/lists.ts";
import { partialCount } from "../coverage/sources.ts";
import { keyOfPage, UnreadPages } from "../coverage/unread-pages.ts";
import { PageError } from "../errors.ts";
import { addChanges } from "../publish/changes.ts";
import type { JobOutput } from "../read/job-output.ts";
import { PageRows } from "../read/page-rows.ts";
import { rowsKey } from "../read/paging.ts";
import type { JobContext } from "../run/context.ts";
import { readScreened } from "../suspects/screen.ts";
import type { PageResult } from "../workers/protocol.ts";
import type { Missed, PageReader } from "./page-reader.ts";
import type { WaitingPage, PageWork } from "./work.ts";

/** A job that both holds this and waits for it is woken only when the run has nothing else to do. */
const IDLE = "idle";

/** Says that a page below a list's page has waited for the run's other pages. */
const unsureKey = (waitingPage: WaitingPage): string => `unsure ${waitingPage.id}`;

/** Has one page read, and decides whether what came of it counts. */
export class PageJob {
  constructor(
    private readonly context: JobContext,
    private readonly work: PageWork,
    private readonly output: JobOutput,
  ) {}

  /** `stored` is the work as the queue has it. */
  async perform(reader: PageReader, stored: string): Promise<void> {
    const { context, work, output } = this;
    // It is committed by itself, since a page that fails must not leave the list's later pages with a false coverage.
    if (work.series?.list && work.series.index === 0)
      context.journal.add({ memory: await checkCoverage(context, work.series) });
    if (work.series?.after && (await this.#stopsHere())) return;
    const reading = await readScreened(context, reader, work, stored);
    if (reading.kind !== "read") return this.#miss(reading);
    if (!reading.unsure) return output.add(reading);
    addChanges(output.changes, { ...reading.unsure, seenKeys: work.gates.map(unsureKey) });
    // Its links are followed now, so that each page is still reached by its shortest way.
    if (reading.result) await this.#rows.takeLinks(JSON.parse(reading.result) as PageResult);
    output.addJob({ ...work, hasWaited: true }, { holds: [IDLE], waitsFor: [IDLE], impatient: true });
  }

  /** If the page after the one that ended a list has rows of its own, the list was not read whole. */
  async probe(reader: PageReader): Promise<void> {
    const { context, work, output } = this;
    const { series, filters, url, gates } = work;
    const reading = await reader.read(work);
    const json = reading.kind === "read" ? reading.result : undefined;
    const result = json === undefined ? undefined : (JSON.parse(json) as PageResult).results[0];
    if (!series || !result?.matched || (await context.state.seenAmong([rowsKey(series, result)])).size > 0) return;
    const key = keyOfPage(work);
    context.warn(
      `filter "${result.filter}" ended at a page that is missing or has no rows, though the next one has some: ${url}`,
    );
    addChanges(output.changes, UnreadPages.noting({ key, url, filters, kind: "gone", isOfSeries: true }));
    output.count(partialCount(result.filter));
    if (!context.unread?.isLasting(key)) output.changes.barrierRows.push(...trouble(gates));
  }

  get #rows(): PageRows {
    return new PageRows(this.context, this.work, this.output);
  }

  /** Under `until="known"`: whether this page is not to be read, or not yet. */
  async #stopsHere(): Promise<boolean> {
    const { context, work, output } = this;
    const { series } = work;
    if (!series?.after || context.plan.replayAt !== undefined) return false;
    // The page that waited was woken together with this one, and has yet to give its records.
    if (!work.hasWaited && (await context.state.seenAmong([unsureKey(series.after)])).size > 0) {
      output.addJob({ ...work, hasWaited: true }, { priority: 0.5, waitsFor: [series.after.id], impatient: true });
      return true;
    }
    const isKnown = await isPastKnown(context, series);
    if (isKnown) this.#rows.pager?.end(output, series.isBroken ? "broken" : "known", series.index);
    return isKnown;
  }

  async #miss({ kind, reason, isSuspect }: Missed): Promise<void> {
    const { context, work, output } = this;
    const { url, filters, series, lineage } = work;
    const rows = this.#rows;
    if (kind === "gone" && !isSuspect && rows.pager?.expectsAbsence) {
      output.count(`absent ${rows.filter.id}`);
      return rows.turnPage({ kind: "absent" });
    }
    if (work.via === "rule" && !isSuspect) throw new PageError(kind, `${reason}; check the filter's "in"`);
    const key = keyOfPage(work);
    // A page that has been away for long no longer keeps the list above it from being covered.
    const gates = isSuspect || context.unread?.isLasting(key) ? [] : rows.place.gates;
    output.addProblem({ kind, url, code: kind, message: reason }, filters, { lineage, gates });
    output.addUnread(lineage, filters);
    if (!isSuspect)
      addChanges(output.changes, UnreadPages.noting({ key, url, filters, kind, isOfSeries: series !== undefined }));
    if (series && rows.filter.page?.merge)
      output.changes.barrierRows.push({ barrier: series.id, id: "!", row: "null" });
    await rows.turnPage({ kind: "absent" });
  }
}
