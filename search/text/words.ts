import { jieba } from "./packages.ts";
import { eachRun, partsOf } from "./tokens.ts";

export const CHINESE_WORD = /^\p{Script=Han}{2,12}$/u;

const families = new Map<string, string[]>();

/** A word, and the shorter words that start or end it: people type 分布式 as well as 分布式系统. */
function familyOf(word: string): string[] {
  let family = families.get(word);
  if (!family) {
    if (families.size > 200_000) families.clear();
    const parts = jieba().cutForSearch(word, false);
    const ends = parts.filter((part) => word.startsWith(part) || word.endsWith(part));
    families.set(word, (family = [...new Set([word, ...ends])].filter((one) => CHINESE_WORD.test(one))));
  }
  return family;
}

/**
 * The words that a person might type, for suggestions and corrections. Matching does not depend on them.
 * `guessNew` also makes words of what the dictionary lacks, such as names, and at times of mere neighbours.
 */
export function wordsOf(folded: string, words = new Set<string>(), guessNew = false): Set<string> {
  const runs: string[] = [];
  const add = (word: string): unknown => word.length > 2 && word.length <= 30 && !/\d\d/.test(word) && words.add(word);
  eachRun(folded, (run, _start, isUnspaced) => {
    if (isUnspaced) runs.push(run);
    else if (!/\d/.test(run)) add(run);
    // The letters in a checksum or a serial number are no words.
    else if (partsOf(run).length <= 3) [run, ...partsOf(run)].forEach(add);
  });
  for (const word of runs.length > 0 ? jieba().cut(runs.join(" "), guessNew) : []) {
    if (word.length > 2) for (const member of familyOf(word)) words.add(member);
    else if (word.length === 2 && CHINESE_WORD.test(word)) words.add(word);
  }
  return words;
}

/** The words of a text as it divides into them, without their parts. */
export function plainWordsOf(folded: string): string[] {
  const words: string[] = [];
  eachRun(folded, (run, _start, isUnspaced) => {
    if (isUnspaced) for (const word of jieba().cut(run, false)) if (CHINESE_WORD.test(word)) words.push(word);
    if (!isUnspaced && /^\D.{2,29}$/.test(run)) words.push(run);
  });
  return words;
}

/** Whether a text is one Chinese word, or looks like one name. */
export function isOneWord(folded: string): boolean {
  return CHINESE_WORD.test(folded) && jieba().cut(folded, true).length === 1;
}
