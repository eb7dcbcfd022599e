import { filterOf, type FilterPlan, hasReference, type Input, keysIn, templatesOfKey } from "../../rdf/plan.ts";
import type { KnownBlock, KnownPlan } from "../records/block-past.ts";
import { digestOf, sourceName } from "../values.ts";

/** What is known beforehand about a job that gives one source to some filters. */
export interface Reader {
  /** Changes when the rule would make something else of the same page. */
  digest: string;
  /** The values of ancestors that the filters refer to, as [filter, key]. */
  ancestorKeys: [string, string][];
  classes: string[];
  usesNow: boolean;
  /** Another reader may yet ask for the same page, which is sent for only once. */
  keepsBody: boolean;
}

/** A branch that records wait for: the rows of `filter` under the ancestor at `depth`. */
export interface Branch {
  filter: string;
  depth: number;
}

const readsText = (input: Input): boolean => input.kind === "key" && (input.use === "read" || input.use === "either");

/** Answers the questions about a plan that are asked for every row. */
export class Topology {
  readonly hasDownloads: boolean;
  readonly #filters: Map<string, FilterPlan>;
  readonly #branches: Branch[];
  readonly #readers = new Map<string, Reader>();

  constructor(private readonly plan: KnownPlan) {
    this.#filters = new Map(plan.filters.map((filter) => [filter.id, filter]));
    this.hasDownloads = plan.filters.some(({ columns }) =>
      columns.some(({ type, assets }) => type === "file" || assets),
    );
    const needs = plan.blocks.flatMap((block) => block.needs);
    this.#branches = [...new Map(needs.map(({ filter, depth }) => [`${depth}:${filter}`, { filter, depth }])).values()];
  }

  filter(id: string): FilterPlan {
    return this.#filters.get(id) ?? filterOf(this.plan, id);
  }

  block(id: string): KnownBlock {
    const block = this.plan.blocks.find((candidate) => candidate.id === id);
    if (!block) throw new Error(`the plan has no database "${id}"`);
    return block;
  }

  /** The children of a filter, or the root filters. */
  childrenOf(id: string | undefined): FilterPlan[] {
    if (id === undefined) return this.plan.filters.filter(({ path }) => path.length === 1);
    return this.filter(id).children.map((child) => this.filter(child));
  }

  /** The branches that are not complete while these filters have work. */
  branchesThrough(filters: string[]): Branch[] {
    return this.#branches.filter(({ filter, depth }) =>
      filters.some((id) => this.filter(filter).path.includes(id, depth)),
    );
  }

  branchesOf(filter: string): Branch[] {
    return this.#branches.filter((branch) => branch.filter === filter);
  }

  reader(ids: string[]): Reader {
    let reader = this.#readers.get(ids.join());
    if (!reader) this.#readers.set(ids.join(), (reader = this.#describeReader(ids.map((id) => this.filter(id)))));
    return reader;
  }

  #describeReader(filters: FilterPlan[]): Reader {
    const withTextReaders = (filter: FilterPlan): FilterPlan[] => [
      filter,
      ...this.childrenOf(filter.id)
        .filter(({ inputs }) => inputs.some(readsText))
        .flatMap(withTextReaders),
    ];
    const all = filters.flatMap(withTextReaders);
    const templates = all.flatMap(({ keys }) => keys.flatMap(templatesOfKey));
    const textInputs = all
      .filter((filter) => !filters.includes(filter))
      .flatMap(({ inputs }) => inputs.filter((input) => input.kind === "key"));
    const ancestorKeys = [
      ...templates.flatMap(keysIn).map(({ filter, key }): [string, string] => [filter, key]),
      ...textInputs.flatMap(({ filter, key }) =>
        [key, sourceName(key)].map((name): [string, string] => [filter, name]),
      ),
    ].filter(([filter]) => !all.some(({ id }) => id === filter));
    return {
      digest: digestOf([
        this.plan.timezone,
        all.map((filter) => ({ ...filter, timeoutMs: 0, revisitMs: 0, request: filter.request.charset })),
      ]),
      ancestorKeys,
      classes: [...new Set(all.flatMap((filter) => filter.class?.name ?? []))],
      usesNow: templates.some((template) => hasReference(template, "now")),
      keepsBody: ancestorKeys.length > 0 || this.#hasRival(filters),
    };
  }

  /**
   * Keeping every page would fill the disk, so the usual crawl, a list and its details, keeps only the lists: the
   * list's own addresses and pager are not expected to lead to a page that was read as a detail.
   */
  #hasRival(filters: FilterPlan[]): boolean {
    const isDetail = filters.every(({ path }) => path.length > 1);
    const isPlainList = ({ path, follow }: FilterPlan): boolean => path.length === 1 && !follow;
    // Filters that share this job may have one each for another row.
    const mayPart = new Set(filters.map(({ inputs, request }) => JSON.stringify([inputs, request]))).size > 1;
    const isRival = (other: FilterPlan): boolean => {
      const isKin = filters.some(({ id, path }) => path.includes(other.id) || other.path.includes(id));
      return other.inputs.some((input) => this.#mayFetch(input, isKin)) && !(isDetail && isPlainList(other));
    };
    return mayPart || this.plan.filters.some((other) => !filters.includes(other) && isRival(other));
  }

  /** Between a filter and its own line, an untyped key that is cut from markup is taken to be a block of text. */
  #mayFetch(input: Input, isKin: boolean): boolean {
    if (input.kind !== "key") return input.kind === "address";
    if (input.use !== "either") return input.use === "fetch";
    const select = this.filter(input.filter).keys.find(({ id }) => id === input.key)?.attempts[0]?.select;
    const isFromMarkup = !select || (select.kind === "css" && select.attribute === undefined);
    return !(isKin && isFromMarkup);
  }
}
