import { isHeading, type Line } from "../../outline/lines.ts";
import { isNotice } from "../../article/phrases.ts";
import type { Survey } from "../../article/survey.ts";
import { isWithin, type Layout, type Part } from "./layout.ts";
import { lineFeatures, slotOf, surroundingsOf } from "./lines.ts";
import { type PageFeatures, pageFeatures } from "./page.ts";
import { findPostBoxes } from "./posts.ts";
import type { Table } from "./table.ts";

/** All that the model sees of a page. It holds numbers only, so training can keep thousands and drop their trees. */
export interface Sample {
  page: PageFeatures;
  lines: Table;
  sizes: number[];
  /** Whether each line is in the densest text, which is what the article class would give. */
  isDense: boolean[];
  /** The dated lines below the headline, and the notices outside the densest text. */
  notices: number[];
  /** For each line, the first line that is the same text in another place, such as a version for phones, or else itself. */
  copies: number[];
  /** The elements that hold text, parents first. */
  parts: { parent: number; words: number[]; first: number; end: number; share: number }[];
  /** For each line, its innermost part, and the parts around it from near to far. */
  inners: number[];
  surroundings: number[][];
  /** Ways to group the lines. Each gives every line the number of its group. */
  groupings: number[][];
}

const MIN_COPY_SIZE = 60;

function numbered(keys: unknown[]): number[] {
  const numbers = new Map<unknown, number>();
  for (const key of keys) if (!numbers.has(key)) numbers.set(key, numbers.size);
  return keys.map((key) => numbers.get(key) ?? 0);
}

function copiesIn(layout: Layout): number[] {
  const firsts = new Map<string, Line>();
  return layout.lines.map((line) => {
    if (line.size < MIN_COPY_SIZE || isWithin(layout.inners[line.index] as Part, "code")) return line.index;
    const first = firsts.get(line.text) ?? line;
    firsts.set(line.text, first);
    // A refrain stands in the same slot.
    return slotOf(layout, first) === slotOf(layout, line) ? line.index : first.index;
  });
}

export function sampleOf(survey: Survey, layout: Layout, url: string): Sample {
  const { lines, parts, blocks, inners, size, totals } = layout;
  const places = new Int32Array(survey.outline.boxes.length);
  parts.forEach(({ box }, place) => (places[box.index] = place));
  const placeOf = ({ box }: Part): number => places[box.index] ?? 0;
  // Before there are scores, running text stands in for them.
  const thread = findPostBoxes(layout, (i) => 0.05 + (lines[i]?.prose ?? 0) / (lines[i]?.size ?? 1));
  const dense = new Set(survey.body?.lines);
  const top = survey.headline?.line.index ?? -Infinity;
  const isByline = ({ index, size }: Line): boolean =>
    index > top && index <= top + 4 && size < 100 && totals.stamps.between(index, index + 1) > 0;
  const isNoticeLine = (line: Line): boolean => isByline(line) || (!dense.has(line) && isNotice(line));
  let section = 0;
  return {
    page: pageFeatures(survey, layout, thread, url),
    lines: lineFeatures(survey, layout, thread),
    sizes: lines.map((line) => line.size),
    notices: lines.filter(isNoticeLine).map(({ index }) => index),
    isDense: lines.map((line) => dense.has(line)),
    copies: copiesIn(layout),
    parts: parts.map(({ parent, words, box }) => ({
      parent: parent ? placeOf(parent) : -1,
      words,
      first: box.first,
      // An element within a line stands for that line.
      end: Math.max(box.end, Math.min(box.first + 1, lines.length)),
      share: box.size / size,
    })),
    inners: inners.map(placeOf),
    surroundings: blocks.map((block) => surroundingsOf(block).map(placeOf)),
    groupings: [
      numbered(lines.map((line) => slotOf(layout, line))),
      numbered(blocks.map(({ shape, parent }) => shape + (parent?.shape ?? 0) * 3)),
      numbered(blocks.map((block) => block.record?.twins ?? block)),
      numbered(lines.map(({ block }) => (isHeading(block) ? ++section : section))),
    ],
  };
}
