// Reviews, other products and a shop's terms look like a description to trees that see only structure. As features for
// all pages, these signs cost collections more than they gave products, so only a product's scores are corrected.
import type { Line } from "../outline/lines.ts";
import { type Layout, Totals } from "./features/layout.ts";

/** Customers write in the first person singular, and shops do not. */
const PERSONAL = /(?<!\p{L})(?:i|my|me|ich|meine?|mir|je|mon|yo|mi)(?!\p{L})|我(?![们們司])/giu;
const TERMS =
  /\b(?:shipping|deliver|returns|refund|orders?\b|checkout|cart\b|payment|taxes|privacy|policy|terms|consent|licen[cs]e|rights|please|eligible|account|versand|lieferung|livraison)/gi;
/** Words for each letter of the text, above which it counts as a review or as terms. */
const MOST_PERSONAL = 0.004;
const MOST_TERMS = 0.01;
/** The labels, be they headings or tabs, that open an aside and those that end it. */
const OPENS =
  /reviews|ratings|bewertungen|\bavis\b|opiniones|评[价论]|related|similar|also (?:like|bought|viewed)|recommend|recently|more from|ähnlich|相关|推荐/i;
const ENDS =
  /description|details|features|spec|overview|about th|beschreibung|详情|介绍|参数|shipping|delivery|returns|warranty|payment|versand|livraison|配送|售后/i;
const MAX_LABEL_SIZE = 40;
/** Each sign is often wrong, so a line that the model is sure of stays. */
const DOUBT = 0.5;

/** The scores of a product's page, lowered for the lines that seem not to describe the product. */
export function doubtAsides(
  scores: Float32Array,
  { lines, blocks, totals }: Layout,
  headline: Line | undefined,
): Float32Array {
  const countIn = (line: Line | undefined, words: RegExp): number => line?.text.match(words)?.length ?? 0;
  const personal = new Totals(lines.length, (i) => countIn(lines[i], PERSONAL));
  let isOpen = false;
  return Float32Array.from(lines, (line) => {
    const { index, text, size, linkSize } = line;
    if (index > (headline?.index ?? 0) && size < MAX_LABEL_SIZE && linkSize === 0)
      isOpen = OPENS.test(text) || (isOpen && !ENDS.test(text));
    const outer = blocks[index]?.outer;
    const around = (outer?.outer ?? outer)?.box ?? line.block;
    const isAside =
      isOpen ||
      personal.in(around) > MOST_PERSONAL * totals.size.in(around) ||
      countIn(line, TERMS) > MOST_TERMS * size;
    return (scores[index] ?? 0) * (isAside ? DOUBT : 1);
  });
}
