// Other ways for a filter to divide today's pages into rows.
import type { Element } from "domhandler";
import { selectCss } from "../../filters/html/css.ts";
import { SourceElement } from "../../filters/html/nodes.ts";
import { selectJson, textOfJson } from "../../filters/keys/json.ts";
import { findMarked } from "../../filters/keys/markers.ts";
import { NodePiece, type Piece } from "../../filters/keys/piece.ts";
import { divideIntoRows, hasOpener } from "../../filters/keys/rows.ts";
import { cut } from "../../filters/keys/steps.ts";
import type { FilterPlan, Markers, RowsPlan } from "../../rdf/plan.ts";
import { isJson } from "../explain/elsewhere.ts";
import { shareOf } from "../samples.ts";
import { isObject, valuesIn } from "../selectors/json.ts";
import { rowsSelector } from "../selectors/rows.ts";
import type { Workpiece } from "../trial/inputs.ts";
import { cssToXPath } from "./css-to-xpath.ts";
import { rowsAroundKnown, rowsLikeKnown } from "./html-rows.ts";
import { markersAround } from "./markers.ts";
import { distinctTokens, type Row, tidy } from "./records.ts";
import type { Renames } from "./renames.ts";
import { loosened, renamed } from "./steps.ts";

const MOST_JSON_LISTS = 4;
const MOST_OPENERS = 4;

export interface Search {
  filter: FilterPlan;
  known: Row[];
  today: Workpiece[];
  renames: () => Renames;
}

/** The smallest changes come first. */
export function* layoutsFor(search: Search): Generator<FilterPlan> {
  const { filter, known, today, renames } = search;
  const withRows = (rows: Partial<RowsPlan>): FilterPlan => ({ ...filter, rows: { csv: false, ...rows } });
  const [opener] = hasOpener(filter) ? filter.keys : [];
  const withOpener = (markers: Markers | undefined): FilterPlan => ({
    ...filter,
    keys: filter.keys.map((key) =>
      key === opener
        ? { ...key, attempts: key.attempts.map((steps, at) => (at === 0 ? { ...steps, cut: markers } : steps)) }
        : key,
    ),
  });
  if (filter.rows) yield* [renamed(filter.rows, renames())].flatMap((rows) => [rows, loosened(rows)]).map(withRows);
  else if (opener?.attempts[0]) yield withOpener(renamed(opener.attempts[0], renames()).cut);
  // Keys that read columns by name would find nothing in rows of another kind.
  if (filter.rows?.table) return;

  // The input with the most known records in it speaks for all.
  const tokens = [...distinctTokens(known).values()].flatMap((own) =>
    own
      .filter((token) => !/^https?:/.test(token))
      .sort((a, b) => b.length - a.length)
      .slice(0, 1),
  );
  const [best] = today
    .flatMap((workpiece) =>
      workpiece
        .inputsOf(filter)
        .slice(0, 10)
        .map((input) => ({ workpiece, input, share: shareOf(tokens, (token) => input.source.includes(token)) })),
    )
    .sort((a, b) => b.share - a.share);
  if (!best) return;
  const { workpiece, input } = best;
  if (isJson(input) || filter.rows?.select?.kind === "json") {
    for (const rows of jsonRows(input, filter.rows?.cut, known)) yield withRows(rows);
    if (isJson(input)) return;
  }
  const { node, tree } = input.anchor;
  const around = rowsAroundKnown(node, workpiece, known);
  if (opener) for (const markers of openersIn(input.source, search).slice(0, MOST_OPENERS)) yield withOpener(markers);
  for (const rows of around.length > 0 ? around : rowsLikeKnown(node, workpiece, known)) {
    const { css, matches } = rowsSelector(rows, tree.isXml) ?? {};
    if (css === undefined || !matches) continue;
    const xpaths =
      filter.rows?.select?.kind === "xpath"
        ? [false, true].flatMap((isStrict) => cssToXPath(css, "", isStrict) ?? [])
        : [];
    const sameRows = [
      ...xpaths.map((expression) => ({ select: { kind: "xpath" as const, expression } })),
      ...(filter.rows && !filter.rows.select ? markedRows(matches, input.source) : []),
    ];
    const own = sameRows.map(withRows).find((other) => divideIntoRows(other, input).length === matches.length);
    if (own) yield own;
    yield withRows({ select: { kind: "css", selector: css } });
  }
}

function markedRows([first]: Element[], source: string): Partial<RowsPlan>[] {
  if (!(first instanceof SourceElement)) return [];
  return markersAround(source, first.innerStart, first.innerEnd)
    .filter(({ cut: { start = "", end } }) => start.lastIndexOf("<") === 0 && end === `</${first.name}>`)
    .map(({ cut: markers }) => ({ cut: markers }));
}

/** Markers for the first key, by how many of its known values they find, and how little else. */
function openersIn(source: string, { filter, known }: Search): Markers[] {
  const old = filter.keys[0]?.attempts[0]?.cut ?? {};
  const written = (text: string, markers: Markers): string[] =>
    findMarked(text, markers, 2000).map(({ valueStart, valueEnd }) => text.slice(valueStart, valueEnd).trim());
  const values = known
    .flatMap(({ piece }) => (piece ? written(piece.source, old).slice(0, 1) : []))
    .filter((value) => value && source.includes(value));
  const essences = new Set(values);
  const expected = known.length / new Set(known.map((row) => row.workpiece)).size;
  const candidates = values.slice(0, 2).flatMap((value) => {
    const places = [source.indexOf(value), source.indexOf(value, source.indexOf(value) + 1), source.lastIndexOf(value)];
    return [...new Set(places)]
      .filter((at) => at >= 0)
      .flatMap((at) => markersAround(source, at, at + value.length, old));
  });
  return candidates
    .map(({ cut: markers, cost }) => {
      const found = written(source, markers);
      const recall = new Set(found.filter((value) => essences.has(value))).size / essences.size;
      return {
        markers,
        recall,
        price: cost + 20 * (1 - recall) + 6 * Math.abs(Math.log2((found.length + 1) / (expected + 1))),
      };
    })
    .filter(({ recall }) => recall >= 0.8)
    .sort((a, b) => a.price - b.price)
    .map(({ markers }) => markers);
}

/** The lists of a JSON document, or of those in a page's scripts, by how much of the known records they hold. */
function jsonRows(input: Piece, markers: Markers | undefined, known: Row[]): Partial<RowsPlan>[] {
  const documents: { cut?: Markers; piece: Piece }[] = isJson(input)
    ? [{ piece: input }]
    : markers
      ? cut(input, markers, 1).map((piece) => ({ cut: markers, piece }))
      : [];
  if (!documents.some(({ piece }) => piece.json !== undefined)) {
    const { node, tree } = input.anchor;
    for (const script of selectCss("script", node, false)) {
      const { source } = new NodePiece(script, tree);
      const leads = Array.from(source.matchAll(/[\w$.]+\s*=(?=\s*[[{])/g), ([lead]) => lead).slice(0, 20);
      const tag =
        script instanceof SourceElement && /^\s*[[{]/.test(source)
          ? [tree.source.slice(script.outerStart, script.innerStart)]
          : [];
      for (const start of [...tag, ...leads])
        documents.push(...cut(input, { start }, 1).map((piece) => ({ cut: { start }, piece })));
    }
  }
  const tokens = new Set(known.flatMap((row) => [...row.tokens]));
  return documents
    .flatMap(({ cut: own, piece }) => {
      const values = valuesIn(piece.json ?? null);
      const paths = new Set(
        values
          .flatMap(({ path, value }) =>
            isObject(value) ? [path, path.replace(/(\.[^.[]+|\['[^']*'\])$/, ".*")] : path,
          )
          .filter((path) => /\*\]?$/.test(path)),
      );
      return [...paths].slice(0, 200).map((path) => {
        const items = selectJson(path, piece.json ?? null);
        const held = items.filter((item) =>
          valuesIn(item).some(({ value }) => typeof value !== "object" && tokens.has(tidy(textOfJson(value)))),
        ).length;
        return {
          rows: { cut: own, select: { kind: "json" as const, path } },
          worth: held + (items.filter(isObject).length / (items.length + 1)) * (path.endsWith("]") ? 1 : 0.5),
        };
      });
    })
    .sort((a, b) => b.worth - a.worth)
    .slice(0, MOST_JSON_LISTS)
    .map(({ rows }) => rows);
}
