import { memoize } from "../../engine/lazy.ts";
import type { Markers } from "../../rdf/plan.ts";
import { escapeRegex } from "../../rdf/regex.ts";
import { lengthIn, type SourceText } from "../html/source-text.ts";
import type { Piece } from "./piece.ts";

export interface MarkerMatch {
  /** Where the start marker begins. */
  start: number;
  valueStart: number;
  valueEnd: number;
}

/** The literal stretches of a marker, between its `(*)`s. One with a line break needs a pattern, to match CRLF too. */
const piecesOf = memoize((marker): (string | RegExp)[] =>
  marker
    .split("(*)")
    .filter((piece) => piece !== "")
    .map((piece) => (piece.includes("\n") ? new RegExp(escapeRegex(piece).replace(/\r?\n/g, "\\r?\\n"), "g") : piece)),
);

/**
 * Taking each piece at its first occurrence gives the leftmost, shortest match. If that fails no later start can
 * succeed, so nothing is ever tried twice and the time is linear, which a regex with `.*?` would not be.
 */
function find(text: SourceText, pieces: (string | RegExp)[], from: number): { start: number; end: number } | undefined {
  let [start, end] = [-1, from];
  for (const piece of pieces) {
    let at: number;
    if (typeof piece === "string") {
      at = text.indexOf(piece, end);
      end = at + lengthIn(text, piece);
    } else {
      piece.lastIndex = end;
      at = piece.exec(text as string)?.index ?? -1;
      end = piece.lastIndex;
    }
    if (at < 0) return undefined;
    if (start < 0) start = at;
  }
  return { start: start < 0 ? from : start, end };
}

/** What to look for markers in: a piece's bytes will do, unless a marker needs a pattern. */
export function textFor({ start = "", end = "" }: Markers, piece: Piece): SourceText {
  return start.includes("\n") || end.includes("\n") ? piece.source : piece.undecoded;
}

export function findMarked(text: SourceText, { start = "", end = "" }: Markers, limit = Infinity): MarkerMatch[] {
  const [opening, closing] = [piecesOf(start), piecesOf(end)];
  // With start="<li>" and end="<", the end of one value may be the beginning of the next marker.
  const mayOverlap = start !== end && start.startsWith(end);
  const matches: MarkerMatch[] = [];
  for (let from = 0; matches.length < limit;) {
    const opened = find(text, opening, from);
    const closed =
      opened && (closing.length > 0 ? find(text, closing, opened.end) : { start: text.length, end: text.length });
    if (!opened || !closed) break;
    matches.push({ start: opened.start, valueStart: opened.end, valueEnd: closed.start });
    if (opening.length === 0) break;
    from = mayOverlap ? closed.start : closed.end;
  }
  return matches;
}

/** What follows each occurrence of a marker, up to the next one. */
export function splitAtMarker(text: string, marker: string): string[] {
  const pieces = piecesOf(marker);
  if (pieces.length === 0) return [text];
  const parts: string[] = [];
  for (let opened = find(text, pieces, 0); opened;) {
    const next = find(text, pieces, opened.end);
    parts.push(text.slice(opened.end, next?.start));
    opened = next;
  }
  return parts;
}
