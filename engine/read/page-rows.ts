import type { FilterPlan } from "../../rdf/plan.ts";
import { countSample } from "../drift/measures.ts";
import { ordinal, type Origin } from "../records/rows.ts";
import { type PageWork, type Place, visitKey } from "../schedule/work.ts";
import { scriptPagerWarning } from "../web/rendered.ts";
import type { FilterResult, PageResult } from "../workers/protocol.ts";
import type { ReadContext } from "./context.ts";
import { placeRows } from "./expansion.ts";
import { followLinks } from "./follow.ts";
import type { JobOutput } from "./job-output.ts";
import { Pager, type Turn } from "./paging.ts";

/** Places one page's rows, and goes on to the pages that it leads to. */
export class PageRows {
  /** Where the page's rows, and its failure, belong. */
  readonly place: Place;
  /** Filters share a job only if none has a `<page>` or a `<follow>`, so the first speaks for all. */
  readonly filter: FilterPlan;
  readonly pager: Pager | undefined;

  constructor(
    private readonly context: ReadContext,
    private readonly work: PageWork,
    private readonly output: JobOutput,
  ) {
    const filter = (this.filter = context.topology.filter(work.filters[0] ?? ""));
    this.pager = work.series && filter.page && new Pager(context, work, work.series, filter, filter.page);
    const waitingPage = this.pager?.waitingPage;
    this.place = { lineage: work.lineage, gates: waitingPage ? [...work.gates, waitingPage] : work.gates };
  }

  async take(page: PageResult, given: Origin): Promise<void> {
    const { context, work, output, filter, pager } = this;
    const origin: Origin = { ...given, charset: page.charset === "utf-8" ? undefined : page.charset };
    if (page.isPartial) origin.unread = filter.columns.map(({ id }) => id);
    output.note(page);
    // A class that looks at a page for another's row has not read that page's own rows.
    if ((pager || filter.follow) && work.data === undefined)
      output.changes.seenKeys.push(visitKey(work, filter.id, page.url));
    for (const result of page.results) {
      if (result.blankLink && work.series?.index === 0) {
        result.isCut = true;
        output.warnings.push(`filter "${filter.id}" ${scriptPagerWarning(result.blankLink)}`);
      }
      const turn: Turn = pager ? await pager.judge(output, result) : { kind: "read", result };
      if (pager) await this.turnPage(turn, page.url);
      // Any later page without rows is only the end of its series.
      if (turn.kind === "empty" && work.series?.index === 0) countSample(output.changes.counts, filter, result);
      if (turn.kind !== "read") output.count(`inputs ${filter.id}`);
      else if (work.series && filter.page?.merge) this.#keepForMerge(work.series.id, result, origin);
      else await placeRows(context, output, this.place, work.order, result, origin);
      if (filter.follow) await followLinks(context, work, output, result, page.url);
    }
  }

  /** For a page whose rows have to wait. */
  async takeLinks({ results, url }: PageResult): Promise<void> {
    const { context, work, output, filter } = this;
    if (!filter.follow) return;
    output.changes.seenKeys.push(visitKey(work, filter.id, url));
    for (const result of results) await followLinks(context, work, output, result, url);
  }

  /** Goes on to the next page or, after the last page of a merge, to the merging. */
  async turnPage(turn: Turn, finalUrl?: string): Promise<void> {
    const { lineage, gates, order, series } = this.work;
    const goesOn = await this.pager?.advance(this.output, turn, finalUrl);
    if (goesOn || !series || !this.filter.page?.merge) return;
    const filter = this.filter.id;
    this.output.addJob({ kind: "merge", filter, lineage, gates, order, series: series.id }, { priority: 1 });
  }

  #keepForMerge(barrier: string, { rows }: FilterResult, origin: Origin): void {
    for (const [index, row] of rows.entries()) {
      const id = `${this.work.order}-${ordinal(index)}`;
      this.output.changes.barrierRows.push({ barrier, id, row: JSON.stringify({ ...row, origin }) });
    }
  }
}
