import { once } from "../../engine/lazy.ts";
import type { Span } from "./spans.ts";

const segmenter = once(() => new Intl.Segmenter("zh", { granularity: "word" }));
/** Segmenting is slow, so only this many characters on each side of a span are looked at. */
const CONTEXT = 3;

/** The words of a span by the dictionary of ICU, or undefined if it cuts one, as 中行 does in 其中行业. */
export function wordsOf(text: string, { start, end }: Span): string[] | undefined {
  const from = Math.max(0, start - CONTEXT);
  const words: string[] = [];
  for (const { index, segment } of segmenter().segment(text.slice(from, end + CONTEXT))) {
    const [wordStart, wordEnd] = [from + index, from + index + segment.length];
    if (wordEnd <= start || wordStart >= end) continue;
    if (wordStart < start || wordEnd > end) return undefined;
    words.push(segment);
  }
  return words;
}
