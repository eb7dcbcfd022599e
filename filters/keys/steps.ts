import { memoize } from "../../engine/lazy.ts";
import type { Json } from "../../engine/values.ts";
import type { Markers, Selector } from "../../rdf/plan.ts";
import { compileRegex } from "../../rdf/regex.ts";
import { attributeOf, selectCss } from "../html/css.ts";
import { isElement } from "../html/nodes.ts";
import { sourceOf } from "../html/pictures.ts";
import { partOf } from "../html/source-text.ts";
import { TableRow } from "./cells.ts";
import { selectJson } from "./json.ts";
import { findMarked, textFor } from "./markers.ts";
import { baseAt, JsonPiece, NodePiece, type Piece, Plain } from "./piece.ts";
import { selectXPath } from "./xpath.ts";

export const globalRegex = memoize((pattern) => compileRegex(pattern, "g"));
export const regexOf = memoize((pattern) => compileRegex(pattern));

export function select(piece: Piece, selector: Selector, limit: number): Piece[] {
  if (selector.kind === "json") {
    const cell = piece instanceof TableRow && piece.cellAt(selector.path);
    if (cell) return [cell];
    const { path } = selector;
    const matchesIn = (json: Json): Json[] => {
      const found = selectJson(path, json);
      // Asked for every match, `$.tags` means the same as `$.tags[*]`.
      const [only] = found;
      return limit > 1 && found.length === 1 && Array.isArray(only) && !/[*?]|\.\.|:/.test(path) ? only : found;
    };
    const values = piece.jsonValues;
    // A line of JSON Lines is one value, even if it is an array.
    const items =
      values.length === 1 ? matchesIn(values[0] ?? null) : path === "$" ? values : values.flatMap(matchesIn);
    return items.slice(0, limit).map((value) => new JsonPiece(value));
  }
  const { node, tree } = selector.kind === "css" ? piece.anchorFor(selector.selector) : piece.anchor;
  if (selector.kind === "xpath") return selectXPath(selector.expression, node, tree, limit);
  const { attribute } = selector;
  if (attribute === undefined)
    return selectCss(selector.selector, node, tree.isXml, limit).map((element) => new NodePiece(element, tree));
  const own = isElement(node) ? [node] : node.children.filter(isElement).slice(0, 1);
  // `a@href` means the first link that has an address, not a named anchor before it.
  const pieces: Piece[] = [];
  for (const element of selector.selector ? selectCss(selector.selector, node, tree.isXml) : own) {
    const written = attributeOf(element, attribute);
    // A lazy picture's inline placeholder is no address.
    const value = attribute === "src" && /^(data:|$)/.test(written ?? "") ? sourceOf(element, tree) : written;
    if (value !== undefined && pieces.push(new Plain(value, baseAt(element, tree))) >= limit) break;
  }
  return pieces;
}

export function cut(piece: Piece, markers: Markers, limit: number): Piece[] {
  const text = textFor(markers, piece);
  return findMarked(text, markers, limit).map(({ valueStart, valueEnd }) =>
    piece.part(partOf(text, valueStart, valueEnd)),
  );
}

/** Each match's first group. Of alternatives with a group each, only one takes part. */
export function match(piece: Piece, pattern: string, limit: number): Piece[] {
  const found: Piece[] = [];
  for (const each of piece.source.matchAll(globalRegex(pattern))) {
    if (found.push(piece.part(each.length > 1 ? (groupsOf(each)[0] ?? "") : each[0])) >= limit) break;
  }
  return found;
}

/** The groups that took part in a match. */
export function groupsOf(found: RegExpExecArray): string[] {
  return found.slice(1).filter((group: string | undefined) => group !== undefined);
}

/** A value that has elements to remove is markup, even if it came from JSON and this one has none. */
export function without(piece: Piece, selector: string): Piece {
  const inner = (piece instanceof NodePiece ? piece.content : undefined) ?? piece;
  const { node, tree } = inner.anchor;
  const removed = selectCss(selector, node, tree.isXml);
  return removed.length > 0 || piece instanceof JsonPiece ? new NodePiece(node, tree, new Set(removed)) : piece;
}
