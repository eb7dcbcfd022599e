import {
  EFFECT,
  type Effect,
  type FilterThread,
  type IndexDocument,
  type Row,
} from "../../engine/contracts/filter-thread.ts";
import type { Scope } from "../../engine/templates.ts";
import type { Clock } from "../../engine/time.ts";
import { asList, type Scalar, sourceName, type Value, type Values } from "../../engine/values.ts";
import type { ExtractedRow, FilterResult, PageResult } from "../../engine/workers/protocol.ts";
import { isDateType, isNumberType } from "../../rdf/key-types.ts";
import type { FilterPlan, KeyPlan, KeyReference, KeyType } from "../../rdf/plan.ts";
import { toBoolean } from "../keys/booleans.ts";
import { type Column, columnOf } from "../keys/column.ts";
import type { ValueContext } from "../keys/convert.ts";
import { computeKey, hasExpression, type Results } from "../keys/expression.ts";
import { limitOf, takeKey, type Taken } from "../keys/key.ts";
import { Markup, type Piece, Plain } from "../keys/piece.ts";
import type { RowContext } from "../keys/rows.ts";
import { inputFor, type InputSettings } from "./class-input.ts";
import type { OpenPage } from "./open-page.ts";

/** A row before it is judged. */
export interface Draft {
  values: Values;
  /** The source behind each key. */
  pieces: Record<string, Piece[]>;
  /** Some value came from the input. */
  isFound: boolean;
  relative?: string[];
  documents?: IndexDocument[];
}

/** Makes one filter's rows from the contexts of one input. */
export class RowMaker {
  readonly requests: NonNullable<FilterResult["requests"]> = [];
  readonly remembered: PageResult["remembered"] = [];
  /** Inputs of which the class said that they rightly have no rows. */
  emptyInputs = 0;
  /** By a row's values. */
  readonly #computed = new Map<Values, Results>();
  readonly #columns = new Map<KeyPlan, Column>();

  constructor(
    private readonly filter: FilterPlan,
    private readonly page: OpenPage,
    private readonly clock: Clock,
    private readonly ancestors: Record<string, Values>,
    private readonly warn: (topic: string, message: string) => void,
    /** The keys of each ancestor whose values were counted from the clock. */
    private readonly relativeAbove: Record<string, string[] | undefined> = {},
  ) {}

  scopeOf(values: Values): Scope {
    return {
      clock: this.clock,
      headers: this.page.headers,
      key: ({ filter, key }) => (filter === this.filter.id ? values : this.ancestors[filter])?.[key],
      computed: this.#computed.size > 0 ? this.#computed.get(values) : undefined,
    };
  }

  around(key?: KeyPlan): ValueContext {
    const subject = key ? `key "${this.filter.id}.${key.id}"` : `filter "${this.filter.id}"`;
    return {
      clock: this.clock,
      resolve: this.page.resolve,
      language: this.page.language,
      column: key && this.#columns.get(key),
      isCell: this.filter.rows?.table ?? this.filter.rows?.csv,
      warn: (topic, message) => this.warn(`${subject} ${topic}`, `${subject} ${message}`),
    };
  }

  /** A key's `expr` gives nothing here. Only `fromKeysAndExpressions` works those out. */
  fromKeys(contexts: RowContext[]): Draft[] {
    const drafts = contexts.map(() => this.#blank());
    for (const key of this.filter.keys) this.#takeForEach(key, contexts, drafts);
    return drafts;
  }

  async fromKeysAndExpressions(contexts: RowContext[]): Promise<Draft[]> {
    const drafts = contexts.map(() => this.#blank());
    for (const key of this.filter.keys) {
      if (hasExpression(key)) for (const draft of drafts) await this.#compute(key, draft);
      this.#takeForEach(key, contexts, drafts);
    }
    return drafts;
  }

  #takeForEach(key: KeyPlan, contexts: RowContext[], drafts: Draft[]): void {
    const opensRow = key === this.filter.keys[0];
    const isOneRow = contexts.length === 1 || this.filter.limit === 1;
    const beforeFirst = isOneRow ? undefined : contexts[0]?.earlier?.before;
    if (isDateType(key.type) || isNumberType(key.type))
      this.#columns.set(
        key,
        columnOf(key, this.filter.keys, (each) => this.#textsOf(each, contexts, drafts)),
      );
    contexts.forEach(({ piece, opener, earlier }, position) => {
      const draft = drafts[position] as Draft;
      let taken = this.#take(key, draft, [piece], opensRow ? opener : undefined);
      if (!taken.isFound && !opensRow) {
        if (isOneRow && earlier) taken = this.#take(key, draft, [earlier.including]);
        else if (beforeFirst && position === contexts.length - 1) this.#checkOrder(key, draft, beforeFirst);
      }
      record(draft, key, taken);
    });
  }

  #textsOf(key: KeyPlan, contexts: RowContext[], drafts: Draft[]): string[] {
    const asFound: KeyPlan = { ...key, array: limitOf(key) > 1, join: undefined, default: undefined };
    const around = { ...this.around(key), warn: () => undefined, keepsText: true };
    return contexts.flatMap(({ piece, opener }, position) => {
      const scope = this.scopeOf(drafts[position]?.values ?? {});
      const { value } = takeKey(asFound, [piece], scope, around, key === this.filter.keys[0] ? opener : undefined);
      return asList(value).map(String);
    });
  }

  /** It needs no time limit of its own, since the thread is ended at the filter's. */
  #compute(key: KeyPlan, { values }: Draft): Promise<void> {
    const results = this.#computed.get(values) ?? (new Map() as Results);
    this.#computed.set(values, results);
    return computeKey(key, this.scopeOf(values), results);
  }

  /** For a key that the last row lacks: if it stands before the first row, every row may have the next one's value. */
  #checkOrder(key: KeyPlan, last: Draft, beforeFirst: Piece): void {
    if (!this.#take(key, last, [beforeFirst]).isFound) return;
    const where = `occurs before the first "${this.filter.keys[0]?.id}" and not after the last`;
    this.around(key).warn(
      "order",
      `${where}, so the keys may be out of page order; put first the key that comes first`,
    );
  }

  /** Without a piece the class reads the whole page. */
  async fromClass(instance: FilterThread, piece: Piece | undefined, settings: InputSettings): Promise<Draft[]> {
    const { filter } = this;
    const context = (): Piece[] => [piece ?? this.page.piece];
    // Keys that need nothing of the class's rows are read first, so that the class can see them.
    const given = this.#blank();
    for (const key of filter.keys.filter(({ refinesClass }) => !refinesClass)) {
      if (hasExpression(key)) await this.#compute(key, given);
      record(given, key, this.#take(key, given, context()));
    }
    const drafts: Draft[] = [];
    const requestsBefore = this.requests.length;
    const outputs = await instance.run(inputFor(this.page, piece, { ...settings, values: given.values }));
    const isList =
      outputs !== null &&
      typeof outputs === "object" &&
      (Symbol.iterator in outputs || Symbol.asyncIterator in outputs);
    const loose: IndexDocument[] = [];
    for await (const output of isList ? outputs : asRows(outputs)) {
      const effect = (output as Partial<Effect>)[EFFECT];
      if (effect?.kind === "remember")
        this.remembered.push({ class: filter.class?.name ?? "", key: effect.key, value: effect.value });
      else if (effect?.kind === "request") {
        const url = this.page.resolve(effect.url);
        const { priority, data, headers, api } = effect;
        if (url) this.requests.push({ url, priority, data, headers, api });
      } else if (effect?.kind === "nothing") {
        this.emptyInputs++;
        this.around().warn(effect.reason, `has no rows: ${effect.reason}`);
      } else if (effect) {
        const row = drafts.at(-1);
        (row ? (row.documents ??= []) : loose).push(effect.document);
      } else drafts.push(await this.#fromClassRow(output as Row, context));
      // A class may yield without end, and leave it to `time` to stop it.
      if (drafts.length > (filter.limit ?? Infinity) && filter.keys.length === 0) break;
    }
    // A class that asks for a page, or is given one that it asked for, has its row elsewhere.
    const isAlone = this.requests.length === requestsBefore && settings.data === undefined;
    if (drafts.length === 0 && given.isFound && isAlone && !filter.sink)
      drafts.push(await this.#fromClassRow({}, context));
    if (loose.length > 0) {
      const holder = drafts[0] ?? (drafts[0] = { ...given, isFound: true });
      holder.documents = [...loose, ...(holder.documents ?? [])];
    }
    return drafts;
  }

  /** The address of the row whose key the filter reads. For a row from several pages, it is not the page in hand. */
  urlOfInput(): string | undefined {
    const input = this.filter.inputs.find((each) => each.kind === "key");
    const url = input && this.ancestors[input.filter]?._url;
    return typeof url === "string" ? url : undefined;
  }

  /** Makes the pages of a `<page merge>` one row. */
  fromPages(rows: ExtractedRow[]): Draft {
    const draft: Draft = {
      values: { ...rows[0]?.values },
      pieces: {},
      isFound: true,
      relative: rows[0]?.relative,
      documents: rows.flatMap(({ documents }) => documents ?? []),
    };
    for (const { id, type, array } of this.filter.columns) {
      const from = this.filter.page?.merge?.includes(id) ? rows : rows.slice(0, 1);
      const items = from.flatMap(({ values }) => asList(values[id]));
      if (from.length > 1 && items.length > 0)
        draft.values[id] = type === "json" ? joinJson(items, array) : array ? items : items.join("\n");
      const sources = from.flatMap(({ values }) => asList(values[sourceName(id)])).map(String);
      draft.pieces[id] = (array ? sources : [sources.join("\n")]).map((source) => new Markup(source));
    }
    return draft;
  }

  /** Whether a key has a value in a context without its default. */
  finds(key: KeyPlan, draft: Draft, context: Piece): boolean {
    return this.#take({ ...key, default: undefined }, draft, [context]).value !== null;
  }

  async #fromClassRow(row: Row, context: () => Piece[]): Promise<Draft> {
    const draft = this.#blank();
    for (const [id, raw] of Object.entries(row)) {
      const column = this.filter.columns.find((candidate) => candidate.id === id);
      // A row that was put together from several pages may name the one that it belongs to.
      if (id === "_url") draft.values._url = typeof raw === "string" ? raw : this.page.url;
      else if (id === "_relative") draft.relative = Array.isArray(raw) && raw.length > 0 ? raw.map(String) : undefined;
      else if (!column)
        this.around().warn(
          id,
          `has a class that gives the key "${id}", which is ignored until it is in the class's static keys`,
        );
      else {
        const value = toValue(raw, column.type);
        const items = asList(value).map(String);
        const isLink = column.type === "url" || column.type === "file";
        draft.values[id] = isLink && typeof value === "string" ? this.page.resolve(value) : value;
        draft.pieces[id] = items.map((item) => (column.type === "html" ? new Markup(item) : new Plain(item)));
        draft.isFound ||= items.length > 0;
      }
    }
    for (const key of this.filter.keys) {
      if (hasExpression(key)) await this.#compute(key, draft);
      record(draft, key, this.#take(key, draft, key.refinesClass ? (draft.pieces[key.id] ?? []) : context()));
    }
    return draft;
  }

  #take(key: KeyPlan, draft: Draft, context: Piece[], opener?: Piece): Taken {
    const onRelative = (): void => {
      if (!draft.relative?.includes(key.id)) draft.relative = [...(draft.relative ?? []), key.id];
    };
    const { clock, key: valueOf, computed, headers } = this.scopeOf(draft.values);
    const read = (reference: KeyReference): Value | undefined => {
      const relative = reference.filter === this.filter.id ? draft.relative : this.relativeAbove[reference.filter];
      if (relative?.includes(reference.key)) onRelative();
      return valueOf?.(reference);
    };
    const around = this.around(key);
    around.onRelative = onRelative;
    return takeKey(key, context, { clock, key: read, computed, headers }, around, opener);
  }

  #blank(): Draft {
    const values: Values = { _url: this.page.url || null };
    for (const { id } of this.filter.columns) values[id] = null;
    return { values, pieces: {}, isFound: false };
  }
}

function record(draft: Draft, { id }: KeyPlan, { value, pieces, isFound }: Taken): void {
  draft.values[id] = value;
  draft.pieces[id] = pieces;
  draft.isFound ||= isFound;
}

/** Plain JavaScript may return one row, or nothing. */
function asRows(output: unknown): Row[] {
  return output ? [output as Row] : [];
}

/** The pages' values as one array. */
function joinJson(texts: Scalar[], areArrays: boolean): string {
  const items = areArrays ? texts.map((text) => String(text).slice(1, -1)).filter(Boolean) : texts;
  return `[${items.join(",")}]`;
}

function toValue(raw: unknown, type: KeyType): Value {
  if (type === "json") return raw === undefined || raw === null ? null : JSON.stringify(raw);
  const toScalar = (item: unknown): Scalar => {
    if (item === undefined || item === null || item === "") return null;
    if (type === "boolean") return toBoolean((item as boolean | string).toString());
    if (typeof item === "number") return Number.isFinite(item) ? item : null;
    if (item instanceof Date) return item.toJSON();
    return typeof item === "object" ? JSON.stringify(item) : (item as string | boolean | bigint).toString();
  };
  return Array.isArray(raw) ? raw.map(toScalar) : toScalar(raw);
}
