import { stem } from "./tokens.ts";

const ENGLISH =
  "a about also am an and any are as at be been being but by can could did do does for from had has have how i if in " +
  "into is it its may might must no not of on or s shall should so some such than that the their them then there " +
  "these they this those to was we were what when where whether which while who whom whose why will with would you";
const CHINESE =
  "什么 哪些 哪个 哪里 哪一 哪种 多少 怎么 怎样 如何 为何 是否 一个 这个 那个 这些 我们 他们 可以 以及 因为 所以 如果";
const AS_WRITTEN = new Set(`${ENGLISH} ${CHINESE}`.split(" "));
const STOP_WORDS = new Set([...AS_WRITTEN].map(stem));

/** Such tokens are indexed, so that phrases match, but a broad query does without them if it has others. */
export const isStopWord = (token: string): boolean => STOP_WORDS.has(token);

/** The tokens of a folded text that only look like stop words: "ore" has the stem of "or". */
export function lookAlikesIn(folded: string): string[] {
  return (folded.match(/[a-z]+/g) ?? [])
    .filter((word) => !AS_WRITTEN.has(word))
    .map(stem)
    .filter(isStopWord);
}
