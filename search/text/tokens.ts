import { stemmer } from "stemmer";
import { fold } from "./fold.ts";

/** The scripts that are written without spaces, or whose words take endings that no stemmer here knows. */
const UNSPACED = String.raw`\p{Script=Han}\p{Script=Hiragana}\p{Script=Katakana}\p{Script=Hangul}\p{Script=Thai}ー`;
const RUN = new RegExp(
  String.raw`([\u4e00-\u9fff${UNSPACED}]+)|[cf]#|(?:[a-z0-9]|(?![\0-\x7f${UNSPACED}])[\p{L}\p{N}\p{M}]){1,100}(?:\+\+)?`,
  "gu",
);
const ONE_UNSPACED = new RegExp(`^[${UNSPACED}]$`, "u");
const STARTS_UNSPACED = new RegExp(`^[${UNSPACED}]`, "u");

const stems = new Map<string, string>();

export function stem(word: string): string {
  let found = stems.get(word);
  if (found === undefined) {
    if (stems.size > 200_000) stems.clear();
    // A copy, or the cache would keep alive the whole text that the word was cut from.
    const own = Buffer.from(word).toString();
    stems.set(own, (found = /^[a-z]+$/.test(own) ? stemmer(own) : own));
  }
  return found;
}

/** Visits each word of a folded text, and each unbroken run of an unspaced script. Stops if `visit` gives false. */
export function eachRun(folded: string, visit: (run: string, start: number, isUnspaced: boolean) => unknown): void {
  for (const match of folded.matchAll(RUN)) if (visit(match[0], match.index, match[1] !== undefined) === false) return;
}

/** A name and the number that is joined to it are two words: iPhone15, RTX4090, 5G. */
export function partsOf(word: string): string[] {
  return word.match(/\d+\+*|\D+/g) ?? [];
}

export function mergeVariants(run: string): string {
  return run.replaceAll("著", "着").replaceAll("乾", "干");
}

/**
 * Words become their stems. An unspaced run becomes its overlapping pairs and then its last character, so that every
 * character starts a token: any phrase, and any single character, can be matched exactly.
 */
export function tokensOfFolded(folded: string): string[] {
  const tokens: string[] = [];
  eachRun(mergeVariants(folded), (run, _start, isUnspaced) => {
    if (!isUnspaced) return /\d/.test(run) ? tokens.push(...partsOf(run).map(stem)) : tokens.push(stem(run));
    let previous = "";
    for (const character of run) {
      if (previous) tokens.push(previous + character);
      previous = character;
    }
    return tokens.push(previous);
  });
  return tokens;
}

export const isCharacter = (token: string): boolean => ONE_UNSPACED.test(token);

export function isUnspaced(token: string): boolean {
  const code = token.charCodeAt(0);
  return (code >= 0x4e00 && code <= 0x9fff) || (code > 0x7f && STARTS_UNSPACED.test(token));
}

/** The tokens that must follow each other where a text occurs. A single character at the end stands for a prefix. */
export function phraseOf(text: string): string[] {
  const tokens = tokensOfFolded(fold(text));
  // In a document the run may go on, and the last pair has that character already.
  return isCharacter(tokens.at(-1) ?? "") && isPair(tokens.at(-2)) ? tokens.slice(0, -1) : tokens;
}

/** The tokens that carry meaning: all but the characters that only end a longer run. */
export function withoutRunEnds(tokens: string[]): string[] {
  return tokens.filter((token, index) => !(isCharacter(token) && isPair(tokens[index - 1])));
}

function isPair(token = ""): boolean {
  return isUnspaced(token) && !isCharacter(token);
}
