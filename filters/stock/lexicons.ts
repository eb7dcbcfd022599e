import type { LexiconLine, LexiconName } from "./lexicon-file.ts";
import { TermFinder } from "./spans.ts";

export type Trend = "up" | "down" | "flat";
export type Action = "buy" | "hold" | "sell" | "watch";

export interface FeatureSense {
  trend: Trend | null;
  isWeak: boolean;
  /** It only looks like a feature, such as 调整仓位, and hides any inside it. */
  isIgnored?: boolean;
}

export interface AdviceSense {
  /** Null for a word that only looks like advice, such as 员工持股. */
  action: Action | null;
  needsCue: boolean;
  isWeak: boolean;
  isRatingOnly: boolean;
}

/** All that the lexicons say about one term. */
export interface Term {
  text: string;
  feature?: FeatureSense;
  /** The combinations that it opens, by their second terms. */
  seconds?: Map<string, FeatureSense>;
  isSecond?: boolean;
  advice?: AdviceSense;
}

export type Lexicons = TermFinder<Term>;

function featureSense({ label, marks }: LexiconLine): FeatureSense {
  return {
    trend: label === "none" ? null : (label as Trend),
    isWeak: marks.includes("weak"),
    isIgnored: marks.includes("ignored"),
  };
}

function adviceSense({ label, marks }: LexiconLine): AdviceSense {
  return {
    action: label === "none" ? null : (label as Action),
    needsCue: marks.includes("cued"),
    isWeak: marks.includes("weak"),
    isRatingOnly: marks.includes("rating"),
  };
}

/** Joins the three lexicons, so that one pass finds the terms of all. A later line overrules an earlier one. */
export function compileLexicons(lines: Record<LexiconName, LexiconLine[]>): Lexicons {
  const terms = new Map<string, Term>();
  const termFor = (text: string): Term => {
    const term = terms.get(text) ?? { text };
    terms.set(text, term);
    return term;
  };
  for (const line of lines.features) for (const text of line.terms) termFor(text).feature = featureSense(line);
  for (const line of lines.advice) for (const text of line.terms) termFor(text).advice = adviceSense(line);
  for (const line of lines.combinations) {
    const sense = featureSense(line);
    for (const second of line.seconds) {
      termFor(second).isSecond = true;
      for (const first of line.terms) (termFor(first).seconds ??= new Map()).set(second, sense);
    }
  }
  return new TermFinder(terms);
}
