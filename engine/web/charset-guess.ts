// Judges from the bytes alone which charset a text is in.
import type * as Chardet from "chardet";
import { lazyPackage } from "../lazy.ts";
import { charsetNamed, decodeBytes } from "./codecs.ts";

const chardet = lazyPackage<typeof Chardet>("chardet");

const SAMPLE_BYTES = 8 * 1024;
const PROSE_BYTES = 256 * 1024;

interface Script {
  /** Matches one character's bytes. Its group is set if the standard ranks that character as in everyday use. */
  character: RegExp;
  /** The commonest characters of the language. */
  common: RegExp;
}

const KANA = /[ぁ-んァ-ヶー、。]/g;
/** On a tie the first wins. */
const MULTIBYTE: Record<string, Script> = {
  gbk: {
    character: /([\xa1-\xa3\xb0-\xd7][\xa1-\xfe])|[\x80-\xff][^]?/g,
    common:
      /[的一是不了在人有我他这个们中来上大为和国地到以说时要就出会可也你对生能而子那得于着下自之年过发后作里用道行所然家种事成方多经么去法学如都同现当没动面起看定天分还进好小部其些主样理心她本前开但因只从想实日月市新公司文通知告关页首，。、：]/g,
  },
  big5: {
    character: /([\xa1\xa4-\xc5][\x40-\x7e\xa1-\xfe])|[\x80-\xff][^]?/g,
    common:
      /[的一是不了在人有我他這個們中來上大為和國地到以說時要就出會可也你對生能而子那得於著下自之年過發後作裡用道行所然家種事成方多經麼去法學如都同現當沒動面起看定天分還進好小部其些主樣理心她本前開但因只從想實日月市新公司文通知告關頁首，。、：]/g,
  },
  "euc-kr": {
    character: /([\xa1\xb0-\xc8][\xa1-\xfe])|[\x80-\xff][^]?/g,
    common:
      /[이다는을의에가한하고를은로지기서사도리자대시어수인일나있니스정국보아해전라습적제주부상없합않할용요문일구경장성동면으그소과원세우만들트드]/g,
  },
  shift_jis: { character: /([\x81-\x83\x88-\x98][\x40-\xfc])|[\xa1-\xdf]|[\x80-\xff][^]?/g, common: KANA },
  "euc-jp": { character: /([\xa1\xa3-\xa5\xb0-\xcf][\xa1-\xfe])|[\x80-\xff][^]?/g, common: KANA },
};
/** The letters that make up about two thirds of a text. */
const ALPHABETS: Record<string, RegExp> = {
  "windows-1251": /[оеаинтсрвлк]/g,
  "koi8-r": /[оеаинтсрвлк]/g,
  "windows-1253": /[αοετινσρηςάέίόή]/g,
  "windows-1256": /[اليمونرتبةعد]/g,
  "windows-1255": /[יוהלמרתאבשנ]/g,
};

export const isMultibyte = (charset: string): boolean => charset in MULTIBYTE || charset === "gb18030";

/** The runs of bytes outside ASCII, each with the byte after it, which may be the second half of a character. */
export function foreignSample(bytes: Buffer): Buffer {
  let sample = "";
  for (const [run] of bytes.toString("latin1").matchAll(/(?:[\x80-\xff]{1,4096}[^]?){1,256}/g)) {
    sample += `${run} `;
    if (sample.length > SAMPLE_BYTES) break;
  }
  return Buffer.from(sample, "latin1");
}

/** A few broken characters are normal: sites cut summaries in the middle of one. */
export function fits(sample: Buffer, charset: string): boolean {
  const foreign = decodeBytes(sample, charset).replace(/[\0-\x7f]+/g, "");
  return count(foreign, /[\ufffd\ue000-\uf8ff]/g) <= foreign.length * (charset === "utf-8" ? 0.2 : 0.05);
}

/** A Chinese, Japanese or Korean charset in which the text is mostly everyday characters. */
export function guessMultibyte(sample: Buffer): string | undefined {
  const source = sample.toString("latin1");
  const scores = Object.entries(MULTIBYTE).map(([charset, { character, common }]): [string, number] => {
    if (!fits(sample, charset)) return [charset, 0];
    const characters = [...source.matchAll(character)];
    // An accented letter with the ASCII letter after it is a valid character too, but stands alone.
    const everyday = characters.filter(
      ({ 1: bytes, index }) => bytes && /[\x80-\xff].{1,2}[\x80-\xff]|[\x80-\xff]{2}/.test(around(source, index)),
    );
    if (everyday.length < characters.length * 0.6) return [charset, 0];
    return [charset, (everyday.length + count(decodeBytes(sample, charset), common)) / characters.length];
  });
  return best(scores);
}

/** A character of two bytes, and as much of its neighbours as tells whether they are foreign. */
const around = (source: string, index: number): string => source.slice(Math.max(0, index - 2), index + 3);

/** An alphabet other than the Latin one, whose words are whole runs of bytes outside ASCII. */
export function guessAlphabet(sample: Buffer): string | undefined {
  const source = sample.toString("latin1");
  const foreign = count(source, /[\x80-\xff]/g);
  if ((source.match(/[\x80-\xff]{3,}/g)?.join("").length ?? 0) < foreign * 0.6) return undefined;
  const shares = Object.entries(ALPHABETS).map(([charset, letters]): [string, number] => {
    const share = fits(sample, charset) ? count(decodeBytes(sample, charset), letters) / foreign : 0;
    return [charset, share > 0.45 ? share : 0];
  });
  return best(shares);
}

/** Telling the Latin charsets apart takes the statistics of a language, and so a fair amount of text. */
export function guessByLanguage(bytes: Buffer): string | undefined {
  const prose = Buffer.from(bytes.toString("latin1", 0, PROSE_BYTES).replace(/<[^<>]*>/g, " "), "latin1");
  const match = chardet()
    .analyse(prose)
    .find(({ name }) => /^(windows|iso-8859|koi8)/i.test(name));
  return match && match.confidence >= 20 ? charsetNamed(match.name) : undefined;
}

function count(text: string, pattern: RegExp): number {
  return text.match(pattern)?.length ?? 0;
}

function best(scores: [charset: string, score: number][]): string | undefined {
  return scores.filter(([, score]) => score > 0).sort((a, b) => b[1] - a[1])[0]?.[0];
}
