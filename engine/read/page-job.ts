import type { FilterPlan } from "../../rdf/plan.ts";
import type { Changes } from "../contracts/run-store.ts";
import { checkCoverage } from "../coverage/lists.ts";
import { keyOfPage, UnreadPages } from "../coverage/unread-pages.ts";
import { countSample } from "../drift/measures.ts";
import { PageError } from "../errors.ts";
import { ordinal } from "../records/rows.ts";
import { readScreened } from "../suspects/screen.ts";
import { scriptPagerWarning } from "../web/rendered.ts";
import type { FilterResult, PageResult } from "../workers/protocol.ts";
import { addChanges } from "../publish/changes.ts";
import type { RunContext } from "../run/context.ts";
import { type Origin, placeRows, visitMark } from "./expansion.ts";
import { followLinks } from "./follow.ts";
import type { JobOutput } from "./job-output.ts";
import type { Missed, PageReader, Reading } from "../schedule/page-reader.ts";
import { Pager, type Turn, unsureMark } from "./paging.ts";
import type { PageWork, Place } from "../schedule/work.ts";

/** A job that both holds this and waits for it is woken only when the run has nothing else to do. */
const IDLE = "idle";

/** Reads one page, places its rows, and goes on to the pages that it leads to. */
export class PageJob {
  /** Where the page's rows, and its failure, belong. */
  readonly place: Place;
  /** Filters share a job only if none has a `<page>` or a `<follow>`, so the first speaks for all. */
  readonly #filter: FilterPlan;
  readonly #pager: Pager | undefined;

  constructor(
    private readonly context: RunContext,
    private readonly work: PageWork,
    private readonly output: JobOutput,
  ) {
    const filter = (this.#filter = context.topology.filter(work.filters[0] ?? ""));
    this.#pager = work.series && filter.page && new Pager(context, work, work.series, filter, filter.page);
    const gate = this.#pager?.gate;
    this.place = { lineage: work.lineage, gates: gate ? [...work.gates, gate] : work.gates };
  }

  async perform(reader: PageReader): Promise<void> {
    const { context, work, output } = this;
    // It is committed by itself, since a page that fails must not leave the list's later pages with a false coverage.
    if (work.series?.list && work.series.index === 0)
      context.journal.add({ memory: await checkCoverage(context, work.series) });
    if (await this.#pager?.stopsHere(output)) return;
    const at = Math.max(Date.now(), context.earliest);
    const reading = await readScreened(context, reader, work);
    if (reading.kind !== "read") await this.#miss(reading);
    else if (reading.unsure) this.#wait(reading.result, reading.unsure);
    else await this.#take(reading, at);
  }

  /** Some series can go on without this page. */
  async goOnAfterFailure(): Promise<void> {
    await this.#pager?.advance(this.output, { kind: "failed" });
  }

  async #take({ result: page, cacheKey, skipped }: Exclude<Reading, Missed>, at: number): Promise<void> {
    const { context, work, output } = this;
    const [filter, pager] = [this.#filter, this.#pager];
    const revisit = filter.revisitMs > 0 ? { key: cacheKey, skipped } : undefined;
    const origin: Origin = {
      at,
      charset: page.charset === "utf-8" ? undefined : page.charset,
      revisit,
      source: work.source,
    };
    if (page.isPartial) origin.unread = filter.columns.map(({ id }) => id);
    if (context.keeper?.copiesPagesOf(work.filters)) origin.page = cacheKey;
    output.note(page);
    // A class that looks at a page for another's row has not read that page's own rows.
    if ((pager || filter.follow) && work.data === undefined)
      output.changes.marks.push(visitMark(work, filter.id, page.url));
    for (const result of page.results) {
      if (result.blankLink && work.series?.index === 0) {
        result.isCut = true;
        context.warn(`filter "${filter.id}" ${scriptPagerWarning(result.blankLink)}`);
      }
      const turn: Turn = (await pager?.judge(output, result)) ?? { kind: "read", result };
      await this.#turnPage(turn, page.url);
      // Any later page without rows is only the end of its series.
      if (turn.kind === "empty" && work.series?.index === 0) countSample(output.changes.counts, filter, result);
      if (turn.kind !== "read") output.count(`inputs ${filter.id}`);
      else if (work.series && filter.page?.merge) this.#keepForMerge(work.series.id, result, origin);
      else await placeRows(context, output, this.place, work.order, result, origin);
      followLinks(work, output, filter, result, page.url);
    }
  }

  /** Its links are followed now, so that each page is still reached by its shortest way. */
  #wait({ results, url }: PageResult, changes: Partial<Changes>): void {
    const { work, output } = this;
    addChanges(output.changes, { ...changes, marks: work.gates.map(unsureMark) });
    if (this.#filter.follow) output.changes.marks.push(visitMark(work, this.#filter.id, url));
    for (const result of results) followLinks(work, output, this.#filter, result, url);
    output.addJob({ ...work, hasWaited: true }, { holds: [IDLE], waitsFor: [IDLE], impatient: true });
  }

  async #miss({ kind, reason, isSuspect }: Missed): Promise<void> {
    const { context, work, output } = this;
    const { url, filters, series, lineage } = work;
    if (kind === "gone" && !isSuspect && this.#pager?.expectsAbsence) {
      output.count(`absent ${this.#filter.id}`);
      return this.#turnPage({ kind: "absent" });
    }
    if (work.via === "rule" && !isSuspect) throw new PageError(kind, `${reason}; check the filter's "in"`);
    const key = keyOfPage(work);
    // A page that has been away for long no longer keeps the list above it from being covered.
    const gates = isSuspect || context.unread?.isLasting(key) ? [] : this.place.gates;
    output.addProblem({ kind, url, code: kind, message: reason }, filters, { lineage, gates });
    output.addUnread(lineage, filters);
    if (!isSuspect)
      addChanges(output.changes, UnreadPages.noting({ key, url, filters, kind, isOfSeries: series !== undefined }));
    if (series && this.#filter.page?.merge)
      output.changes.gathered.push({ gathering: series.id, id: "!", row: "null" });
    await this.#turnPage({ kind: "absent" });
  }

  /** Goes on to the next page or, after the last page of a merge, to the merging. */
  async #turnPage(turn: Turn, finalUrl?: string): Promise<void> {
    const { lineage, gates, order, series } = this.work;
    const goesOn = await this.#pager?.advance(this.output, turn, finalUrl);
    if (goesOn || !series || !this.#filter.page?.merge) return;
    const filter = this.#filter.id;
    this.output.addJob({ kind: "merge", filter, lineage, gates, order, series: series.id }, { priority: 1 });
  }

  #keepForMerge(gathering: string, { rows }: FilterResult, origin: Origin): void {
    for (const [index, row] of rows.entries()) {
      const id = `${this.work.order}-${ordinal(index)}`;
      this.output.changes.gathered.push({ gathering, id, row: JSON.stringify({ ...row, origin }) });
    }
  }
}
