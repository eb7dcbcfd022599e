// Rows that have no element of their own, and are cut from the source.
import type { Element } from "domhandler";
import { descendantsOf, SourceElement, type Tree } from "../../filters/html/nodes.ts";
import { parseFragment } from "../../filters/html/parse.ts";
import { BLOCKS, textOfMarkup } from "../../filters/html/text.ts";
import { bestOf, shareOf, spread } from "../samples.ts";
import { selectorFor } from "../selectors/keys.ts";
import { ancestorsOf, childrenOf } from "../selectors/tree.ts";
import type { Settings } from "./draft.ts";
import { furnitureIn } from "./furniture.ts";
import { type FoundList, listIn, MAX_STUDIED_ROWS } from "./html-list.ts";
import { hasDate, weightOf } from "./values.ts";
import { mentions, WANTED_FACTOR } from "./wants.ts";

/** Rules, then blank lines, then lines: the widest gap that recurs parts the records. */
const DIVIDERS = [String.raw`<[hH][rR]\b[^>]*>`, String.raw`(?:<[bB][rR] ?/?>\s*){2,}`, String.raw`<[bB][rR] ?/?>`];
const MIN_LINES = 4;
const MAX_LINE_WEIGHT = 600;

function listOfSources(sources: string[], rows: Settings, worth: number): FoundList {
  const contexts = spread(sources, MAX_STUDIED_ROWS).flatMap((source) => {
    const isElement = /^\s*<(?:li|tr|div|dl)\b/i.test(source);
    const { root } = parseFragment(isElement ? source : `<div>${source}</div>`);
    // The wrapper stands for the row, so that text outside any element has a holder.
    const node = isElement ? root : childrenOf(root)[0];
    return node ? [{ node, parts: childrenOf(root) }] : [];
  });
  return listIn(contexts, rows, worth);
}

/** Many Chinese government sites keep the markup of their rows in an XML island, for a script to show. */
export function islandList({ source }: Tree): FoundList | undefined {
  const [start, end] = ["<record><![CDATA[", "]]></record>"];
  const records = source
    .split(start)
    .slice(1)
    .map((rest) => rest.split(end, 1)[0] ?? "");
  return records.length > 1 ? listOfSources(records, { start, end }, records.length * 10) : undefined;
}

function linesIn(
  element: Element,
  source: string,
  examples: string[],
): { lines: string[]; divider: string; worth: number }[] {
  if (!(element instanceof SourceElement) || element.children.length < MIN_LINES) return [];
  const breaks = childrenOf(element).filter(({ name }) => name === "br" || name === "hr").length;
  if (breaks < MIN_LINES - 1 && element.name !== "pre") return [];
  const inner = source.slice(element.innerStart, element.innerEnd);
  const place = 1 - Math.max(...[element, ...ancestorsOf(element)].map(furnitureIn));
  return (element.name === "pre" ? [String.raw`\n`] : DIVIDERS).flatMap((divider) => {
    const lines = inner.split(new RegExp(divider)).filter((line) => textOfMarkup(line));
    const texts = lines.map(textOfMarkup);
    const [dated, linked] = [shareOf(texts, hasDate), shareOf(lines, (line) => /<a\s/i.test(line))];
    // Verse and addresses have lines too.
    if (
      lines.length < MIN_LINES ||
      Math.max(dated, linked) < 0.7 ||
      shareOf(texts, (text) => weightOf(text) > MAX_LINE_WEIGHT) > 0.2
    )
      return [];
    const mass = texts.reduce((sum, text) => sum + Math.sqrt(Math.min(250, weightOf(text))), 0) / texts.length;
    const shown = examples.filter((example) => texts.some((text) => mentions(text, example))).length;
    return [
      {
        lines,
        divider,
        worth: lines.length ** 0.8 * mass * (0.2 + 0.5 * dated) * (0.6 + 0.4 * linked) * place * WANTED_FACTOR ** shown,
      },
    ];
  });
}

/** The lines of one element. They take the place of a `rival` whose rows are only a part of each line. */
export function lineList({ root, source }: Tree, examples: string[], rival?: FoundList): FoundList | undefined {
  const found = descendantsOf(root).flatMap((element) =>
    linesIn(element, source, examples)
      .slice(0, 1)
      .map((each) => ({ element, ...each })),
  );
  const best = bestOf(found, ({ worth }) => worth);
  const css = best && selectorFor(best.element, root);
  if (!css) return undefined;
  const parts = rival?.elements ?? [];
  const isWider =
    parts.length > 0 &&
    parts.length <= best.lines.length &&
    parts.every(({ parent, name }) => parent === best.element && !BLOCKS.has(name));
  const worth = Math.max(best.worth, isWider ? (rival?.worth ?? 0) * 1.01 : 0);
  return listOfSources(best.lines, { css, regex: `(.*?)(?:${best.divider}|$)` }, worth);
}
