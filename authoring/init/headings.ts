// Keys that a row takes from above it: the day or the section that it is listed under.
import type { Element } from "domhandler";
import { textOfNode } from "../../filters/html/text.ts";
import { closest } from "../../filters/outline/boxes.ts";
import { type LeafBox, joinLeaves, type Outline, sizeOf } from "../../filters/outline/leaves.ts";
import { groupBy } from "../../filters/outline/runs.ts";
import { meaningfulClasses } from "../selectors/names.ts";
import type { Row } from "../selectors/row-sets.ts";
import type { Field } from "./draft.ts";
import { isDate } from "./values.ts";
import { meaningOfHint } from "./vocabulary.ts";

/** Each row reads the nearest element before it that is like the model. */
export function fieldAbove(model: Element, rows: Row[], { boxes }: Outline): Field {
  const [name] = meaningfulClasses(model).filter((each) => !each.includes("'"));
  const alike = boxes.filter(
    ({ tag, attributes }) => tag === model.name && (!name || attributes.class?.includes(name)),
  );
  const elements = rows.map((row) => alike.findLast(({ end }) => end <= row.first)?.element);
  const xpath = `preceding::${model.name}${name ? `[contains(@class, '${name}')]` : ""}[1]`;
  const values = elements.map((element) => element && textOfNode(element));
  return {
    kind: "text",
    values,
    hints: [meaningOfHint(name ?? "") === "date" ? "date" : "group"],
    prominence: 0,
    read: () => ({ settings: { xpath } }),
  };
}

/** The headings that divide a list into groups, if it has any. */
export function groupHeadings(rows: Row[], outline: Outline): Field[] {
  const headings = rows.flatMap((row, at) => {
    const gap = outline.leaves.slice(Math.max(rows[at - 1]?.end ?? 0, row.first - 8), row.first);
    const isAbove = (box: LeafBox): boolean => box.end <= row.first && box.first >= (rows[at - 1]?.end ?? 0);
    const isDay = (box: LeafBox): boolean =>
      isAbove(box) &&
      sizeOf(box) <= 5 &&
      (isDate(joinLeaves(outline.leaves.slice(box.first, box.end))) ||
        meaningOfHint(box.attributes.class ?? "") === "date");
    const found = gap.flatMap(
      ({ box }) => closest(box, ({ tag }) => /^(?:h[1-6]|caption)$/.test(tag), 3) ?? closest(box, isDay, 3) ?? [],
    );
    const box = found.findLast(({ end }) => end <= row.first);
    return box?.element ? [{ element: box.element, shape: `${box.path} ${meaningfulClasses(box.element)[0]}` }] : [];
  });
  const [usual = []] = [...groupBy(headings, ({ shape }) => shape).values()].sort((a, b) => b.length - a.length);
  const field = usual[0] && usual.length > 1 ? fieldAbove(usual[0].element, rows, outline) : undefined;
  // Where the rows hold such elements too, each would read its neighbour's.
  const texts = new Set(usual.map(({ element }) => textOfNode(element)));
  return field?.values.every((value) => value === undefined || texts.has(value)) ? [field] : [];
}
