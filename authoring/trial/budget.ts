import type { Work } from "../../engine/schedule/work.ts";
import { filterOf, type FilterPlan, type Plan } from "../../rdf/plan.ts";
import { mostTimesOf } from "../../rdf/steps.ts";

/** How many times its pages a filter may read where many give no rows, or where a class asks for them. */
const PAGES_FACTOR = 5;
/** A row that is merged from pages is only right with all of them. */
const MOST_PAGES_MERGED = 100;

interface Spent {
  begun: number;
  /** Pages that gave no rows, of a filter whose pages often give none. */
  forgiven: number;
}

/** Chooses which of a run's jobs a trial does. */
export class Budget {
  /** The filters that had more to read. */
  readonly cutShort = new Set<string>();
  readonly #spent = new Map<string, Spent>();
  readonly #wanted: string[];

  /** With `only`, no other filter is run but those that lead to it. */
  constructor(
    private readonly plan: Plan,
    private readonly pages: number,
    only?: string,
  ) {
    this.#wanted = only === undefined ? plan.filters.map(({ id }) => id) : filterOf(plan, only).path;
  }

  /** Divides the jobs at hand. Those to do `later` depend on what the others give. */
  divide<Item extends { work: Work }>(items: Item[]): Record<"now" | "later" | "never", Item[]> {
    const parts: Record<"now" | "later" | "never", Item[]> = { now: [], later: [], never: [] };
    const inHand = new Set<Spent>();
    for (const item of items) parts[this.#decide(item.work, inHand)].push(item);
    return parts;
  }

  /** The filters as the trial runs them: a feed without an end is not scrolled for as long as a run would. */
  get filters(): FilterPlan[] {
    return this.plan.filters.map((filter) => {
      const { render } = filter.request;
      const steps = render?.steps?.map((step) =>
        "times" in step ? { ...step, times: Math.min(mostTimesOf(step), this.pages * PAGES_FACTOR) } : step,
      );
      return steps ? { ...filter, request: { ...filter.request, render: { ...render, steps } } } : filter;
    });
  }

  noteEmpty(work: Work): void {
    if (work.kind !== "page") return;
    const { follow, page } = filterOf(this.plan, work.filters[0] ?? "");
    if (follow ?? page?.kind === "dates") this.#spentOn(work).forgiven++;
  }

  #decide(work: Work, inHand: Set<Spent>): "now" | "later" | "never" {
    const filters = "filters" in work ? work.filters : "filter" in work ? [work.filter] : [];
    if (work.kind === "prefetch" || !filters.some((id) => this.#wanted.includes(id))) return "never";
    if (work.kind === "merge" || work.kind === "frontier") return "now";
    const { page, follow } = filterOf(this.plan, filters[0] ?? "");
    const index = work.kind === "page" ? (work.series?.index ?? 0) : 0;
    if (page?.merge && index > 0 && index < MOST_PAGES_MERGED) return "now";
    const spent = this.#spentOn(work);
    const most = this.pages * PAGES_FACTOR;
    const allowed = work.kind === "page" && work.via === "class" ? most : Math.min(most, this.pages + spent.forgiven);
    if (spent.begun < allowed) {
      spent.begun++;
      inHand.add(spent);
      return "now";
    }
    if (inHand.has(spent) && (follow ?? page?.kind === "dates")) return "later";
    for (const id of filters) this.cutShort.add(id);
    return "never";
  }

  #spentOn(work: Work): Spent {
    const name = JSON.stringify([
      work.kind,
      "filters" in work ? [work.filters, work.via === "class"] : "filter" in work && work.filter,
    ]);
    const spent = this.#spent.get(name) ?? { begun: 0, forgiven: 0 };
    this.#spent.set(name, spent);
    return spent;
  }
}
