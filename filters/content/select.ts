import type { ParentNode } from "domhandler";
import type { FilterInput } from "../../engine/contracts/filter-thread.ts";
import type { Body } from "../article/body.ts";
import { closest, contains } from "../outline/boxes.ts";
import type { LineBox, Line } from "../outline/lines.ts";
import { type Survey, surveyOf } from "../article/survey.ts";
import { looksLikeXml } from "../html/parse.ts";
import { layoutOf } from "./features/layout.ts";
import { sampleOf } from "./features/sample.ts";
import { type Kind, shippedModel } from "./model/model.ts";
import { type ScoredPage, withScores } from "./scored-page.ts";

/** A feed, JSON or a document would parse as HTML too, to one line of noise. */
export const isMarkup = ({ text, contentType }: FilterInput): boolean =>
  !/^\s*(?:[{[]|%PDF|PK\x03)/.test(text) &&
  /<[a-z!]/i.test(text.slice(0, 10_000)) &&
  !text.slice(0, 1000).includes("\0") &&
  !looksLikeXml(text, contentType);

export function scorePage(input: FilterInput, known?: Kind): ScoredPage {
  const survey = surveyOf(input.$.root()[0] as ParentNode);
  const layout = layoutOf(survey.outline);
  const sample = sampleOf(survey, layout, input.url);
  return withScores(survey, layout, sample, shippedModel().predict(sample, known));
}

/** Some lines of a page as a body, with the pictures that stand among them. */
export function bodyOf({ outline: { boxes }, body: dense }: Survey, lines: Line[]): Body {
  const [first, last] = [lines[0], lines.at(-1)];
  const top = boxes[0] as LineBox;
  const around = first && last ? closest(first.block, (box) => contains(box, last.block)) : undefined;
  // The densest text's element also has the pictures above and below that text.
  const isDense = !!around && !!dense && contains(dense.container, around);
  const container = isDense
    ? dense.container
    : around?.end === (around?.first ?? 0) + 1
      ? (around.parent ?? top)
      : (around ?? top);
  const keptBefore = new Uint32Array(top.end + 2);
  for (const { index } of lines) keptBefore[index + 1] = 1;
  keptBefore.forEach((kept, index) => (keptBefore[index] = kept + (keptBefore[index - 1] ?? 0)));
  const body: Body = { container, lines, dropped: new Set(), captions: new Set() };
  for (const box of boxes.slice(container.index + 1, container.endIndex)) {
    const { parent = container, first: firstLine, end, hint, images } = box;
    if (keptBefore[firstLine] !== keptBefore[end]) continue;
    const isAmong = isDense || (end >= (first?.index ?? 0) && firstLine <= (last?.index ?? 0) + 1);
    const isFigure = images > 0 && (hint === "caption" || box.tag === "figure");
    const isInline = end === firstLine;
    if (body.dropped.has(parent) || !isAmong || hint === "hidden") body.dropped.add(box);
    else if (!isInline && (isFigure || body.captions.has(parent))) body.captions.add(box);
    else if (isInline ? hint === "clutter" && box.size === 0 : !/^t[dh]$/.test(box.tag)) body.dropped.add(box);
  }
  return body;
}
