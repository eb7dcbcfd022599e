import type { FilterPlan } from "../../rdf/plan.ts";
import type { Absence } from "../contracts/fetcher.ts";
import { countSample } from "../drift/measures.ts";
import { PageError } from "../errors.ts";
import { ordinal } from "../records/rows.ts";
import { scriptPagerWarning } from "../web/rendered.ts";
import type { FilterResult } from "../workers/protocol.ts";
import type { RunContext } from "./context.ts";
import { type Origin, placeRows, visitMark } from "./expansion.ts";
import { followLinks } from "./follow.ts";
import type { Outcome } from "./outcome.ts";
import type { PageReader, Reading } from "./page-reader.ts";
import { Pager, type Turn } from "./paging.ts";
import type { PageWork, Place } from "./work.ts";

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
    private readonly outcome: Outcome,
  ) {
    const filter = (this.#filter = context.topology.filter(work.filters[0] ?? ""));
    this.#pager = work.series && filter.page && new Pager(context, work, work.series, filter, filter.page);
    const gate = this.#pager?.gate;
    this.place = { lineage: work.lineage, gates: gate ? [...work.gates, gate] : work.gates };
  }

  async perform(reader: PageReader): Promise<void> {
    if (await this.#pager?.isPastKnown()) return;
    const at = Date.now();
    const reading = await reader.read(this.work);
    await (reading.kind === "read" ? this.#take(reading, at) : this.#miss(reading));
  }

  /** Some series can go on without this page. */
  async goOnAfterFailure(): Promise<void> {
    await this.#pager?.advance(this.outcome, { kind: "failed" });
  }

  async #take({ result: page, cacheKey, skipped }: Exclude<Reading, Absence>, at: number): Promise<void> {
    const { context, work, outcome } = this;
    const [filter, pager] = [this.#filter, this.#pager];
    const revisit = filter.revisitMs > 0 ? { key: cacheKey, skipped } : undefined;
    const origin: Origin = { at, charset: page.charset === "utf-8" ? undefined : page.charset, revisit };
    if (context.keeper?.copiesPagesOf(work.filters)) origin.page = cacheKey;
    outcome.note(page);
    // A class that looks at a page for another's row has not read that page's own rows.
    if ((pager || filter.follow) && work.data === undefined)
      outcome.changes.marks.push(visitMark(work, filter.id, page.url));
    for (const result of page.results) {
      if (result.blankLink && work.series?.index === 0) {
        result.isCut = true;
        context.warn(`filter "${filter.id}" ${scriptPagerWarning(result.blankLink)}`);
      }
      const turn: Turn = (await pager?.judge(outcome, result)) ?? { kind: "read", result };
      await this.#turnPage(turn, page.url);
      // Any later page without rows is only the end of its series.
      if (turn.kind === "empty" && work.series?.index === 0) countSample(outcome.changes.counts, filter, result);
      if (turn.kind !== "read") outcome.count(`inputs ${filter.id}`);
      else if (work.series && filter.page?.merge) this.#keepForMerge(work.series.id, result, origin);
      else await placeRows(context, outcome, this.place, work.order, result, origin);
      followLinks(work, outcome, filter, result, page.url);
    }
  }

  async #miss({ kind, reason }: Absence): Promise<void> {
    const { work, outcome } = this;
    if (kind === "gone" && this.#pager?.expectsAbsence) outcome.count(`absent ${this.#filter.id}`);
    else if (work.via === "rule") throw new PageError(kind, `${reason}; check the filter's "in"`);
    else outcome.addProblem({ kind, url: work.url, code: kind, message: reason }, work.filters, []);
    await this.#turnPage({ kind: "absent" });
  }

  /** Goes on to the next page or, after the last page of a merge, to the merging. */
  async #turnPage(turn: Turn, finalUrl?: string): Promise<void> {
    const { lineage, gates, order, series } = this.work;
    const goesOn = await this.#pager?.advance(this.outcome, turn, finalUrl);
    if (goesOn || !series || !this.#filter.page?.merge) return;
    const filter = this.#filter.id;
    this.outcome.addJob({ kind: "merge", filter, lineage, gates, order, series: series.id }, { priority: 1 });
  }

  #keepForMerge(gathering: string, { rows }: FilterResult, origin: Origin): void {
    for (const [index, row] of rows.entries()) {
      const id = `${this.work.order}-${ordinal(index)}`;
      this.outcome.changes.gathered.push({ gathering, id, row: JSON.stringify({ ...row, origin }) });
    }
  }
}
