// The dictionaries take up to half a second to load, so each waits for the first text that needs it.
import { createRequire } from "node:module";
import type * as Jieba from "@node-rs/jieba";
import type * as PinyinPro from "pinyin-pro";

// The package's own declarations do not resolve under NodeNext.
type OpenCC = { Converter(options: { from: string; to: string }): (text: string) => string };

const require = createRequire(import.meta.url);
let converter: ((text: string) => string) | undefined;
let segmenter: Jieba.Jieba | undefined;
let pinyinPro: typeof PinyinPro | undefined;

export function toSimplified(text: string): string {
  // The Hong Kong table covers the most variants. Taiwan's would turn the simplified 么 into 幺.
  converter ??= (require("opencc-js/t2cn") as OpenCC).Converter({ from: "hk", to: "cn" });
  return converter(text);
}

export function jieba(): Jieba.Jieba {
  return (segmenter ??= (require("@node-rs/jieba") as typeof Jieba).Jieba.withDict(
    (require("@node-rs/jieba/dict") as { dict: Uint8Array }).dict,
  ));
}

/** One toneless syllable for each character, as people type it: ü is v. */
export function syllablesOf(word: string): string[] {
  pinyinPro ??= require("pinyin-pro") as typeof PinyinPro;
  return pinyinPro.pinyin(word, { toneType: "none", type: "array", v: true });
}
