import type { FilterPlan, KeyPlan, RowsPlan } from "../../rdf/plan.ts";
import { readCsv } from "./csv.ts";
import { findMarked } from "./markers.ts";
import { JsonPiece, type Piece } from "./piece.ts";
import { cut, match, select } from "./steps.ts";

/** The part of the input from which all the keys of one row are taken. */
export interface RowContext {
  piece: Piece;
  /** The first key's match, where that opened the row. */
  opener?: Piece;
  /** The input before the first such match, on the first row. */
  before?: Piece;
}

export function divideIntoRows(filter: FilterPlan, input: Piece): RowContext[] {
  if (filter.rows) return byRows(filter.rows, input, filter.keys).map((piece) => ({ piece }));
  const [first] = filter.keys;
  const [steps] = first?.attempts ?? [];
  const opensRows =
    first && !filter.class && !first.array && first.join === undefined && !steps?.select && steps?.regex === undefined;
  if (!opensRows || !steps?.cut) return [{ piece: input }];
  const { source } = input;
  const matches = findMarked(source, steps.cut);
  // With no match there is no row, unless the key has another way to a value.
  if (matches.length === 0) return first.attempts.length > 1 ? [{ piece: input }] : [];
  return matches.map(({ start, valueStart, valueEnd }, index) => ({
    piece: input.part(source.slice(start, matches[index + 1]?.start)),
    opener: input.part(source.slice(valueStart, valueEnd)),
    before: index === 0 ? input.part(source.slice(0, start)) : undefined,
  }));
}

function byRows({ select: selector, cut: markers, regex, csv }: RowsPlan, input: Piece, keys: KeyPlan[]): Piece[] {
  let pieces = markers ? cut(input, markers, Infinity) : [input];
  if (selector) pieces = pieces.flatMap((piece) => select(piece, selector, Infinity));
  if (csv)
    pieces = pieces.flatMap((piece) => readCsv(piece.source, columnsReadBy(keys)).map((row) => new JsonPiece(row)));
  return regex === undefined ? pieces : pieces.flatMap((piece) => match(piece, regex, Infinity));
}

function columnsReadBy(keys: KeyPlan[]): string[] {
  return keys
    .flatMap(({ attempts }) => attempts)
    .flatMap(({ select: selector }) => {
      const member = selector?.kind === "json" ? /^\$(?:\.([^.[]+)|\[["'](.+)["']\])$/.exec(selector.path) : null;
      return member?.[1] ?? member?.[2] ?? [];
    });
}
