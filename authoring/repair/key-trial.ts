import type { Element } from "domhandler";
import { asList, type Value } from "../../engine/values.ts";
import { NodePiece } from "../../filters/keys/piece.ts";
import { divideIntoRows, hasOpener } from "../../filters/keys/rows.ts";
import type { FilterPlan, KeyPlan, Steps } from "../../rdf/plan.ts";
import { shareOf, spread } from "../samples.ts";
import { fillOf, type Pair, type PresentRow, type Row, tidy, valueIn } from "./records.ts";
import type { Renames } from "./renames.ts";
import { essenceOf, kinship, resemblance, sameness } from "./similarity.ts";
import { elementRead, type Spot, spotsIn } from "./spots.ts";

const MOST_PAIRS = 30;
const MOST_ROWS = 40;

/** A filter's rows, then and now. */
export interface Comparison {
  filter: FilterPlan;
  known: Row[];
  present: PresentRow[];
  pairs: Pair[];
  renames: () => Renames;
}

export function isPositional({ attempts: [steps] }: KeyPlan): boolean {
  return /:nth-|:eq\(|preceding-sibling|\[\d/.test(JSON.stringify(steps?.select ?? ""));
}

/** Measures variants of one key against what is known of it. */
export class KeyTrial {
  /** The records that had a value, and those that had none. */
  readonly filled: Pair[];
  readonly empty: Pair[];
  /** Some of today's rows, new records among them. */
  readonly sample: PresentRow[];
  readonly fillBefore: number;
  readonly steps: Steps;
  readonly #rowNodes: Set<unknown>;
  readonly #essences = new Map<Row, string>();

  constructor(
    readonly comparison: Comparison,
    readonly key: KeyPlan,
  ) {
    const { pairs, present, known } = comparison;
    const hadValue = (pair: Pair): boolean => asList(pair.known.values[key.id]).length > 0;
    this.filled = spread(pairs.filter(hadValue), MOST_PAIRS);
    this.empty = spread(
      pairs.filter((pair) => !hadValue(pair)),
      MOST_PAIRS,
    );
    this.sample = spread(present, MOST_ROWS);
    this.fillBefore = fillOf(known, key.id);
    this.steps = key.attempts[0] ?? { replace: [] };
    this.#rowNodes = new Set(present.map(({ piece }) => piece instanceof NodePiece && piece.node));
  }

  /** The key as it stands was read with its rows, where a marker may have opened them. */
  read(key: KeyPlan, row: PresentRow): Value {
    return key === this.key ? (row.values[key.id] ?? null) : valueIn(row, this.comparison.filter, key);
  }

  /** The share of the known records in which it gives what it gave. It stops, with 0, once that must be under `least`. */
  agreement(key: KeyPlan, least = 0): number {
    const pairs = [...this.filled, ...this.empty];
    let [lost, lostOfFilled] = [0, 0];
    for (const [at, { known, present }] of pairs.entries()) {
      lost += 1 - sameness(this.essenceIn(known), essenceOf(this.read(key, present), key.type));
      if (at < this.filled.length) lostOfFilled = lost;
      if (1 - Math.max(lost / pairs.length, lostOfFilled / this.filled.length) < least) return 0;
    }
    return 1 - Math.max(lost / (pairs.length || 1), lostOfFilled / (this.filled.length || 1));
  }

  essenceIn(known: Row): string {
    const essence = this.#essences.get(known) ?? essenceOf(known.values[this.key.id], this.key.type);
    this.#essences.set(known, essence);
    return essence;
  }

  column(key: KeyPlan): Value[] {
    return this.sample.map((row) => this.read(key, row));
  }

  kinship(column: Value[]): number {
    return kinship(
      this.comparison.known.map(({ values }) => values[this.key.id] ?? null),
      column,
    );
  }

  /** The share of the known records in which it gives something else that the record already had: a neighbour's value. */
  strays(key: KeyPlan): number {
    const { filter } = this.comparison;
    const asText: KeyPlan = {
      ...key,
      type: key.type === "url" ? "url" : "text",
      attempts: key.attempts.map((steps) => ({ ...steps, replace: [] })),
    };
    const pairs = [...this.filled, ...this.empty].filter(({ known, present }) => {
      const essence = essenceOf(this.read(key, present), key.type);
      return essence !== "" && essence !== this.essenceIn(known);
    });
    return shareOf(pairs, ({ known, present }) => {
      const [text = ""] = String(asList(this.read(asText, present))[0] ?? "").split("\n");
      const value = this.read(key, present);
      // A row that a marker opens runs on into the next record.
      const next = this.comparison.present[this.comparison.present.indexOf(present) + 1];
      const follower = hasOpener(filter) ? this.comparison.pairs.find((pair) => pair.present === next) : undefined;
      if (follower?.known.values[key.id] === value) return true;
      return (
        known.tokens.has(tidy(text)) ||
        Object.values(known.values).includes(value) ||
        (text.length > 3 && Boolean(known.piece?.text.includes(text)))
      );
    });
  }

  /** Whether, as the first key, its markers would make several rows of a page that is one. */
  splitsPage(key: KeyPlan): boolean {
    const { filter, present } = this.comparison;
    if (filter.keys[0] !== this.key || filter.limit === 1) return false;
    return present.some(({ isPage, piece }) => isPage && divideIntoRows({ ...filter, keys: [key] }, piece).length > 1);
  }

  /** Whether it found something on the old pages too, which was then another field. */
  wasOther(key: KeyPlan): boolean {
    const rows = spread(this.comparison.known, MOST_PAIRS).filter((row): row is PresentRow => row.piece !== undefined);
    // A bare tag, like a position, names no field.
    const select = key.attempts[0]?.select;
    const isBare = select?.kind === "css" && /^\w+$/.test(select.selector);
    return (
      !isBare &&
      !isPositional(key) &&
      shareOf(rows, (row) => ![this.essenceIn(row), ""].includes(essenceOf(this.read(key, row), key.type))) >= 0.5
    );
  }

  spotsIn({ piece }: PresentRow): Spot[] {
    return spotsIn(piece, this.#rowNodes);
  }

  /** How much an element is like the one that the key read. */
  resemblance(
    element: Element | undefined,
    known = this.comparison.known.find(({ values }) => values[this.key.id] !== null),
  ): number {
    const old = element && known?.piece && elementRead(this.steps, known.piece);
    return old ? resemblance(old, element) : 0.5;
  }
}
