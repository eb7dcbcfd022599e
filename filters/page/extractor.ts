import type { FilterThread } from "../../engine/contracts/filter-thread.ts";
import { codeOf, messageOf, PageError } from "../../engine/errors.ts";
import { memoize } from "../../engine/lazy.ts";
import type { TableSplitter } from "../../engine/read/parts.ts";
import { traitsOf } from "../../engine/suspects/traits.ts";
import type { Clock } from "../../engine/time.ts";
import { asList, digestOf, sourceName, type Values } from "../../engine/values.ts";
import { isWebAddress } from "../../engine/web/address.ts";
import type {
  ExtractedRow,
  Extraction,
  FilterResult,
  PageResult,
  Source,
  WorkerPlan,
} from "../../engine/workers/protocol.ts";
import { filterOf, type FilterPlan, keysIn, templatesOfKey } from "../../rdf/plan.ts";
import type { Wanted } from "../html/wanted.ts";
import { passes } from "../keys/key.ts";
import { JsonPiece, Markup, type Piece } from "../keys/piece.ts";
import { divideIntoRows, type RowContext } from "../keys/rows.ts";
import { capturedBy } from "./browser-notes.ts";
import { findWaysOn } from "./links.ts";
import { lookOf } from "./look.ts";
import { OpenPage } from "./open-page.ts";
import { type Draft, RowMaker } from "./row-maker.ts";
import { elementsWantedBy } from "./wanted-elements.ts";

export interface ExtractorHost {
  instantiate(filter: FilterPlan): Promise<FilterThread>;
  /** Told which filter works from now on, and for how much longer it may. */
  onTurn?(filter: FilterPlan, remainingMs: number): void;
  /** Explains an extraction that asks for it. */
  inspect?(sightings: Sighting[], page: OpenPage): Promise<unknown>;
}

/** What a filter had at hand when it read one input. */
export interface Sighting {
  filter: FilterPlan;
  /** Undefined stands for the page. */
  inputs: (Piece | undefined)[];
  maker: RowMaker;
  drafts: Draft[];
  /** Those that failed a key's condition. */
  refused: Draft[];
  result: FilterResult;
}

const INSPECTION_MS = 60_000;

/** One job in progress. */
interface Pass {
  extraction: Extraction;
  page: OpenPage;
  clock: Clock;
  result: PageResult;
  spentMs: Map<FilterPlan, number>;
  sightings: Sighting[] | undefined;
}

/** The rows above the one at hand, by filter. Those that this job made still have their pieces. */
interface Above {
  values: Record<string, Values>;
  pieces: Record<string, Draft["pieces"]>;
  relative: Extraction["relative"];
}

/** Runs a plan's filters on sources. It is made once for a plan on each worker. */
export class Extractor {
  readonly #instances = new Map<string, FilterThread>();
  readonly #warned = new Set<string>();
  /** By filter, the keys whose source must travel with the row, since it is read in a later job. */
  readonly #carried = new Map<string, string[]>();
  /** Filters whose keys are all constants or built from other rows, so that no value is ever "found". */
  readonly #derived = new Set<string>();
  /** By the ids of the filters that read a page together. */
  readonly #wantedBy = memoize((ids) => elementsWantedBy(ids.split(" ").map((id) => filterOf(this.plan, id))));

  constructor(
    private readonly plan: WorkerPlan,
    private readonly host: ExtractorHost,
  ) {
    for (const { id, inputs, path, keys, class: plugin } of plan.filters) {
      for (const input of inputs) {
        if (input.kind !== "key" || (input.filter === path.at(-2) && !filterOf(plan, input.filter).page?.merge))
          continue;
        this.#carried.set(input.filter, [...(this.#carried.get(input.filter) ?? []), input.key]);
      }
      if (!plugin && keys.every(({ attempts }) => attempts.every(({ select }) => select?.kind === "value")))
        this.#derived.add(id);
    }
  }

  async extract(extraction: Extraction): Promise<PageResult> {
    const first = filterOf(this.plan, extraction.filters[0] ?? "");
    // An explanation looks at the whole page.
    const wanted = extraction.inspect ? undefined : this.#wantedBy(extraction.filters.join(" "));
    const page = openSource(extraction.source, first, this.plan.http.maxBytes, wanted);
    const result: PageResult = { url: page.url, charset: "", results: [], warnings: [], remembered: [] };
    const pass: Pass = {
      extraction,
      page,
      clock: { now: extraction.now, timezone: this.plan.timezone, localZone: this.plan.localZone },
      result,
      spentMs: new Map(),
      sightings: extraction.inspect ? [] : undefined,
    };
    for (const id of extraction.filters)
      result.results.push(
        await this.#run(pass, filterOf(this.plan, id), undefined, {
          values: extraction.ancestors,
          pieces: {},
          relative: extraction.relative,
        }),
      );
    result.charset = page.usedCharset;
    const traits =
      extraction.look &&
      traitsOf(
        extraction.filters.map((id) => filterOf(this.plan, id)),
        result.results,
      );
    if (extraction.look && traits)
      result.look = lookOf(() => page.piece.undecoded, result.results, traits, extraction.look);
    if (pass.sightings) {
      this.host.onTurn?.(first, INSPECTION_MS);
      result.inspections = await this.host.inspect?.(pass.sightings, page);
    }
    return result;
  }

  /** The filter's timeout holds for each part, as it will when the part is read. */
  readonly split: TableSplitter = async (filter, page, store, warn) => {
    const { splitTable } = await import("./large-table.ts");
    const storePart = async (lines: string[][]): Promise<void> => {
      // Waiting for the state is not the filter's work.
      this.host.onTurn?.(filter, Infinity);
      await store(lines);
      this.host.onTurn?.(filter, filter.timeoutMs);
    };
    const listener = { warn: (_: string, message: string) => warn(`filter "${filter.id}" ${message}`) };
    return blamed(filter, () => splitTable(filter, page, this.plan.http.maxBytes, storePart, listener));
  };

  /** Without a piece the filter reads the job's source. */
  async #run(pass: Pass, filter: FilterPlan, piece: Piece | undefined, above: Above): Promise<FilterResult> {
    const { source } = pass.extraction;
    const instance = filter.class && (this.#instances.get(filter.id) ?? (await this.#instantiate(filter)));
    const warn = (topic: string, message: string): void => {
      if (pass.sightings || !this.#warned.has(`${pass.clock.now} ${topic}`)) pass.result.warnings.push(message);
      this.#warned.add(`${pass.clock.now} ${topic}`);
    };
    const maker = new RowMaker(filter, pass.page, pass.clock, above.values, warn, above.relative);
    const readsPage = !piece && source.kind === "page";
    // The pages of a merge are judged, and read by other filters, only once they are one row.
    const awaitsMerge = readsPage && filter.page?.merge !== undefined;
    const result: FilterResult = { filter: filter.id, rows: [], matched: 0, dropped: 0 };

    const kept = await this.#timed(pass, filter, async () => {
      const drafts = await this.#draft(pass, filter, piece, maker, instance);
      const matched = drafts.filter(
        (draft) => draft.isFound || this.#derived.has(filter.id) || this.#hasSourceToRead(filter, draft),
      );
      const passing = awaitsMerge
        ? matched
        : matched.filter(({ values }) =>
            filter.keys.every((key) => passes(key, values[key.id] ?? null, maker.scopeOf(values))),
          );
      if (pass.sightings) {
        const passed = new Set(passing);
        const refused = matched.filter((draft) => !passed.has(draft));
        pass.sightings.push({ filter, inputs: inputsOf(pass, filter, piece), maker, drafts, refused, result });
      }
      result.matched = matched.length + maker.emptyInputs;
      result.dropped = drafts.length - passing.length;
      if (passing.length < matched.length) result.lacking = countLacking(filter, matched);
      if (readsPage && filter.page) result.fingerprint = fingerprintOf(filter, matched);
      if (readsPage && pass.page.status === 200)
        Object.assign(result, await findWaysOn(filter, pass.page, maker.scopeOf({}), maker.around()));
      // A further page that a class asked for ends a row whose first page was judged already.
      if (!result.isOffTopic || pass.extraction.data !== undefined) return passing.slice(0, filter.limit);
      result.dropped = drafts.length;
      result.matched ||= 1;
      maker.requests.length = 0;
      return [];
    });
    if (maker.requests.length > 0) result.requests = maker.requests;
    pass.result.remembered.push(...maker.remembered);

    for (const { values, pieces, documents, relative } of kept) {
      for (const key of this.#carried.get(filter.id) ?? [])
        values[sourceName(key)] = pieces[key]?.map(({ source: text }) => text) ?? null;
      const row: ExtractedRow = { values, documents: documents?.length ? documents : undefined };
      if (relative) row.relative = relative;
      if (!awaitsMerge && filter.children.length > 0)
        row.children = await this.#runChildren(pass, filter, {
          values: { ...above.values, [filter.id]: values },
          pieces: { ...above.pieces, [filter.id]: pieces },
          relative: relative ? { ...above.relative, [filter.id]: relative } : above.relative,
        });
      result.rows.push(row);
    }
    return result;
  }

  async #draft(
    pass: Pass,
    filter: FilterPlan,
    piece: Piece | undefined,
    maker: RowMaker,
    instance: FilterThread | undefined,
  ): Promise<Draft[]> {
    const { source, state, data, now } = pass.extraction;
    if (!piece && source.kind === "merge") return [maker.fromPages(source.rows)];
    if (!piece && source.kind === "table") return (await import("./large-table.ts")).draftsOfPart(source, maker);
    const inputs = inputsOf(pass, filter, piece);
    if (filter.rows?.csv && !piece) await pass.page.convertWorkbook();
    const listener = { warn: maker.around().warn, onEmpty: () => maker.emptyInputs++ };
    const contextsIn = (input: Piece | undefined): RowContext[] =>
      divideIntoRows(filter, input ?? pass.page.piece, listener);
    const drafts: Draft[][] = [];
    if (!instance) {
      if (inputs.length === 1) return maker.fromKeysAndExpressions(contextsIn(inputs[0]));
      for (const input of inputs) drafts.push(await maker.fromKeysAndExpressions(contextsIn(input)));
      return drafts.flat();
    }
    const settings = {
      now,
      timezone: this.plan.timezone,
      state: state[filter.class?.name ?? ""],
      data: piece ? undefined : data,
      url: piece && maker.urlOfInput(),
    };
    const classInputs = filter.rows ? inputs.flatMap(contextsIn).map((context) => context.piece) : inputs;
    for (const input of classInputs) drafts.push(await maker.fromClass(instance, input, settings));
    return drafts.flat();
  }

  async #runChildren(pass: Pass, parent: FilterPlan, above: Above): Promise<FilterResult[] | undefined> {
    const results: FilterResult[] = [];
    for (const child of parent.children.map((id) => filterOf(this.plan, id))) {
      for (const input of child.inputs) {
        if (input.kind !== "key" || input.use === "fetch" || input.use === "download") continue;
        const values = above.values[input.filter] ?? {};
        const items = asList(values[input.key]).map(String);
        if (input.use === "either" && items.length > 0 && items.every(isWebAddress)) continue;
        const pieces =
          above.pieces[input.filter]?.[input.key] ??
          asList(values[sourceName(input.key)]).map((text) => new Markup(String(text)));
        for (const piece of pieces)
          if (piece.source.trim()) results.push(await this.#run(pass, child, readable(piece), above));
      }
    }
    return results.length > 0 ? results : undefined;
  }

  /** A block of nothing but images or links has no text, yet a filter below can find something in it. */
  #hasSourceToRead(filter: FilterPlan, { pieces }: Draft): boolean {
    const reads = (child: string): boolean =>
      filterOf(this.plan, child).inputs.some(
        (input) =>
          input.kind === "key" &&
          input.filter === filter.id &&
          input.use !== "fetch" &&
          pieces[input.key]?.some(({ source }) => source.includes("<")),
      );
    return filter.children.some(reads);
  }

  async #timed<Result>(pass: Pass, filter: FilterPlan, work: () => Promise<Result>): Promise<Result> {
    const [startedAt, spentMs] = [performance.now(), pass.spentMs.get(filter) ?? 0];
    this.host.onTurn?.(filter, filter.timeoutMs - spentMs);
    try {
      return await blamed(filter, work);
    } finally {
      pass.spentMs.set(filter, spentMs + performance.now() - startedAt);
    }
  }

  async #instantiate(filter: FilterPlan): Promise<FilterThread> {
    // Loading a class is not the filter's work on this page, so it has its own allowance.
    this.host.onTurn?.(filter, filter.timeoutMs + 60_000);
    const instance = await this.host.instantiate(filter);
    this.#instances.set(filter.id, instance);
    return instance;
  }
}

async function blamed<Result>(filter: FilterPlan, work: () => Promise<Result>): Promise<Result> {
  try {
    return await work();
  } catch (error) {
    const code = error instanceof PageError ? codeOf(error) : "filter-error";
    throw new PageError(code, `filter "${filter.id}" failed: ${messageOf(error)}`, { cause: error });
  }
}

function openSource(source: Source, filter: FilterPlan, maxBytes: number, wanted: Wanted | undefined): OpenPage {
  if (source.kind === "page")
    return new OpenPage(
      { ...source, charset: source.charset ?? filter.request.charset, maxBytes },
      source.status,
      wanted,
    );
  const url = source.kind === "merge" ? String(source.rows[0]?.values._url ?? "") : "url" in source ? source.url : "";
  const charset = source.kind === "query" ? "utf-8" : source.charset;
  return new OpenPage({ url, charset, contentType: "", bytes: new Uint8Array() });
}

function countLacking({ keys }: FilterPlan, drafts: Draft[]): Record<string, number> {
  const lacking = (id: string): number => drafts.filter(({ values }) => asList(values[id]).length === 0).length;
  return Object.fromEntries(keys.filter(({ required }) => required).map(({ id }) => [id, lacking(id)]));
}

function inputsOf(
  { extraction: { source }, page }: Pass,
  filter: FilterPlan,
  piece: Piece | undefined,
): (Piece | undefined)[] {
  if (piece) return [piece];
  if (source.kind === "page") return capturedBy(filter, page) ?? [undefined];
  return source.kind === "query" ? source.results.map((row) => new JsonPiece(row)) : [];
}

/** The filter below sees only the source, as it would if that had been carried from another job. */
export function readable(piece: Piece): Piece {
  const inner = piece.part(piece.source);
  return inner instanceof Markup || !/<\/?[a-z][^<>]*>/i.test(inner.source) || /^\s*[[{]/.test(inner.source)
    ? inner
    : new Markup(inner.source);
}

/** Leaves out what differs between two pages that show the same rows: the address, and keys made from it. */
function fingerprintOf(filter: FilterPlan, rows: Draft[]): string {
  const fromAddress = filter.keys.filter((key) =>
    templatesOfKey(key)
      .flatMap(keysIn)
      .some((reference) => reference.key === "_url"),
  );
  const ids = filter.columns.map(({ id }) => id).filter((id) => !fromAddress.some((key) => key.id === id));
  return digestOf(rows.map(({ values }) => ids.map((id) => values[id])));
}
