import type { FilterPlan, PagePlan } from "../../rdf/plan.ts";
import { ordinal } from "../records/rows.ts";
import { digestOf } from "../values.ts";
import { withRouteOnly } from "../web/address.ts";
import type { FilterResult } from "../workers/protocol.ts";
import type { RunContext } from "./context.ts";
import { addressAt, visitMark } from "./expansion.ts";
import { freshMark, knownMark, type Outcome } from "./outcome.ts";
import { tokenAt } from "./page-tokens.ts";
import type { Gate, PageWork, Series } from "./work.ts";

/** A server that fails past its last page would otherwise be asked for ever. */
const MAX_FAILURES_IN_A_ROW = 3;

/** How one page of a series turned out. Only one that was `read` gives rows. */
export type Turn = { kind: "read"; result: FilterResult } | { kind: "empty" | "repeated" | "absent" | "failed" };

/** Decides how a `<page>` goes on from one of its pages. */
export class Pager {
  /** What the work below this page holds, under `until="known"`. */
  readonly gate: Gate | undefined;

  constructor(
    private readonly context: RunContext,
    private readonly work: PageWork,
    private readonly series: Series,
    private readonly filter: FilterPlan,
    private readonly page: PagePlan,
  ) {
    this.gate = page.untilKnown ? { id: `${series.id} ${series.index}`, listPage: series.index + 1 } : undefined;
  }

  /** A missing page is how numbered pages end, and how a day without one looks. */
  get expectsAbsence(): boolean {
    return this.page.kind === "dates" || (this.page.kind === "numbers" && this.series.index > 0);
  }

  async isPastKnown(): Promise<boolean> {
    const { after } = this.series;
    if (!after || after.listPage <= this.context.unfinishedListPages) return false;
    const marks = await this.context.state.marked([knownMark(after), freshMark(after)]);
    return marks.has(knownMark(after)) && !marks.has(freshMark(after));
  }

  async judge(outcome: Outcome, result: FilterResult): Promise<Turn> {
    if (this.page.kind === "dates") return { kind: "read", result };
    if (result.matched === 0) return { kind: "empty" };
    const mark = digestOf([this.series.id, result.fingerprint]);
    if ((await this.context.state.marked([mark])).size > 0) return { kind: "repeated" };
    outcome.changes.marks.push(mark);
    return { kind: "read", result };
  }

  /** Adds the next page's job, and gives whether there is one. */
  async advance(outcome: Outcome, turn: Turn, finalUrl?: string): Promise<boolean> {
    const { page, series } = this;
    // A pager's link back to page 1, under another address, is not one of the pages that were asked for.
    const counted = series.counted + (turn.kind === "repeated" ? 0 : 1);
    const room = (page.count ?? Infinity) - counted;
    const failuresInARow = turn.kind === "failed" ? series.failuresInARow + 1 : 0;
    if (room <= 0 || (turn.kind === "failed" && !this.#outlives(failuresInARow))) return false;

    const ahead = Math.min(room, page.untilKnown ? 1 : this.context.plan.http.concurrency);
    const coming = await this.#comingPages(turn, ahead, finalUrl);
    const [next] = coming;
    if (!next) return false;
    const frontier = page.kind === "links" ? coming.slice(1).map(({ url }) => url) : undefined;
    const [first = ""] = this.work.order.split(".");
    const nextSeries = { ...series, index: series.index + 1, counted, failuresInARow, frontier, after: this.gate };
    const uniqueOf = ({ url, token }: PageWork): string =>
      page.kind === "links" ? visitMark(this.work, this.filter.id, url) : digestOf([series.id, token]);
    const waiting = this.gate && { waitsFor: [this.gate.id], impatient: true };
    const unique = uniqueOf(next);
    // A page that is retried may lead to another page than the one that took its successor's index.
    const order = `${first}.${ordinal(nextSeries.index)}${unique.slice(0, 8)}`;
    outcome.addJob({ ...next, order, series: nextSeries }, { unique, priority: 0.5, ...waiting });
    for (const later of coming.slice(1, ahead))
      outcome.addJob({ ...later, kind: "prefetch", series: undefined }, { unique: `ahead ${uniqueOf(later)}` });
    return true;
  }

  /** Whether the series goes on past a page that failed. */
  #outlives(failuresInARow: number): boolean {
    const { page, series } = this;
    if (page.merge) return false;
    const hasEnd =
      page.kind === "dates" || page.kind === "links" || (page.kind === "numbers" && page.end !== undefined);
    return hasEnd || (series.index > 0 && failuresInARow < MAX_FAILURES_IN_A_ROW);
  }

  async #comingPages(turn: Turn, ahead: number, finalUrl: string | undefined): Promise<PageWork[]> {
    const { page, series, context } = this;
    const work: PageWork = { ...this.work, via: this.work.via === "rule" ? "input" : this.work.via };
    const result = turn.kind === "read" ? turn.result : undefined;
    const tokenAfter = (distance: number): string | null =>
      tokenAt(page, series.index + distance, context.clock) ?? null;
    switch (page.kind) {
      case "links": {
        const known = [work.url, finalUrl ?? ""].map(withRouteOnly);
        const links = mergeInOrder(series.frontier ?? [], result?.next ?? []).filter((url) => !known.includes(url));
        const marks = links.map((url) => visitMark(work, this.filter.id, url));
        const read = await context.state.marked(marks);
        return links.filter((_, index) => !read.has(marks[index] ?? "")).map((url) => ({ ...work, url, via: "link" }));
      }
      case "cursor": {
        const cursor = result?.next?.[0];
        const isNew = cursor && (await context.state.marked([digestOf([series.id, cursor])])).size === 0;
        return isNew ? this.#numbered(work, cursor) : [];
      }
      case "click":
        return result?.next?.length ? [{ ...work, token: tokenAfter(1) ?? "" }] : [];
      case "form": {
        const token = tokenAfter(1);
        return result?.form && token !== null ? [{ ...work, url: result.form.url, form: result.form, token }] : [];
      }
      case "numbers":
      case "dates":
        if (page.kind === "numbers" && !result && turn.kind !== "failed") return [];
        return Array.from({ length: ahead }, (_, index) => tokenAfter(index + 1)).flatMap((token) =>
          token === null ? [] : this.#numbered(work, token),
        );
    }
  }

  #numbered(work: PageWork, token: string): PageWork[] {
    const input = this.filter.inputs[this.series.input];
    const url = input && "template" in input ? addressAt(this.context, this.filter, input, work, token) : work.url;
    return url === null ? [] : [{ ...work, url, token }];
  }
}

/** Puts a pager's new links among those already waiting, each before the known link that follows it on the page. */
export function mergeInOrder(waiting: string[], pager: string[]): string[] {
  const known = new Set(waiting);
  const before = new Map<string, string[]>();
  const fresh: string[] = [];
  for (const link of new Set(pager)) {
    if (known.has(link)) before.set(link, fresh.splice(0));
    else fresh.push(link);
  }
  return [...waiting.flatMap((link) => [...(before.get(link) ?? []), link]), ...fresh];
}
