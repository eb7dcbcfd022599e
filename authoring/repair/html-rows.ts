// Finds the elements that are today's rows.
import type { Element, ParentNode } from "domhandler";
import { descendantsOf, isElement } from "../../filters/html/nodes.ts";
import { NodePiece } from "../../filters/keys/piece.ts";
import { outlineOf } from "../../filters/outline/leaves.ts";
import { groupBy } from "../../filters/outline/runs.ts";
import { shareOf, spread } from "../samples.ts";
import { classesOf } from "../selectors/names.ts";
import { findRowSets } from "../selectors/row-sets.ts";
import { ancestorsOf, parentOf } from "../selectors/tree.ts";
import type { Workpiece } from "../trial/inputs.ts";
import { distinctTokens, eachToken, isShownOn, pagesOf, type Row, weightOf } from "./records.ts";
import { kinship, overlap, resemblance } from "./similarity.ts";

const MOST_PLACES_OF_A_TOKEN = 8;
const MOST_WRAPPERS = 3;

const pathOf = (element: Element): string => [element, ...ancestorsOf(element)].map(({ name }) => name).join();
const elementOf = ({ piece }: Row): Element | undefined =>
  piece instanceof NodePiece && isElement(piece.node) ? piece.node : undefined;

/** The texts and addresses of a tree, by where they are. */
class TokenIndex {
  readonly places = new Map<string, Element[]>();
  /** How many each element has in it. */
  readonly sizes = new Map<Element, number>();

  constructor(root: ParentNode, workpiece: Workpiece) {
    eachToken(root, workpiece, (token, holder) => {
      if (!isElement(holder)) return;
      (this.places.get(token) ?? this.places.set(token, []).get(token))?.push(holder);
      for (const element of [holder, ...ancestorsOf(holder)])
        this.sizes.set(element, (this.sizes.get(element) ?? 0) + 1);
    });
  }

  /** The elements that hold most of what tells a known row from the others, and little else. */
  holdersOf(tokens: string[], size: number): { element: Element; score: number }[] {
    const total = tokens.reduce((sum, token) => sum + weightOf(token), 0);
    const weights = new Map<Element, number>();
    for (const token of tokens) {
      const places = this.places.get(token)?.slice(0, MOST_PLACES_OF_A_TOKEN) ?? [];
      for (const element of new Set(places.flatMap((place) => [place, ...ancestorsOf(place)])))
        weights.set(element, (weights.get(element) ?? 0) + weightOf(token));
    }
    return [...weights]
      .filter(([, weight]) => weight >= Math.min(12, total))
      .map(([element, weight]) => ({
        element,
        score: weight / total - 0.15 * Math.abs(Math.log2((this.sizes.get(element) ?? 1) / size)),
      }))
      .filter(({ score }) => score >= 0.3);
  }
}

/** Sets of elements that may be the rows, the likeliest first: those around the known records, and those like them. */
export function rowsAroundKnown(root: ParentNode, workpiece: Workpiece, known: Row[]): Element[][] {
  const index = new TokenIndex(root, workpiece);
  const offers = [...distinctTokens(known)].map(([row, tokens]) => ({
    row,
    holders: index.holdersOf(tokens, Math.max(1, sizeOf(row))),
  }));
  // A record may also be in a teaser or a side bar. The list is where most of them are.
  const votes = new Map<string, number>();
  for (const { holders } of offers)
    for (const [path, some] of groupBy(holders, ({ element }) => pathOf(element)))
      votes.set(path, (votes.get(path) ?? 0) + Math.max(...some.map(({ score }) => score)) ** 2);
  const most = Math.max(...votes.values());
  const chosen = offers.flatMap(({ row, holders }) => {
    const worth = ({ element, score }: (typeof holders)[number]): number =>
      score + (0.3 * (votes.get(pathOf(element)) ?? 0)) / most + ancestorsOf(element).length / 10_000;
    const [best] = holders.sort((a, b) => worth(b) - worth(a));
    return best ? { row, ...best } : [];
  });
  const pathsBefore = new Set(known.flatMap((row) => elementOf(row) ?? []).map(pathOf)).size || 1;
  const groups = [...groupBy(chosen, ({ element }) => pathOf(element)).values()].sort((a, b) => b.length - a.length);
  const found = groups
    .filter((group, at) => at < pathsBefore && (at === 0 || group.some(({ score }) => score > 0.7)))
    .flat();

  const levels: { rows: Element[]; likeness: number }[] = [];
  const count = new Set(found.map(({ element }) => element)).size;
  let models = found.map(({ element }) => element);
  for (
    let level = 0;
    level <= MOST_WRAPPERS && count > 0 && new Set(models).size === count && models.length === found.length;
    level++
  ) {
    const rows = kinOf(models, root, workpiece, known);
    if (rows.length < (levels[0]?.rows.length ?? 0) / 2) break;
    const olds = found.map(({ row }) => elementOf(row));
    const likeness = olds.reduce(
      (sum, old, at) => sum + (old && models[at] ? resemblance(old, models[at]) : level / 10),
      0,
    );
    levels.push({ rows, likeness });
    models = models.flatMap((model) => parentOf(model) ?? []);
  }
  return levels.sort((a, b) => b.likeness - a.likeness).map(({ rows }) => rows);
}

function sizeOf(row: Row): number {
  const element = elementOf(row);
  let size = 0;
  if (element) eachToken(element, row.workpiece, () => size++);
  return size || row.tokens.size;
}

function buildOf(element: Element): Set<string> {
  const marks = (each: Element, prefix: string): string[] => [
    prefix + each.name,
    ...classesOf(each)
      .filter((name) => !/\d\d/.test(name))
      .map((name) => prefix + name),
  ];
  return new Set([...marks(element, "self "), ...descendantsOf(element).flatMap((each) => marks(each, ""))]);
}

/** The models, and the new records: elements that stand and are built as they are, and were not there beside the rows before. */
function kinOf(models: Element[], root: ParentNode, workpiece: Workpiece, known: Row[]): Element[] {
  const [paths, names, isModel] = [
    new Set(models.map(pathOf)),
    new Set(models.map(({ name }) => name)),
    new Set(models),
  ];
  const builds = spread(models, 20).map(buildOf);
  const placeOf = (element: Element): Set<string> =>
    new Set(ancestorsOf(element).flatMap((above, at) => classesOf(above).map((name) => `${at} ${name}`)));
  const [places, parents] = [spread(models, 20).map(placeOf), new Set(models.map(({ parent }) => parent))];
  const inRows = new Set(known.flatMap(({ tokens }) => [...tokens]));
  const before = known.every(elementOf) ? pagesOf(known) : [];
  return descendantsOf(root).filter((element) => {
    if (isModel.has(element)) return true;
    if (!names.has(element.name) || !paths.has(pathOf(element))) return false;
    const tokens: string[] = [];
    eachToken(element, workpiece, (token) => tokens.push(token));
    if (tokens.length === 0 || shareOf(tokens, (token) => !inRows.has(token) && isShownOn(before, token)) > 0.7)
      return false;
    const [build, place, isSibling] = [buildOf(element), placeOf(element), parents.has(element.parent)];
    const standsAlike =
      isSibling || places.some((other) => other.size + place.size === 0 || overlap(other, place) >= 0.6);
    const isNamedAlike = models.some(({ attribs }) => attribs.class === element.attribs.class);
    return standsAlike && (isNamedAlike || builds.some((other) => overlap(other, build) >= (isSibling ? 0.3 : 0.5)));
  });
}

/** For a list whose records are all new: the page's lists whose rows read most like the known ones. */
export function rowsLikeKnown(root: ParentNode, workpiece: Workpiece, known: Row[]): Element[][] {
  const olds = spread(known, 20).flatMap((row) => elementOf(row) ?? []);
  if (olds.length === 0) return [];
  const before = pagesOf(known);
  const tokensIn = (rows: Element[], page: Workpiece): string[] => {
    const tokens: string[] = [];
    for (const row of spread(rows, 8)) eachToken(row, page, (token) => tokens.push(token));
    return tokens;
  };
  const old = tokensIn(olds, (known[0] as Row).workpiece);
  const ratio = (a: number, b: number): number => Math.min(a, b) / Math.max(a, b, 1e-9);
  const perPage = known.length / before.length;
  return (
    findRowSets(outlineOf(root))
      .map(({ rows }) => rows.map(({ element }) => element))
      .map((rows) => ({ rows, tokens: tokensIn(rows, workpiece) }))
      // A list that was there before, beside the rows, is a menu or the like.
      .filter(({ tokens }) => shareOf([...new Set(tokens)], (token) => isShownOn(before, token)) < 0.7)
      .map(({ rows, tokens }) => ({
        rows,
        likeness:
          kinship(old, tokens) *
          ratio(old.length / Math.min(8, olds.length), tokens.length / Math.min(8, rows.length)) *
          ratio(rows.length, perPage) ** 0.3,
      }))
      .filter(({ likeness }) => likeness >= 0.55)
      .sort((a, b) => b.likeness - a.likeness)
      .slice(0, 2)
      .map(({ rows }) => rows)
  );
}
