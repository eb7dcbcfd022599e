import type { FilterPlan, PagePlan } from "../../rdf/plan.ts";
import { ending, waitingPageOf } from "../coverage/list-notes.ts";
import { partialCount } from "../coverage/sources.ts";
import type { Ending } from "../records/coverage.ts";
import { ordinal } from "../records/rows.ts";
import { digestOf } from "../values.ts";
import { withRouteOnly } from "../web/address.ts";
import type { FilterResult } from "../workers/protocol.ts";
import type { ReadContext } from "./context.ts";
import { addressAt } from "./expansion.ts";
import type { JobOutput } from "./job-output.ts";
import { tokenAt } from "./page-tokens.ts";
import { type WaitingPage, isShort, type PageWork, type Series, visitKey } from "../schedule/work.ts";

/** A server that fails past its last page would otherwise be asked for ever. */
const MAX_FAILURES_IN_A_ROW = 3;
/** So would an API that gives a new cursor with every answer. */
const MAX_BARREN_IN_A_ROW = 100;

/** How one page of a series turned out. Only one that was `read` gives rows. */
export type Turn =
  { kind: "read"; result: FilterResult } | { kind: "empty" | "repeated" | "absent" | "failed"; cursor?: string[] };

export const rowsKey = (series: Series, { fingerprint }: FilterResult): string => digestOf([series.id, fingerprint]);

/** Decides how a `<page>` goes on from one of its pages. */
export class Pager {
  /** What the work below this page holds, under `until="known"`. */
  readonly waitingPage: WaitingPage | undefined;

  constructor(
    private readonly context: ReadContext,
    private readonly work: PageWork,
    private readonly series: Series,
    private readonly filter: FilterPlan,
    private readonly page: PagePlan,
  ) {
    this.waitingPage = page.untilKnown ? waitingPageOf(series.id, series.index) : undefined;
  }

  /** A missing page is how numbered pages end, and how a day without one looks. */
  get expectsAbsence(): boolean {
    return this.page.kind === "dates" || (this.page.kind === "numbers" && this.series.index > 0);
  }

  async judge(output: JobOutput, result: FilterResult): Promise<Turn> {
    if (this.page.kind === "dates") return { kind: "read", result };
    const cursor = hasCursor(this.page) ? result.next : undefined;
    if (result.matched === 0) return { kind: "empty", cursor };
    const seenKey = rowsKey(this.series, result);
    if ((await this.context.reads.seenAmong([seenKey])).size > 0) return { kind: "repeated", cursor };
    output.changes.seenKeys.push(seenKey);
    return { kind: "read", result };
  }

  /** Adds the next page's job, and gives whether there is one. */
  async advance(output: JobOutput, turn: Turn, finalUrl?: string): Promise<boolean> {
    const { page, series } = this;
    // A pager's link back to page 1, under another address, is not one of the pages that were asked for.
    const counted = series.counted + (turn.kind === "repeated" ? 0 : 1);
    const barrenInARow = turn.kind !== "read" && turn.cursor ? (series.barrenInARow ?? 0) + 1 : undefined;
    const isEndless = barrenInARow === MAX_BARREN_IN_A_ROW;
    const room = isEndless ? 0 : (page.count ?? Infinity) - counted;
    const failuresInARow = turn.kind === "failed" ? series.failuresInARow + 1 : 0;
    if (turn.kind === "failed" && !this.#outlives(failuresInARow)) return false;
    const matched = turn.kind === "read" ? turn.result.matched : undefined;
    const rows: Series["rows"] =
      matched === undefined ? series.rows : [Math.max(series.rows?.[0] ?? 0, matched), matched];
    const isBroken = series.isBroken || (series.index > 0 && (series.readAt ?? 0) < (this.context.resumedAt ?? 0));

    const ahead = Math.max(1, Math.min(room, page.untilKnown ? 1 : this.context.plan.http.concurrency));
    const coming = await this.#comingPages(turn, ahead, finalUrl);
    const [next] = coming;
    if (next && isEndless)
      output.warnings.push(
        `filter "${this.filter.id}" left its list after ${MAX_BARREN_IN_A_ROW} pages in a row without a new row, though the cursor still moves on`,
      );
    if (!next || room <= 0) {
      const isCut = next !== undefined || (turn.kind === "read" && turn.result.isCut === true);
      this.end(output, isBroken ? "broken" : isCut ? "cut" : isShort({ rows }) ? "last" : "vague", series.index + 1);
      if (!next && turn.kind !== "read" && turn.kind !== "repeated" && !isShort({ rows })) this.#probe(output);
      return false;
    }
    const frontier = page.kind === "links" ? coming.slice(1).map(({ url }) => url) : undefined;
    const [first = ""] = this.work.order.split(".");
    const nextSeries = {
      ...series,
      index: series.index + 1,
      counted,
      failuresInARow,
      barrenInARow,
      frontier,
      after: this.waitingPage,
      rows,
      readAt: Date.now(),
      isBroken,
    };
    const uniqueOf = ({ url, token }: PageWork): string =>
      page.kind === "links" ? visitKey(this.work, this.filter.id, url) : digestOf([series.id, token]);
    const waiting = this.waitingPage && { waitsFor: [this.waitingPage.id], impatient: true };
    const unique = uniqueOf(next);
    // A page that is retried may lead to another page than the one that took its successor's index.
    const order = `${first}.${ordinal(nextSeries.index)}${unique.slice(0, 8)}`;
    output.addJob({ ...next, order, series: nextSeries, hasWaited: undefined }, { unique, priority: 0.5, ...waiting });
    for (const later of coming.slice(1, ahead))
      output.addJob({ ...later, kind: "prefetch", series: undefined }, { unique: `ahead ${uniqueOf(later)}` });
    return true;
  }

  end(output: JobOutput, how: Ending, pages: number): void {
    const { id } = this.filter;
    if (how !== "last" && how !== "vague") output.count(partialCount(id));
    output.changes.barrierRows.push(...ending(this.series, id, pages, how));
  }

  /** A numbered page that is away for a while looks like the list's end, but for the page after it. */
  #probe(output: JobOutput): void {
    const { context, page, series, filter } = this;
    const holdsRecords = context.plan.blocks.some((block) =>
      context.topology.filter(block.for).path.includes(filter.id),
    );
    const isInDoubt = page.kind === "numbers" && !page.merge && series.index > 0 && holdsRecords;
    const token = isInDoubt && tokenAt(page, series.index + 1, context.clock);
    for (const work of token ? this.#numbered(this.work, token) : [])
      output.addJob({ ...work, kind: "probe", gates: this.waitingPage ? [this.waitingPage] : [] });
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
    const work: PageWork = { ...this.work, sendAs: undefined, via: this.work.via === "rule" ? "input" : this.work.via };
    const result = turn.kind === "read" ? turn.result : undefined;
    const next = turn.kind === "read" ? turn.result.next : turn.cursor;
    const tokenAfter = (distance: number): string | null =>
      tokenAt(page, series.index + distance, context.clock) ?? null;
    switch (page.kind) {
      case "links": {
        const known = [work.url, finalUrl ?? ""].map(withRouteOnly);
        const links = mergeInOrder(series.frontier ?? [], next ?? []).filter((url) => !known.includes(url));
        const seenKeys = links.map((url) => visitKey(work, this.filter.id, url));
        const read = await context.reads.seenAmong(seenKeys);
        return links
          .filter((_, index) => !read.has(seenKeys[index] ?? ""))
          .map((url) => ({ ...work, url, via: "link" }));
      }
      case "cursor": {
        const cursor = next?.[0];
        const isNew = cursor && (await context.reads.seenAmong([digestOf([series.id, cursor])])).size === 0;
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

/** An API's next address is as good as a cursor. A site's pager may well lead on past the end for ever. */
function hasCursor(page: PagePlan): boolean {
  const select = page.kind === "links" ? page.pick.select : undefined;
  return page.kind === "cursor" || select?.kind === "json" || select?.kind === "value";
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
