import type { Line } from "../outline/lines.ts";
import type { Survey } from "../article/survey.ts";
import type { Layout } from "./features/layout.ts";
import type { Sample } from "./features/sample.ts";
import { chooseLines, type Prediction } from "./model/model.ts";
import { doubtAsides } from "./product-asides.ts";

/** A page, with what the model says of it. */
export interface ScoredPage extends Survey, Prediction {
  layout: Layout;
  /** The lines that the scores speak for. */
  content: Line[];
}

export function withScores(survey: Survey, layout: Layout, sample: Sample, { kind, scores }: Prediction): ScoredPage {
  const corrected = kind === "product" ? doubtAsides(scores, layout, survey.headline?.line) : scores;
  const content = chooseLines({ kind, scores: corrected }, sample).map((index) => layout.lines[index] as Line);
  return { ...survey, layout, kind, scores, content };
}
