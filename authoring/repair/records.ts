// The rows of a filter on some pages, each with the texts by which it can be known again.
import type { ParentNode } from "domhandler";
import { asList, type Value, type Values } from "../../engine/values.ts";
import { withoutFragment } from "../../engine/web/address.ts";
import { isElement, isText, walk } from "../../filters/html/nodes.ts";
import { UNSEEN } from "../../filters/html/text.ts";
import { textOfJson } from "../../filters/keys/json.ts";
import { takeKey } from "../../filters/keys/key.ts";
import { JsonPiece, Markup, NodePiece, type Piece } from "../../filters/keys/piece.ts";
import { divideIntoRows } from "../../filters/keys/rows.ts";
import type { FilterPlan, KeyPlan } from "../../rdf/plan.ts";
import { isJson } from "../explain/elsewhere.ts";
import { shareOf } from "../samples.ts";
import { valuesIn } from "../selectors/json.ts";
import type { Workpiece } from "../trial/inputs.ts";

export interface Row {
  workpiece: Workpiece;
  /** None for a row of which only the values are left, since the rule no longer finds it on its old page. */
  piece: Piece | undefined;
  /** It is a whole page, and is known again by its address. */
  isPage: boolean;
  values: Values;
  /** Its texts and addresses. */
  tokens: Set<string>;
}

export type PresentRow = Row & { piece: Piece };

/** A page on which the rule worked, with the rows that it gave then. */
export interface Keepsake {
  workpiece: Workpiece;
  rows: Values[];
}

const MOST_ROWS = 400;
const HEAVIEST_TOKEN = 30;
/** The share of what told a row from the others that must be found again. */
const LEAST_KEPT = 0.4;

export const tidy = (text: string): string => text.replace(/\s+/g, " ").trim();
export const weightOf = (token: string): number => Math.min(HEAVIEST_TOKEN, Buffer.byteLength(token));
export const fillOf = (rows: Row[], key: string): number =>
  shareOf(rows, ({ values }) => asList(values[key]).length > 0);

/** Tells each text and address in a node, with the element that it is directly in. */
export function eachToken(
  root: ParentNode,
  { page }: Workpiece,
  tell: (token: string, holder: ParentNode) => void,
): void {
  const tellAddress = (node: ParentNode): void => {
    const link = isElement(node) ? (node.attribs.href ?? node.attribs.src) : undefined;
    if (link && !link.startsWith("data:")) tell(page.resolve(link) ?? link, node);
  };
  tellAddress(root);
  walk(root, (node) => {
    if (isText(node) && node.parent && /[\p{L}\p{N}]/u.test(node.data)) tell(tidy(node.data), node.parent);
    if (!isElement(node) || UNSEEN.has(node.name)) return false;
    tellAddress(node);
    return true;
  });
}

function tokensOf(piece: Piece, workpiece: Workpiece): Set<string> {
  if (piece instanceof JsonPiece)
    return new Set(
      valuesIn(piece.value).flatMap(({ value }) => (typeof value === "object" ? [] : tidy(textOfJson(value)))),
    );
  const tokens = new Set<string>();
  // Markers often cut into a tag.
  const whole = piece instanceof NodePiece ? piece : new Markup(piece.source.replace(/^(?=[^<>]*>)/, "<i "));
  eachToken(whole.anchor.node, workpiece, (token) => tokens.add(token));
  return tokens;
}

const shown = new WeakMap<Workpiece, Set<string>>();

/** Whether some of the pages shows a token. What only its scripts hold does not count. */
export function isShownOn(workpieces: Workpiece[], token: string): boolean {
  return workpieces.some((workpiece) => {
    if (!shown.has(workpiece)) {
      const { piece } = workpiece.page;
      const tokens = isJson(piece)
        ? tokensOf(new JsonPiece(piece.json ?? null), workpiece)
        : tokensOf(new NodePiece(piece.anchor.node, piece.anchor.tree), workpiece);
      shown.set(workpiece, tokens);
    }
    return shown.get(workpiece)?.has(token);
  });
}

export const pagesOf = (rows: Row[]): Workpiece[] => [...new Set(rows.map(({ workpiece }) => workpiece))];

const valueTokens = (values: Values): string[] =>
  Object.entries(values).flatMap(([id, value]) =>
    id === "_url" ? [] : asList(value).flatMap((item) => String(item).split("\n").map(tidy)),
  );

/** Every context of a filter, before any is dropped. */
export function rowsOn(workpiece: Workpiece, filter: FilterPlan): PresentRow[] {
  const own = {
    ...filter,
    keys: filter.keys.filter(({ refinesClass }) => !refinesClass).map((key) => ({ ...key, default: undefined })),
  };
  return workpiece
    .inputsOf(filter)
    .flatMap((input) => {
      const contexts = divideIntoRows(filter, input).slice(0, MOST_ROWS);
      const drafts = workpiece.makerFor(own).fromKeys(contexts);
      return contexts.map(({ piece, opener }, at): PresentRow => {
        const values = drafts[at]?.values ?? {};
        const isPage =
          piece === workpiece.page.piece ||
          (opener !== undefined && (contexts.length === 1 || filter.limit === 1) && input === workpiece.page.piece);
        // A context that a marker opens runs on into the next record, or to the end of the page.
        const tokens = isPage ? new Set<string>() : opener ? new Set(valueTokens(values)) : tokensOf(piece, workpiece);
        return { workpiece, piece: isPage ? input : piece, isPage, values, tokens };
      });
    })
    .filter((row, at) => at < (row.isPage ? 1 : MOST_ROWS));
}

/** What the rule finds on an old page. If it has been edited since and finds less, the rows that were kept with the page. */
export function knownRowsOn({ workpiece, rows }: Keepsake, filter: FilterPlan): Row[] {
  const found = rowsOn(workpiece, filter).filter(({ values }) => valueTokens(values).length > 0);
  const isLost = ({ id, default: fallback, refinesClass }: KeyPlan): boolean =>
    !fallback && !refinesClass && fillOf(found, id) === 0 && rows.some((values) => asList(values[id]).length > 0);
  if (!filter.keys.some(isLost)) return found;
  const isPage = !filter.rows && rows.length === 1 && workpiece.specimen.readers.includes(filter.id);
  return rows.map((values) => ({ workpiece, piece: undefined, isPage, values, tokens: new Set(valueTokens(values)) }));
}

/** What a key gives in a row, as a run would take it, but without its default. */
export function valueIn(
  { workpiece, piece, values }: PresentRow,
  filter: FilterPlan,
  key: KeyPlan,
  matched?: Piece,
): Value {
  const maker = workpiece.makerFor(filter);
  return takeKey({ ...key, default: undefined }, [piece], maker.scopeOf(values), maker.around(key), matched).value;
}

/** For each row, the tokens that no other row has. */
export function distinctTokens(rows: Row[]): Map<Row, string[]> {
  const counts = new Map<string, number>();
  for (const { tokens } of rows) for (const token of tokens) counts.set(token, (counts.get(token) ?? 0) + 1);
  return new Map(rows.map((row) => [row, [...row.tokens].filter((token) => counts.get(token) === 1)]));
}

/** One record, then and now. */
export interface Pair {
  known: Row;
  present: PresentRow;
}

/** Decides between two rows with the same texts, as on a page that shows its list twice. */
function sameValues(a: Row, b: Row): number {
  return Object.keys(a.values).filter((id) => a.values[id] === b.values[id]).length;
}

export function pairUp(known: Row[], present: PresentRow[]): Pair[] {
  const addressOf = ({ workpiece }: Row): string => withoutFragment(workpiece.specimen.asked ?? workpiece.page.url);
  const holders = new Map<string, PresentRow[]>();
  for (const row of present)
    for (const token of new Set([...row.tokens, ...valueTokens(row.values)]))
      holders.set(token, [...(holders.get(token) ?? []).slice(0, 5), row]);
  const offers = [...distinctTokens(known)].flatMap(([row, tokens]) => {
    if (row.isPage)
      return present
        .filter((other) => other.isPage && addressOf(other) === addressOf(row))
        .map((other) => ({ known: row, present: other, share: 1 }));
    const total = tokens.reduce((sum, token) => sum + weightOf(token), 0);
    const kept = new Map<PresentRow, number>();
    for (const token of tokens)
      for (const other of holders.get(token) ?? []) kept.set(other, (kept.get(other) ?? 0) + weightOf(token));
    // A rank or a day passes from one record to another, so they alone are not enough.
    return [...kept]
      .filter(([, weight]) => weight >= total * LEAST_KEPT && (weight === total ? weight >= 3 : weight >= 12))
      .map(([other, weight]) => ({
        known: row,
        present: other,
        share: weight / total + sameValues(row, other) / 1000,
      }));
  });
  const taken = new Set<Row>();
  return offers
    .sort((a, b) => b.share - a.share)
    .filter(
      (offer) => !taken.has(offer.known) && !taken.has(offer.present) && taken.add(offer.known).add(offer.present),
    );
}
