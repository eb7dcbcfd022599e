// The selector for `<rows>`: one that matches a given set of elements and nothing else.
import { compile } from "css-select";
import type { AnyNode, Element, ParentNode } from "domhandler";
import { selectCss } from "../../filters/html/css.ts";
import { descendantsOf } from "../../filters/html/nodes.ts";
import { groupBy } from "../../filters/outline/runs.ts";
import { spread } from "../samples.ts";
import { byCost, positionOf, type Trait, traitsOf } from "./traits.ts";
import { ancestorsOf, childrenOf, parentOf, rootOf } from "./tree.ts";

export interface RowsSelector {
  css: string;
  /** What it matches, in page order: the given rows, unless no selector tells them from their surroundings. */
  matches: Element[];
}

interface Attempt extends Trait {
  matches: Element[];
  price: number;
}

/** What a row too many or too few costs, in the units of a trait's cost, and the same for the share of such rows. */
const [ERROR_COST, ERROR_SHARE_COST] = [6, 100];
const BEAM = 5;

/** The traits that nearly all the rows have somewhere among the elements that `related` gives. */
function sharedTraits(rows: Element[], related: (row: Element) => Element[], share = 0.9): Trait[] {
  const sample = spread(rows, 24);
  const traits = sample.flatMap((row) => {
    const all = related(row).flatMap((each, at) =>
      traitsOf(each).map(({ css, cost }) => ({ css, cost: cost + Math.min(at, 10) / 20 })),
    );
    return [...groupBy(all, ({ css }) => css).values()].flatMap(([first]) => first ?? []);
  });
  const shared = [...groupBy(traits, ({ css }) => css).values()].filter(
    ({ length }) => length >= sample.length * share,
  );
  return shared.flatMap(([first]) => first ?? []).sort(byCost);
}

/** What may stand before a selector of the rows: their parent, an ancestor, or the whole way down to them. */
function scopesOf(rows: Element[], root: ParentNode): Trait[] {
  const above = (row: Element): Element[] => ancestorsOf(row, root);
  const at = (level: number): Trait[] => sharedTraits(rows, (row) => above(row).slice(level, level + 1)).slice(0, 5);
  const scopes = [
    ...sharedTraits(rows, above)
      .slice(0, 30)
      .map(({ css, cost }) => ({ css: `${css} `, cost })),
    ...at(0).map(({ css, cost }) => ({ css: `${css} > `, cost: cost - 0.1 })),
  ];
  let path: Trait = { css: "", cost: 0 };
  let counted = path;
  for (const [level, ancestor] of (rows[0] ? above(rows[0]) : []).slice(0, 30).entries()) {
    const traits = at(level);
    for (const { css, cost } of level > 0 ? traits : [])
      for (const tail of [path, counted]) scopes.push({ css: `${css} > ${tail.css}`, cost: cost + tail.cost });
    const step = traits[0] ?? { css: "*", cost: 4 };
    const position = positionOf(ancestor);
    const needsPosition =
      childrenOf(ancestor.parent).some((other) => other !== ancestor && other.name === ancestor.name) &&
      rows.every((row) => above(row)[level] === ancestor);
    path = { css: `${step.css} > ${path.css}`, cost: path.cost + 1.5 };
    counted = {
      css: `${(needsPosition ? position : step).css} > ${counted.css}`,
      cost: counted.cost + (needsPosition ? position.cost : 1.5),
    };
    if (needsPosition) scopes.push(counted);
  }
  return scopes;
}

/** What may follow a selector to leave out headers, dividers and advertisements among the rows. */
function conditionsOf(rows: Element[], extras: Element[]): Trait[] {
  const inside = (row: Element): Element[] => descendantsOf(row).slice(0, 40);
  const wrap = (traits: Trait[], write: (css: string) => string, extra: number): Trait[] =>
    traits.slice(0, 14).map(({ css, cost }) => ({ css: write(css), cost: Math.min(cost, 7) + extra }));
  return [
    ...wrap(sharedTraits(rows, inside), (css) => `:has(${css})`, 0),
    ...wrap(sharedTraits(rows, childrenOf), (css) => `:has(> ${css})`, 0.5),
    ...wrap(
      sharedTraits(extras, (extra) => [extra], 0.3).filter(({ css }) => !css.startsWith("#")),
      (css) => `:not(${css})`,
      0.2,
    ),
    ...wrap(sharedTraits(extras, inside, 0.3), (css) => `:not(:has(${css}))`, 1.5),
    // What sets a header apart is safer than a part that the next page's rows may lack.
    { css: ":has(td)", cost: 1 },
    { css: ":has(td + td)", cost: 1.8 },
    { css: ":not(:first-child)", cost: 5 },
    { css: ":not(:last-child)", cost: 6 },
  ];
}

/** The most stable selector that matches these elements, which are in one tree, and as few others as can be. */
export function rowsSelector(rows: Element[], isXml = false): RowsSelector | undefined {
  const [first] = rows;
  if (!first) return undefined;
  const root = rootOf(first);
  const wanted = new Set(rows);
  const attempt = (css: string, cost: number, pool: Element[]): Attempt => {
    const matches = pool.filter(compile<AnyNode, Element>(css, { xmlMode: isXml }));
    const hits = matches.filter((match) => wanted.has(match)).length;
    const errors = matches.length - hits + (rows.length - hits) * 2;
    // A bare tag is right on this page by luck: the next page may have another list.
    const isBare =
      /^\w+(?::|$)/.test(css) &&
      !/[ .#[]|^(?:article|item|entry)\b/.test(css.replace(/:.*/, "")) &&
      !/ [>\w]/.test(css.replace(/\(.*\)/, ""));
    const price = cost + (isBare ? 4.5 : 0) + (errors > 0 ? ERROR_COST + (ERROR_SHARE_COST * errors) / rows.length : 0);
    return { css, cost, matches, price };
  };
  const cheapest = (attempts: Attempt[]): Attempt[] =>
    attempts.sort((a, b) => a.price - b.price || a.css.length - b.css.length).slice(0, BEAM);
  const extrasOf = ({ matches }: Attempt): Element[] => matches.filter((match) => !wanted.has(match));

  const all = descendantsOf(root);
  const own = sharedTraits(rows, (row) => [row]).slice(0, 6);
  const tags = [
    ...new Set(
      rows.flatMap((row) =>
        traitsOf(row)
          .filter(({ css }) => /^\w+$/.test(css))
          .map(({ css }) => css),
      ),
    ),
  ];
  if (tags.length > 1) own.push({ css: `:is(${tags.join(", ")})`, cost: 5 });
  const plain = own.map(({ css, cost }) => attempt(css, cost, all));
  const scopes = rows.some(parentOf) ? scopesOf(rows, root) : [];
  const scoped = (bases: Attempt[], among: Trait[]): Attempt[] =>
    bases.flatMap((base) => among.map(({ css, cost }) => attempt(css + base.css, cost + base.cost, base.matches)));
  let beam = cheapest([...plain, ...scoped(plain, scopes)]);
  for (let round = 0; round < 2; round++) {
    const loose = beam.filter((each) => extrasOf(each).length > 0);
    const narrowed = loose.flatMap((base) =>
      conditionsOf(rows, extrasOf(base)).map(({ css, cost }) =>
        attempt(base.css + css, base.cost + cost, base.matches),
      ),
    );
    beam = cheapest([
      ...beam,
      ...narrowed,
      ...(round === 0
        ? scoped(
            loose,
            scopes.filter(({ css }) => !css.includes(">")),
          )
        : []),
    ]);
  }
  const [best] = beam;
  if (!best) return undefined;
  return { css: best.css, matches: selectCss(best.css, root, isXml) };
}
