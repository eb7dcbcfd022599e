import { jieba } from "./packages.ts";
import { eachRun } from "./tokens.ts";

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
  eachRun(folded, (run, _start, isUnspaced) => {
    if (isUnspaced) runs.push(run);
    else if (run.length > 2 && run.length <= 30 && !/\d\d/.test(run)) words.add(run);
  });
  for (const word of runs.length > 0 ? jieba().cut(runs.join(" "), guessNew) : []) {
    if (word.length > 2) for (const member of familyOf(word)) words.add(member);
    else if (word.length === 2 && CHINESE_WORD.test(word)) words.add(word);
  }
  return words;
}
