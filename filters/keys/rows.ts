import type { FilterPlan, KeyPlan, RowsPlan } from "../../rdf/plan.ts";
import { partOf } from "../html/source-text.ts";
import { limitOf } from "./key.ts";
import { findMarked, splitAtMarker, textFor } from "./markers.ts";
import { JsonPiece, type Piece } from "./piece.ts";
import { cut, globalRegex, groupsOf, select } from "./steps.ts";
import { type TableListener, tableRows } from "./table-rows.ts";

/** The part of the input from which all the keys of one row are taken. */
export interface RowContext {
  piece: Piece;
  /** The first key's match, where that opened the row. */
  opener?: Piece;
  /** On the first such row: the input before it, and the input up to its end. */
  earlier?: { before: Piece; including: Piece };
}

/** Whether the matches of the first key's markers open the rows. */
export function hasOpener({ rows, keys: [first], class: plugin }: FilterPlan): boolean {
  if (rows || plugin || !first || limitOf(first) > 1) return false;
  const [steps] = first.attempts;
  return steps?.cut !== undefined && !steps.select && steps.regex === undefined;
}

export function divideIntoRows(filter: FilterPlan, input: Piece, listener: TableListener = {}): RowContext[] {
  if (filter.rows) return byRows(filter.rows, input, filter.keys, listener).map((piece) => ({ piece }));
  const [first] = filter.keys;
  const readsOneValue = (key: KeyPlan): boolean => limitOf(key) === 1 && key.attempts[0]?.select?.kind === "json";
  if (filter.keys.some(readsOneValue) && input.jsonValues.length > 1)
    return input.jsonValues.map((line) => ({ piece: new JsonPiece(line) }));
  const markers = first?.attempts[0]?.cut;
  if (!first || !markers || !hasOpener(filter)) return [{ piece: input }];
  const text = textFor(markers, input);
  const partAt = (start: number, end?: number): Piece => input.part(partOf(text, start, end));
  const matches = findMarked(text, markers);
  // With no match there is no row, unless the key has another way to a value.
  if (matches.length === 0) return first.attempts.length > 1 ? [{ piece: input }] : [];
  return matches.map(({ start, valueStart, valueEnd }, index) => {
    const end = matches[index + 1]?.start;
    const context = {
      piece: partAt(start, end),
      opener: partAt(valueStart, valueEnd),
    };
    if (index > 0) return context;
    const including = end === undefined ? input : partAt(0, end);
    return { ...context, earlier: { before: partAt(0, start), including } };
  });
}

function byRows(plan: RowsPlan, input: Piece, keys: KeyPlan[], listener: TableListener): Piece[] {
  const { select: selector, cut: markers, regex, csv, table } = plan;
  if (markers?.start !== undefined && markers.end === undefined && !selector && !csv && regex === undefined)
    return splitAtMarker(input.source, markers.start).map((part) => input.part(part));
  let pieces = markers ? cut(input, markers, Infinity) : [input];
  if (selector) pieces = pieces.flatMap((piece) => select(piece, selector, Infinity));
  if (csv || table) pieces = tableRows(plan, pieces, keys, listener);
  return regex === undefined ? pieces : pieces.flatMap((piece) => byRegex(piece, regex));
}

/** A lone group is the row. Several are the values that its keys are after, so the row is then the whole match. */
function byRegex(piece: Piece, pattern: string): Piece[] {
  return Array.from(piece.source.matchAll(globalRegex(pattern)), (found) => {
    const [group = found[0], ...others] = groupsOf(found);
    return piece.part(others.length > 0 ? found[0] : group);
  });
}
