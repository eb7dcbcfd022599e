// The dictionaries take up to half a second to load, so each waits for the first text that needs it.
import { createRequire } from "node:module";
import type * as Jieba from "@node-rs/jieba";
import type * as PinyinPro from "pinyin-pro";

// The package's own declarations do not resolve under NodeNext.
type OpenCC = { Converter(options: { from: string; to: string }): (text: string) => string };
type JiebaData = Record<"dict" | "idf", Uint8Array>;

const require = createRequire(import.meta.url);
const jiebaPackage = (): typeof Jieba => require("@node-rs/jieba") as typeof Jieba;
const jiebaData = (): JiebaData => require("@node-rs/jieba/dict") as JiebaData;
let converter: ((text: string) => string) | undefined;
let segmenter: Jieba.Jieba | undefined;
let weights: Jieba.TfIdf | undefined;
let pinyinPro: typeof PinyinPro | undefined;

export function toSimplified(text: string): string {
  // The Hong Kong table covers the most variants. Taiwan's would turn the simplified 么 into 幺.
  converter ??= (require("opencc-js/t2cn") as OpenCC).Converter({ from: "hk", to: "cn" });
  return converter(text);
}

export function jieba(): Jieba.Jieba {
  return (segmenter ??= jiebaPackage().Jieba.withDict(jiebaData().dict));
}

/** Whether a word names a thing, by its part of speech in jieba's dictionary. One that the dictionary lacks is a name. */
export function isChineseName(word: string): boolean {
  const [only, other] = jieba().tag(word, false);
  return other !== undefined || /^(n|vn|j|l|x)/.test(only?.tag ?? "");
}

/** The words of a text with the highest TF-IDF, by jieba's table of frequencies. */
export function chineseKeywords(text: string, count: number): string[] {
  weights ??= jiebaPackage().TfIdf.withDict(jiebaData().idf);
  return weights.extractKeywords(jieba(), text, count).map(({ keyword }) => keyword);
}

/** One toneless syllable for each character, as people type it: ü is v. */
export function syllablesOf(word: string): string[] {
  pinyinPro ??= require("pinyin-pro") as typeof PinyinPro;
  return pinyinPro.pinyin(word, { toneType: "none", type: "array", v: true });
}
